/* ECVRF verdicts and hashes on every path against the back ends on OpenSSL and libsodium. The
 * prover here takes any secret, nonce and part of small order, as a hostile zone could. */
#include "tests/unit/support/curve_support.h"

#include "crypto/curve/element.h"
#include "crypto/curve/schemes/backends.h"
#include "crypto/digest.h"
#include "crypto/library/backends.h"

enum {
    CHALLENGE_SIZE = 16,
    SCALAR_SIZE = 32
};

typedef struct {
    int curve;
    uint8_t id;
    size_t point_size;
    pq5_digest_function *digest;
    pq5_point_decoder *decode;
    pq5_point_encoder *encode;
    const pq5_vrf_backend *own, *library;
} cipher_suite;

static const cipher_suite suites[] = {
    {P256, 1, PQ5_P256_POINT_SIZE, pq5_sha256, pq5_p256_decode, pq5_p256_encode,
     &pq5_own_ecvrf_p256_backend, &pq5_ecvrf_p256_backend},
    {EDWARDS25519, 3, PQ5_EDWARDS_POINT_SIZE, pq5_sha512, pq5_edwards_decode, pq5_edwards_encode,
     &pq5_own_ecvrf_ed25519_backend, &pq5_ecvrf_ed25519_backend},
};

typedef struct {
    const cipher_suite *suite;
    const reference *curve;
    point_bytes key;
    uint8_t input[20], proof[PQ5_MAX_POINT_SIZE + CHALLENGE_SIZE + SCALAR_SIZE];
} test_case;

enum {
    /* Valid */
    PLAIN,
    ZERO_NONCE,
    /* On Edwards25519, valid if the parts of small order happen to cancel */
    MIXED_ORDER_KEY,
    MIXED_ORDER_GAMMA,
    /* Invalid */
    S_NOT_REDUCED,
    AWKWARD_SCALARS,
    DAMAGED_PROOF,
    DAMAGED_INPUT,
    DAMAGED_KEY,
    SMALL_ORDER_KEY,
    KIND_COUNT
};

static size_t encode(const test_case *example, uint8_t *encoding, pq5_point point)
{
    pq5_make_affine(example->curve->with_kernel, &point, 1);
    return example->suite->encode(example->curve->with_kernel, encoding, &point);
}

static pq5_point hash_to_curve(const test_case *example, pq5_point key)
{
    const cipher_suite *suite = example->suite;
    uint8_t front[2 + PQ5_MAX_POINT_SIZE] = {suite->id, 1}, back[2] = {0};
    pq5_bytes parts[] = {{front, 2 + encode(example, front + 2, key)},
                         {example->input, sizeof(example->input)},
                         {back, sizeof(back)}};
    uint8_t tagged[1 + PQ5_SHA512_SIZE] = {2};
    const uint8_t *candidate = tagged + (suite->curve == P256 ? 0 : 1);
    pq5_point point;
    do {
        suite->digest(parts, PQ5_COUNT_OF(parts), tagged + 1);
        back[0]++;
    } while (!suite->decode(example->curve->with_kernel, &point, &candidate, 1));
    example->curve->with_kernel->kernel->double_point(&point, suite->curve == P256 ? 0 : 3);
    return point;
}

/* scalar * point + offset */
static pq5_point times_plus(const test_case *example, const BIGNUM *scalar, pq5_point point,
                            pq5_point offset)
{
    pq5_number limbs, one = {1};
    limbs_of_number(limbs, scalar);
    pq5_point sum;
    pq5_add_multiples(example->curve->with_kernel, &sum,
                      (pq5_multiple){.scalar = limbs, .scalar_limbs = 4, .point = &point},
                      (pq5_multiple){.scalar = one, .scalar_limbs = 1, .point = &offset});
    return sum;
}

static pq5_point small_order_point(const reference *curve, bool any)
{
    BIGNUM *log = number(any ? 1 + random_below(7) : 0);
    REQUIRE(BN_mul(log, log, curve->order, pool()));
    return own_point(curve, log);
}

/* Writes the key, Gamma and c. */
static void commit(test_case *example, int kind, const BIGNUM *secret, const BIGNUM *nonce)
{
    const reference *curve = example->curve;
    pq5_point generator = own_point(curve, curve->generator_log);
    pq5_point neutral = small_order_point(curve, false), small = small_order_point(curve, true);
    bool offset_key = kind == MIXED_ORDER_KEY || (kind == SMALL_ORDER_KEY && random_below(4));
    pq5_point key = times_plus(example, secret, generator, offset_key ? small : neutral);
    pq5_point h = hash_to_curve(example, key);
    pq5_point gamma = times_plus(example, secret, h, kind == MIXED_ORDER_GAMMA ? small : neutral);
    pq5_point points[] = {key, h, gamma, times_plus(example, nonce, generator, neutral),
                          times_plus(example, nonce, h, neutral)};

    uint8_t hashed[3 + 5 * PQ5_MAX_POINT_SIZE] = {example->suite->id, 2}, digest[PQ5_SHA512_SIZE];
    size_t size = 2;
    for (size_t i = 0; i < PQ5_COUNT_OF(points); i++)
        size += encode(example, hashed + size, points[i]);
    example->suite->digest(&(pq5_bytes){hashed, size + 1}, 1, digest);
    example->key = bytes_of_own_point(curve, key);
    example->key.size = example->suite->own->key_size.max;
    encode(example, example->proof, gamma);
    memcpy(example->proof + example->suite->point_size, digest, CHALLENGE_SIZE);
}

static void respond(test_case *example, int kind, const BIGNUM *secret, const BIGNUM *nonce)
{
    const reference *curve = example->curve;
    uint8_t *scalars = example->proof + example->suite->point_size;
    BIGNUM *c = (curve->group ? BN_bin2bn : BN_lebin2bn)(scalars, CHALLENGE_SIZE, number(0));
    BIGNUM *s = number(0);
    REQUIRE(BN_mul(s, c, secret, pool()) && BN_mod_add(s, s, nonce, curve->order, pool()));
    if (kind == S_NOT_REDUCED)
        REQUIRE(BN_add(s, s, curve->order));
    if (kind == AWKWARD_SCALARS) {
        c = awkward_number(2, curve->order);
        s = awkward_number(4, curve->order);
    }
    int (*write)(const BIGNUM *, uint8_t *, int) = curve->group ? BN_bn2binpad : BN_bn2lebinpad;
    REQUIRE(write(c, scalars, CHALLENGE_SIZE) > 0);
    REQUIRE(write(s, scalars + CHALLENGE_SIZE, SCALAR_SIZE) > 0);
}

static test_case make_example(const cipher_suite *suite, int kind)
{
    test_case example = {.suite = suite, .curve = reference_curve(suite->curve)};
    random_fill(example.input, sizeof(example.input));
    BIGNUM *secret = awkward_below(example.curve, example.curve->order);
    BIGNUM *nonce = awkward_below(example.curve, example.curve->order);
    if (kind == ZERO_NONCE || kind == S_NOT_REDUCED)
        BN_zero(nonce);
    if (kind == S_NOT_REDUCED || BN_is_zero(secret)) /* so that s plus the order still fits */
        secret = number(1 + random_below(UINT32_MAX));
    if (kind == SMALL_ORDER_KEY)
        BN_zero(secret);
    commit(&example, kind, secret, nonce);
    respond(&example, kind, secret, nonce);
    if (kind == DAMAGED_PROOF)
        flip_random_bit(example.proof, suite->own->proof_size.max);
    if (kind == DAMAGED_INPUT)
        flip_random_bit(example.input, sizeof(example.input));
    if (kind == DAMAGED_KEY)
        flip_random_bit(example.key.data, example.key.size);
    return example;
}

static bool agreed_verdict(const test_case *example)
{
    const pq5_vrf_backend *own = example->suite->own, *library = example->suite->library;
    pq5_bytes key = pq5_bytes_of(example->key.data, example->key.size);
    pq5_bytes input = pq5_bytes_of(example->input, sizeof(example->input));
    pq5_bytes proof = pq5_bytes_of(example->proof, own->proof_size.max);
    void *prepared = NULL;
    key_paths paths;
    bool accepted = prepare_paths(&paths, example->curve, &own->key, key);
    REQUIRE(library->key.prepare(NULL, key, &prepared) ==
            (accepted ? PQ5_VERIFY_VALID : PQ5_VERIFY_BAD_KEY));
    if (!accepted)
        return false;

    uint8_t expected_hash[PQ5_VRF_HASH_SIZE] = {0};
    pq5_verify_result expected = library->verify(prepared, input, proof, expected_hash);
    for (int i = 0; i < PATH_COUNT; i++) {
        uint8_t hash[PQ5_VRF_HASH_SIZE] = {0};
        REQUIRE(own->verify(paths.prepared[i], input, proof, hash) == expected);
        REQUIRE(memcmp(hash, expected_hash, sizeof(hash)) == 0);
    }
    library->key.free(prepared);
    free_paths(&paths);
    return expected == PQ5_VERIFY_VALID;
}

START_TEST(verdicts_and_hashes_match_the_library_back_ends)
{
    const cipher_suite *suite = &suites[_i];
    unsigned count = case_count(reference_curve(suite->curve), "ECVRF", 30 * KIND_COUNT);
    unsigned valid[KIND_COUNT] = {0};
    for (unsigned i = 0; i < count; i++) {
        start_case();
        test_case example = make_example(suite, (int)(i % KIND_COUNT));
        valid[i % KIND_COUNT] += agreed_verdict(&example);
    }
    ck_assert_uint_eq(valid[PLAIN] + valid[ZERO_NONCE], 2 * count / KIND_COUNT);
    ck_assert(valid[MIXED_ORDER_KEY] > 0 && valid[MIXED_ORDER_GAMMA] > 0);
    for (int kind = S_NOT_REDUCED; kind < KIND_COUNT; kind++)
        ck_assert_uint_eq(valid[kind], 0);
}
END_TEST

Suite *pq5_test_suite(void)
{
    TCase *cases = tcase_create("ecvrf");
    tcase_add_loop_test(cases, verdicts_and_hashes_match_the_library_back_ends, 0,
                        PQ5_COUNT_OF(suites));
    Suite *all = suite_create("curve ECVRF");
    suite_add_tcase(all, cases);
    return all;
}

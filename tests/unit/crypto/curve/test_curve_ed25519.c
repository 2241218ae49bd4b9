/* Ed25519 verdicts on every path against OpenSSL's, above all where libraries disagree. */
#include "tests/unit/support/curve_support.h"

#include <openssl/evp.h>

#include "crypto/curve/schemes/backends.h"
#include "crypto/digest.h"

enum {
    SIZE = PQ5_EDWARDS_POINT_SIZE
};

typedef struct {
    uint8_t key[SIZE], signature[2 * SIZE], message[40];
} test_case;

enum {
    PLAIN,
    /* Valid if the parts of small order happen to cancel */
    MIXED_ORDER,
    SMALL_ORDER_KEY,
    SMALL_ORDER_R,
    NON_CANONICAL_KEY,
    /* Invalid, but for a damaged example whose key has small order */
    NON_CANONICAL_R,
    S_NOT_REDUCED,
    DAMAGED,
    KIND_COUNT
};

static bool openssl_accepts(const test_case *example)
{
    EVP_PKEY *key = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, example->key, SIZE);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    REQUIRE(key && EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1);
    bool valid = EVP_DigestVerify(context, example->signature, sizeof(example->signature),
                                  example->message, sizeof(example->message)) == 1;
    EVP_MD_CTX_free(context);
    EVP_PKEY_free(key);
    return valid;
}

static bool agreed_verdict(const reference *curve, const test_case *example)
{
    const pq5_backend *backend = &pq5_own_ed25519_backend;
    bool valid = openssl_accepts(example);
    key_paths paths;
    if (!prepare_paths(&paths, curve, &backend->key, pq5_bytes_of(example->key, SIZE))) {
        REQUIRE(!valid);
        return false;
    }
    pq5_bytes message = pq5_bytes_of(example->message, sizeof(example->message));
    pq5_bytes signature = pq5_bytes_of(example->signature, sizeof(example->signature));
    for (int i = 0; i < PATH_COUNT; i++)
        REQUIRE(backend->verify(paths.prepared[i], message, signature) ==
                (valid ? PQ5_VERIFY_VALID : PQ5_VERIFY_INVALID));
    free_paths(&paths);
    return valid;
}

static BIGNUM *log_of_order_dividing(const reference *curve, unsigned order)
{
    BIGNUM *log = number(random_below(order) * (8 / order));
    REQUIRE(BN_mul(log, log, curve->order, pool()));
    return log;
}

/* Points of order 1, 2 or 4 have other encodings: y + p for y = 0 or 1, and a sign on x = 0. */
static void make_non_canonical(uint8_t *encoding)
{
    bool y_is_small = encoding[1] == 0, x_is_zero = encoding[0] != 0;
    bool add_prime = y_is_small && (!x_is_zero || random_below(2));
    if (x_is_zero && (!add_prime || random_below(2)))
        encoding[SIZE - 1] |= 0x80;
    if (add_prime) {
        encoding[0] += 0xed;
        memset(encoding + 1, 0xff, SIZE - 2);
        encoding[SIZE - 1] |= 0x7f;
    }
}

/* Gives the logarithm of the point that it encodes. */
static BIGNUM *pick_point(const reference *curve, int kind, bool is_key, uint8_t *encoding)
{
    bool non_canonical = kind == (is_key ? NON_CANONICAL_KEY : NON_CANONICAL_R);
    BIGNUM *log = awkward_below(curve, curve->point_count);
    if (non_canonical || kind == (is_key ? SMALL_ORDER_KEY : SMALL_ORDER_R))
        log = log_of_order_dividing(curve, non_canonical ? 4 : 8);
    else if (kind != MIXED_ORDER)
        REQUIRE(BN_mul(log, log, curve->generator_log, pool()));
    memcpy(encoding, reference_point(curve, log).data, SIZE);
    if (non_canonical)
        make_non_canonical(encoding);
    return log;
}

static test_case make_example(const reference *curve, int kind)
{
    test_case example;
    random_fill(example.message, sizeof(example.message));
    BIGNUM *secret = pick_point(curve, kind, true, example.key);
    BIGNUM *nonce = pick_point(curve, kind, false, example.signature);
    pq5_bytes parts[] = {
        {example.signature, SIZE}, {example.key, SIZE}, {example.message, sizeof(example.message)}};
    uint8_t digest[PQ5_SHA512_SIZE];
    pq5_sha512(parts, PQ5_COUNT_OF(parts), digest);

    BIGNUM *s = BN_lebin2bn(digest, sizeof(digest), number(0));
    REQUIRE(BN_mul(s, s, secret, pool()) && BN_mod_add(s, s, nonce, curve->order, pool()));
    for (uint64_t excess = kind == S_NOT_REDUCED ? 1 + random_below(14) : 0; excess > 0; excess--)
        REQUIRE(BN_add(s, s, curve->order));
    REQUIRE(BN_bn2lebinpad(s, example.signature + SIZE, SIZE) > 0);
    if (kind == DAMAGED)
        flip_random_bit((uint8_t *)&example, sizeof(example));
    return example;
}

START_TEST(verdicts_match_openssl)
{
    const reference *curve = reference_curve(EDWARDS25519);
    unsigned count = case_count(curve, "Ed25519", 100 * KIND_COUNT), valid[KIND_COUNT] = {0};
    for (unsigned i = 0; i < count; i++) {
        start_case();
        test_case example = make_example(curve, (int)(i % KIND_COUNT));
        valid[i % KIND_COUNT] += agreed_verdict(curve, &example);
    }
    ck_assert_uint_eq(valid[PLAIN], count / KIND_COUNT);
    for (int kind = MIXED_ORDER; kind <= NON_CANONICAL_KEY; kind++)
        ck_assert(valid[kind] > 0 && valid[kind] < count / KIND_COUNT);
    ck_assert_uint_eq(valid[NON_CANONICAL_R] + valid[S_NOT_REDUCED], 0);
}
END_TEST

/* With the neutral point as key, R = sB is a signature of anything. */
START_TEST(s_must_be_below_the_order)
{
    const reference *curve = reference_curve(EDWARDS25519);
    BIGNUM *s = number((uint64_t)_i), *log = number(0);
    REQUIRE(BN_add(s, s, curve->order) && BN_sub_word(s, 1));
    REQUIRE(BN_mul(log, s, curve->generator_log, pool()));
    test_case example = {.key = {1}};
    memcpy(example.signature, reference_point(curve, log).data, SIZE);
    REQUIRE(BN_bn2lebinpad(s, example.signature + SIZE, SIZE) > 0);
    ck_assert(agreed_verdict(curve, &example) == (_i == 0));
}
END_TEST

Suite *pq5_test_suite(void)
{
    TCase *cases = tcase_create("ed25519");
    tcase_add_test(cases, verdicts_match_openssl);
    tcase_add_loop_test(cases, s_must_be_below_the_order, 0, 3);
    Suite *suite = suite_create("curve Ed25519");
    suite_add_tcase(suite, cases);
    return suite;
}

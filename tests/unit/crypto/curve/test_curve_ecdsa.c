/* ECDSA verdicts on every path against OpenSSL's. A case picks the signature, the digest and the
 * point R that verification should arrive at, and solves for the key. */
#include "tests/unit/support/curve_support.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include "crypto/curve/schemes/backends.h"
#include "crypto/curve/schemes/ecdsa.h"

typedef struct {
    point_bytes key;
    uint8_t digest[sizeof(pq5_number)], signature[2 * sizeof(pq5_number)];
} test_case;

enum {
    /* Valid */
    PLAIN,
    X_ABOVE_ORDER,
    /* Invalid */
    X_WRAPS_AT_PRIME, /* r + n = x + p */
    X_WRAPS_AT_WORD,  /* r + n = x + 2^bits */
    R_NOT_REDUCED,
    S_NOT_REDUCED,
    R_OR_S_ZERO,
    R_AT_INFINITY,
    R_NEARLY_X, /* the equation holds, but r differs from x in one bit */
    DAMAGED_SIGNATURE,
    DAMAGED_KEY,
    KIND_COUNT
};

static const pq5_key_ops *key_ops(const reference *curve)
{
    return curve->size == 32 ? &pq5_own_p256_backend.key : &pq5_own_p384_backend.key;
}

static EVP_PKEY *openssl_key(const reference *curve, const point_bytes *xy)
{
    uint8_t tagged[1 + sizeof(xy->data)] = {POINT_CONVERSION_UNCOMPRESSED};
    memcpy(tagged + 1, xy->data, xy->size);
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, (char *)curve->name, 0),
        OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, tagged, 1 + xy->size),
        OSSL_PARAM_construct_end()};
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "EC", NULL);
    EVP_PKEY *key = NULL;
    REQUIRE(EVP_PKEY_fromdata_init(context) == 1);
    EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, parameters);
    EVP_PKEY_CTX_free(context);
    return key;
}

static pq5_verify_result openssl_verdict(const reference *curve, const test_case *example)
{
    EVP_PKEY *key = openssl_key(curve, &example->key);
    if (!key)
        return PQ5_VERIFY_BAD_KEY;
    ECDSA_SIG *pair = ECDSA_SIG_new();
    REQUIRE(ECDSA_SIG_set0(pair, BN_bin2bn(example->signature, (int)curve->size, NULL),
                           BN_bin2bn(example->signature + curve->size, (int)curve->size, NULL)));
    uint8_t *der = NULL;
    int size = i2d_ECDSA_SIG(pair, &der);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
    REQUIRE(size > 0 && EVP_PKEY_verify_init(context) == 1);
    bool valid = EVP_PKEY_verify(context, der, (size_t)size, example->digest, curve->size) == 1;
    EVP_PKEY_CTX_free(context);
    OPENSSL_free(der);
    ECDSA_SIG_free(pair);
    EVP_PKEY_free(key);
    return valid ? PQ5_VERIFY_VALID : PQ5_VERIFY_INVALID;
}

static pq5_verify_result agreed_verdict(const reference *curve, const test_case *example)
{
    pq5_verify_result expected = openssl_verdict(curve, example);
    key_paths paths;
    bool accepted = prepare_paths(&paths, curve, key_ops(curve),
                                  pq5_bytes_of(example->key.data, example->key.size));
    REQUIRE(accepted == (expected != PQ5_VERIFY_BAD_KEY));
    if (!accepted)
        return expected;
    pq5_bytes signature = pq5_bytes_of(example->signature, 2 * curve->size);
    for (int i = 0; i < PATH_COUNT; i++)
        REQUIRE(pq5_ecdsa_verify_digest(paths.prepared[i], example->digest, signature) == expected);
    free_paths(&paths);
    return expected;
}

/* Moves x up to the next point of the curve. */
static EC_POINT *point_from(const reference *curve, BIGNUM *x)
{
    EC_POINT *point = EC_POINT_new(curve->group);
    do
        REQUIRE(BN_mod_add(x, x, BN_value_one(), curve->prime, pool()));
    while (
        BN_is_zero(x) || BN_cmp(x, curve->order) == 0 ||
        !EC_POINT_set_compressed_coordinates(curve->group, point, x, (int)random_below(2), pool()));
    ERR_clear_error();
    return point;
}

/* Sets r, and gives R. */
static EC_POINT *pick_r(const reference *curve, int kind, BIGNUM *r)
{
    bool small = kind >= X_ABOVE_ORDER && kind <= R_NOT_REDUCED;
    REQUIRE(BN_copy(r, small ? awkward_number(1, number(0)) : awkward_below(curve, curve->order)));
    if (kind == X_ABOVE_ORDER || kind == R_NOT_REDUCED)
        REQUIRE(BN_add(r, r, curve->order));
    EC_POINT *point = point_from(curve, r);
    if (kind == X_WRAPS_AT_PRIME)
        REQUIRE(BN_add(r, r, curve->prime));
    if (kind == X_WRAPS_AT_WORD)
        REQUIRE(BN_set_bit(r, 8 * (int)curve->size));
    if (kind == R_AT_INFINITY)
        REQUIRE(EC_POINT_set_to_infinity(curve->group, point));
    int bit = (int)random_below(8 * curve->size);
    while (kind == R_NEARLY_X && BN_is_bit_set(r, bit) && BN_num_bits(r) == bit + 1)
        bit = (int)random_below(8 * curve->size); /* r must not become zero */
    if (kind == R_NEARLY_X)
        REQUIRE(BN_is_bit_set(r, bit) ? BN_clear_bit(r, bit) : BN_set_bit(r, bit));
    if (kind != R_NOT_REDUCED)
        REQUIRE(BN_nnmod(r, r, curve->order, pool()));
    return point;
}

/* The key is (sR - eG) / r. False in the rare case that this is infinity. */
static bool make_example(const reference *curve, int kind, test_case *example)
{
    BIGNUM *r = number(0), *e = awkward_number(curve->size / PQ5_LIMB_SIZE, curve->order);
    BIGNUM *s = kind == S_NOT_REDUCED ? awkward_number(1, r) : awkward_below(curve, curve->order);
    if (BN_is_zero(s))
        s = number(1);
    EC_POINT *point = pick_r(curve, kind, r), *key = EC_POINT_new(curve->group);
    BIGNUM *r_inverse = number(0), *of_generator = number(0), *of_point = number(0);
    REQUIRE(BN_mod_inverse(r_inverse, r, curve->order, pool()));
    REQUIRE(BN_mod_mul(of_point, s, r_inverse, curve->order, pool()));
    BN_set_negative(r_inverse, 1);
    REQUIRE(BN_mod_mul(of_generator, e, r_inverse, curve->order, pool()));
    REQUIRE(EC_POINT_mul(curve->group, key, of_generator, point, of_point, pool()));
    example->key = bytes_of_ec_point(curve, key);
    EC_POINT_free(key);
    EC_POINT_free(point);

    if (kind == S_NOT_REDUCED)
        REQUIRE(BN_add(s, s, curve->order));
    if (kind == R_OR_S_ZERO)
        REQUIRE(BN_copy(random_below(2) ? r : s, random_below(2) ? number(0) : curve->order));
    int size = (int)curve->size;
    REQUIRE(BN_bn2binpad(e, example->digest, size) > 0);
    REQUIRE(BN_bn2binpad(r, example->signature, size) > 0);
    REQUIRE(BN_bn2binpad(s, example->signature + size, size) > 0);
    if (kind == DAMAGED_SIGNATURE)
        flip_random_bit(example->signature, 2 * curve->size);
    if (kind == DAMAGED_KEY)
        flip_random_bit(example->key.data, 2 * curve->size);
    return example->key.size > 0;
}

START_TEST(verdicts_match_openssl)
{
    const reference *curve = reference_curve(_i);
    unsigned count = case_count(curve, "ECDSA", _i == P256 ? 400 : 80);
    for (unsigned i = 0; i < count; i++) {
        start_case();
        int kind = i % 2 ? PLAIN : (int)(i / 2 % KIND_COUNT);
        test_case example;
        while (!make_example(curve, kind, &example))
            continue;
        pq5_verify_result verdict = agreed_verdict(curve, &example);
        if (kind != DAMAGED_SIGNATURE) /* a few flips make another valid signature */
            REQUIRE((verdict == PQ5_VERIFY_VALID) == (kind <= X_ABOVE_ORDER));
    }
}
END_TEST

START_TEST(malformed_keys_are_refused)
{
    const reference *curve = reference_curve(_i);
    test_case example = {.key.size = 2 * curve->size};
    ck_assert_int_eq(agreed_verdict(curve, &example), PQ5_VERIFY_BAD_KEY);

    BIGNUM *x = number(0);
    EC_POINT *point = point_from(curve, x);
    example.key = bytes_of_ec_point(curve, point);
    EC_POINT_free(point);
    ck_assert_int_eq(agreed_verdict(curve, &example), PQ5_VERIFY_INVALID);
    REQUIRE(BN_add(x, x, curve->prime) && BN_bn2binpad(x, example.key.data, (int)curve->size) > 0);
    ck_assert_int_eq(agreed_verdict(curve, &example), PQ5_VERIFY_BAD_KEY);
}
END_TEST

Suite *pq5_test_suite(void)
{
    TCase *cases = tcase_create("ecdsa");
    tcase_add_loop_test(cases, verdicts_match_openssl, P256, P384 + 1);
    tcase_add_loop_test(cases, malformed_keys_are_refused, P256, P384 + 1);
    Suite *suite = suite_create("curve ECDSA");
    suite_add_tcase(suite, cases);
    return suite;
}

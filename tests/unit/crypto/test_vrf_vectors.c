/* Provers and verifiers on the examples of RFC 9381, and on proofs that it has made obsolete. */
#include "crypto/sign/key_pair.h"
#include "crypto/sign/prover.h"
#include "tests/unit/support/crypto_support.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/param_build.h>

#define OBSOLETE "ecvrf_p256_obsolete.json"

static const struct {
    const char *name;
    size_t ours, others; /* how many vectors are in our three suites, and in the RFC's others */
} files[] = {{"rfc9381_ecvrf.json", 6, 6},
             {"rfc9381_rsa_fdh_vrf.json", 3, 6},
             {"rfc9381_dns_names.json", 48, 0}};

static const char *const our_suites[PQ5_VRF_COUNT] = {
    "ECVRF-P256-SHA256-TAI", "ECVRF-EDWARDS25519-SHA512-TAI", "RSA-FDH-VRF-SHA256"};

static const pq5_vrf *vrf_with_keys_of(const char *suite)
{
    if (strstr(suite, "RSA"))
        return pq5_vrf_by_name("rsa");
    return pq5_vrf_by_name(strstr(suite, "P256") ? "p256" : "ed25519");
}

static pq5_bytes decompress(pq5_bytes compressed)
{
    uint8_t sec1[65];
    EC_GROUP *group = EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1);
    EC_POINT *point = EC_POINT_new(group);
    ck_assert(EC_POINT_oct2point(group, point, compressed.data, compressed.size, NULL));
    ck_assert(
        EC_POINT_point2oct(group, point, POINT_CONVERSION_UNCOMPRESSED, sec1, sizeof sec1, NULL));
    EC_POINT_free(point);
    EC_GROUP_free(group);
    return resized(pq5_bytes_of(sec1 + 1, 64), 64);
}

static pq5_bytes public_key(const json_t *vector)
{
    if (json_object_get(vector, "n"))
        return rsa_key_of(pq5_test_json_hex(vector, "e"), pq5_test_json_hex(vector, "n"));
    pq5_bytes key = pq5_test_json_hex(vector, "PK");
    return key.size == 33 ? decompress(key) : key;
}

static pq5_bytes rsa_secret_key(const json_t *vector)
{
    enum {
        N,
        E,
        D,
        P,
        Q,
        DP,
        DQ,
        Q_INVERSE,
        NUMBERS
    };
    static const char *const given[] = {"n", "e", "d", "p", "q"};
    static const char *const names[NUMBERS] = {
        OSSL_PKEY_PARAM_RSA_N,         OSSL_PKEY_PARAM_RSA_E,
        OSSL_PKEY_PARAM_RSA_D,         OSSL_PKEY_PARAM_RSA_FACTOR1,
        OSSL_PKEY_PARAM_RSA_FACTOR2,   OSSL_PKEY_PARAM_RSA_EXPONENT1,
        OSSL_PKEY_PARAM_RSA_EXPONENT2, OSSL_PKEY_PARAM_RSA_COEFFICIENT1};
    BN_CTX *scratch = pq5_test_keep(BN_CTX_new());
    BIGNUM *number[NUMBERS];
    for (size_t i = 0; i < NUMBERS; i++)
        number[i] =
            pq5_test_keep(i <= Q ? number_of_bytes(pq5_test_json_hex(vector, given[i])) : BN_new());
    for (size_t i = 0; i < 2; i++)
        ck_assert(BN_sub(number[Q_INVERSE], number[P + i], BN_value_one()) &&
                  BN_mod(number[DP + i], number[D], number[Q_INVERSE], scratch));
    ck_assert(BN_mod_inverse(number[Q_INVERSE], number[Q], number[P], scratch));

    OSSL_PARAM_BLD *builder = pq5_test_keep(OSSL_PARAM_BLD_new());
    for (size_t i = 0; i < NUMBERS; i++)
        ck_assert(OSSL_PARAM_BLD_push_BN(builder, names[i], number[i]));
    OSSL_PARAM *fields = pq5_test_keep(OSSL_PARAM_BLD_to_param(builder));
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);
    EVP_PKEY *key = NULL;
    pq5_key_pair pair;
    ck_assert(EVP_PKEY_fromdata_init(context) == 1 &&
              EVP_PKEY_fromdata(context, &key, EVP_PKEY_KEYPAIR, fields) == 1 &&
              pq5_key_pair_export(&pair, key));
    pq5_bytes secret = resized(pair.secret_key, pair.secret_key.size);
    pq5_key_pair_clear(&pair);
    EVP_PKEY_free(key);
    EVP_PKEY_CTX_free(context);
    return secret;
}

static pq5_verify_result verdict(const pq5_vrf *vrf, const json_t *vector, uint8_t *hash)
{
    return vrf_verdict(vrf, public_key(vector), pq5_test_json_hex(vector, "alpha"),
                       pq5_test_json_hex(vector, "pi"), hash);
}

static void check_both_sides(const pq5_vrf *vrf, const json_t *vector)
{
    pq5_bytes alpha = pq5_test_json_hex(vector, "alpha");
    const uint8_t *beta = pq5_test_json_hex(vector, "beta").data;
    uint8_t hash[PQ5_VRF_HASH_SIZE];
    ck_assert_int_eq(verdict(vrf, vector, hash), PQ5_VERIFY_VALID);
    ck_assert_mem_eq(hash, beta, sizeof hash);

    pq5_prover *prover =
        pq5_prover_load(vrf, json_object_get(vector, "n") ? rsa_secret_key(vector)
                                                          : pq5_test_json_hex(vector, "SK"));
    pq5_vrf_proof proof;
    memset(hash, 0, sizeof hash);
    ck_assert(prover && pq5_prover_prove(prover, alpha, &proof) &&
              pq5_prover_hash(prover, alpha, hash));
    ck_assert(pq5_bytes_equal(pq5_prover_public_key(prover), public_key(vector)));
    ck_assert(
        pq5_bytes_equal(pq5_bytes_of(proof.data, proof.size), pq5_test_json_hex(vector, "pi")));
    ck_assert_mem_eq(proof.hash, beta, sizeof hash);
    ck_assert_mem_eq(hash, beta, sizeof hash);
    pq5_prover_free(prover);
}

START_TEST(our_suites_match_and_the_others_are_refused)
{
    const json_t *vectors = json_object_get(pq5_test_load_vectors(files[_i].name), "vectors");
    size_t ours = 0;
    for (size_t i = 0; i < json_array_size(vectors); i++) {
        const json_t *vector = json_array_get(vectors, i);
        const char *suite = pq5_test_json_text(vector, "suite");
        const pq5_vrf *vrf = vrf_with_keys_of(suite);
        uint8_t hash[PQ5_VRF_HASH_SIZE];
        if (strcmp(suite, our_suites[vrf->algorithm - 1]) == 0) {
            check_both_sides(vrf, vector);
            ours++;
        } else {
            ck_assert_int_eq(verdict(vrf, vector, hash), PQ5_VERIFY_INVALID);
        }
    }
    ck_assert_uint_eq(ours, files[_i].ours);
    ck_assert_uint_eq(json_array_size(vectors) - ours, files[_i].others);
}

START_TEST(obsolete_proofs_are_refused)
{
    const json_t *vectors = json_object_get(pq5_test_load_vectors(OBSOLETE), "vectors");
    uint8_t hash[PQ5_VRF_HASH_SIZE];
    ck_assert_uint_eq(json_array_size(vectors), 3);
    for (size_t i = 0; i < json_array_size(vectors); i++)
        ck_assert_int_eq(verdict(pq5_vrf_by_name("p256"), json_array_get(vectors, i), hash),
                         PQ5_VERIFY_INVALID);
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("VRF vectors", &suite);
    for (int i = 0; i < (int)PQ5_COUNT_OF(files); i++)
        if (pq5_test_have_vectors(files[i].name))
            tcase_add_loop_test(tests, our_suites_match_and_the_others_are_refused, i, i + 1);
    if (pq5_test_have_vectors(OBSOLETE))
        tcase_add_test(tests, obsolete_proofs_are_refused);
    return suite;
}

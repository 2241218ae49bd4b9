/* Signatures and proofs whose equation holds but for one byte, for each byte. Damage at random
 * changes everything that is compared, and so cannot tell a whole comparison from a part of one. */
#include "crypto/digest.h"
#include "crypto/library/ecvrf.h"
#include "crypto/sign/key_pair.h"
#include "crypto/sign/prover.h"
#include "crypto/sign/signer.h"
#include "tests/unit/support/crypto_support.h"

#include <openssl/rsa.h>
#include <sodium.h>

#define MESSAGE TEXT("\3www\7example\0")
#define RSA_SIZE 256

static pq5_bytes with_byte_changed(pq5_bytes bytes, size_t byte)
{
    return with_bit_flipped(bytes, 8 * byte + byte % 8);
}

/* The signature whose power differs from that of a genuine one in one byte, or in none. */
static pq5_bytes rsa_near_miss(EVP_PKEY *key, const uint8_t *genuine, size_t byte)
{
    uint8_t power[RSA_SIZE], signature[RSA_SIZE];
    size_t size = RSA_SIZE;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
    ck_assert(EVP_PKEY_verify_recover_init(context) == 1 &&
              EVP_PKEY_CTX_set_rsa_padding(context, RSA_NO_PADDING) == 1 &&
              EVP_PKEY_verify_recover(context, power, &size, genuine, size) == 1);
    if (byte < RSA_SIZE)
        power[byte] ^= (uint8_t)(1 << byte % 8);
    ck_assert(EVP_PKEY_sign_init(context) == 1 &&
              EVP_PKEY_CTX_set_rsa_padding(context, RSA_NO_PADDING) == 1 &&
              EVP_PKEY_sign(context, signature, &size, power, size) == 1);
    EVP_PKEY_CTX_free(context);
    return resized(pq5_bytes_of(signature, size), size);
}

static const char *const rsa_schemes[] = {"rsasha1", "rsasha256", "rsasha512"};

START_TEST(rsa_compares_the_padding_and_the_whole_digest)
{
    const pq5_scheme *scheme = pq5_scheme_by_name(rsa_schemes[_i]);
    pq5_signer *signer = pq5_signer_generate(scheme, 8 * RSA_SIZE);
    EVP_PKEY *secret = pq5_read_pkcs8(pq5_signer_secret_key(signer), "RSA");
    uint8_t *genuine = resized_copy(TEXT(""), scheme->signature_size.max);
    ck_assert_uint_eq(pq5_signer_sign(signer, MESSAGE, genuine), RSA_SIZE);
    for (size_t byte = 0; byte <= RSA_SIZE; byte++)
        ck_assert_int_eq(scheme_verdict(scheme, pq5_signer_public_key(signer), MESSAGE,
                                        rsa_near_miss(secret, genuine, byte)),
                         pq5_result_of(byte == RSA_SIZE));
    EVP_PKEY_free(secret);
    pq5_signer_free(signer);
}

START_TEST(rsa_fdh_compares_the_whole_mask)
{
    const pq5_vrf *vrf = pq5_vrf_by_name("rsa");
    pq5_prover *prover = pq5_prover_generate(vrf, 8 * RSA_SIZE);
    EVP_PKEY *secret = pq5_read_pkcs8(pq5_prover_secret_key(prover), "RSA");
    pq5_vrf_proof proof;
    ck_assert(pq5_prover_prove(prover, MESSAGE, &proof));
    for (size_t byte = 0; byte <= RSA_SIZE; byte++)
        ck_assert_int_eq(vrf_verdict(vrf, pq5_prover_public_key(prover), MESSAGE,
                                     rsa_near_miss(secret, proof.data, byte), proof.hash),
                         pq5_result_of(byte == RSA_SIZE));
    EVP_PKEY_free(secret);
    pq5_prover_free(prover);
}

static const struct {
    const char *name, *order;
    bool edwards;
    BIGNUM *(*read)(const uint8_t *bytes, int size, BIGNUM *number);
    int (*write)(const BIGNUM *number, uint8_t *bytes, int size);
} suites[] = {
    {"p256", "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551", false, BN_bin2bn,
     BN_bn2binpad},
    {"ed25519", "1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed", true,
     BN_lebin2bn, BN_bn2lebinpad},
};

/* With s + (c' - c)x in place of s, another c' leads to the same U and V. */
START_TEST(ecvrf_compares_the_whole_challenge)
{
    const pq5_vrf *vrf = pq5_vrf_by_name(suites[_i].name);
    pq5_prover *prover = pq5_prover_generate(vrf, 0);
    pq5_bytes secret = pq5_prover_secret_key(prover);
    uint8_t scalar[PQ5_SHA512_SIZE];
    memcpy(scalar, secret.data, secret.size);
    if (suites[_i].edwards) {
        pq5_sha512(&secret, 1, scalar);
        scalar[0] &= 0xf8;
        scalar[31] = (scalar[31] & 0x7f) | 0x40;
    }
    BIGNUM *x = pq5_test_keep(suites[_i].read(scalar, PQ5_ECVRF_S_SIZE, NULL));
    BIGNUM *order = pq5_test_keep(number_of_bytes(pq5_test_hex(suites[_i].order)));
    BN_CTX *scratch = pq5_test_keep(BN_CTX_new());

    for (size_t byte = 0; byte <= PQ5_ECVRF_C_SIZE; byte++) {
        pq5_vrf_proof proof;
        ck_assert(pq5_prover_prove(prover, MESSAGE, &proof));
        uint8_t *s = proof.data + proof.size - PQ5_ECVRF_S_SIZE, *c = s - PQ5_ECVRF_C_SIZE;
        BIGNUM *before = pq5_test_keep(suites[_i].read(c, PQ5_ECVRF_C_SIZE, NULL));
        if (byte < PQ5_ECVRF_C_SIZE)
            c[byte] ^= (uint8_t)(1 << byte % 8);
        BIGNUM *shift = pq5_test_keep(suites[_i].read(c, PQ5_ECVRF_C_SIZE, NULL));
        BIGNUM *sum = pq5_test_keep(suites[_i].read(s, PQ5_ECVRF_S_SIZE, NULL));
        ck_assert(BN_sub(shift, shift, before) && BN_mul(shift, shift, x, scratch) &&
                  BN_mod_add(sum, sum, shift, order, scratch) &&
                  suites[_i].write(sum, s, PQ5_ECVRF_S_SIZE) > 0);
        ck_assert_int_eq(vrf_verdict(vrf, pq5_prover_public_key(prover), MESSAGE,
                                     pq5_bytes_of(proof.data, proof.size), proof.hash),
                         pq5_result_of(byte == PQ5_ECVRF_C_SIZE));
    }
    pq5_prover_free(prover);
}

/* Under the key B, s = 1 + k leads to the point B whatever R says. */
START_TEST(ed25519_compares_the_whole_of_r)
{
    const uint8_t one[32] = {1};
    uint8_t point[32];
    ck_assert(sodium_init() >= 0 && crypto_scalarmult_ed25519_base_noclamp(point, one) == 0);
    const pq5_bytes base = {point, sizeof point};
    for (size_t byte = 0; byte <= base.size; byte++) {
        const pq5_bytes parts[] = {byte < base.size ? with_byte_changed(base, byte) : base, base,
                                   MESSAGE};
        uint8_t digest[PQ5_SHA512_SIZE], k[32], s[32];
        pq5_sha512(parts, PQ5_COUNT_OF(parts), digest);
        crypto_core_ed25519_scalar_reduce(k, digest);
        crypto_core_ed25519_scalar_add(s, k, one);
        ck_assert_int_eq(scheme_verdict(pq5_scheme_by_name("ed25519"), base, MESSAGE,
                                        joined(parts[0], pq5_bytes_of(s, sizeof s))),
                         pq5_result_of(byte == base.size));
    }
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("near misses", &suite);
    tcase_add_loop_test(tests, rsa_compares_the_padding_and_the_whole_digest, 0,
                        PQ5_COUNT_OF(rsa_schemes));
    tcase_add_test(tests, rsa_fdh_compares_the_whole_mask);
    tcase_add_loop_test(tests, ecvrf_compares_the_whole_challenge, 0, PQ5_COUNT_OF(suites));
    tcase_add_test(tests, ed25519_compares_the_whole_of_r);
    return suite;
}

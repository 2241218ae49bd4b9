/* Every row of the scheme table, on keys that we make. */
#include "crypto/library/backends.h"
#include "crypto/library/oqs.h"
#include "crypto/sign/signer.h"
#include "tests/unit/support/crypto_support.h"

#include <openssl/crypto.h>

#define MESSAGE TEXT("signed data")

static pq5_bytes sign(const pq5_scheme *scheme, const pq5_signer *signer)
{
    uint8_t *signature = resized_copy(TEXT(""), scheme->signature_size.max);
    size_t size = pq5_signer_sign(signer, MESSAGE, signature);
    ck_assert_msg(size, "%s cannot sign", scheme->name);
    return resized(pq5_bytes_of(signature, size), size);
}

static pq5_signer *generate(const pq5_scheme *scheme, unsigned rsa_bits)
{
    pq5_signer *signer = pq5_signer_generate(scheme, rsa_bits);
    ck_assert_msg(signer, "%s makes no key", scheme->name);
    return signer;
}

START_TEST(a_row_is_available_if_its_library_has_it)
{
    for (size_t i = 0; i < pq5_scheme_count(); i++) {
        const pq5_scheme *scheme = pq5_scheme_at(i);
        bool expected = true;
        if (strncmp(scheme->name, "dilithium", 9) == 0 || strncmp(scheme->name, "sphincs", 7) == 0)
            expected = OQS_SIG_alg_is_enabled(scheme->parameter);
        if (strcmp(scheme->name, "slhdsa-sha2-128s") == 0)
            expected = OpenSSL_version_num() >= 0x30500000 ||
                       OQS_SIG_alg_is_enabled("SLH_DSA_PURE_SHA2_128S");
        ck_assert_msg(pq5_scheme_available(scheme) == expected, "%s", scheme->name);
    }
}

START_TEST(rows_are_found_by_name_and_index)
{
    for (size_t i = 0; i < pq5_scheme_count(); i++)
        ck_assert_uint_eq(pq5_scheme_index(pq5_scheme_by_name(pq5_scheme_at(i)->name)), i);
    ck_assert_str_eq(pq5_scheme_by_name("MLDSA44")->name, "mldsa44");
    ck_assert_ptr_null(pq5_scheme_by_name("mldsa"));
    ck_assert_ptr_null(pq5_scheme_at(pq5_scheme_count()));
}

START_TEST(a_signature_verifies_until_anything_changes)
{
    const pq5_scheme *scheme = pq5_scheme_at(_i);
    if (!pq5_scheme_available(scheme)) {
        pq5_bytes key = resized(TEXT(""), scheme->key_size.max);
        pq5_bytes signature = resized(TEXT(""), scheme->signature_size.max);
        ck_assert_ptr_null(pq5_signer_generate(scheme, 0));
        ck_assert_int_ne(pq5_scheme_verify(scheme, key, MESSAGE, signature), PQ5_VERIFY_VALID);
        return;
    }
    pq5_signer *signer = generate(scheme, 1024);
    pq5_bytes key = pq5_signer_public_key(signer);
    pq5_bytes signature = sign(scheme, signer);
    ck_assert_int_eq(scheme_verdict(scheme, key, MESSAGE, signature), PQ5_VERIFY_VALID);
    ck_assert_int_eq(scheme_verdict(scheme, key, with_bit_flipped(MESSAGE, 3), signature),
                     PQ5_VERIFY_INVALID);
    ck_assert_int_eq(scheme_verdict(scheme, key, TEXT(""), signature), PQ5_VERIFY_INVALID);
    for (size_t part = 0; part <= 4; part++) {
        pq5_bytes altered = with_bit_flipped(signature, (8 * signature.size - 1) * part / 4);
        ck_assert_int_eq(scheme_verdict(scheme, key, MESSAGE, altered), PQ5_VERIFY_INVALID);
    }
    const pq5_bytes wrong[][2] = {{with_bit_flipped(key, 4 * key.size), signature},
                                  {resized(key, key.size - 1), signature},
                                  {resized(key, key.size + 1), signature},
                                  {key, resized(signature, signature.size - 1)},
                                  {key, joined(signature, TEXT("\1"))},
                                  {key, resized(TEXT(""), signature.size)}};
    for (size_t i = 0; i < PQ5_COUNT_OF(wrong); i++)
        ck_assert_int_ne(scheme_verdict(scheme, wrong[i][0], MESSAGE, wrong[i][1]),
                         PQ5_VERIFY_VALID);
    pq5_signer_free(signer);
}

static pq5_verify_result must_not_prepare(const char *parameter, pq5_bytes key, void **prepared)
{
    (void)prepared;
    ck_abort_msg("the back end of %s saw a key of %zu bytes", parameter, key.size);
}

START_TEST(wrong_lengths_never_reach_the_back_end)
{
    static const pq5_backend tripwire = {.key = {.prepare = must_not_prepare}};
    pq5_scheme row = *pq5_scheme_at(_i);
    row.backend = row.own_backend = &tripwire;
    pq5_bytes key = resized(TEXT(""), row.key_size.max);
    pq5_bytes signature = resized(TEXT(""), row.signature_size.max);
    const size_t key_sizes[] = {0, row.key_size.min - 1, row.key_size.max + 1};
    const size_t signature_sizes[] = {0, row.signature_size.min - 1, row.signature_size.max + 1};
    for (size_t i = 0; i < PQ5_COUNT_OF(key_sizes); i++) {
        ck_assert_int_eq(pq5_scheme_verify(&row, resized(key, key_sizes[i]), MESSAGE, signature),
                         PQ5_VERIFY_BAD_KEY);
        ck_assert_int_eq(pq5_scheme_verify(&row, key, MESSAGE, resized(key, signature_sizes[i])),
                         PQ5_VERIFY_BAD_LENGTH);
    }
}

/* Keys and signatures fit both rows of a pair, so the cache sees one key under two schemes. */
static const char *const look_alikes[][2] = {{"mldsa44", "dilithium2"},
                                             {"dilithium2", "mldsa44"},
                                             {"rsasha256", "rsasha512"},
                                             {"rsasha1", "rsasha256"},
                                             {"sphincs-sha2-128s", "slhdsa-sha2-128s"}};

START_TEST(a_scheme_refuses_its_look_alike)
{
    const pq5_scheme *scheme = pq5_scheme_by_name(look_alikes[_i][0]);
    const pq5_scheme *other = pq5_scheme_by_name(look_alikes[_i][1]);
    if (!pq5_scheme_available(scheme)) /* newer releases of liboqs lack Dilithium and SPHINCS+ */
        return;
    pq5_signer *signer = generate(scheme, 1024);
    pq5_bytes key = pq5_signer_public_key(signer);
    pq5_bytes signature = sign(scheme, signer);
    ck_assert_int_eq(scheme_verdict(scheme, key, MESSAGE, signature), PQ5_VERIFY_VALID);
    ck_assert_int_eq(scheme_verdict(other, key, MESSAGE, signature),
                     pq5_scheme_available(other) ? PQ5_VERIFY_INVALID : PQ5_VERIFY_ERROR);
    pq5_signer_free(signer);
}

static const char *const falcons[][2] = {{"falcon512", "Falcon-padded-512"},
                                         {"falcon1024", "Falcon-padded-1024"}};

START_TEST(falcon_is_compressed_or_padded)
{
    const pq5_scheme *scheme = pq5_scheme_by_name(falcons[_i][0]);
    OQS_SIG *padding = pq5_oqs_open(falcons[_i][1]);
    ck_assert_ptr_nonnull(padding);
    pq5_signer *signer = generate(scheme, 0);
    pq5_bytes key = pq5_signer_public_key(signer);
    size_t size = padding->length_signature;

    pq5_bytes compressed;
    do
        compressed = sign(scheme, signer);
    while (compressed.size + 2 > size);
    ck_assert_int_eq(scheme_verdict(scheme, key, MESSAGE, compressed), PQ5_VERIFY_VALID);
    pq5_bytes padded = resized(compressed, size);
    ck_assert_int_eq(scheme_verdict(scheme, key, MESSAGE, padded), PQ5_VERIFY_VALID);
    const pq5_bytes badly_padded[] = {resized(compressed, size - 1), resized(compressed, size + 1),
                                      with_bit_flipped(padded, 8 * size - 1)};
    for (size_t i = 0; i < PQ5_COUNT_OF(badly_padded); i++)
        ck_assert_int_eq(scheme_verdict(scheme, key, MESSAGE, badly_padded[i]), PQ5_VERIFY_INVALID);

    uint8_t *made = resized_copy(TEXT(""), size);
    ck_assert_int_eq(OQS_SIG_sign(padding, made, &size, MESSAGE.data, MESSAGE.size,
                                  pq5_signer_secret_key(signer).data),
                     OQS_SUCCESS);
    ck_assert_uint_eq(size, padded.size);
    ck_assert_int_eq(scheme_verdict(scheme, key, MESSAGE, pq5_bytes_of(made, size)),
                     PQ5_VERIFY_VALID);
    OQS_SIG_free(padding);
    pq5_signer_free(signer);
}

static const char *const signer_families[] = {"rsasha256", "ecdsap256sha256", "ecdsap384sha384",
                                              "ed25519",   "ed448",           "mldsa44",
                                              "falcon512", "slhdsa-sha2-128s"};

START_TEST(a_saved_key_loads_only_whole_and_with_its_own_half)
{
    const pq5_scheme *scheme = pq5_scheme_by_name(signer_families[_i]);
    pq5_signer *signer = generate(scheme, 1024);
    pq5_signer *stranger = generate(scheme, 1024);
    pq5_bytes key = pq5_signer_public_key(signer);
    pq5_bytes secret = pq5_signer_secret_key(signer);
    pq5_signer *loaded = pq5_signer_load(scheme, key, secret);
    ck_assert_ptr_nonnull(loaded);
    ck_assert_int_eq(scheme_verdict(scheme, key, MESSAGE, sign(scheme, loaded)), PQ5_VERIFY_VALID);
    ck_assert_ptr_null(pq5_signer_load(scheme, pq5_signer_public_key(stranger), secret));
    ck_assert_ptr_null(pq5_signer_load(scheme, key, resized(secret, secret.size - 1)));
    ck_assert_ptr_null(pq5_signer_load(scheme, key, resized(secret, secret.size + 1)));
    pq5_signer_free(loaded);
    pq5_signer_free(stranger);
    pq5_signer_free(signer);
}

/* Zones that validate on stock Unbound must go on validating. */
START_TEST(rsa_keys_are_read_as_leniently_as_in_stock_unbound)
{
    const pq5_scheme *scheme = pq5_scheme_by_name("rsasha256");
    pq5_signer *signer = generate(scheme, 1028);
    pq5_bytes key = pq5_signer_public_key(signer);
    pq5_bytes modulus = pq5_bytes_from(key, 4);
    pq5_bytes signature = sign(scheme, signer);
    const pq5_bytes spellings[] = {joined(TEXT("\0\0"), key), rsa_key_of(TEXT("\0\1\0\1"), modulus),
                                   rsa_key_of(TEXT("\1\0\1"), joined(TEXT("\0"), modulus))};
    for (size_t i = 0; i < PQ5_COUNT_OF(spellings); i++)
        ck_assert_int_eq(scheme_verdict(scheme, spellings[i], MESSAGE, signature),
                         PQ5_VERIFY_VALID);

    BIGNUM *sum = number_of_bytes(signature);
    BIGNUM *n = number_of_bytes(modulus);
    ck_assert(BN_add(sum, sum, n));
    ck_assert_int_eq(scheme_verdict(scheme, key, MESSAGE, bytes_of_number(sum, modulus.size)),
                     PQ5_VERIFY_INVALID);
    ck_assert_int_eq(scheme_verdict(scheme, key, MESSAGE, joined(TEXT("\0"), signature)),
                     PQ5_VERIFY_BAD_LENGTH);
    BN_free(sum);
    BN_free(n);
    pq5_signer_free(signer);
}

START_TEST(malformed_rsa_keys_are_refused)
{
    const char *const keys[] = {"03010001", "000000",     "0000ff01", "ff0101",
                                "0103fe",   "0103000000", "01fffd"};
    for (size_t i = 0; i < PQ5_COUNT_OF(keys); i++)
        ck_assert_msg(scheme_verdict(pq5_scheme_by_name("rsasha256"), pq5_test_hex(keys[i]),
                                     MESSAGE, TEXT("\1")) == PQ5_VERIFY_BAD_KEY,
                      "%s", keys[i]);
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("scheme", &suite);
    int rows = (int)pq5_scheme_count();
    bool has_slhdsa = pq5_scheme_available(pq5_scheme_by_name("slhdsa-sha2-128s"));
    tcase_add_test(tests, a_row_is_available_if_its_library_has_it);
    tcase_add_test(tests, rows_are_found_by_name_and_index);
    tcase_add_loop_test(tests, a_signature_verifies_until_anything_changes, 0, rows);
    tcase_add_loop_test(tests, wrong_lengths_never_reach_the_back_end, 0, rows);
    tcase_add_loop_test(tests, a_scheme_refuses_its_look_alike, 0, PQ5_COUNT_OF(look_alikes));
    tcase_add_loop_test(tests, falcon_is_compressed_or_padded, 0, PQ5_COUNT_OF(falcons));
    tcase_add_loop_test(tests, a_saved_key_loads_only_whole_and_with_its_own_half, 0,
                        (int)PQ5_COUNT_OF(signer_families) - !has_slhdsa);
    tcase_add_test(tests, rsa_keys_are_read_as_leniently_as_in_stock_unbound);
    tcase_add_test(tests, malformed_rsa_keys_are_refused);
    return suite;
}

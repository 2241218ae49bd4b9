/* Schemes that are named at run time. */
#include "crypto/catalogue/catalogue.h"
#include "crypto/sign/signer.h"
#include "tests/unit/support/crypto_support.h"

#define MESSAGE TEXT("the signed data")

static const pq5_scheme *find(const char *name)
{
    const pq5_scheme *scheme;
    const char *problem = pq5_scheme_find(name, &scheme);
    ck_assert_msg(!problem, "%s: %s", name, problem);
    return scheme;
}

START_TEST(a_scheme_gets_one_row_however_it_is_spelt)
{
    size_t count = pq5_scheme_count();
    const pq5_scheme *scheme = find("OpenSSL:ed448");
    ck_assert_str_eq(scheme->name, "openssl:ED448");
    ck_assert_ptr_eq(find("openssl:1.3.101.113"), scheme);
    ck_assert_ptr_eq(pq5_scheme_at(pq5_scheme_index(scheme)), scheme);
    ck_assert_ptr_nonnull(pq5_scheme_find("oqs:ED448", &scheme));
    ck_assert_uint_eq(pq5_scheme_count(), count + 1);
}

static const char *const twins[][2] = {{"oqs:ml-dsa-44", "mldsa44"},
                                       {"oqs:ML-DSA-87", "mldsa87"},
                                       {"oqs:falcon-1024", "falcon1024"},
                                       {"openssl:Ed25519", "ed25519"},
                                       {"openssl:ED448", "ed448"}};

START_TEST(another_name_for_a_built_in_row_has_its_limits_and_verifiers)
{
    const pq5_scheme *named = find(twins[_i][0]);
    const pq5_scheme *row = find(twins[_i][1]);
    ck_assert(pq5_scheme_equal(named, row) && named != row);
    ck_assert(named->backend == row->backend && named->own_backend == row->own_backend);
    ck_assert(named->parameter == row->parameter && named->post_quantum == row->post_quantum);
    ck_assert_mem_eq(&named->key_size, &row->key_size, sizeof row->key_size);
    ck_assert_mem_eq(&named->signature_size, &row->signature_size, sizeof row->signature_size);
}

static size_t tried;

static void sign_and_tamper(const pq5_scheme *listed)
{
    /* Of the hash-based sets, which sign slowly, one kind will do. */
    if (strcasestr(listed->name, "SPHINCS") || strcasestr(listed->name, "SLH")) {
        if (!strcasestr(listed->name, "128f") || strstr(listed->name, "PREHASH"))
            return;
    }
    const pq5_scheme *scheme = find(listed->name);
    ck_assert_msg(scheme->post_quantum == !strstr(scheme->name, ":ED"), "%s", scheme->name);
    pq5_signer *signer = pq5_signer_generate(scheme, 0);
    ck_assert_msg(signer, "%s", scheme->name);
    pq5_bytes key = pq5_signer_public_key(signer);
    uint8_t *room = resized_copy(TEXT(""), scheme->signature_size.max);
    pq5_bytes signature = {room, pq5_signer_sign(signer, MESSAGE, room)};
    ck_assert_msg(pq5_scheme_verify(scheme, key, MESSAGE, signature) == PQ5_VERIFY_VALID, "%s",
                  scheme->name);
    /* Not a flipped bit: in UOV's key, one coefficient may meet a zero of the signature. */
    pq5_signer *other = pq5_signer_generate(scheme, 0);
    ck_assert_msg(other, "%s", scheme->name);
    const pq5_bytes wrong[][3] = {{key, TEXT("other data"), signature},
                                  {key, MESSAGE, with_bit_flipped(signature, 4 * signature.size)},
                                  {key, MESSAGE, resized(signature, signature.size - 1)},
                                  {key, MESSAGE, joined(signature, TEXT("\1"))},
                                  {key, MESSAGE, resized(TEXT(""), signature.size)},
                                  {pq5_signer_public_key(other), MESSAGE, signature},
                                  {resized(key, key.size - 1), MESSAGE, signature}};
    for (size_t i = 0; i < PQ5_COUNT_OF(wrong); i++)
        ck_assert_msg(pq5_scheme_verify(scheme, wrong[i][0], wrong[i][1], wrong[i][2]) !=
                          PQ5_VERIFY_VALID,
                      "%s accepts forgery %zu", scheme->name, i);
    pq5_signer_free(other);
    pq5_signer_free(signer);
    tried++;
}

START_TEST(every_listed_scheme_verifies_until_anything_changes)
{
    pq5_catalogue_list(sign_and_tamper);
    ck_assert_uint_ge(tried, PQ5_COUNT_OF(twins));
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("catalogue", &suite);
    tcase_add_test(tests, a_scheme_gets_one_row_however_it_is_spelt);
    tcase_add_loop_test(tests, another_name_for_a_built_in_row_has_its_limits_and_verifiers, 0,
                        PQ5_COUNT_OF(twins));
    tcase_add_test(tests, every_listed_scheme_verifies_until_anything_changes);
    return suite;
}

/* The key cache's cap holds only if each back end declares all the heap that its keys take. */
#include "crypto/sign/prover.h"
#include "crypto/sign/signer.h"
#include "tests/unit/support/crypto_support.h"

#include <malloc.h>

size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static size_t heap_in_use(void)
{
    return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes()
                                                   : mallinfo2().uordblks;
}

/* The key store allows one allocation's header beside what a back end declares. */
static void check_declared_memory(const pq5_key_ops *ops, const char *parameter, pq5_bytes key)
{
    void *copies[200];
    size_t before = 0;
    size_t declared = 0;
    for (size_t i = 0; i < PQ5_COUNT_OF(copies); i++) {
        if (ops->prepare(parameter, key, &copies[i]) != PQ5_VERIFY_VALID ||
            (ops->tables.build && !ops->tables.build(copies[i])))
            ck_abort_msg("cannot prepare");
        /* The first copies also pay for the libraries' set-up. */
        if (i < 10)
            before = heap_in_use();
        else
            declared += ops->memory(copies[i]) + ops->tables.memory + 24;
    }
    size_t taken = heap_in_use() - before;
    ck_assert_msg(taken <= declared + declared / 100, "%zu bytes, but %zu declared", taken,
                  declared);
    for (size_t i = 0; i < PQ5_COUNT_OF(copies); i++)
        ops->free(copies[i]);
}

static const char *const one_scheme_of_each_back_end[] = {
    "rsasha256", "ecdsap256sha256", "ecdsap384sha384", "ed25519",          "ed448",
    "mldsa44",   "mldsa87",         "falcon1024",      "sphincs-sha2-128f"};

START_TEST(schemes_declare_all_their_memory)
{
    const pq5_scheme *row = pq5_scheme_by_name(one_scheme_of_each_back_end[_i]);
    pq5_signer *signer = pq5_signer_generate(row, 0);
    pq5_bytes key = pq5_signer_public_key(signer);
    check_declared_memory(&row->backend->key, row->parameter, key);
    check_declared_memory(&pq5_scheme_verifier(row)->key, row->parameter, key);
    pq5_signer_free(signer);
}

START_TEST(vrfs_declare_all_their_memory)
{
    const pq5_vrf *row = pq5_vrf_by_algorithm((uint8_t)_i);
    pq5_prover *prover = pq5_prover_generate(row, 0);
    check_declared_memory(&row->backend->key, NULL, pq5_prover_public_key(prover));
    check_declared_memory(&pq5_vrf_verifier(row)->key, NULL, pq5_prover_public_key(prover));
    pq5_prover_free(prover);
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("key memory", &suite);
    bool has_sphincs = pq5_scheme_available(pq5_scheme_by_name("sphincs-sha2-128f"));
    tcase_add_loop_test(tests, schemes_declare_all_their_memory, 0,
                        (int)PQ5_COUNT_OF(one_scheme_of_each_back_end) - !has_sphincs);
    tcase_add_loop_test(tests, vrfs_declare_all_their_memory, 1, PQ5_VRF_COUNT + 1);
    return suite;
}

/* What becomes of a liboqs that misjudges signatures, or runs out of memory. */
#include "crypto/key_cache.h"
#include "crypto/library/oqs.h"
#include "crypto/mldsa/audit.h"
#include "crypto/own_arithmetic.h"
#include "crypto/sign/signer.h"
#include "tests/unit/support/crypto_support.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef OQS_MENDED_FOR_PQ5
#define PINNED true
#else
#define PINNED false
#endif

#define MESSAGE TEXT("signed data")

static enum {
    NONE,
    ACCEPTS_ALL,
    REFUSES_ALL,
    NO_MEMORY
} fault;
static _Thread_local bool starved;

__typeof__(OQS_SIG_verify) __real_OQS_SIG_verify, __wrap_OQS_SIG_verify;

OQS_STATUS __wrap_OQS_SIG_verify(const OQS_SIG *sig, const uint8_t *message, size_t message_len,
                                 const uint8_t *signature, size_t signature_len,
                                 const uint8_t *public_key)
{
    if (fault == ACCEPTS_ALL || fault == REFUSES_ALL)
        return fault == ACCEPTS_ALL ? OQS_SUCCESS : OQS_ERROR;
    starved = fault == NO_MEMORY;
    OQS_STATUS status =
        __real_OQS_SIG_verify(sig, message, message_len, signature, signature_len, public_key);
    starved = false;
    return status;
}

static void *allocate(size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return starved ? NULL : malloc(size);
}

typedef struct {
    const pq5_scheme *scheme;
    pq5_bytes key, signature;
} example;

static example sign(const char *name)
{
    const pq5_scheme *scheme = pq5_scheme_by_name(name);
    pq5_signer *signer = pq5_test_keep(pq5_signer_generate(scheme, 0));
    uint8_t *signature = resized_copy(TEXT(""), scheme->signature_size.max);
    size_t size = pq5_signer_sign(signer, MESSAGE, signature);
    return (example){scheme, pq5_signer_public_key(signer), {signature, size}};
}

/* Fails if the mends in scripts/lib/liboqs.sh no longer apply. */
START_TEST(the_pinned_liboqs_passes_the_audit)
{
    OQS_SIG *library = pq5_oqs_open(pq5_mldsa_sets[_i].name);
    ck_assert(library && pq5_mldsa_passes_audit(&pq5_mldsa_sets[_i], library));
    OQS_SIG_free(library);
}

START_TEST(a_liboqs_that_fails_the_audit_is_not_asked)
{
    fault = _i % 2 ? ACCEPTS_ALL : REFUSES_ALL;
    if (_i / 2)
        pq5_own_arithmetic_veto();
    example good = sign("mldsa65");
    ck_assert_int_eq(scheme_verdict(good.scheme, good.key, MESSAGE, good.signature),
                     PQ5_VERIFY_VALID);
    ck_assert_int_eq(scheme_verdict(good.scheme, good.key, TEXT("other"), good.signature),
                     PQ5_VERIFY_INVALID);
}

static const char *const allocating[] = {"mldsa44", "falcon512", "sphincs-sha2-128f"};

/* liboqs calls exit, which runs the key cache's destructor while the key is on loan. */
START_TEST(running_out_of_memory_does_not_hang)
{
    pq5_own_arithmetic_veto();
    example good = sign(allocating[_i]);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(60);
        fault = NO_MEMORY;
        (void)!pq5_scheme_verify(good.scheme, good.key, MESSAGE, good.signature);
        _exit(EXIT_SUCCESS);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_msg(WIFEXITED(status), "ended by signal %d", WTERMSIG(status));
}

Suite *pq5_test_suite(void)
{
    CRYPTO_set_mem_functions(allocate, NULL, NULL);
    Suite *suite;
    TCase *tests = new_suite("faults of liboqs", &suite);
    if (PINNED)
        tcase_add_loop_test(tests, the_pinned_liboqs_passes_the_audit, 0, PQ5_MLDSA_SET_COUNT);
    tcase_add_loop_test(tests, a_liboqs_that_fails_the_audit_is_not_asked, 0, 4);
    bool has_sphincs = pq5_scheme_available(pq5_scheme_by_name("sphincs-sha2-128f"));
    tcase_add_loop_test(tests, running_out_of_memory_does_not_hang, 0,
                        (int)PQ5_COUNT_OF(allocating) - !has_sphincs);
    return suite;
}

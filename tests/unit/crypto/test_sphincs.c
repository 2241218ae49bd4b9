/* Our SPHINCS+ verifier against liboqs. */
#include "crypto/library/oqs.h"
#include "crypto/sphincs/backend.h"
#include "tests/unit/support/crypto_support.h"

#include <oqs/sha2_ops.h>
#include <stdio.h>

#define N PQ5_SPHINCS_HASH_SIZE
#define MESSAGE TEXT("signed data")

static const char *const names[] = {"sphincs-sha2-128s", "sphincs-sha2-128f"};

START_TEST(lanes_match_openssl)
{
    uint8_t blocks[PQ5_SPHINCS_MAX_BLOCKS * 64];
    for (size_t i = 0, cases = differential_cases(2000); i < cases; i++) {
        uint32_t state[8];
        uint8_t hashes[2][PQ5_SPHINCS_MAX_BLOCKS][N] = {0};
        size_t count = i % (PQ5_SPHINCS_MAX_BLOCKS + 1);
        seeded_fill((uint8_t *)state, sizeof state);
        if (count == 0)
            seeded_fill(blocks, sizeof blocks);
        pq5_hash_blocks_in_turn(state, blocks, count, hashes[0]);
        pq5_lane_block_hasher()(state, blocks, count, hashes[1]);
        if (memcmp(hashes[0], hashes[1], sizeof hashes[0]) != 0)
            ck_abort_msg("case %zu", i);
    }
}

/* A secret key ends with the root that its signatures name, whatever root they lead to. */
START_TEST(the_whole_root_is_compared)
{
    const pq5_scheme *scheme = pq5_scheme_by_name(names[1]);
    OQS_SIG *library = pq5_oqs_open(scheme->parameter);
    uint8_t key[2 * N], secret[4 * N];
    size_t size = scheme->signature_size.max;
    uint8_t *signature = resized_copy(TEXT(""), size);
    for (size_t byte = 0; byte <= N; byte++) {
        ck_assert_int_eq(OQS_SIG_keypair(library, key, secret), OQS_SUCCESS);
        if (byte < N)
            secret[3 * N + byte] = key[N + byte] ^= (uint8_t)(1 << byte % 8);
        ck_assert_int_eq(
            OQS_SIG_sign(library, signature, &size, MESSAGE.data, MESSAGE.size, secret),
            OQS_SUCCESS);
        ck_assert_int_eq(scheme_verdict(scheme, pq5_bytes_of(key, sizeof key), MESSAGE,
                                        pq5_bytes_of(signature, size)),
                         pq5_result_of(byte == N));
    }
    OQS_SIG_free(library);
}

static uint8_t last_hash[N];

typedef void finalizer(uint8_t *out, OQS_SHA2_sha256_ctx *state, const uint8_t *in, size_t size);
finalizer __real_OQS_SHA2_sha256_inc_finalize __attribute__((weak));
finalizer __wrap_OQS_SHA2_sha256_inc_finalize;

void __wrap_OQS_SHA2_sha256_inc_finalize(uint8_t *out, OQS_SHA2_sha256_ctx *state,
                                         const uint8_t *in, size_t size)
{
    __real_OQS_SHA2_sha256_inc_finalize(out, state, in, size);
    memcpy(last_hash, out, N);
}

/* Signing is too slow for many cases. But any bytes lead to some root by the same steps as a
 * genuine signature, and that root is the last hash that liboqs computes. */
START_TEST(roots_match_liboqs)
{
    const pq5_scheme *scheme = pq5_scheme_by_name(names[_i]);
    const pq5_key_ops *ops = &pq5_own_sphincs_backend.key;
    OQS_SIG *library = pq5_oqs_open(scheme->parameter);
    uint8_t key[2 * N], text[200], root[N];
    size_t size = scheme->signature_size.max, cases = differential_cases(2000) * (_i ? 1 : 9) / 10;
    uint8_t *signature = resized_copy(TEXT(""), size);
    for (size_t i = 0; i < cases; i++) {
        pq5_bytes message = {text, seeded_below(sizeof text)};
        seeded_fill(text, message.size);
        seeded_fill(key, sizeof key);
        if (i % 256 == 1)
            seeded_fill(signature, size);
        void *prepared;
        if (OQS_SIG_verify(library, text, message.size, signature, size, key) == OQS_SUCCESS ||
            ops->prepare(scheme->parameter, pq5_bytes_of(key, sizeof key), &prepared) !=
                PQ5_VERIFY_VALID)
            ck_abort_msg("case %zu cannot be compared", i);
        pq5_sphincs_root(prepared, message, signature, root);
        if (memcmp(root, last_hash, N) != 0)
            ck_abort_msg("case %zu: another root", i);
        ops->free(prepared);
    }
    printf("%s: %zu roots agree with liboqs\n", scheme->name, cases);
    fflush(stdout);
    OQS_SIG_free(library);
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("SPHINCS+", &suite);
    if (pq5_lane_block_hasher())
        tcase_add_test(tests, lanes_match_openssl);
    if (!pq5_scheme_available(pq5_scheme_by_name(names[0])))
        return suite;
    tcase_add_test(tests, the_whole_root_is_compared);
    /* Only in a static liboqs can the linker reach that hash. */
    if (__real_OQS_SHA2_sha256_inc_finalize)
        tcase_add_loop_test(tests, roots_match_liboqs, 0, PQ5_COUNT_OF(names));
    return suite;
}

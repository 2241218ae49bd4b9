/* The Ed25519 prover's steps on s2n-bignum against the same on libsodium, and what they leave. */
#include "crypto/sign/edwards.h"
#include "tests/unit/support/crypto_support.h"

#include <pthread.h>
#include <sodium.h>

enum {
    BOTH = 2,
    CASES_PER_KEY = 100,
    STACK_SIZE = 1 << 21
};

static const pq5_edwards_library *libraries[BOTH];

static bool are_same(const pq5_edwards_point points[BOTH])
{
    return memcmp(&points[0].encoded, &points[1].encoded, sizeof points->encoded) == 0;
}

/* Some are short, or a short way below the order. None is zero. */
static void make_scalar(uint8_t scalar[PQ5_ED25519_SIZE])
{
    uint8_t wide[crypto_core_ed25519_NONREDUCEDSCALARBYTES] = {0};
    seeded_fill(wide, seeded_below(4) ? sizeof wide : seeded_below(PQ5_ED25519_SIZE));
    wide[0] |= 1;
    crypto_core_ed25519_scalar_reduce(scalar, wide);
    if (seeded_below(2))
        crypto_core_ed25519_scalar_negate(scalar, scalar);
}

static bool steps_agree(const pq5_prover *prover, pq5_bytes input, const uint8_t *scalar)
{
    pq5_edwards_point h[BOTH], gamma[BOTH], u[BOTH];
    uint8_t hashes[BOTH][PQ5_VRF_HASH_SIZE];
    for (size_t i = 0; i < BOTH; i++) {
        if (!libraries[i]->hash_to_curve(prover, input, &h[i]) ||
            !libraries[i]->multiply(&gamma[i], scalar, &h[i]) ||
            !libraries[i]->multiply(&u[i], scalar, NULL) ||
            !libraries[i]->hash_gamma(&gamma[i], hashes[i]))
            return false;
    }
    return are_same(h) && are_same(gamma) && are_same(u) &&
           memcmp(hashes[0], hashes[1], sizeof *hashes) == 0;
}

static pq5_prover *seeded_prover(void)
{
    uint8_t seed[PQ5_ED25519_SIZE];
    seeded_fill(seed, sizeof seed);
    pq5_prover *prover =
        pq5_prover_load(pq5_vrf_by_name("ed25519"), pq5_bytes_of(seed, sizeof seed));
    ck_assert_ptr_nonnull(prover);
    return prover;
}

START_TEST(both_libraries_give_the_same_points)
{
    for (size_t key = 0; key < differential_cases(2000) / CASES_PER_KEY; key++) {
        pq5_prover *prover = seeded_prover();
        for (size_t i = 0; i < CASES_PER_KEY; i++) {
            uint8_t text[255], scalar[PQ5_ED25519_SIZE];
            pq5_bytes input = {text, seeded_below(sizeof text + 1)};
            seeded_fill(text, input.size);
            make_scalar(scalar);
            if (!steps_agree(prover, input, scalar))
                ck_abort_msg("key %zu, case %zu", key, i);
        }
        pq5_prover_free(prover);
    }
}

START_TEST(a_scalar_of_zero_is_refused)
{
    const uint8_t zero[PQ5_ED25519_SIZE] = {0};
    pq5_prover *prover = seeded_prover();
    pq5_edwards_point h, product;
    ck_assert(libraries[_i]->hash_to_curve(prover, TEXT("\0"), &h));
    ck_assert(!libraries[_i]->multiply(&product, zero, &h));
    ck_assert(!libraries[_i]->multiply(&product, zero, NULL));
    pq5_prover_free(prover);
}

static pq5_vrf_proof last_proof;

static void *prove_root(void *prover)
{
    return pq5_prover_prove(prover, TEXT("\0"), &last_proof) ? prover : NULL;
}

/* x by RFC 8032 section 5.1.5, and k = s - cx. */
static void recover_secrets(pq5_bytes seed, uint8_t *x, uint8_t *k)
{
    uint8_t digest[PQ5_SHA512_SIZE], c[PQ5_ED25519_SIZE] = {0}, cx[PQ5_ED25519_SIZE];
    crypto_hash_sha512(digest, seed.data, seed.size);
    memset(digest + PQ5_ED25519_SIZE, 0, PQ5_ED25519_SIZE);
    digest[0] &= 0xf8;
    digest[31] = (digest[31] & 0x7f) | 0x40;
    crypto_core_ed25519_scalar_reduce(x, digest);
    memcpy(c, last_proof.data + PQ5_ED25519_SIZE, PQ5_ECVRF_C_SIZE);
    crypto_core_ed25519_scalar_mul(cx, c, x);
    crypto_core_ed25519_scalar_sub(k, last_proof.data + PQ5_ED25519_SIZE + PQ5_ECVRF_C_SIZE, cx);
}

START_TEST(a_proof_leaves_no_secret_on_the_stack)
{
    static _Alignas(4096) uint8_t stack[STACK_SIZE];
    pq5_prover *prover = seeded_prover();
    pthread_attr_t attributes;
    pthread_t thread;
    void *proved = NULL;
    ck_assert(pthread_attr_init(&attributes) == 0 &&
              pthread_attr_setstack(&attributes, stack, sizeof stack) == 0 &&
              pthread_create(&thread, &attributes, prove_root, prover) == 0 &&
              pthread_join(thread, &proved) == 0 && proved);
    uint8_t x[PQ5_ED25519_SIZE], k[PQ5_ED25519_SIZE];
    recover_secrets(pq5_prover_secret_key(prover), x, k);
    for (size_t at = 0; at < sizeof x; at += sizeof(uint64_t)) {
        ck_assert_ptr_null(memmem(stack, sizeof stack, x + at, sizeof(uint64_t)));
        ck_assert_ptr_null(memmem(stack, sizeof stack, k + at, sizeof(uint64_t)));
    }
    pthread_attr_destroy(&attributes);
    pq5_prover_free(prover);
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *cases = new_suite("edwards libraries", &suite);
    libraries[0] = &pq5_sodium_edwards;
    libraries[1] = pq5_s2n_edwards();
    tcase_add_loop_test(cases, a_scalar_of_zero_is_refused, 0, libraries[1] ? BOTH : 1);
    tcase_add_test(cases, a_proof_leaves_no_secret_on_the_stack);
    if (libraries[1])
        tcase_add_test(cases, both_libraries_give_the_same_points);
    return suite;
}

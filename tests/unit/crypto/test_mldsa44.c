/* Our ML-DSA-44 verifier against NIST's vectors, liboqs and schoolbook arithmetic. */
#include "crypto/library/oqs.h"
#include "crypto/mldsa/mldsa44.h"
#include "crypto/mldsa/shake.h"
#include "tests/unit/support/acvp.h"
#include "tests/unit/support/crypto_support.h"

#include <stdio.h>

#define Q PQ5_MLDSA_Q
#define DEGREE PQ5_MLDSA_DEGREE
#define TERMS PQ5_MLDSA44_TERMS
#define RINGS 2
#define SIGNATURE_SIZE PQ5_MLDSA44_SIGNATURE_SIZE
#define SECRET_KEY_SIZE 2560
#define Z_OFFSET 32
#define OMEGA 80
#define HINT_OFFSET (SIGNATURE_SIZE - OMEGA - 4)
#define GAMMA1 (1 << 17)
#define GAMMA2 ((Q - 1) / 88)
#define BETA 78

static pq5_mldsa44_key keys[RINGS];

static const pq5_mldsa_ring *ring_at(size_t index)
{
    return index ? pq5_mldsa_fastest_ring() : pq5_mldsa_portable_ring();
}

static void expand(const uint8_t *encoded)
{
    for (size_t i = 0; i < RINGS; i++)
        ck_assert(pq5_mldsa44_expand(&keys[i], ring_at(i), encoded));
}

static bool check_nist_case(const acvp_case *test)
{
    if (strcmp(test->parameter_set, "ML-DSA-44") != 0)
        return false;
    expand(test->key.data);
    uint8_t mu[PQ5_MLDSA_HASH_SIZE];
    if (json_object_get(test->fields, "mu")) {
        memcpy(mu, pq5_test_json_hex(test->fields, "mu").data, sizeof mu);
    } else {
        pq5_bytes context = test->pure ? pq5_test_json_hex(test->fields, "context") : TEXT("");
        const uint8_t header[] = {0, (uint8_t)context.size};
        const pq5_bytes parts[] = {{keys[0].tr, sizeof keys[0].tr},
                                   {header, test->pure ? sizeof header : 0},
                                   context,
                                   pq5_test_json_hex(test->fields, "message")};
        ck_assert(pq5_shake256(parts, PQ5_COUNT_OF(parts), mu, sizeof mu));
    }
    for (size_t i = 0; i < RINGS; i++)
        ck_assert_int_eq(pq5_mldsa44_verify_mu(&keys[i], mu, test->signature.data),
                         pq5_result_of(test->valid));
    return true;
}

START_TEST(nist_vectors)
{
    ck_assert_uint_eq(acvp_for_each(check_nist_case), 45);
}

static int32_t awkward_coefficient(size_t style, int32_t bound)
{
    if (style < 2)
        return style ? bound : -bound;
    if (style == 2)
        return bound * ((int32_t)seeded_below(3) - 1);
    return (int32_t)seeded_below(2 * (size_t)bound + 1) - bound;
}

START_TEST(products_match_the_schoolbook)
{
    const pq5_mldsa_ring *ring = ring_at(_i);
    for (size_t round = 0; round < 32; round++) {
        pq5_polynomial a[TERMS], b[TERMS], sum;
        int64_t expected[DEGREE] = {0};
        for (size_t term = 0; term < TERMS; term++) {
            for (size_t i = 0; i < DEGREE; i++) {
                a[term].at[i] = awkward_coefficient(round % 4, Q - 1);
                b[term].at[i] = awkward_coefficient(round / 4 % 4, Q - 1);
            }
            for (size_t i = 0; i < DEGREE; i++)
                for (size_t j = 0; j < DEGREE; j++)
                    expected[(i + j) % DEGREE] +=
                        (int64_t)a[term].at[i] * b[term].at[j] * (i + j < DEGREE ? 1 : -1);
            ring->transform(&a[term]);
            ring->transform(&b[term]);
            for (size_t i = 0; term + 1 < TERMS && i < DEGREE; i++)
                a[term].at[i] %= Q;
        }
        ring->combine(a, b, &sum);
        for (size_t i = 0; i < DEGREE; i++)
            ck_assert_int_eq(sum.at[i], (expected[i] % Q + Q) % Q);
    }
}

/* Equal values at every root are a constant polynomial, and add up without cancelling. */
START_TEST(the_largest_inputs_do_not_overflow)
{
    for (int32_t step = 0; step < 200; step++) {
        pq5_polynomial a[TERMS], b[TERMS], sum;
        int64_t expected = 0;
        for (size_t term = 0; term < TERMS; term++) {
            int32_t x = (term + 1 < TERMS ? Q : 9 * Q) - 1 - step;
            int32_t y = (9 * Q - 1 - step) * (step % 2 ? 1 : -1);
            for (size_t i = 0; i < DEGREE; i++) {
                a[term].at[i] = x;
                b[term].at[i] = y;
            }
            expected += (int64_t)x * y;
        }
        ring_at(_i)->combine(a, b, &sum);
        pq5_polynomial constant = {{(int32_t)((expected % Q + Q) % Q)}};
        ck_assert(memcmp(&sum, &constant, sizeof sum) == 0);
    }
}

static void set_response(uint8_t *signature, size_t index, int32_t value)
{
    for (size_t bit = 0; bit < 18; bit++) {
        size_t at = 8 * Z_OFFSET + 18 * index + bit;
        signature[at / 8] &= (uint8_t) ~(1 << at % 8);
        signature[at / 8] |= (uint8_t)(((GAMMA1 - value) >> bit & 1) << at % 8);
    }
}

static const uint8_t zero_mu[PQ5_MLDSA_HASH_SIZE];

/* Sets a key of zeros, and a signature of zeros that commits to w1 = (first, 0, 0, ...). */
static void start_crafting(uint8_t *signature, uint8_t first)
{
    keys[0] = (pq5_mldsa44_key){.ring = pq5_mldsa_fastest_ring()};
    const uint8_t w1[768] = {first};
    const pq5_bytes parts[] = {{zero_mu, sizeof zero_mu}, {w1, sizeof w1}};
    memset(signature, 0, SIGNATURE_SIZE);
    ck_assert(pq5_shake256(parts, PQ5_COUNT_OF(parts), signature, Z_OFFSET));
    for (size_t i = 0; i < 4 * DEGREE; i++)
        set_response(signature, i, 0);
}

/* Algorithms 36 and 40 of FIPS 204, step by step. */
static uint8_t use_hint(bool hint, int32_t r)
{
    int32_t low = r % (2 * GAMMA2);
    if (low > GAMMA2)
        low -= 2 * GAMMA2;
    int32_t high = (r - low) / (2 * GAMMA2);
    if (r - low == Q - 1) {
        high = 0;
        low--;
    }
    return (uint8_t)(hint ? (high + (low > 0 ? 1 : 43)) % 44 : high);
}

/* With z = 1 and A a constant, w is that constant. */
START_TEST(rounding_is_exact_at_every_boundary)
{
    uint8_t signature[SIGNATURE_SIZE];
    for (int32_t boundary = 0; boundary < Q; boundary += GAMMA2) {
        for (int32_t step = -1; step <= 1; step++) {
            int32_t w = (boundary + step + Q) % Q;
            start_crafting(signature, use_hint(_i, w));
            set_response(signature, 0, 1);
            memset(signature + HINT_OFFSET + OMEGA, _i, 4);
            for (size_t i = 0; i < DEGREE; i++)
                keys[0].rows[0][0].at[i] = w;
            ck_assert_int_eq(pq5_mldsa44_verify_mu(keys, zero_mu, signature), PQ5_VERIFY_VALID);
        }
    }
}

START_TEST(hint_counts_never_fall)
{
    uint8_t signature[SIGNATURE_SIZE];
    start_crafting(signature, use_hint(true, 0));
    memset(signature + HINT_OFFSET + OMEGA, 1, 4);
    ck_assert_int_eq(pq5_mldsa44_verify_mu(keys, zero_mu, signature), PQ5_VERIFY_VALID);
    signature[HINT_OFFSET + OMEGA + 1] = 0;
    ck_assert_int_eq(pq5_mldsa44_verify_mu(keys, zero_mu, signature), PQ5_VERIFY_INVALID);
}

/* With a key of zeros, w is zero whatever z is: only the bound on z can refuse this signature. */
START_TEST(the_bound_on_z_is_exact)
{
    uint8_t signature[SIGNATURE_SIZE];
    start_crafting(signature, 0);
    for (size_t i = 0; i < 4 * DEGREE; i += 31) {
        for (int sign = -1; sign <= 1; sign += 2) {
            set_response(signature, i, sign * (GAMMA1 - BETA));
            ck_assert_int_eq(pq5_mldsa44_verify_mu(keys, zero_mu, signature), PQ5_VERIFY_INVALID);
            set_response(signature, i, sign * (GAMMA1 - BETA - 1));
            ck_assert_int_eq(pq5_mldsa44_verify_mu(keys, zero_mu, signature), PQ5_VERIFY_VALID);
        }
    }
}

/* Several of these keep the set of hints, so that only the rules of their encoding refuse them. */
static void damage(uint8_t *signature)
{
    uint8_t *hints = signature + HINT_OFFSET;
    size_t used = hints[OMEGA + 3];
    size_t at = seeded_below(used - 1);
    uint8_t position = hints[at];
    switch (seeded_below(7)) {
    case 0:
        signature[seeded_below(SIGNATURE_SIZE)] ^= (uint8_t)(1 << seeded_below(8));
        break;
    case 1:
        hints[at] = hints[at + 1];
        hints[at + 1] = position;
        break;
    case 2:
        memmove(hints + at + 1, hints + at, OMEGA - 1 - at);
        for (size_t row = 0; row < 4; row++)
            hints[OMEGA + row] += hints[OMEGA + row] > at;
        break;
    case 3:
        hints[OMEGA - 1 - seeded_below(OMEGA + 1 - used)] ^= 1;
        break;
    case 4:
        seeded_fill(hints + OMEGA + seeded_below(4), 1);
        break;
    case 5:
        seeded_fill(hints + at, 1);
        break;
    default:
        set_response(signature, seeded_below(4 * DEGREE), awkward_coefficient(3, GAMMA1 - 1));
    }
}

START_TEST(verdicts_match_liboqs)
{
    OQS_SIG *library = pq5_oqs_open("ML-DSA-44");
    OQS_randombytes_custom_algorithm(seeded_fill);
    uint8_t key[PQ5_MLDSA44_KEY_SIZE], secret[SECRET_KEY_SIZE], signature[SIGNATURE_SIZE];
    uint8_t text[300];
    pq5_bytes message = {text, 0};
    size_t cases = differential_cases(3000);
    size_t valid = 0;
    for (size_t i = 0; i < cases; i++) {
        if (i % 64 == 0) {
            ck_assert_int_eq(OQS_SIG_keypair(library, key, secret), OQS_SUCCESS);
            expand(key);
        }
        if (i % 2 == 0) {
            size_t size;
            seeded_fill(text, message.size = seeded_below(sizeof text));
            if (OQS_SIG_sign(library, signature, &size, text, message.size, secret) != OQS_SUCCESS)
                ck_abort_msg("liboqs cannot sign");
        } else {
            damage(signature);
        }
        bool expected = OQS_SIG_verify(library, text, message.size, signature, SIGNATURE_SIZE,
                                       key) == OQS_SUCCESS;
        for (size_t ring = 0; ring < RINGS; ring++)
            if (pq5_mldsa44_verify(&keys[ring], message, signature) != pq5_result_of(expected))
                ck_abort_msg("case %zu, ring %zu: liboqs says %d", i, ring, expected);
        valid += expected;
    }
    ck_assert_uint_ge(valid, cases / 2);
    printf("ML-DSA-44: %zu cases agree with liboqs, %zu of them valid\n", cases, valid);
    fflush(stdout);
    OQS_SIG_free(library);
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("ML-DSA-44", &suite);
    if (acvp_available())
        tcase_add_test(tests, nist_vectors);
    tcase_add_loop_test(tests, products_match_the_schoolbook, 0, RINGS);
    tcase_add_loop_test(tests, the_largest_inputs_do_not_overflow, 0, RINGS);
    tcase_add_loop_test(tests, rounding_is_exact_at_every_boundary, 0, 2);
    tcase_add_test(tests, hint_counts_never_fall);
    tcase_add_test(tests, the_bound_on_z_is_exact);
    tcase_add_test(tests, verdicts_match_liboqs);
    return suite;
}

/* Our verifier of ML-DSA and Dilithium against NIST's vectors, liboqs and schoolbook arithmetic. */
#include "crypto/library/oqs.h"
#include "crypto/library/shake.h"
#include "crypto/mldsa/mldsa.h"
#include "tests/unit/support/acvp.h"
#include "tests/unit/support/crypto_support.h"

#include <stdio.h>
#include <stdlib.h>

#define Q PQ5_MLDSA_Q
#define DEGREE PQ5_MLDSA_DEGREE
#define TERMS PQ5_MLDSA_MAX_TERMS
#define RINGS 2
#define MAX_SECRET_KEY_SIZE 4896
#define MESSAGE TEXT("signed data")

/* The set under test, one key in it, and a signature. */
static const pq5_mldsa_set *set;
static const pq5_scheme *scheme;
static uint8_t encoded[PQ5_MLDSA_MAX_KEY_SIZE], signature[PQ5_MLDSA_MAX_SIGNATURE_SIZE], *hints;
static pq5_mldsa_key *keys[RINGS];

static const pq5_mldsa_ring *ring_at(size_t index)
{
    return index ? pq5_mldsa_fastest_ring() : pq5_mldsa_portable_ring();
}

static void expand(const uint8_t *key)
{
    for (size_t i = 0; i < RINGS; i++) {
        free(keys[i]);
        keys[i] = pq5_mldsa_expand(set, ring_at(i), key);
        ck_assert_ptr_nonnull(keys[i]);
    }
}

/* Starts with a key of zeros, z = 0 and no hints. */
static void choose_set(size_t index)
{
    set = &pq5_mldsa_sets[index];
    for (size_t row = 0; strcmp((scheme = pq5_scheme_at(row))->parameter, set->name) != 0;)
        row++;
    hints = pq5_mldsa_hints(set, signature);
    for (size_t i = 0; i < set->columns * DEGREE; i++)
        pq5_mldsa_set_response(set, signature, i, 0);
    expand(encoded);
}

static bool check_nist_case(const acvp_case *test)
{
    set = pq5_mldsa_set_by_name(test->parameter_set);
    expand(test->key.data);
    uint8_t mu[PQ5_MLDSA_HASH_SIZE];
    if (json_object_get(test->fields, "mu")) {
        memcpy(mu, pq5_test_json_hex(test->fields, "mu").data, sizeof mu);
    } else {
        pq5_bytes context = test->pure ? pq5_test_json_hex(test->fields, "context") : TEXT("");
        const uint8_t header[] = {0, (uint8_t)context.size};
        const pq5_bytes parts[] = {{keys[0]->tr, sizeof keys[0]->tr},
                                   {header, test->pure ? sizeof header : 0},
                                   context,
                                   pq5_test_json_hex(test->fields, "message")};
        ck_assert(pq5_shake256(parts, PQ5_COUNT_OF(parts), mu, sizeof mu));
    }
    for (size_t i = 0; i < RINGS; i++)
        ck_assert_int_eq(pq5_mldsa_verify_mu(keys[i], mu, test->signature.data),
                         pq5_result_of(test->valid));
    return true;
}

START_TEST(nist_vectors)
{
    ck_assert_uint_eq(acvp_for_each(check_nist_case), 135);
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
        ring->combine(a, b, TERMS, &sum);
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
        ring_at(_i)->combine(a, b, TERMS, &sum);
        pq5_polynomial constant = {{(int32_t)((expected % Q + Q) % Q)}};
        ck_assert(memcmp(&sum, &constant, sizeof sum) == 0);
    }
}

/* Algorithms 36 and 40 of FIPS 204, step by step. */
static uint8_t use_hint(bool hint, int32_t r)
{
    int32_t values = (int32_t)set->high_values, gamma2 = (Q - 1) / values / 2;
    int32_t low = r % (2 * gamma2);
    if (low > gamma2)
        low -= 2 * gamma2;
    int32_t high = (r - low) / (2 * gamma2);
    if (r - low == Q - 1) {
        high = 0;
        low--;
    }
    return (uint8_t)(hint ? (high + (low > 0 ? 1 : values - 1)) % values : high);
}

/* With z = 1, and an A of zeros but for one constant, w is that constant. */
START_TEST(rounding_is_exact_at_every_boundary)
{
    static const uint8_t mu[PQ5_MLDSA_HASH_SIZE];
    choose_set(_i / 2);
    bool hint = _i % 2;
    pq5_mldsa_key *key = keys[1];
    memset(key->terms, 0, set->rows * (set->columns + 1) * sizeof *key->terms);
    pq5_mldsa_set_response(set, signature, 0, 1);
    memset(hints + set->omega, hint, set->rows);
    for (int32_t boundary = 0; boundary < Q; boundary += (Q - 1) / (int32_t)set->high_values / 2) {
        for (int32_t step = -1; step <= 1; step++) {
            int32_t w = (boundary + step + Q) % Q;
            for (size_t i = 0; i < DEGREE; i++)
                key->terms[0].at[i] = w;
            const uint8_t w1[1024] = {use_hint(hint, w)};
            const pq5_bytes parts[] = {{mu, sizeof mu},
                                       {w1, set->rows * (set->high_values == 44 ? 192 : 128)}};
            ck_assert(pq5_shake256(parts, 2, signature, set->commitment_hash_size));
            ck_assert_int_eq(pq5_mldsa_verify_mu(key, mu, signature), PQ5_VERIFY_VALID);
        }
    }
}

/* Of the library, a cold key and a hot one. */
static bool accepted(void)
{
    pq5_verify_result result =
        scheme_verdict(scheme, pq5_bytes_of(encoded, scheme->key_size.max), MESSAGE,
                       pq5_bytes_of(signature, scheme->signature_size.max));
    ck_assert_int_eq(pq5_mldsa_verify(keys[0], MESSAGE, signature), result);
    return result == PQ5_VERIFY_VALID;
}

/* The equation holds, so only a rule on z or the hints can refuse the signature. */
static bool accepted_with_fitting_hash(void)
{
    ck_assert(pq5_mldsa_fit_hash(keys[1], MESSAGE, signature));
    return accepted();
}

START_TEST(the_whole_hash_is_compared)
{
    choose_set(_i);
    ck_assert(accepted_with_fitting_hash());
    for (size_t byte = 0; byte < set->commitment_hash_size; byte++) {
        signature[byte] ^= (uint8_t)(1 << byte % 8);
        ck_assert(!accepted());
        signature[byte] ^= (uint8_t)(1 << byte % 8);
    }
}

START_TEST(the_bound_on_z_is_exact)
{
    choose_set(_i);
    int32_t limit = pq5_mldsa_response_limit(set);
    for (size_t i = 0; i < set->columns * DEGREE; i += 93) {
        for (int sign = -1; sign <= 1; sign += 2) {
            pq5_mldsa_set_response(set, signature, i, sign * limit);
            ck_assert(!accepted_with_fitting_hash());
            pq5_mldsa_set_response(set, signature, i, sign * (limit - 1));
            ck_assert(accepted_with_fitting_hash());
        }
    }
}

START_TEST(a_hint_on_a_low_part_of_zero_steps_down)
{
    choose_set(_i);
    memset(hints + set->omega, 1, set->rows);
    ck_assert(accepted_with_fitting_hash());
}

/* The third row takes the first one's hint again, so the hash fits a hint in each of them. */
START_TEST(hint_counts_never_fall)
{
    choose_set(_i);
    uint8_t *ends = hints + set->omega;
    memset(ends, 2, set->rows);
    ends[0] = ends[1] = 1;
    ck_assert(accepted_with_fitting_hash());
    memset(ends, 1, set->rows);
    ends[1] = 0;
    ck_assert(!accepted());
}

START_TEST(hints_have_one_spelling)
{
    choose_set(_i);
    uint8_t *ends = hints + set->omega, *last_end = ends + set->rows - 1;
    for (size_t i = 0; i + 1 < set->omega; i++)
        hints[i] = (uint8_t)i;
    memset(ends, (int)set->omega - 1, set->rows);
    ck_assert(accepted_with_fitting_hash());

    ends[-1] = 1; /* an unused position */
    ck_assert(!accepted());
    ++*last_end;
    ck_assert(accepted_with_fitting_hash());

    ++*last_end; /* past omega, where the first count would pass for a rising position */
    ck_assert(!accepted_with_fitting_hash());
    --*last_end;

    hints[1] = hints[0];
    ck_assert(!accepted_with_fitting_hash());
}

/* Finds a rho whose stream for the first entry of A offers q, or q - 1, and signs with that entry.
 */
START_TEST(the_matrix_takes_what_is_below_q)
{
    choose_set(0);
    for (uint32_t counter = 0, offered = 0; offered != (uint32_t)(Q - _i); counter++) {
        uint8_t stream[3 * 200];
        pq5_write_u32(encoded, counter);
        if (!pq5_shake128(&(pq5_bytes){encoded, 32 + 2}, 1, stream, sizeof stream))
            ck_abort_msg("no SHAKE");
        for (size_t i = 0; i < sizeof stream && offered != (uint32_t)(Q - _i); i += 3)
            offered = stream[i] | stream[i + 1] << 8 | (stream[i + 2] & 0x7f) << 16;
    }
    expand(encoded);
    pq5_mldsa_set_response(set, signature, 0, 1);
    ck_assert(accepted_with_fitting_hash());
}

/* Several of these keep the set of hints, so that only the rules of their encoding refuse them. */
static void damage(void)
{
    size_t omega = set->omega, used = hints[omega + set->rows - 1];
    size_t at = seeded_below(used - 1);
    uint8_t position = hints[at];
    switch (seeded_below(7)) {
    case 0:
        signature[seeded_below(scheme->signature_size.max)] ^= (uint8_t)(1 << seeded_below(8));
        break;
    case 1:
        hints[at] = hints[at + 1];
        hints[at + 1] = position;
        break;
    case 2:
        memmove(hints + at + 1, hints + at, omega - 1 - at);
        for (size_t row = 0; row < set->rows; row++)
            hints[omega + row] += hints[omega + row] > at;
        break;
    case 3:
        hints[omega - 1 - seeded_below(omega + 1 - used)] ^= 1;
        break;
    case 4:
        seeded_fill(hints + omega + seeded_below(set->rows), 1);
        break;
    case 5:
        seeded_fill(hints + at, 1);
        break;
    default:
        pq5_mldsa_set_response(set, signature, seeded_below(set->columns * DEGREE),
                               awkward_coefficient(3, (1 << (set->z_bits - 1)) - 1));
    }
}

START_TEST(verdicts_match_liboqs)
{
    choose_set(_i);
    OQS_SIG *library = pq5_oqs_open(set->name);
    OQS_randombytes_custom_algorithm(seeded_fill);
    uint8_t secret[MAX_SECRET_KEY_SIZE], text[300];
    pq5_bytes message = {text, 0};
    size_t cases = differential_cases(6000) / PQ5_MLDSA_SET_COUNT + 1, valid = 0, size = 0;
    for (size_t i = 0; i < cases; i++) {
        if (i % 64 == 0) {
            ck_assert_int_eq(OQS_SIG_keypair(library, encoded, secret), OQS_SUCCESS);
            expand(encoded);
        }
        if (i % 2 == 0) {
            seeded_fill(text, message.size = seeded_below(sizeof text));
            if (OQS_SIG_sign(library, signature, &size, text, message.size, secret) != OQS_SUCCESS)
                ck_abort_msg("liboqs cannot sign");
        } else {
            damage();
        }
        bool expected =
            OQS_SIG_verify(library, text, message.size, signature, size, encoded) == OQS_SUCCESS;
        for (size_t ring = 0; ring < RINGS; ring++)
            if (pq5_mldsa_verify(keys[ring], message, signature) != pq5_result_of(expected))
                ck_abort_msg("case %zu, ring %zu: liboqs says %d", i, ring, expected);
        valid += expected;
    }
    ck_assert_uint_ge(valid, cases / 2);
    printf("%s: %zu cases agree with liboqs, %zu of them valid\n", set->name, cases, valid);
    fflush(stdout);
    OQS_SIG_free(library);
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("ML-DSA", &suite);
    /* Dilithium comes last, and newer releases of liboqs lack it. */
    int sets = PQ5_MLDSA_SET_COUNT / (OQS_SIG_alg_is_enabled("Dilithium2") ? 1 : 2);
    if (acvp_available())
        tcase_add_test(tests, nist_vectors);
    tcase_add_loop_test(tests, products_match_the_schoolbook, 0, RINGS);
    tcase_add_loop_test(tests, the_largest_inputs_do_not_overflow, 0, RINGS);
    tcase_add_loop_test(tests, rounding_is_exact_at_every_boundary, 0, 4);
    tcase_add_loop_test(tests, the_whole_hash_is_compared, 0, sets);
    tcase_add_loop_test(tests, the_bound_on_z_is_exact, 0, sets);
    tcase_add_loop_test(tests, a_hint_on_a_low_part_of_zero_steps_down, 0, sets);
    tcase_add_loop_test(tests, hint_counts_never_fall, 0, sets);
    tcase_add_loop_test(tests, hints_have_one_spelling, 0, sets);
    tcase_add_loop_test(tests, the_matrix_takes_what_is_below_q, 0, 2);
    tcase_add_loop_test(tests, verdicts_match_liboqs, 0, sets);
    return suite;
}

/* Our Falcon verifier against liboqs and schoolbook arithmetic. */
#include "crypto/falcon/ring.h"
#include "crypto/library/oqs.h"
#include "crypto/library/shake.h"
#include "tests/unit/support/crypto_support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define Q PQ5_FALCON_Q
#define MAX_DEGREE PQ5_FALCON_MAX_DEGREE
#define HEADER_SIZE 41
#define MESSAGE TEXT("signed data")

static const struct {
    const char *name;
    int64_t bound;
    size_t padded_size;
} sets[] = {{"falcon512", 34034726, 666}, {"falcon1024", 70265242, 1280}};

static const pq5_scheme *scheme;
static unsigned log_degree;
static size_t degree;

static void choose_set(int index)
{
    scheme = pq5_scheme_by_name(sets[index].name);
    log_degree = 9 + (unsigned)index;
    degree = (size_t)1 << log_degree;
}

static int64_t modulo_q(int64_t value)
{
    return (value % Q + Q) % Q;
}

static int awkward(size_t style, int least, int greatest)
{
    if (style == 3)
        return least + (int)seeded_below((size_t)(greatest - least) + 1);
    return (style == 2 ? seeded_below(2) : style) ? greatest : least;
}

START_TEST(lengths_match_the_schoolbook)
{
    choose_set(_i);
    for (size_t round = 0; round < 64; round++) {
        int16_t h[MAX_DEGREE], s2[MAX_DEGREE];
        uint16_t c[MAX_DEGREE];
        int64_t s1[MAX_DEGREE], expected = 0;
        for (size_t i = 0; i < degree; i++) {
            h[i] = (int16_t)awkward(round % 4, 0, Q - 1);
            s2[i] = (int16_t)awkward(round / 4 % 4, -2047, 2047);
            s1[i] = c[i] = (uint16_t)awkward(round / 16, 0, 5 * Q - 1);
        }
        for (size_t i = 0; i < degree; i++)
            for (size_t j = 0; j < degree; j++)
                s1[(i + j) & (degree - 1)] -= i + j < degree ? h[i] * s2[j] : -h[i] * s2[j];
        for (size_t i = 0; i < degree; i++) {
            int64_t centred = modulo_q(s1[i] + Q / 2) - Q / 2;
            expected += centred * centred + s2[i] * s2[i];
        }
        pq5_falcon_transform(h, log_degree);
        ck_assert_uint_eq(pq5_falcon_squared_length(c, s2, h, log_degree), expected);
    }
}

typedef struct {
    uint8_t bytes[2048];
    size_t bits;
} bit_string;

static void append(bit_string *string, int64_t value, unsigned bits)
{
    for (; bits-- > 0; string->bits++)
        string->bytes[string->bits / 8] |= (uint8_t)((value >> bits & 1) << (7 - string->bits % 8));
}

static pq5_bytes bytes_of(const bit_string *string)
{
    return pq5_bytes_of(string->bytes, (string->bits + 7) / 8);
}

/* With a constant s2, the key (c - s1) / s2 makes any s1 fit. */
static struct {
    int s1[MAX_DEGREE], s2;
    bool minus_zero;    /* in the last coefficient of s2 */
    bool unreduced_key; /* q in place of zero */
    uint32_t nonce;
    bit_string key, signature;
} crafted = {.s2 = 1};

static void craft_signature(void)
{
    bit_string *signature = &crafted.signature;
    *signature = (bit_string){{(uint8_t)(0x30 + log_degree)}, 8 * HEADER_SIZE};
    pq5_write_u32(signature->bytes + 1, crafted.nonce);
    for (size_t i = 0; i < degree; i++) {
        int magnitude = i == 0 ? abs(crafted.s2) : 0;
        append(signature, i == 0 ? crafted.s2 < 0 : i + 1 == degree && crafted.minus_zero, 1);
        append(signature, magnitude, 7);
        append(signature, 1, (unsigned)magnitude / 128 + 1);
    }
}

static void craft(void)
{
    craft_signature();
    uint8_t stream[4 * MAX_DEGREE];
    const pq5_bytes parts[] = {{crafted.signature.bytes + 1, HEADER_SIZE - 1}, MESSAGE};
    ck_assert(pq5_shake256(parts, PQ5_COUNT_OF(parts), stream, sizeof stream));
    int64_t inverse = 1;
    while (modulo_q(inverse * crafted.s2) != 1)
        inverse++;
    crafted.key = (bit_string){{(uint8_t)log_degree}, 8};
    for (size_t i = 0, used = 0; i < degree; used += 2) {
        if (pq5_read_u16(stream + used) >= 5 * Q)
            continue;
        int64_t h = modulo_q((pq5_read_u16(stream + used) - crafted.s1[i++]) * inverse);
        append(&crafted.key, crafted.unreduced_key && h == 0 ? Q : h, 14);
    }
}

static bool accepts(pq5_bytes signature)
{
    return scheme_verdict(scheme, bytes_of(&crafted.key), MESSAGE, signature) == PQ5_VERIFY_VALID;
}

static bool accepts_crafted(void)
{
    craft();
    return accepts(bytes_of(&crafted.signature));
}

/* Fills s1 from one place on, so that the whole has this squared length. Gives the next place. */
static size_t set_length(int64_t squared, size_t place)
{
    memset(crafted.s1, 0, sizeof crafted.s1);
    for (squared -= (int64_t)crafted.s2 * crafted.s2; squared > 0; place = (place + 1) % degree) {
        int magnitude = (int)fmin(sqrt((double)squared), (Q - 1) / 2.0);
        crafted.s1[place] = seeded_below(2) ? magnitude : -magnitude;
        squared -= (int64_t)magnitude * magnitude;
    }
    return place;
}

START_TEST(the_bound_is_exact_and_every_coefficient_counts)
{
    choose_set(_i);
    for (size_t place = 0; place < degree; place++) {
        crafted.s2 = awkward(seeded_below(4), 1, 2047) * awkward(2, -1, 1);
        size_t next = set_length(sets[_i].bound, place);
        ck_assert(accepts_crafted());
        crafted.s1[next] = awkward(2, -1, 1);
        ck_assert(!accepts_crafted());
    }
}

START_TEST(the_length_does_not_wrap)
{
    choose_set(_i);
    set_length((1LL << 32) + 1, 0);
    ck_assert(!accepts_crafted());
}

/* Finds a nonce whose stream starts with the last sample that is taken, or the first that is not.
 */
START_TEST(samples_are_below_5q)
{
    choose_set(0);
    for (uint8_t nonce[HEADER_SIZE - 1] = {0}, sample[2] = {0};
         pq5_read_u16(sample) != 5 * Q - _i;) {
        pq5_write_u32(nonce, ++crafted.nonce);
        if (!pq5_shake256((pq5_bytes[]){{nonce, sizeof nonce}, MESSAGE}, 2, sample, sizeof sample))
            ck_abort_msg("no SHAKE");
    }
    ck_assert(accepts_crafted());
}

START_TEST(a_signature_has_two_spellings)
{
    choose_set(_i);
    crafted.s2 = 2048;
    ck_assert(!accepts_crafted());
    crafted.s2 = 128;
    crafted.minus_zero = true;
    ck_assert(!accepts_crafted());
    crafted.minus_zero = false;
    ck_assert(accepts_crafted());

    pq5_bytes compressed = bytes_of(&crafted.signature);
    for (size_t size = compressed.size - 1; size <= scheme->signature_size.max; size++)
        ck_assert(accepts(resized(compressed, size)) ==
                  (size == compressed.size || size == sets[_i].padded_size));
    pq5_bytes padded = resized(compressed, sets[_i].padded_size);
    for (size_t bit = crafted.signature.bits; bit < 8 * padded.size; bit++) {
        ck_assert(!accepts(with_bit_flipped(padded, bit ^ 7)));
        ck_assert(bit / 8 >= compressed.size || !accepts(with_bit_flipped(compressed, bit ^ 7)));
    }
    for (size_t bit = 0; bit < 8; bit++)
        ck_assert(!accepts(with_bit_flipped(compressed, bit)));
}

START_TEST(a_key_has_one_spelling)
{
    choose_set(_i);
    ck_assert(accepts_crafted());
    for (size_t bit = 0; bit < 8; bit++)
        ck_assert_int_ne(scheme_verdict(scheme, with_bit_flipped(bytes_of(&crafted.key), bit),
                                        MESSAGE, bytes_of(&crafted.signature)),
                         PQ5_VERIFY_VALID);

    /* A small s1 can take the key's first small coefficient to zero. */
    size_t first = 0;
    for (;; first++) {
        const uint8_t *at = crafted.key.bytes + 14 * first / 8;
        crafted.s1[first] = (int)(pq5_read_u32(at) >> (10 - 14 * first % 8) & 0x3fff);
        if (crafted.s1[first] < 1000)
            break;
        crafted.s1[first] = 0;
    }
    ck_assert(accepts_crafted());
    crafted.unreduced_key = true;
    ck_assert(!accepts_crafted());
}

/* A flip among the low bits of s2 changes s1 throughout. The others reach the rules of decoding. */
static size_t damage(uint8_t *signature, size_t size, size_t padded_size)
{
    size_t at = seeded_below(4) ? seeded_below(size) : size - 1;
    switch (seeded_below(5)) {
    case 0:
        return size < padded_size ? padded_size : size;
    case 1:
        return size - 2 + seeded_below(5);
    case 2:
        memset(signature + at, seeded_below(2) ? 0 : 0x80, 2);
        return size;
    default:
        signature[at] ^= (uint8_t)(1 << seeded_below(8));
        return seeded_below(4) ? size : padded_size;
    }
}

START_TEST(verdicts_match_liboqs)
{
    choose_set(_i);
    const pq5_backend *own = scheme->own_backend;
    OQS_SIG *library = pq5_oqs_open(scheme->parameter);
    OQS_randombytes_custom_algorithm(seeded_fill);
    uint8_t key[1793], secret[2305], genuine[1500], signature[sizeof genuine], text[300];
    pq5_bytes message = {text, 0};
    void *prepared = NULL;
    size_t cases = differential_cases(6000) / 2, valid = 0, genuine_size = 0;
    for (size_t i = 0; i < cases; i++) {
        if (i % 2048 == 0) {
            own->key.free(prepared);
            ck_assert_int_eq(OQS_SIG_keypair(library, key, secret), OQS_SUCCESS);
            pq5_bytes bytes = {key, library->length_public_key};
            ck_assert_int_eq(own->key.prepare(scheme->parameter, bytes, &prepared),
                             PQ5_VERIFY_VALID);
        }
        if (i % 8 == 0) {
            seeded_fill(text, message.size = seeded_below(sizeof text));
            memset(genuine, 0, sizeof genuine);
            if (OQS_SIG_sign(library, genuine, &genuine_size, text, message.size, secret))
                ck_abort_msg("liboqs cannot sign");
        }
        memcpy(signature, genuine, sizeof genuine);
        size_t size = i % 8 ? damage(signature, genuine_size, sets[_i].padded_size) : genuine_size;
        bool expected =
            OQS_SIG_verify(library, text, message.size, signature, size, key) == OQS_SUCCESS;
        if (own->verify(prepared, message, pq5_bytes_of(signature, size)) !=
            pq5_result_of(expected))
            ck_abort_msg("case %zu: liboqs says %d", i, expected);
        valid += expected;
    }
    ck_assert_uint_ge(valid, cases / 8);
    printf("%s: %zu cases agree with liboqs, %zu of them valid\n", scheme->name, cases, valid);
    fflush(stdout);
    own->key.free(prepared);
    OQS_SIG_free(library);
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("Falcon", &suite);
    tcase_add_loop_test(tests, lengths_match_the_schoolbook, 0, 2);
    tcase_add_loop_test(tests, the_bound_is_exact_and_every_coefficient_counts, 0, 2);
    tcase_add_loop_test(tests, the_length_does_not_wrap, 0, 2);
    tcase_add_loop_test(tests, samples_are_below_5q, 0, 2);
    tcase_add_loop_test(tests, a_signature_has_two_spellings, 0, 2);
    tcase_add_loop_test(tests, a_key_has_one_spelling, 0, 2);
    tcase_add_loop_test(tests, verdicts_match_liboqs, 0, 2);
    return suite;
}

/* Each kernel's field, and decompression, against OpenSSL's numbers and libsodium. */
#include "tests/unit/support/curve_support.h"

#include <sodium.h>

#include "crypto/curve/element.h"

/* Operands go in as raw limbs, so that their patterns reach the carry chains unchanged. */
typedef struct {
    const reference *curve;
    const BIGNUM *radix, *radix_inverse; /* of the Montgomery form; 1 without one */
} prime_field;

static prime_field field_of(int id)
{
    static BIGNUM *radix, *inverse;
    const reference *curve = reference_curve(id);
    BN_free(radix);
    BN_free(inverse);
    radix = BN_new();
    REQUIRE(BN_set_bit(radix, curve->group ? 8 * (int)curve->size : 0));
    inverse = BN_mod_inverse(NULL, radix, curve->prime, pool());
    return (prime_field){curve, radix, inverse};
}

static BIGNUM *product_of(const prime_field *field, const BIGNUM *a, const BIGNUM *b)
{
    BIGNUM *product = number(0);
    REQUIRE(BN_mod_mul(product, a, b, field->curve->prime, pool()));
    REQUIRE(BN_mod_mul(product, product, field->radix_inverse, field->curve->prime, pool()));
    return product;
}

static bool holds(const pq5_curve *own, const uint64_t *limbs, const BIGNUM *expected)
{
    return BN_cmp(number_of_limbs(limbs, own->limbs), expected) == 0;
}

/* Often chosen so that it is the result that is awkward, which reaches the rare reductions. */
static BIGNUM *second_operand(const prime_field *field, const BIGNUM *a)
{
    const BIGNUM *prime = field->curve->prime;
    BIGNUM *b = awkward_below(field->curve, prime), *inverse = number(0);
    uint64_t kind = random_below(8);
    if (kind == 0)
        REQUIRE(BN_mod_sub(b, b, a, prime, pool()));
    if (kind == 1)
        REQUIRE(BN_mod_sub(b, a, b, prime, pool()));
    if (kind == 2 && !BN_is_zero(a)) {
        REQUIRE(BN_mod_inverse(inverse, a, prime, pool()));
        REQUIRE(BN_mod_mul(b, b, inverse, prime, pool()));
        REQUIRE(BN_mod_mul(b, b, field->radix, prime, pool()));
    }
    return b;
}

static void check_squares_in_lanes(const pq5_curve *own, const BIGNUM *const operands[2],
                                   const BIGNUM *const squares[2])
{
    pq5_number values[PQ5_MAX_LANES];
    size_t count = 1 + random_below(PQ5_MAX_LANES);
    for (size_t i = 0; i < count; i++)
        limbs_of_number(values[i], operands[i % 2]);
    own->lanes->raise_each(values, count, (const pq5_power_step[]){{1, PQ5_TIMES_ONE}, {0}});
    for (size_t i = 0; i < count; i++)
        REQUIRE(holds(own, values[i], squares[i % 2]));
}

static void check_operations(const prime_field *field, const BIGNUM *a, const BIGNUM *b)
{
    BIGNUM *sum = number(0), *difference = number(0);
    REQUIRE(BN_mod_add(sum, a, b, field->curve->prime, pool()));
    REQUIRE(BN_mod_sub(difference, a, b, field->curve->prime, pool()));
    const BIGNUM *expected[] = {sum, difference, product_of(field, a, b)};
    const BIGNUM *squares[] = {product_of(field, a, a), product_of(field, b, b)};

    for (int k = 0; k < KERNEL_COUNT; k++) {
        const pq5_curve *own = &field->curve->with_kernel[k];
        pq5_field_operation *operations[] = {own->kernel->add, own->kernel->subtract,
                                             own->kernel->multiply};
        pq5_number values[3];
        for (size_t i = 0; i < PQ5_COUNT_OF(operations); i++) {
            limbs_of_number(values[0], a);
            limbs_of_number(values[1], b);
            uint64_t *result = values[random_below(3)];
            operations[i](result, values[0], values[1]);
            REQUIRE(holds(own, result, expected[i]));
        }
        limbs_of_number(values[0], a);
        limbs_of_number(values[1], b);
        own->kernel->square_each(values, 2, 1);
        REQUIRE(holds(own, values[0], squares[0]) && holds(own, values[1], squares[1]));
        if (own->lanes && own->lanes->raise_each)
            check_squares_in_lanes(own, (const BIGNUM *[]){a, b}, squares);
    }
}

START_TEST(field_operations_match_openssl)
{
    prime_field field = field_of(_i);
    for (unsigned left = case_count(field.curve, "field", 2500); left > 0; left--) {
        start_case();
        BIGNUM *a = awkward_below(field.curve, field.curve->prime);
        check_operations(&field, a, second_operand(&field, a));
    }
}
END_TEST

static void check_inverse(const reference *curve, pq5_modulus own, const BIGNUM *modulus)
{
    REQUIRE(BN_cmp(number_of_limbs(own.value, own.limbs), modulus) == 0);
    BIGNUM *a = awkward_below(curve, modulus), *product = number(0);
    if (BN_is_zero(a))
        a = number(1);
    pq5_number limbs, inverse;
    limbs_of_number(limbs, a);
    pq5_number_invert(inverse, limbs, own);
    REQUIRE(BN_mod_mul(product, a, number_of_limbs(inverse, own.limbs), modulus, pool()));
    REQUIRE(BN_is_one(product) && pq5_number_is_below(inverse, own));
}

START_TEST(comparisons_read_every_bit)
{
    const pq5_curve *curve = reference_curve(_i)->with_kernel;
    const pq5_number zero = {0};
    REQUIRE(pq5_element_equal(curve, zero, zero) && pq5_number_is_zero(zero, curve->limbs));
    for (size_t bit = 0; bit < curve->limbs * PQ5_LIMB_BITS; bit++) {
        pq5_number power = {0};
        power[bit / PQ5_LIMB_BITS] = 1ULL << bit % PQ5_LIMB_BITS;
        REQUIRE(!pq5_element_equal(curve, power, zero) && !pq5_number_is_zero(power, curve->limbs));
    }
}
END_TEST

START_TEST(inverses_multiply_to_one)
{
    const reference *curve = reference_curve(_i);
    for (unsigned left = case_count(curve, "inversion", 300); left > 0; left--) {
        start_case();
        check_inverse(curve, curve->with_kernel[0].prime, curve->prime);
        check_inverse(curve, curve->with_kernel[0].order, curve->order);
    }
}
END_TEST

/* Each makes an encoding, and gives the library's point for it, with size 0 if there is none. */
static point_bytes make_p256_encoding(const reference *curve, uint8_t *encoding)
{
    encoding[0] = (uint8_t)(random_below(8) ? 2 + random_below(2) : random_below(8));
    REQUIRE(BN_bn2binpad(awkward_number(4, curve->prime), encoding + 1, 32) > 0);
    EC_POINT *point = EC_POINT_new(curve->group);
    point_bytes result = {0};
    if (EC_POINT_oct2point(curve->group, point, encoding, PQ5_P256_POINT_SIZE, pool()))
        result = bytes_of_ec_point(curve, point);
    EC_POINT_free(point);
    return result;
}

static point_bytes make_edwards_encoding(const reference *curve, uint8_t *encoding)
{
    static const uint8_t neutral[PQ5_EDWARDS_POINT_SIZE] = {1};
    REQUIRE(BN_bn2lebinpad(awkward_number(4, curve->prime), encoding, sizeof(neutral)) > 0);
    encoding[sizeof(neutral) - 1] ^= (uint8_t)(random_below(2) << 7);
    point_bytes result = {0};
    if (crypto_core_ed25519_add(result.data, encoding, neutral) == 0 &&
        memcmp(result.data, encoding, sizeof(neutral)) == 0)
        result.size = sizeof(neutral);
    return result;
}

static unsigned check_decompression(const reference *curve)
{
    uint8_t bytes[PQ5_MAX_LANES][PQ5_MAX_POINT_SIZE];
    const uint8_t *encodings[] = {bytes[0], bytes[1], bytes[2], bytes[3]};
    point_bytes expected[PQ5_MAX_LANES] = {0};
    size_t count = 1 + random_below(PQ5_MAX_LANES);
    unsigned good = 0;
    for (size_t i = 0; i < count; i++) {
        expected[i] = (curve->group ? make_p256_encoding : make_edwards_encoding)(curve, bytes[i]);
        good |= (unsigned)(expected[i].size > 0) << i;
    }
    pq5_point_decoder *decode = curve->group ? pq5_p256_decode : pq5_edwards_decode;
    for (int k = 0; k < KERNEL_COUNT; k++) {
        pq5_point points[PQ5_MAX_LANES];
        REQUIRE(decode(&curve->with_kernel[k], points, encodings, count) == good);
        for (size_t i = 0; i < count; i++) {
            if (expected[i].size == 0)
                continue;
            point_bytes decoded = bytes_of_own_point(curve, points[i]);
            REQUIRE(memcmp(decoded.data, expected[i].data, expected[i].size) == 0);
        }
    }
    return good;
}

START_TEST(decompression_matches_the_libraries)
{
    const reference *curve = reference_curve(_i ? EDWARDS25519 : P256);
    unsigned seen[1 << PQ5_MAX_LANES] = {0};
    for (unsigned left = case_count(curve, "decompression", 400); left > 0; left--) {
        start_case();
        seen[check_decompression(curve)]++;
    }
    ck_assert(seen[0] > 0 && seen[1] > 0 && seen[2] > 0 && seen[4] > 0 && seen[8] > 0);
}
END_TEST

Suite *pq5_test_suite(void)
{
    TCase *cases = tcase_create("field");
    tcase_add_loop_test(cases, field_operations_match_openssl, 0, CURVE_COUNT);
    tcase_add_loop_test(cases, comparisons_read_every_bit, 0, CURVE_COUNT);
    tcase_add_loop_test(cases, inverses_multiply_to_one, 0, CURVE_COUNT);
    tcase_add_loop_test(cases, decompression_matches_the_libraries, 0, 2);
    Suite *suite = suite_create("curve field");
    suite_add_tcase(suite, cases);
    return suite;
}

/* The point formulas of the ADX and lane kernels against the portable ones, which the other tests
 * tie to the libraries. None uses the curve's equation, so the coordinates can be any elements, and
 * their patterns reach the digits unchanged. */
#include "tests/unit/support/curve_support.h"

#include <stdio.h>

#include "crypto/curve/element.h"

/* Runs of ones that start and end at or next to the borders of 52-bit digits. */
static BIGNUM *awkward_digits(const reference *curve)
{
    BIGNUM *result = number(0);
    for (size_t bits = 0; bits < 8 * curve->size; bits += 52) {
        uint64_t digit = (random_below(4) - 2) & ((1ULL << 52) - 1);
        REQUIRE(BN_lshift(result, result, 52) && BN_add_word(result, digit));
    }
    BN_mask_bits(result, BN_num_bits(curve->prime));
    REQUIRE(BN_nnmod(result, result, curve->prime, pool()));
    return result;
}

static pq5_point awkward_point(const reference *curve)
{
    pq5_point point = {0};
    uint64_t *coordinates[] = {point.x, point.y, point.z, point.t};
    for (size_t i = 0; i < PQ5_COUNT_OF(coordinates); i++)
        limbs_of_number(coordinates[i], random_below(2) ? awkward_digits(curve)
                                                        : awkward_below(curve, curve->prime));
    if (random_below(2))
        pq5_element_copy(curve->with_kernel, point.z, curve->with_kernel->kernel->one);
    return point;
}

static void require_same_point(const reference *curve, pq5_point a, pq5_point b)
{
    const pq5_curve *own = &curve->with_kernel[KERNEL_COUNT - 1];
    REQUIRE(pq5_number_is_below(a.x, own->prime) && pq5_number_is_below(a.y, own->prime) &&
            pq5_number_is_below(a.z, own->prime));
    pq5_point both[] = {a, b};
    pq5_make_affine(own, both, 2);
    REQUIRE(pq5_element_equal(own, both[0].z, both[1].z));
    if (pq5_number_is_zero(a.z, own->limbs))
        return;
    REQUIRE(pq5_element_equal(own, both[0].x, both[1].x));
    REQUIRE(pq5_element_equal(own, both[0].y, both[1].y));
    REQUIRE(curve->group || pq5_element_equal(own, both[0].t, both[1].t));
}

typedef enum {
    DOUBLE,
    ADD_POINT,
    ADD_ENTRY,
    STEP_COUNT
} step;

static void step_in_kernel(const pq5_kernel *kernel, step kind, pq5_point *sum, pq5_point other,
                           bool negated)
{
    uint64_t entry[PQ5_MAX_ENTRY_LIMBS];
    if (kind == DOUBLE) {
        kernel->double_point(sum, 1);
    } else if (kind == ADD_POINT) {
        kernel->make_addend(&other);
        kernel->add_point(sum, &other, negated);
    } else {
        kernel->make_entry(entry, &other);
        kernel->add_entry(sum, entry, negated);
    }
}

static void step_in_lanes(const pq5_curve *own, step kind, pq5_point *sum, pq5_point other,
                          bool negated)
{
    uint64_t entry[PQ5_MAX_ENTRY_LIMBS];
    if (kind == DOUBLE) {
        own->lanes->double_point(sum, 1);
    } else if (kind == ADD_POINT) {
        own->lanes->enter(&other);
        own->lanes->make_addend(&other);
        own->lanes->add_point(sum, &other, negated);
    } else {
        own->kernel->make_entry(entry, &other);
        own->lanes->add_entry(sum, entry, negated);
    }
}

static void check_step(const reference *curve, pq5_point *in_lanes, pq5_point *expected)
{
    const pq5_curve *own = curve->with_kernel;
    pq5_point other = random_below(4) ? awkward_point(curve) : *expected, fast = *expected;
    step kind = (step)random_below(STEP_COUNT);
    bool negated = random_below(2);
    if (kind == ADD_ENTRY)
        pq5_make_affine(own, &other, 1);
    step_in_kernel(own->portable_kernel, kind, expected, other, negated);
    step_in_kernel(own->kernel, kind, &fast, other, negated);
    REQUIRE(pq5_element_equal(own, fast.x, expected->x) &&
            pq5_element_equal(own, fast.y, expected->y) &&
            pq5_element_equal(own, fast.z, expected->z));
    REQUIRE(curve->group || pq5_element_equal(own, fast.t, expected->t));
    step_in_lanes(own, kind, in_lanes, other, negated);
}

START_TEST(formulas_match_the_portable_kernel)
{
    const reference *curve = reference_curve(_i);
    const pq5_lane_kernel *lanes = curve->with_kernel->lanes;
    if (!lanes) {
        printf("%s: no lanes on this CPU; test_curve_lanes_plain runs them in plain C\n",
               curve->name);
        return;
    }
    for (unsigned left = case_count(curve, "lanes", 3000); left > 0; left--) {
        start_case();
        pq5_point expected = awkward_point(curve), in_lanes = expected;
        lanes->enter(&in_lanes);
        for (uint64_t steps = random_below(4); steps > 0; steps--)
            check_step(curve, &in_lanes, &expected);
        lanes->leave(&in_lanes);
        require_same_point(curve, in_lanes, expected);
    }
}
END_TEST

Suite *pq5_test_suite(void)
{
    TCase *cases = tcase_create("lanes");
    tcase_add_loop_test(cases, formulas_match_the_portable_kernel, 0, CURVE_COUNT);
    Suite *suite = suite_create("curve lanes");
    suite_add_tcase(suite, cases);
    return suite;
}

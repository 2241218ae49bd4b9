/* Sums of multiples on every path, against OpenSSL's and libsodium's points. */
#include "tests/unit/support/curve_support.h"

typedef struct {
    BIGNUM *log, *scalar;
    size_t scalar_limbs;
    bool negated;
} sum_term;

static bool same_bytes(point_bytes a, point_bytes b)
{
    return pq5_bytes_equal(pq5_bytes_of(a.data, a.size), pq5_bytes_of(b.data, b.size));
}

static point_bytes expected_sum(const reference *curve, const sum_term terms[2])
{
    BIGNUM *log = number(0), *product = number(0);
    for (int i = 0; i < 2; i++) {
        REQUIRE(BN_mul(product, terms[i].log, terms[i].scalar, pool()));
        REQUIRE((terms[i].negated ? BN_sub : BN_add)(log, log, product));
    }
    return reference_point(curve, log);
}

/* Tries all four choices of which terms have a comb. */
static void check_sum(const reference *curve, const pq5_curve *own, const sum_term terms[2])
{
    static uint64_t combs[2][PQ5_COMB_SIZE(PQ5_MAX_ENTRY_LIMBS, PQ5_MAX_LIMBS) / PQ5_LIMB_SIZE];
    point_bytes expected = expected_sum(curve, terms);
    pq5_point points[2];
    pq5_number scalars[2];
    const uint64_t *comb_of[2] = {NULL, NULL};
    for (int i = 0; i < 2; i++) {
        points[i] = own_point(curve, terms[i].log);
        limbs_of_number(scalars[i], terms[i].scalar);
        if (BN_cmp(terms[i].log, curve->generator_log) == 0) {
            comb_of[i] = own->generator_comb;
        } else if (!pq5_number_is_zero(points[i].z, own->limbs)) {
            pq5_comb_build(own, combs[i], &points[i], terms[i].scalar_limbs);
            comb_of[i] = combs[i];
        }
    }
    for (int choice = 0; choice < 4; choice++) {
        pq5_multiple multiples[2];
        for (int i = 0; i < 2; i++)
            multiples[i] =
                (pq5_multiple){scalars[i], terms[i].scalar_limbs,
                               choice >> i & 1 ? comb_of[i] : NULL, &points[i], terms[i].negated};
        pq5_point sum;
        pq5_add_multiples(own, &sum, multiples[0], multiples[1]);
        REQUIRE(same_bytes(bytes_of_own_point(curve, sum), expected));
    }
}

static sum_term awkward_term(const reference *curve)
{
    size_t limbs = curve->with_kernel[0].limbs;
    sum_term term = {.scalar_limbs = random_below(2) ? limbs : 1 + random_below(limbs)};
    term.scalar = awkward_number(term.scalar_limbs, curve->order);
    term.log = random_below(4) ? awkward_below(curve, curve->point_count) : curve->generator_log;
    term.negated = random_below(2);
    return term;
}

START_TEST(sums_of_multiples_match_the_libraries)
{
    const reference *curve = reference_curve(_i);
    for (unsigned left = case_count(curve, "sum of multiples", _i == P384 ? 50 : 200); left > 0;
         left--) {
        start_case();
        sum_term terms[] = {awkward_term(curve), awkward_term(curve)};
        check_sum(curve, &curve->with_kernel[left % KERNEL_COUNT], terms);
    }
}
END_TEST

/* The neutral point, and on Edwards25519 all points of small order, with their neighbours. */
START_TEST(extreme_scalars_on_special_points)
{
    const reference *curve = reference_curve(_i);
    size_t limbs = curve->with_kernel[0].limbs;
    unsigned cofactor = curve->group ? 1 : 8;
    for (unsigned i = 0; i < 3 * cofactor * 4; i++) {
        start_case();
        BIGNUM *log = number(i / 4 % cofactor), *all_ones = number(0);
        REQUIRE(BN_mul(log, log, curve->order, pool()) && BN_sub_word(log, 1));
        REQUIRE(BN_add_word(log, i / 4 / cofactor));
        REQUIRE(BN_set_bit(all_ones, 8 * (int)curve->size) && BN_sub_word(all_ones, 1));
        BIGNUM *scalars[] = {number(0), number(1), curve->order, all_ones};
        sum_term terms[] = {{log, scalars[i % 4], limbs, false},
                            {curve->generator_log, scalars[random_below(4)], limbs, true}};
        for (int k = 0; k < KERNEL_COUNT; k++)
            check_sum(curve, &curve->with_kernel[k], terms);
    }
}
END_TEST

/* A kernel that counts the exceptional additions which come after a walk's first doubling. */
static struct {
    const pq5_kernel *real;
    bool doubled;
    struct exceptions {
        unsigned to_infinity, equal, opposite;
    } of_points, of_entries;
} spy;

static void tally(struct exceptions *counts, const pq5_point *before, const pq5_point *sum,
                  const pq5_point *difference)
{
    if (!spy.doubled)
        return;
    counts->to_infinity += pq5_number_is_zero(before->z, spy.real->limbs);
    counts->opposite += pq5_number_is_zero(sum->z, spy.real->limbs);
    counts->equal += pq5_number_is_zero(difference->z, spy.real->limbs);
}

static void spy_set_neutral(pq5_point *point)
{
    spy.doubled = false;
    spy.real->set_neutral(point);
}

static void spy_double(pq5_point *point, unsigned times)
{
    spy.doubled = true;
    spy.real->double_point(point, times);
}

static void spy_add_point(pq5_point *sum, const pq5_point *other, bool negated)
{
    pq5_point before = *sum, difference = *sum;
    spy.real->add_point(sum, other, negated);
    spy.real->add_point(&difference, other, !negated);
    tally(&spy.of_points, &before, sum, &difference);
}

static void spy_add_entry(pq5_point *sum, const uint64_t *entry, bool negated)
{
    pq5_point before = *sum, difference = *sum;
    spy.real->add_entry(sum, entry, negated);
    spy.real->add_entry(&difference, entry, !negated);
    tally(&spy.of_entries, &before, sum, &difference);
}

/* Two terms on one point that cancel step by step, until one step adds what is already there. */
static void colliding_terms(const reference *curve, sum_term terms[2], bool in_comb)
{
    size_t limbs = curve->with_kernel[0].limbs;
    terms[0] = (sum_term){awkward_below(curve, curve->order), NULL, limbs, false};
    terms[1] = (sum_term){terms[0].log, NULL, limbs, true};
    pq5_number first, second;
    random_fill((uint8_t *)first, sizeof(first));
    memcpy(second, first, sizeof(second));
    if (in_comb) { /* opposite signs in one column of the last block */
        second[limbs - 1] ^= 0x0101010101010101ULL << (1 + random_below(PQ5_COMB_COLUMNS - 1));
    } else { /* high + low against high - low */
        first[1] = 0;
        second[0] = -first[0];
        second[1] = UINT64_MAX;
        second[2]--;
    }
    terms[0].scalar = number_of_limbs(first, limbs);
    terms[1].scalar = number_of_limbs(second, limbs);
}

START_TEST(equal_and_opposite_points_in_the_middle_of_a_sum)
{
    const reference *curve = reference_curve(_i / KERNEL_COUNT);
    pq5_curve watched = curve->with_kernel[_i % KERNEL_COUNT];
    pq5_kernel kernel = *watched.kernel;
    spy = (__typeof__(spy)){.real = watched.kernel};
    kernel.set_neutral = spy_set_neutral;
    kernel.double_point = spy_double;
    kernel.add_point = spy_add_point;
    kernel.add_entry = spy_add_entry;
    watched.kernel = &kernel;

    for (unsigned left = case_count(curve, "colliding sum", 8); left > 0; left--) {
        start_case();
        sum_term terms[2];
        colliding_terms(curve, terms, left % 2);
        check_sum(curve, &watched, terms);
    }
    /* Edwards formulas have no exceptions to reach, and lanes take the same steps unseen. */
    if (!curve->group || watched.lanes)
        return;
    ck_assert(spy.of_points.to_infinity && spy.of_points.equal && spy.of_points.opposite);
    ck_assert(spy.of_entries.to_infinity && spy.of_entries.equal && spy.of_entries.opposite);
}
END_TEST

Suite *pq5_test_suite(void)
{
    TCase *cases = tcase_create("group");
    tcase_add_loop_test(cases, sums_of_multiples_match_the_libraries, 0, CURVE_COUNT);
    tcase_add_loop_test(cases, extreme_scalars_on_special_points, 0, CURVE_COUNT);
    tcase_add_loop_test(cases, equal_and_opposite_points_in_the_middle_of_a_sum, 0,
                        CURVE_COUNT * KERNEL_COUNT);
    Suite *suite = suite_create("curve group");
    suite_add_tcase(suite, cases);
    return suite;
}

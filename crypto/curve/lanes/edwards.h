/* The formulas of kernel/edwards.h, with x, y, z and t in a lane each. */
#ifndef PQ5_CRYPTO_CURVE_LANES_EDWARDS_H
#define PQ5_CRYPTO_CURVE_LANES_EDWARDS_H

#include "crypto/curve/lanes/field.h"

static const uint64_t TWO[LIMBS] = {2};

WITH_IFMA void enter(pq5_point *point)
{
    store_point(point, from_limbs(point->x, point->y, point->z, point->t));
}

WITH_IFMA void leave(pq5_point *point)
{
    pq5_number xyzt[4];
    to_elements(xyzt, 4, load_point(point));
    uint64_t *coordinates[] = {point->x, point->y, point->z, point->t};
    for (size_t i = 0; i < PQ5_COUNT_OF(coordinates); i++)
        memcpy(coordinates[i], xyzt[i], LIMBS * PQ5_LIMB_SIZE);
}

/* a, b, c, d become b - a, b + a, d - c, d + c in the lanes that are named. */
LANEWISE lanes differences_and_sums(__mmask8 where, lanes v)
{
    return add_in(where, negate_in(where & (LANE_0 | LANE_2), v), pick(v, 1, 0, 3, 2));
}

WITH_IFMA void double_point(pq5_point *point, unsigned times)
{
    lanes p = load_point(point);
    while (times-- > 0) {
        lanes t = multiply(pick(p, 0, 1, 2, 0), pick(p, 0, 1, 2, 1)); /* a, b, zz, xy */
        lanes a = pick(t, 0, 0, 0, 0), b = pick(t, 1, 1, 1, 1);
        t = replace_in(LANE_0 | LANE_1, add_in(ALL_LANES, t, t), b);
        t = subtract_in(LANE_0, subtract_in(LANE_2, t, b), a);
        lanes m = settle(add_in(LANE_1 | LANE_2, t, a)); /* g, h, f, e */
        p = settle(multiply(pick(m, 3, 0, 2, 3), pick(m, 2, 1, 0, 1)));
    }
    store_point(point, p);
}

/* q holds y - x, y + x, 2dt and 2z, as an addend does, but the first two swapped if negated. */
LANEWISE void add_prepared(pq5_point *sum, lanes q, bool negated)
{
    lanes p = settle(differences_and_sums(LANE_0 | LANE_1, pick(load_point(sum), 0, 1, 3, 2)));
    lanes t = negate_in(negated ? LANE_2 : 0, multiply(p, q)); /* a, b, c, d */
    lanes m = settle(differences_and_sums(ALL_LANES, t));      /* e, h, f, g */
    store_point(sum, settle(multiply(pick(m, 0, 3, 2, 0), pick(m, 2, 1, 3, 1))));
}

WITH_IFMA void make_addend(pq5_point *point)
{
    lanes q = settle(differences_and_sums(LANE_0 | LANE_1, pick(load_point(point), 0, 1, 3, 2)));
    store_point(point, settle(multiply(q, from_limbs(ONE, ONE, TWICE_D, TWO))));
}

WITH_IFMA void add_point(pq5_point *sum, const pq5_point *addend, bool negated)
{
    add_prepared(sum, pick(load_point(addend), negated, !negated, 2, 3), negated);
}

/* An entry is y + x, y - x and 2dxy. */
WITH_IFMA void add_entry(pq5_point *sum, const uint64_t *entry, bool negated)
{
    const uint64_t *first = entry + (negated ? 0 : LIMBS), *second = entry + (negated ? LIMBS : 0);
    add_prepared(sum, from_limbs(first, second, entry + (size_t)2 * LIMBS, TWO), negated);
}

#endif

/* Homogeneous coordinates (x/z, y/z) for y^2 = x^3 - 3x + b, in lanes 0 to 2. The letters are those
 * of dbl-2007-bl and add-1998-cmo-2 in the Explicit-Formulas Database. Infinity has x = z = 0.
 * Exceptional additions are left to KERNEL. */
#ifndef PQ5_CRYPTO_CURVE_LANES_WEIERSTRASS_H
#define PQ5_CRYPTO_CURVE_LANES_WEIERSTRASS_H

#include "crypto/curve/lanes/field.h"

WITH_IFMA void enter(pq5_point *point)
{
    pq5_number x, z;
    KERNEL.multiply(x, point->x, point->z);
    KERNEL.multiply(z, point->z, point->z);
    KERNEL.multiply(z, z, point->z);
    store_point(point, from_limbs(x, point->y, z, z));
}

WITH_IFMA void leave(pq5_point *point)
{
    pq5_number xyz[3];
    to_elements(xyz, 3, load_point(point));
    KERNEL.multiply(point->x, xyz[0], xyz[2]);
    KERNEL.multiply(point->y, xyz[1], xyz[2]);
    KERNEL.multiply(point->y, point->y, xyz[2]);
    memcpy(point->z, xyz[2], LIMBS * PQ5_LIMB_SIZE);
}

WITH_IFMA void double_point(pq5_point *point, unsigned times)
{
    lanes p = load_point(point);
    while (times-- > 0) {
        lanes t = multiply(pick(p, 0, 2, 1, 0), pick(p, 0, 2, 2, 1)); /* xx, zz, yz, xy */
        t = subtract_in(LANE_0, t, pick(t, 1, 1, 1, 1));
        t = add_in(LANE_0, add_in(ALL_LANES, t, t), t);
        lanes m = replace_in(LANE_1, settle(t), p); /* w = 3 (xx - zz), y, s = 2yz, 2xy */

        t = multiply(m, pick(m, 0, 2, 2, 2)); /* ww, R, ss, B */
        lanes swapped = pick(t, 3, 1, 2, 0), twice = add_in(ALL_LANES, t, t);
        t = subtract_in(LANE_0, add_in(LANE_3, t, twice), swapped);
        lanes n = settle(subtract_in(LANE_0 | LANE_3, t, swapped)); /* h = ww - 2B, R, ss, B - h */

        t = multiply(n, replace_in(LANE_1, pick(m, 2, 2, 2, 0), n)); /* hs, RR, sss, w (B - h) */
        p = settle(subtract_in(LANE_1, pick(t, 0, 3, 2, 2), add_in(ALL_LANES, t, t)));
    }
    store_point(point, p);
}

/* True for 0, p and 2p, the multiples of the prime that a settled value can be, and for about one
 * other value in 2^50. */
LANEWISE bool may_be_zero(lanes v, __mmask8 where)
{
    __m256i multiple = ADD_LOW(in_all_lanes(0), v.digit[0], in_all_lanes(-MINUS_PRIME_INVERSE));
    return _mm256_mask_cmple_epi64_mask(where, multiple, in_all_lanes(2)) != 0;
}

/* q holds z, z, x, y of the other point. False, with nothing changed, if the points may be equal
 * or opposite or one may be infinity: each of these gives v = 0. */
LANEWISE bool add_ordinary(pq5_point *sum, lanes q, bool negated)
{
    lanes p = load_point(sum);
    lanes t = multiply(pick(p, 0, 1, 2, 2), q); /* x1 z2, y1 z2, x2 z1, y2 z1 */
    t = subtract_in(LANE_2 | LANE_3, negate_in(negated ? LANE_3 : 0, t), pick(t, 0, 1, 0, 1));
    lanes m = settle(t); /* x1 z2, y1 z2, v, u */
    if (may_be_zero(m, LANE_2))
        return false;

    t = multiply(replace_in(LANE_0, m, pick(p, 2, 2, 2, 2)), replace_in(LANE_0, m, q));
    lanes n = settle(t); /* z1 z2, unused, vv, uu */

    t = multiply(pick(n, 2, 3, 2, 2), replace_in(LANE_1, m, pick(n, 0, 0, 0, 0)));
    lanes r = pick(t, 0, 0, 0, 0), vvv = pick(t, 2, 2, 2, 2); /* and uu z1 z2 in lane 1 */
    lanes a = subtract_in(ALL_LANES, pick(t, 1, 1, 1, 1), vvv);
    a = subtract_in(ALL_LANES, a, add_in(ALL_LANES, r, r));
    t = subtract_in(LANE_1, replace_in(LANE_1, replace_in(LANE_0, vvv, a), r), a);
    lanes k = settle(t); /* A, R - A, vvv, vvv */

    t = multiply(k, replace_in(LANE_2, pick(m, 2, 3, 0, 1), pick(n, 0, 0, 0, 0)));
    store_point(sum, settle(subtract_in(LANE_1, t, pick(t, 3, 3, 3, 3))));
    return true;
}

WITH_IFMA void make_addend(pq5_point *point)
{
    (void)point;
}

WITH_IFMA void add_point(pq5_point *sum, const pq5_point *other, bool negated)
{
    if (add_ordinary(sum, pick(load_point(other), 2, 2, 0, 1), negated))
        return;
    pq5_point plain = *other;
    leave(&plain);
    KERNEL.make_addend(&plain);
    leave(sum);
    KERNEL.add_point(sum, &plain, negated);
    enter(sum);
}

WITH_IFMA void add_entry(pq5_point *sum, const uint64_t *entry, bool negated)
{
    if (add_ordinary(sum, from_limbs(ONE, ONE, entry, entry + LIMBS), negated))
        return;
    leave(sum);
    KERNEL.add_entry(sum, entry, negated);
    enter(sum);
}

#endif

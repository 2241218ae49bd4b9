/* Jacobian formulas for a curve y^2 = x^3 - 3x + b of prime order. Independent products stand
 * next to each other so that the CPU overlaps them. */
#ifndef PQ5_CRYPTO_CURVE_KERNEL_WEIERSTRASS_H
#define PQ5_CRYPTO_CURVE_KERNEL_WEIERSTRASS_H

#include "crypto/curve/kernel/montgomery.h"

/* x, y */
enum {
    ENTRY_LIMBS = 2 * LIMBS
};

static void set_neutral(pq5_point *point)
{
    *point = (pq5_point){0};
}

/* The usual result scaled by 1/2, which spares the multiplications by 4 and 8. Infinity keeps
 * z = 0, and no other point has y = 0. Inside a loop, gcc would spill the address of each limb. */
static OUT_OF_LINE void double_once(pq5_point *point)
{
    element zz, yy, slope, xyy, t;
    unreduced yyyy;
    field_square(zz, point->z);
    field_square(yy, point->y);
    field_add(t, point->x, zz);
    field_subtract(slope, point->x, zz);
    field_multiply(slope, slope, t);
    field_multiply(xyy, point->x, yy);
    field_halve(t, slope);
    field_add(slope, slope, t); /* 3/2 (x^2 - z^4) */
    field_square_unreduced(yyyy, yy);
    field_square(point->x, slope);
    field_add(t, xyy, xyy);
    field_subtract(point->x, point->x, t);
    field_subtract(t, xyy, point->x);
    field_multiply(point->z, point->z, point->y);
    field_multiply_less(point->y, t, slope, yyyy);
}

static void double_point(pq5_point *point, unsigned times)
{
    while (times-- > 0)
        double_once(point);
}

/* Adds the finite point (x, y, sum->z) to the finite sum. */
static void add_with_same_z(pq5_point *sum, const uint64_t *x, const uint64_t *y)
{
    element run, rise, run2, run3, t;
    field_subtract(run, x, sum->x);
    field_subtract(rise, y, sum->y);
    if (limbs_are_zero(run)) {
        if (limbs_are_zero(rise))
            double_point(sum, 1);
        else
            set_neutral(sum);
        return;
    }
    field_square(run2, run);
    field_square(t, rise);
    field_multiply(run3, run2, run);
    field_multiply(run2, run2, sum->x);
    field_multiply(sum->z, sum->z, run);
    field_subtract(t, t, run3);
    field_subtract(t, t, run2);
    field_subtract(sum->x, t, run2);
    field_subtract(t, run2, sum->x);
    unreduced y_run3;
    field_multiply_unreduced(y_run3, run3, sum->y);
    field_multiply_less(sum->y, t, rise, y_run3);
}

/* scaled = (x z^2, y z^3), where x and y are the two elements of the pair. */
static void scale(uint64_t *const scaled[2], const uint64_t *const pair[2], const uint64_t *z)
{
    element zz, yz;
    field_square(zz, z);
    field_multiply(yz, pair[1], z);
    field_multiply(scaled[0], pair[0], zz);
    field_multiply(scaled[1], yz, zz);
}

static void scale_point(pq5_point *point, const uint64_t *z)
{
    scale((uint64_t *[]){point->x, point->y}, (const uint64_t *[]){point->x, point->y}, z);
}

static void make_addend(pq5_point *point)
{
    field_square(point->zz, point->z);
    field_multiply(point->zzz, point->zz, point->z);
}

static void add_point(pq5_point *sum, const pq5_point *other, bool negated)
{
    if (limbs_are_zero(other->z))
        return;
    if (limbs_are_zero(sum->z)) {
        *sum = *other;
        if (negated)
            field_negate(sum->y, sum->y);
        return;
    }
    element x, y[2];
    scale((uint64_t *[]){x, y[0]}, (const uint64_t *[]){other->x, other->y}, sum->z);
    field_negate(y[1], y[0]);
    field_multiply(sum->x, sum->x, other->zz);
    field_multiply(sum->y, sum->y, other->zzz);
    field_multiply(sum->z, sum->z, other->z);
    add_with_same_z(sum, x, y[negated]);
}

static void add_entry(pq5_point *sum, const uint64_t *entry, bool negated)
{
    if (limbs_are_zero(sum->z)) {
        limbs_copy(sum->x, entry);
        limbs_copy(sum->y, entry + LIMBS);
        limbs_copy(sum->z, ONE);
        if (negated)
            field_negate(sum->y, sum->y);
        return;
    }
    element x, y[2];
    scale((uint64_t *[]){x, y[0]}, (const uint64_t *[]){entry, entry + LIMBS}, sum->z);
    field_negate(y[1], y[0]);
    add_with_same_z(sum, x, y[negated]);
}

static void make_affine(pq5_point *point, const uint64_t *z_inverse)
{
    scale_point(point, z_inverse);
    limbs_copy(point->z, ONE);
}

static void make_entry(uint64_t *entry, const pq5_point *affine)
{
    limbs_copy(entry, affine->x);
    limbs_copy(entry + LIMBS, affine->y);
}

#endif

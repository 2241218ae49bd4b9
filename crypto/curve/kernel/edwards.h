/* Extended-coordinate formulas for -x^2 + y^2 = 1 + d x^2 y^2, with the letters of RFC 8032,
 * section 5.1.4. They are complete: no pair of points needs a case of its own. */
#ifndef PQ5_CRYPTO_CURVE_KERNEL_EDWARDS_H
#define PQ5_CRYPTO_CURVE_KERNEL_EDWARDS_H

#include "crypto/curve/kernel/fold_25519.h"

/* Where an entry keeps y + x, y - x and 2dxy. */
enum {
    ENTRY_SUM = 0,
    ENTRY_DIFFERENCE = LIMBS,
    ENTRY_PRODUCT = 2 * LIMBS,
    ENTRY_LIMBS = 3 * LIMBS
};

static void set_neutral(pq5_point *point)
{
    *point = (pq5_point){.y = {1}, .z = {1}};
}

static void double_point(pq5_point *point, unsigned times)
{
    while (times-- > 0) {
        element a, b, e, f, g, h;
        field_square(a, point->x);
        field_square(b, point->y);
        field_square(f, point->z);
        field_multiply(e, point->x, point->y);
        field_add_for_product(h, b, a);
        field_subtract(g, b, a);
        field_add(f, f, f);
        field_add_for_product(e, e, e);
        field_subtract(f, f, g);
        field_multiply(point->y, g, h);
        field_multiply(point->x, e, f);
        field_multiply(point->z, f, g);
        if (times == 0) /* only additions read t */
            field_multiply(point->t, e, h);
    }
}

/* The formula uses the two z only through their product, which sum->z holds. */
static void add_parts(pq5_point *sum, const uint64_t *y_plus_x, const uint64_t *y_minus_x,
                      const uint64_t *twice_d_t, bool negated)
{
    element a, b, c, d, e, f, g, h;
    field_subtract(a, sum->y, sum->x);
    field_add_for_product(b, sum->y, sum->x);
    field_multiply(c, sum->t, twice_d_t);
    field_multiply(a, a, negated ? y_plus_x : y_minus_x);
    field_multiply(b, b, negated ? y_minus_x : y_plus_x);
    field_add(d, sum->z, sum->z);
    field_subtract(negated ? g : f, d, c);
    field_add_for_product(negated ? f : g, d, c);
    field_subtract(e, b, a);
    field_add_for_product(h, b, a);
    field_multiply(sum->x, e, f);
    field_multiply(sum->y, g, h);
    field_multiply(sum->z, f, g);
    field_multiply(sum->t, e, h);
}

/* x, y and t become the three parts of an entry. */
static void make_addend(pq5_point *point)
{
    element x;
    limbs_copy(x, point->x);
    field_add(point->x, point->y, x);
    field_subtract(point->y, point->y, x);
    field_multiply(point->t, point->t, TWICE_D);
}

static void add_point(pq5_point *sum, const pq5_point *addend, bool negated)
{
    field_multiply(sum->z, sum->z, addend->z);
    add_parts(sum, addend->x, addend->y, addend->t, negated);
}

static void make_entry(uint64_t *entry, const pq5_point *affine)
{
    pq5_point addend = *affine;
    make_addend(&addend);
    limbs_copy(entry + ENTRY_SUM, addend.x);
    limbs_copy(entry + ENTRY_DIFFERENCE, addend.y);
    limbs_copy(entry + ENTRY_PRODUCT, addend.t);
}

static void add_entry(pq5_point *sum, const uint64_t *entry, bool negated)
{
    add_parts(sum, entry + ENTRY_SUM, entry + ENTRY_DIFFERENCE, entry + ENTRY_PRODUCT, negated);
}

static void make_affine(pq5_point *point, const uint64_t *z_inverse)
{
    field_multiply(point->x, point->x, z_inverse);
    field_multiply(point->y, point->y, z_inverse);
    field_multiply(point->t, point->t, z_inverse);
    limbs_copy(point->z, ONE);
}

#endif

/* Arithmetic modulo PRIME. Operands and results are below it. */
#ifndef PQ5_CRYPTO_CURVE_KERNEL_FIELD_H
#define PQ5_CRYPTO_CURVE_KERNEL_FIELD_H

#include "crypto/curve/kernel/limbs.h"

/* montgomery.h or fold_25519.h defines these. wide, a product of two elements, is destroyed. */
INLINE void field_add(uint64_t *result, const uint64_t *a, const uint64_t *b);
INLINE void field_subtract(uint64_t *result, const uint64_t *a, const uint64_t *b);
INLINE void field_reduce(uint64_t *result, uint64_t *wide);

static RARE void subtract_prime_if_reached(uint64_t *value)
{
    element t;
    limbs_copy(t, value);
    if (!limbs_subtract(t, PRIME))
        limbs_copy(value, t);
}

FIELD_PRODUCT void field_multiply(uint64_t *result, const uint64_t *a, const uint64_t *b)
{
    uint64_t wide[2 * LIMBS];
    limbs_multiply(wide, a, b);
    field_reduce(result, wide);
}

FIELD_PRODUCT void field_square(uint64_t *result, const uint64_t *a)
{
    uint64_t wide[2 * LIMBS];
    limbs_square(wide, a);
    field_reduce(result, wide);
}

static void field_square_each(pq5_number *values, size_t count, unsigned times)
{
    while (times-- > 0) {
        for (size_t i = 0; i < count; i++)
            field_square(values[i], values[i]);
    }
}

/* The initializer of a pq5_kernel, once the point formulas are included too. */
#define KERNEL_OPERATIONS                                                                          \
    {                                                                                              \
        .limbs = LIMBS, .prime = PRIME, .one = ONE, .add = field_add, .subtract = field_subtract,  \
        .multiply = field_multiply, .square_each = field_square_each, .set_neutral = set_neutral,  \
        .double_point = double_point, .make_addend = make_addend, .add_point = add_point,          \
        .make_affine = make_affine, .entry_limbs = ENTRY_LIMBS, .make_entry = make_entry,          \
        .add_entry = add_entry,                                                                    \
    }

#endif

/* Arithmetic in Montgomery form: an element x is held as x * 2^(64 LIMBS). */
#ifndef PQ5_CRYPTO_CURVE_KERNEL_MONTGOMERY_H
#define PQ5_CRYPTO_CURVE_KERNEL_MONTGOMERY_H

#include "crypto/curve/kernel/field.h"

INLINE void mask_prime(uint64_t *masked, uint64_t mask)
{
    UNROLLED
    for (int i = 0; i < LIMBS; i++)
        masked[i] = PRIME[i] & mask;
}

/* Stores t < 2 PRIME, reduced. Fast if t has no more bits than the prime: each prime is so close
 * to a power of two that the top limb nearly always settles the comparison. */
INLINE void field_store(uint64_t *result, const uint64_t *t)
{
    limbs_store(result, t);
    if (__builtin_expect(t[LIMBS - 1] >= PRIME[LIMBS - 1], 0))
        subtract_prime_if_reached(result);
    limbs_forget(result);
}

/* Stores t + b, which is below 2 PRIME, reduced. Destroys t. */
INLINE void field_store_sum(uint64_t *result, uint64_t *t, const uint64_t *b)
{
    uint64_t too_long = limbs_add(t, b);
    element excess;
    mask_prime(excess, too_long);
    limbs_subtract(t, excess);
    field_store(result, t);
}

INLINE void field_add(uint64_t *result, const uint64_t *a, const uint64_t *b)
{
    element t;
    limbs_copy(t, a);
    field_store_sum(result, t, b);
}

INLINE void field_subtract(uint64_t *result, const uint64_t *a, const uint64_t *b)
{
    element t, shortfall;
    limbs_copy(t, a);
    mask_prime(shortfall, limbs_subtract(t, b));
    limbs_add(t, shortfall);
    limbs_store(result, t);
}

INLINE void field_negate(uint64_t *result, const uint64_t *a)
{
    field_subtract(result, (const element){0}, a);
}

INLINE void field_halve(uint64_t *result, const uint64_t *a)
{
    uint64_t t[LIMBS + 1];
    element evener;
    limbs_copy(t, a);
    mask_prime(evener, -(t[0] & 1));
    t[LIMBS] = limbs_add(t, evener);
    UNROLLED
    for (int i = 0; i < LIMBS; i++)
        t[i] = t[i] >> 1 | t[i + 1] << 63;
    limbs_store(result, t);
}

/* Adds the multiple of the prime that clears t[0], which is then dead. Gives the limb above t. */
INLINE uint64_t clear_low_limb(uint64_t *t);

#ifndef HAS_OWN_CLEAR_LOW_LIMB
INLINE uint64_t clear_low_limb(uint64_t *t)
{
    return limbs_add_row(t, PRIME, t[0] * MINUS_PRIME_INVERSE);
}
#endif

/* The lower half reduces to at most the prime, and the upper half is below it. */
INLINE void field_reduce(uint64_t *result, uint64_t *wide)
{
    element upper;
    limbs_copy(upper, wide + LIMBS);
    UNROLLED
    for (int i = 0; i < LIMBS; i++)
        wide[LIMBS + i] = clear_low_limb(wide + i);
    field_store_sum(result, wide + LIMBS, upper);
}

/* A product of two elements, not yet divided by the radix. */
typedef uint64_t unreduced[2 * LIMBS];

INLINE void keep_unreduced(uint64_t *memory, const uint64_t *wide)
{
    limbs_store(memory, wide);
    limbs_store(memory + LIMBS, wide + LIMBS);
    limbs_forget(memory);
    limbs_forget(memory + LIMBS);
}

FIELD_PRODUCT void field_multiply_unreduced(uint64_t *result, const uint64_t *a, const uint64_t *b)
{
    unreduced wide;
    limbs_multiply(wide, a, b);
    keep_unreduced(result, wide);
}

FIELD_PRODUCT void field_square_unreduced(uint64_t *result, const uint64_t *a)
{
    unreduced wide;
    limbs_square(wide, a);
    keep_unreduced(result, wide);
}

/* ab - product, with one reduction for the two. */
FIELD_PRODUCT void field_multiply_less(uint64_t *result, const uint64_t *a, const uint64_t *b,
                                       const uint64_t *product)
{
    unreduced wide;
    element shortfall;
    limbs_multiply(wide, a, b);
    uint64_t borrow = limbs_subtract(wide, product);
    mask_prime(shortfall, limbs_subtract_more(wide + LIMBS, product + LIMBS, borrow));
    limbs_add(wide + LIMBS, shortfall);
    field_reduce(result, wide);
}

#endif

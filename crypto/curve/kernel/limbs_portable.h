/* Carry chains in plain C. limbs.h describes them. */
#ifndef PQ5_CRYPTO_CURVE_KERNEL_LIMBS_PORTABLE_H
#define PQ5_CRYPTO_CURVE_KERNEL_LIMBS_PORTABLE_H

#include "crypto/curve/kernel/limbs.h"

/* A product is long here, and copies of it would crowd the instruction cache. */
#define FIELD_PRODUCT static __attribute__((noinline))

__extension__ typedef unsigned __int128 double_limb;

INLINE uint64_t limbs_add(uint64_t *t, const uint64_t *b)
{
    uint64_t carry = 0;
    UNROLLED
    for (int i = 0; i < LIMBS; i++) {
        uint64_t sum = t[i] + b[i];
        t[i] = sum + carry;
        carry = (uint64_t)(sum < b[i]) + (t[i] < sum);
    }
    return -carry;
}

INLINE uint64_t limbs_subtract_more(uint64_t *t, const uint64_t *b, uint64_t mask)
{
    uint64_t borrow = -mask;
    UNROLLED
    for (int i = 0; i < LIMBS; i++) {
        uint64_t before = t[i], difference = before - b[i];
        t[i] = difference - borrow;
        borrow = (uint64_t)(before < b[i]) + (difference < borrow);
    }
    return -borrow;
}

INLINE uint64_t limbs_subtract(uint64_t *t, const uint64_t *b)
{
    return limbs_subtract_more(t, b, 0);
}

/* *t += a * b + carry; gives the limb above. */
INLINE uint64_t limb_add_product(uint64_t *t, uint64_t a, uint64_t b, uint64_t carry)
{
    double_limb product = (double_limb)a * b;
    uint64_t low = (uint64_t)product, high = (uint64_t)(product >> PQ5_LIMB_BITS);
    high += __builtin_add_overflow(low, *t, &low);
    high += __builtin_add_overflow(low, carry, t);
    return high;
}

INLINE uint64_t limbs_add_row(uint64_t *t, const uint64_t *a, uint64_t word)
{
    uint64_t carry = 0;
    UNROLLED
    for (int i = 0; i < LIMBS; i++)
        carry = limb_add_product(&t[i], a[i], word, carry);
    return carry;
}

INLINE uint64_t limbs_set_row(uint64_t *t, const uint64_t *a, uint64_t word)
{
    limbs_copy(t, (const element){0});
    return limbs_add_row(t, a, word);
}

INLINE uint64_t limbs_fold(uint64_t *wide, uint64_t word)
{
    return limbs_add_row(wide, wide + LIMBS, word);
}

INLINE void limbs_square(uint64_t *wide, const uint64_t *a)
{
    limbs_multiply(wide, a, a);
}

#endif

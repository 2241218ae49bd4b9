/* A kernel is one translation unit, stacked from templates so that the compiler sees every
 * constant and can keep limbs in registers:
 *
 *   p256.h, p384.h or edwards25519.h    LIMBS, PRIME and ONE
 *   limbs_portable.h or limbs_adx.h     carry chains
 *   field.h                             products modulo PRIME
 *   montgomery.h or fold_25519.h        sums, differences and the reduction
 *   weierstrass.h or edwards.h          point formulas
 *
 * This file has what both kinds of carry chain share. Each kind defines:
 *
 *   limbs_add(t, b), limbs_subtract(t, b)   in place; all ones on carry or borrow, else zero
 *   limbs_subtract_more(t, b, borrow)       goes on with the next limbs of a longer number
 *   limbs_set_row(t, a, word)               t = a * word; gives the limb above t
 *   limbs_add_row(t, a, word)               t += a * word; gives the limb above t
 *   limbs_square(wide, a)
 *   limbs_fold(wide, word)                  lower half += upper half * word; gives the limb above
 */
#ifndef PQ5_CRYPTO_CURVE_KERNEL_LIMBS_H
#define PQ5_CRYPTO_CURVE_KERNEL_LIMBS_H

#include "crypto/curve/kernel.h"

#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define RARE __attribute__((noinline, cold))
#define UNROLLED _Pragma("GCC unroll 6")

typedef uint64_t element[LIMBS];

INLINE uint64_t limbs_set_row(uint64_t *t, const uint64_t *a, uint64_t word);
INLINE uint64_t limbs_add_row(uint64_t *t, const uint64_t *a, uint64_t word);

INLINE void limbs_copy(uint64_t *copy, const uint64_t *a)
{
    UNROLLED
    for (int i = 0; i < LIMBS; i++)
        copy[i] = a[i];
}

/* Volatile keeps the compiler from gathering the limbs into vector registers, which is slower. */
INLINE void limbs_store(volatile uint64_t *memory, const uint64_t *t)
{
    UNROLLED
    for (int i = 0; i < LIMBS; i++)
        memory[i] = t[i];
}

/* Makes the compiler read the limbs anew. Else it keeps copies for the sake of a rare branch. */
INLINE void limbs_forget(uint64_t *memory)
{
    __asm__("" : "+m"(*(element *)memory));
}

INLINE bool limbs_are_zero(const uint64_t *a)
{
    UNROLLED
    for (int i = 0; i < LIMBS; i++) {
        if (a[i] != 0)
            return false;
    }
    return true;
}

INLINE void limbs_multiply(uint64_t *wide, const uint64_t *a, const uint64_t *b)
{
    wide[LIMBS] = limbs_set_row(wide, a, b[0]);
    UNROLLED
    for (int i = 1; i < LIMBS; i++)
        wide[LIMBS + i] = limbs_add_row(wide + i, a, b[i]);
}

#endif

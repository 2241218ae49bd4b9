/* Arithmetic modulo 2^255 - 19: 2^256 counts as 38, and 2^255 as 19. A correction is so small that
 * it nearly always stays in the lowest limb. */
#ifndef PQ5_CRYPTO_CURVE_KERNEL_FOLD_25519_H
#define PQ5_CRYPTO_CURVE_KERNEL_FOLD_25519_H

#include "crypto/curve/kernel/field.h"

#define LOW_63_BITS (UINT64_MAX >> 1)

/* Above every correction, plus the 19 by which the prime is short of 2^255. */
#define CORRECTION_BOUND 2048

static RARE void correct_upwards(uint64_t *value, uint64_t correction)
{
    limbs_add(value, (const element){correction});
    subtract_prime_if_reached(value);
}

static RARE void borrow_from_second_limb(uint64_t *value)
{
    limbs_subtract(value, (const element){0, 1});
}

/* Stores t + above * 2^256, reduced. above is at most 38. Destroys t. */
INLINE void field_store(uint64_t *result, uint64_t *t, uint64_t above)
{
    uint64_t correction = 19 * (above << 1 | t[3] >> 63);
    t[3] &= LOW_63_BITS;
    if (__builtin_expect(t[0] > UINT64_MAX - CORRECTION_BOUND, 0)) {
        limbs_store(result, t);
        correct_upwards(result, correction);
    } else {
        t[0] += correction;
        limbs_store(result, t);
    }
    limbs_forget(result);
}

INLINE void field_add(uint64_t *result, const uint64_t *a, const uint64_t *b)
{
    element t;
    limbs_copy(t, a);
    limbs_add(t, b);
    field_store(result, t, 0);
}

/* A negative difference has wrapped by 2^256. Less 2^255 and 19, it has gained the prime. */
INLINE void field_subtract(uint64_t *result, const uint64_t *a, const uint64_t *b)
{
    element t;
    limbs_copy(t, a);
    uint64_t correction = 19 & limbs_subtract(t, b);
    t[3] &= LOW_63_BITS;
    bool borrows = __builtin_sub_overflow(t[0], correction, &t[0]);
    limbs_store(result, t);
    if (__builtin_expect(borrows, 0))
        borrow_from_second_limb(result);
    limbs_forget(result);
}

/* Not reduced: the result serves only as a factor, which may be any number of 256 bits. */
INLINE void field_add_for_product(uint64_t *result, const uint64_t *a, const uint64_t *b)
{
    element t;
    limbs_copy(t, a);
    limbs_add(t, b);
    limbs_store(result, t);
}

INLINE void field_reduce(uint64_t *result, uint64_t *wide)
{
    field_store(result, wide, limbs_fold(wide, 38));
}

#endif

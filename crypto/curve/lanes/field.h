/* Arithmetic modulo PRIME in four lanes. One rule keeps every digit in range: a factor is settled
 * or comes straight from limbs, and what is settled is a sum of at most eight products or factors,
 * each with either sign. The digits of a product are below 2^58. */
#ifndef PQ5_CRYPTO_CURVE_LANES_FIELD_H
#define PQ5_CRYPTO_CURVE_LANES_FIELD_H

#include "crypto/curve/lanes/digits.h"

#define TOP_BITS (PRIME_BITS % DIGIT_BITS)

/* Each curve defines these two. The first gives v + times * (2^PRIME_BITS - PRIME). The second
 * reduces 2 DIGITS digits, and may divide by a constant: the point formulas are homogeneous, so
 * that only scales all coordinates alike. */
LANEWISE lanes add_gap(lanes v, __m256i times);
LANEWISE lanes reduce(__m256i *wide);

LANEWISE lanes prime_in_all_lanes(void)
{
    return from_limbs(PRIME, PRIME, PRIME, PRIME);
}

/* Subtracts the multiple of the prime that leaves the top digit between 2^TOP_BITS and twice that.
 * The other digits, below 2^61, weigh under a hundredth of the prime. So the result is between 0.99
 * and 2.01 times the prime, and its digits have 52 bits. */
LANEWISE lanes settle(lanes v)
{
    __m256i *top = &v.digit[DIGITS - 1];
    __m256i excess = (*top >> TOP_BITS) - 1;
    *top = (*top & ((1LL << TOP_BITS) - 1)) | (1LL << TOP_BITS);
    return carry(add_gap(v, excess));
}

LANEWISE lanes multiply(lanes a, lanes b)
{
    /* Two sums for each digit halve the chains of dependent instructions. */
    __m256i wide[2 * DIGITS], high[2 * DIGITS];
    UNROLLED
    for (int i = 0; i < 2 * DIGITS; i++)
        wide[i] = high[i] = in_all_lanes(0);
    UNROLLED
    for (int i = 0; i < DIGITS; i++) {
        UNROLLED
        for (int j = 0; j < DIGITS; j++) {
            wide[i + j] = ADD_LOW(wide[i + j], a.digit[i], b.digit[j]);
            high[i + j + 1] = ADD_HIGH(high[i + j + 1], a.digit[i], b.digit[j]);
        }
    }
    UNROLLED
    for (int i = 0; i < 2 * DIGITS; i++)
        wide[i] += high[i];
    return reduce(wide);
}

LANEWISE lanes square(lanes a)
{
    __m256i wide[2 * DIGITS], cross[2 * DIGITS];
    UNROLLED
    for (int i = 0; i < 2 * DIGITS; i++)
        wide[i] = cross[i] = in_all_lanes(0);
    UNROLLED
    for (int i = 0; i < DIGITS; i++) {
        UNROLLED
        for (int j = 0; j <= i; j++) {
            __m256i *sum = (j == i ? wide : cross) + i + j;
            sum[0] = ADD_LOW(sum[0], a.digit[i], a.digit[j]);
            sum[1] = ADD_HIGH(sum[1], a.digit[i], a.digit[j]);
        }
    }
    UNROLLED
    for (int i = 0; i < 2 * DIGITS; i++)
        wide[i] += cross[i] + cross[i];
    return reduce(wide);
}

LANEWISE lanes upper_half(const __m256i *wide)
{
    lanes v;
    UNROLLED
    for (int i = 0; i < DIGITS; i++)
        v.digit[i] = wide[DIGITS + i];
    return v;
}

/* Writes the first lanes of a settled value as elements, which are below the prime. */
LANEWISE void to_elements(pq5_number *elements, size_t count, lanes v)
{
    for (int i = 0; i < 2; i++) {
        lanes less = carry(subtract_in(ALL_LANES, v, prime_in_all_lanes()));
        v = replace_in(_mm256_cmpge_epi64_mask(less.digit[DIGITS - 1], in_all_lanes(0)), v, less);
    }
    to_limbs(elements, count, v);
}

#ifdef EXTRA_DIVISOR
/* A product here is that of the kernel, divided by EXTRA_DIVISOR. */
WITH_IFMA void raise_each(pq5_number *values, size_t count, const pq5_power_step *steps)
{
    lanes base =
        from_limbs(values[0], values[count > 1], values[count > 2 ? 2 : 0], values[count - 1]);
    UNROLLED
    for (int i = 0; i < DIGITS; i++)
        base.digit[i] *= EXTRA_DIVISOR;
    lanes v = base = settle(base);
    for (; steps->squarings > 0; steps++) {
        lanes factor = steps->factor == PQ5_TIMES_BASE ? base : v;
        for (unsigned i = 0; i < steps->squarings; i++)
            v = settle(square(v));
        if (steps->factor != PQ5_TIMES_ONE)
            v = settle(multiply(v, factor));
    }
    to_elements(values, count, settle(multiply(v, from_limbs(ONE, ONE, ONE, ONE))));
}
#else
#define raise_each NULL
#endif

/* The initializer of a pq5_lane_kernel, once the point formulas are included too. */
#define LANE_OPERATIONS                                                                            \
    {                                                                                              \
        enter, leave, double_point, make_addend, add_point, add_entry, raise_each                  \
    }

#endif

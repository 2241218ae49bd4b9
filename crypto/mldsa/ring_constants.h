/* What the portable ring and the AVX2 ring share. Their NTT has constant geometry: every layer
 * pairs i with i + 128 and interleaves the results, so one loop serves all eight layers. */
#ifndef PQ5_CRYPTO_MLDSA_RING_CONSTANTS_H
#define PQ5_CRYPTO_MLDSA_RING_CONSTANTS_H

#include "crypto/debug.h"
#include "crypto/mldsa/ring.h"

#define Q PQ5_MLDSA_Q
#define R ((int64_t)1 << 32)
#define Q_INVERSE 58728449
#define R_MOD_Q ((int32_t)(R % Q))
#define INVERSE_SCALE ((int32_t)(R / PQ5_MLDSA_DEGREE * R_MOD_Q % Q))
#define LAYERS 8
#define HALF (PQ5_MLDSA_DEGREE / 2)

_Static_assert(1 == (int64_t)Q * Q_INVERSE % R, "the inverse of q modulo R");
_Static_assert(((PQ5_MLDSA_MAX_TERMS - 1) * 9 + 9 * 9) * (int64_t)Q < R / 2,
               "the products of a row stay below qR / 2, so their sum reduces to below q");
_Static_assert((int64_t)Q << LAYERS < R / 2, "the inverse transform may double in each layer");

#define ASSERT_BELOW(polynomial, limit) PQ5_DEBUG_ASSERT(pq5_polynomial_is_below(polynomial, limit))

static inline void assert_factors_are_in_range(const pq5_polynomial *a, const pq5_polynomial *b,
                                               size_t terms)
{
    for (size_t term = 0; term < terms; term++) {
        ASSERT_BELOW(&a[term], term + 1 < terms ? Q : 9 * Q);
        ASSERT_BELOW(&b[term], 9 * Q);
    }
}

/* Each butterfly's factor, times R. Set once a ring has been asked for. */
extern int32_t pq5_mldsa_forward_factors[LAYERS][HALF], pq5_mldsa_inverse_factors[LAYERS][HALF];

extern const pq5_mldsa_ring pq5_mldsa_avx2_ring;

#endif

/* The polynomial arithmetic of ML-DSA verification (FIPS 204), in variable time. */
#ifndef PQ5_CRYPTO_MLDSA_RING_H
#define PQ5_CRYPTO_MLDSA_RING_H

#include "crypto/bytes.h"

#define PQ5_MLDSA_Q 8380417
#define PQ5_MLDSA_DEGREE 256
#define PQ5_MLDSA_MAX_TERMS 8 /* in a row: the columns of A, and t1 */

typedef struct {
    int32_t at[PQ5_MLDSA_DEGREE];
} pq5_polynomial;

/* True if every magnitude is. */
static inline bool pq5_polynomial_is_below(const pq5_polynomial *p, int32_t limit)
{
    int too_large = 0;
    for (size_t i = 0; i < PQ5_MLDSA_DEGREE; i++)
        too_large |= (p->at[i] >= limit) | (p->at[i] <= -limit);
    return !too_large;
}

typedef struct {
    /* The NTT, in place. Takes magnitudes below q and gives magnitudes below 9q. */
    void (*transform)(pq5_polynomial *p);

    /* The inverse NTT of the sum of a[i] * b[i], with coefficients from 0 to q - 1.
     * Magnitudes are below 9q, and in all of a but its last term below q. */
    void (*combine)(const pq5_polynomial *a, const pq5_polynomial *b, size_t terms,
                    pq5_polynomial *sum);
} pq5_mldsa_ring;

const pq5_mldsa_ring *pq5_mldsa_portable_ring(void);
const pq5_mldsa_ring *pq5_mldsa_fastest_ring(void);

#endif

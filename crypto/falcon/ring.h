/* Falcon's polynomials modulo x^n + 1 and q, for n = 512 and 1024, in variable time. */
#ifndef PQ5_CRYPTO_FALCON_RING_H
#define PQ5_CRYPTO_FALCON_RING_H

#include "crypto/bytes.h"

#define PQ5_FALCON_Q 12289
#define PQ5_FALCON_MAX_LOG_DEGREE 10
#define PQ5_FALCON_MAX_DEGREE (1 << PQ5_FALCON_MAX_LOG_DEGREE)

/* The NTT, in place. */
void pq5_falcon_transform(int16_t *p, unsigned log_degree);

/* The squared length of (c - s2 h, s2), with the first part centred modulo q. h is transformed, and
 * the magnitudes of s2 are below 2048. */
uint64_t pq5_falcon_squared_length(const uint16_t *c, const int16_t *s2, const int16_t *h,
                                   unsigned log_degree);

#endif

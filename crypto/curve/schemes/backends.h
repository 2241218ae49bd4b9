/* Back ends on pq5's own arithmetic. docs/arithmetic.md describes them. */
#ifndef PQ5_CRYPTO_CURVE_SCHEMES_BACKENDS_H
#define PQ5_CRYPTO_CURVE_SCHEMES_BACKENDS_H

#include "crypto/backend.h"

extern const pq5_backend pq5_own_p256_backend, pq5_own_p384_backend, pq5_own_ed25519_backend;
extern const pq5_vrf_backend pq5_own_ecvrf_p256_backend, pq5_own_ecvrf_ed25519_backend;

#endif

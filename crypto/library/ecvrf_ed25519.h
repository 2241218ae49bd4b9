/* The steps of ECVRF-EDWARDS25519-SHA512-TAI (RFC 9381 section 5) that prover and verifier share.
 */
#ifndef PQ5_CRYPTO_LIBRARY_ECVRF_ED25519_H
#define PQ5_CRYPTO_LIBRARY_ECVRF_ED25519_H

#include "crypto/library/ecvrf.h"
#include "crypto/vrf.h"

#define PQ5_ED25519_SIZE 32 /* of a point or a scalar */
#define PQ5_ED25519_PROOF_SIZE (PQ5_ED25519_SIZE + PQ5_ECVRF_C_SIZE + PQ5_ECVRF_S_SIZE)

extern const pq5_ecvrf_suite pq5_ecvrf_ed25519_suite;

/* libsodium works on encoded points only. */
typedef struct {
    uint8_t bytes[PQ5_ED25519_SIZE];
} pq5_sodium_point;

PQ5_MUST_USE bool pq5_ecvrf_ed25519_encode(const pq5_sodium_point *y, pq5_bytes input,
                                           pq5_sodium_point *h);
void pq5_ecvrf_ed25519_challenge(const pq5_sodium_point points[PQ5_ECVRF_POINT_COUNT],
                                 uint8_t c[PQ5_ECVRF_C_SIZE]);
PQ5_MUST_USE bool pq5_ecvrf_ed25519_hash(const pq5_sodium_point *gamma,
                                         uint8_t hash[PQ5_VRF_HASH_SIZE]);

#endif

/* The steps of an edwards25519 proof that need a library's points. */
#ifndef PQ5_CRYPTO_SIGN_EDWARDS_H
#define PQ5_CRYPTO_SIGN_EDWARDS_H

#include "crypto/library/ecvrf_ed25519.h"
#include "crypto/sign/prover.h"

typedef struct {
    pq5_sodium_point encoded;
    uint64_t xy[8]; /* s2n-bignum alone uses them */
} pq5_edwards_point;

typedef struct {
    bool (*hash_to_curve)(const pq5_prover *prover, pq5_bytes input, pq5_edwards_point *h);

    /* In constant time. The scalar is reduced. h is from hash_to_curve, or NULL for the base. */
    bool (*multiply)(pq5_edwards_point *product, const uint8_t *scalar, const pq5_edwards_point *h);

    bool (*hash_gamma)(const pq5_edwards_point *gamma, uint8_t hash[PQ5_VRF_HASH_SIZE]);
} pq5_edwards_library;

extern const pq5_edwards_library pq5_sodium_edwards;

/* Four times as fast. NULL if this build or this processor lacks it. */
const pq5_edwards_library *pq5_s2n_edwards(void);

#endif

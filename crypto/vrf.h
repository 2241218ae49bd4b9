/* The table of verifiable random functions (RFC 9381), with keys as NSEC5KEY carries them. */
#ifndef PQ5_CRYPTO_VRF_H
#define PQ5_CRYPTO_VRF_H

#include "crypto/bytes.h"
#include "crypto/verify_result.h"

#define PQ5_VRF_COUNT 3
#define PQ5_VRF_HASH_SIZE 32
#define PQ5_VRF_MAX_PROOF_SIZE 512

typedef struct pq5_vrf {
    uint8_t algorithm; /* the NSEC5KEY algorithm, 1 to PQ5_VRF_COUNT */
    const char *name;  /* "p256", "ed25519" or "rsa" */
    const struct pq5_vrf_backend *backend;
    const struct pq5_vrf_backend *own_backend; /* if set, verifies in place of the library's */
} pq5_vrf;

/* Both give NULL if there is no such row. Names ignore letter case. */
const pq5_vrf *pq5_vrf_by_algorithm(uint8_t algorithm);
const pq5_vrf *pq5_vrf_by_name(const char *name);

/* The name of the code that does the arithmetic. */
const char *pq5_vrf_library(const pq5_vrf *vrf);

PQ5_MUST_USE bool pq5_vrf_key_is_valid(const pq5_vrf *vrf, pq5_bytes key);

/* Thread-safe. Writes the hash only for a valid proof. */
PQ5_MUST_USE pq5_verify_result pq5_vrf_verify(const pq5_vrf *vrf, pq5_bytes key, pq5_bytes input,
                                              pq5_bytes proof, uint8_t hash[PQ5_VRF_HASH_SIZE]);

#endif

/* The steps of RSA-FDH-VRF-SHA256 (RFC 9381 section 4) that prover and back ends share. */
#ifndef PQ5_CRYPTO_LIBRARY_RSA_FDH_H
#define PQ5_CRYPTO_LIBRARY_RSA_FDH_H

#include "crypto/vrf.h"

#define PQ5_RSA_FDH_MIN_SIZE 256
#define PQ5_RSA_FDH_MAX_EXPONENT_SIZE 8

/* clang-format off */
#define PQ5_RSA_FDH_PROOF_SIZES {PQ5_RSA_FDH_MIN_SIZE, PQ5_VRF_MAX_PROOF_SIZE}
#define PQ5_RSA_FDH_KEY_SIZES \
    {2 + PQ5_RSA_FDH_MIN_SIZE, 1 + PQ5_RSA_FDH_MAX_EXPONENT_SIZE + PQ5_VRF_MAX_PROOF_SIZE}
/* clang-format on */

/* Stricter than for signatures: 2048 to 4096 bits, a short odd exponent, and minimal encoding. */
PQ5_MUST_USE bool pq5_rsa_fdh_key_is_valid(pq5_bytes key);

/* prepared is a pq5_rsa_key that has passed that check. */
PQ5_MUST_USE pq5_verify_result pq5_rsa_fdh_verify(void *prepared, pq5_bytes input, pq5_bytes proof,
                                                  uint8_t hash[PQ5_VRF_HASH_SIZE]);

/* Writes modulus.size bytes, at most PQ5_VRF_MAX_PROOF_SIZE: a zero, then EM. */
void pq5_rsa_fdh_encode(pq5_bytes modulus, pq5_bytes input, uint8_t *encoded);
void pq5_rsa_fdh_hash(pq5_bytes proof, uint8_t hash[PQ5_VRF_HASH_SIZE]);

#endif

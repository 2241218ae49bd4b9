/* The steps of ECVRF-P256-SHA256-TAI (RFC 9381 section 5) that prover and verifier share. */
#ifndef PQ5_CRYPTO_LIBRARY_ECVRF_P256_H
#define PQ5_CRYPTO_LIBRARY_ECVRF_P256_H

#include "crypto/library/ec_key.h"
#include "crypto/library/ecvrf.h"

#define PQ5_P256_POINT_SIZE 33
#define PQ5_P256_PROOF_SIZE (PQ5_P256_POINT_SIZE + PQ5_ECVRF_C_SIZE + PQ5_ECVRF_S_SIZE)

/* The points of one proof, compressed. The point at infinity is one zero byte, as in SEC 1. */
typedef struct {
    const EC_GROUP *group;
    BN_CTX *scratch;
    EC_POINT *h, *gamma, *product;
    uint8_t encoded[PQ5_ECVRF_POINT_COUNT][PQ5_P256_POINT_SIZE];
} pq5_p256_transcript;

/* The second also sets Y, and H for the input. Call end whatever they give. */
PQ5_MUST_USE bool pq5_p256_transcript_open(pq5_p256_transcript *transcript, const EC_GROUP *group);
PQ5_MUST_USE bool pq5_p256_transcript_begin(pq5_p256_transcript *transcript, const pq5_ec_key *key,
                                            pq5_bytes input);
void pq5_p256_transcript_end(pq5_p256_transcript *transcript);

PQ5_MUST_USE bool pq5_p256_transcript_set(pq5_p256_transcript *transcript, pq5_ecvrf_point which,
                                          const EC_POINT *point);
void pq5_p256_transcript_challenge(const pq5_p256_transcript *transcript,
                                   uint8_t c[PQ5_ECVRF_C_SIZE]);
void pq5_p256_transcript_hash(const pq5_p256_transcript *transcript,
                              uint8_t hash[PQ5_VRF_HASH_SIZE]);

#endif

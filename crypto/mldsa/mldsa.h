/* Verification for ML-DSA (FIPS 204) and Dilithium 3.1, with all that depends on the key alone done
 * beforehand. Keys and signatures have the sizes of their set. */
#ifndef PQ5_CRYPTO_MLDSA_MLDSA_H
#define PQ5_CRYPTO_MLDSA_MLDSA_H

#include "crypto/mldsa/ring.h"
#include "crypto/verify_result.h"

#define PQ5_MLDSA_SET_COUNT 6
#define PQ5_MLDSA_HASH_SIZE 64 /* of mu, and at most of tr and the commitment hash */
#define PQ5_MLDSA_MAX_KEY_SIZE 2592
#define PQ5_MLDSA_MAX_SIGNATURE_SIZE 4627

typedef struct {
    const char *name; /* liboqs's */
    size_t rows, columns, tau, omega;
    int32_t beta;
    unsigned z_bits;      /* gamma1 is half of 2^z_bits */
    uint32_t high_values; /* (q - 1) / 2 gamma2 */
    size_t commitment_hash_size;
    bool standard; /* Dilithium has half the tr, and no context */
} pq5_mldsa_set;

extern const pq5_mldsa_set pq5_mldsa_sets[PQ5_MLDSA_SET_COUNT];

/* NULL for any other scheme. Ignores letter case, as liboqs does. */
const pq5_mldsa_set *pq5_mldsa_set_by_name(const char *name);

typedef struct {
    const pq5_mldsa_set *set;
    const pq5_mldsa_ring *ring;
    uint8_t tr[PQ5_MLDSA_HASH_SIZE];
    pq5_polynomial terms[]; /* each row of A and then its -t1 * 2^d, all transformed */
} pq5_mldsa_key;

#define PQ5_MLDSA_KEY_MEMORY(rows, columns)                                                        \
    (sizeof(pq5_mldsa_key) + sizeof(pq5_polynomial) * (rows) * ((columns) + 1))

/* NULL without memory. Release it with free. */
PQ5_MUST_USE pq5_mldsa_key *pq5_mldsa_expand(const pq5_mldsa_set *set, const pq5_mldsa_ring *ring,
                                             const uint8_t *encoded);

/* Pure ML-DSA with an empty context. */
PQ5_MUST_USE pq5_verify_result pq5_mldsa_verify(const pq5_mldsa_key *key, pq5_bytes message,
                                                const uint8_t *signature);

/* The steps of that: the message representative, and algorithm 8. */
PQ5_MUST_USE bool pq5_mldsa_represent(const pq5_mldsa_key *key, pq5_bytes message,
                                      uint8_t mu[PQ5_MLDSA_HASH_SIZE]);
PQ5_MUST_USE pq5_verify_result pq5_mldsa_verify_mu(const pq5_mldsa_key *key,
                                                   const uint8_t mu[PQ5_MLDSA_HASH_SIZE],
                                                   const uint8_t *signature);

/* The rest makes signatures for testing a verifier. Under a key whose t1 is zero the challenge
 * drops out of the equation, so any z and hints can be given the hash that fits them. */
uint8_t *pq5_mldsa_hints(const pq5_mldsa_set *set, uint8_t *signature);
void pq5_mldsa_set_response(const pq5_mldsa_set *set, uint8_t *signature, size_t index,
                            int32_t value);
PQ5_MUST_USE bool pq5_mldsa_fit_hash(const pq5_mldsa_key *key, pq5_bytes message,
                                     uint8_t *signature);

/* The least magnitude that z must not have. */
static inline int32_t pq5_mldsa_response_limit(const pq5_mldsa_set *set)
{
    return (1 << (set->z_bits - 1)) - set->beta;
}

#endif

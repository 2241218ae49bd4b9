/* What a prover is made of. Each VRF has one family. */
#ifndef PQ5_CRYPTO_SIGN_PROVER_FAMILY_H
#define PQ5_CRYPTO_SIGN_PROVER_FAMILY_H

#include "crypto/backend.h"
#include "crypto/sign/key_pair.h"
#include "crypto/sign/prover.h"

typedef struct {
    /* Both set pair and state. */
    bool (*generate)(pq5_prover *prover, unsigned rsa_bits);
    bool (*load)(pq5_prover *prover, pq5_bytes secret_key);
    void (*close)(void *state); /* also after a failure */

    /* With hash_only, may leave all of proof unset but its hash. */
    bool (*prove)(const pq5_prover *prover, pq5_bytes input, bool hash_only, pq5_vrf_proof *proof);
} pq5_prover_family;

struct pq5_prover {
    const pq5_prover_family *family;
    pq5_key_pair pair;
    void *state;

    /* Hashing to the curve is on public data, so the verifier does it if it has a faster way. */
    const pq5_vrf_backend *hasher; /* or NULL */
    void *hasher_key;
};

extern const pq5_prover_family pq5_p256_provers, pq5_ed25519_provers, pq5_rsa_provers;

#endif

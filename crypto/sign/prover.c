#include "crypto/sign/prover.h"

#include "crypto/sign/prover_family.h"

#include <sodium.h>
#include <stdlib.h>

#define LIBRARY_STACK_SIZE 16384

static const pq5_prover_family *const families[PQ5_VRF_COUNT] = {
    &pq5_p256_provers, &pq5_ed25519_provers, &pq5_rsa_provers};

static pq5_prover *new_prover(const pq5_vrf *vrf)
{
    pq5_prover *prover = malloc(sizeof *prover);
    if (prover)
        *prover = (pq5_prover){.family = families[vrf->algorithm - 1]};
    return prover;
}

static bool find_hasher(pq5_prover *prover, const pq5_vrf *vrf)
{
    const pq5_vrf_backend *verifier = pq5_vrf_verifier(vrf);
    if (!verifier->hash_to_curve)
        return true;
    if (verifier->key.prepare(NULL, prover->pair.public_key, &prover->hasher_key) !=
        PQ5_VERIFY_VALID)
        return false;
    prover->hasher = verifier;
    return true;
}

/* Catches a damaged secret, and a key that resolvers would refuse. */
static bool proofs_verify(const pq5_prover *prover, const pq5_vrf *vrf)
{
    static const uint8_t root[] = {0};
    pq5_bytes input = pq5_bytes_of(root, sizeof root);
    pq5_vrf_proof proof;
    return pq5_vrf_key_is_valid(vrf, prover->pair.public_key) &&
           pq5_prover_prove(prover, input, &proof) &&
           pq5_vrf_verify(vrf, prover->pair.public_key, input, pq5_bytes_of(proof.data, proof.size),
                          proof.hash) == PQ5_VERIFY_VALID;
}

pq5_prover *pq5_prover_generate(const pq5_vrf *vrf, unsigned rsa_bits)
{
    pq5_prover *prover = new_prover(vrf);
    if (prover && prover->family->generate(prover, rsa_bits) && find_hasher(prover, vrf) &&
        proofs_verify(prover, vrf))
        return prover;
    pq5_prover_free(prover);
    return NULL;
}

pq5_prover *pq5_prover_load(const pq5_vrf *vrf, pq5_bytes secret_key)
{
    pq5_prover *prover = new_prover(vrf);
    if (prover && prover->family->load(prover, secret_key) && find_hasher(prover, vrf) &&
        proofs_verify(prover, vrf))
        return prover;
    pq5_prover_free(prover);
    return NULL;
}

void pq5_prover_free(pq5_prover *prover)
{
    if (!prover)
        return;
    prover->family->close(prover->state);
    if (prover->hasher)
        prover->hasher->key.free(prover->hasher_key);
    pq5_key_pair_clear(&prover->pair);
    free(prover);
}

pq5_bytes pq5_prover_public_key(const pq5_prover *prover)
{
    return prover->pair.public_key;
}

pq5_bytes pq5_prover_secret_key(const pq5_prover *prover)
{
    return prover->pair.secret_key;
}

/* The libraries leave the key and the nonce in their frames, and a nonce gives the key away. */
static bool prove_and_wipe(const pq5_prover *prover, pq5_bytes input, bool hash_only,
                           pq5_vrf_proof *proof)
{
    bool done = prover->family->prove(prover, input, hash_only, proof);
    sodium_stackzero(LIBRARY_STACK_SIZE);
    return done;
}

bool pq5_prover_prove(const pq5_prover *prover, pq5_bytes input, pq5_vrf_proof *proof)
{
    return prove_and_wipe(prover, input, false, proof);
}

bool pq5_prover_hash(const pq5_prover *prover, pq5_bytes input, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    pq5_vrf_proof proof;
    if (!prove_and_wipe(prover, input, true, &proof))
        return false;
    memcpy(hash, proof.hash, PQ5_VRF_HASH_SIZE);
    return true;
}

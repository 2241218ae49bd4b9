#include "crypto/sign/edwards.h"
#include "crypto/sign/prover_family.h"

#include <sodium.h>

static bool hash_to_curve(const pq5_prover *prover, pq5_bytes input, pq5_edwards_point *h)
{
    if (prover->hasher)
        return prover->hasher->hash_to_curve(prover->hasher_key, input, h->encoded.bytes);
    pq5_sodium_point y;
    memcpy(y.bytes, prover->pair.public_key.data, sizeof y.bytes);
    return pq5_ecvrf_ed25519_encode(&y, input, &h->encoded);
}

static bool multiply(pq5_edwards_point *product, const uint8_t *scalar, const pq5_edwards_point *h)
{
    uint8_t *result = product->encoded.bytes;
    return (h ? crypto_scalarmult_ed25519_noclamp(result, scalar, h->encoded.bytes)
              : crypto_scalarmult_ed25519_base_noclamp(result, scalar)) == 0;
}

static bool hash_gamma(const pq5_edwards_point *gamma, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    return pq5_ecvrf_ed25519_hash(&gamma->encoded, hash);
}

const pq5_edwards_library pq5_sodium_edwards = {hash_to_curve, multiply, hash_gamma};

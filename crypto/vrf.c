#include "crypto/vrf.h"

#include "crypto/backend_choice.h"
#include "crypto/key_lease.h"
#include "crypto/library/backends.h"
#include "crypto/own_arithmetic.h"

#include <strings.h>

static const pq5_vrf vrfs[PQ5_VRF_COUNT] = {
    {1, "p256", &pq5_ecvrf_p256_backend, PQ5_OWN_ECVRF_P256},
    {2, "ed25519", &pq5_ecvrf_ed25519_backend, PQ5_OWN_ECVRF_ED25519},
    {3, "rsa", &pq5_rsa_fdh_backend, PQ5_OWN_RSA_FDH},
};

const pq5_vrf *pq5_vrf_by_algorithm(uint8_t algorithm)
{
    return algorithm >= 1 && algorithm <= PQ5_VRF_COUNT ? &vrfs[algorithm - 1] : NULL;
}

const pq5_vrf *pq5_vrf_by_name(const char *name)
{
    for (size_t i = 0; i < PQ5_VRF_COUNT; i++)
        if (strcasecmp(vrfs[i].name, name) == 0)
            return &vrfs[i];
    return NULL;
}

const pq5_vrf_backend *pq5_vrf_verifier(const pq5_vrf *vrf)
{
    return vrf->own_backend && pq5_own_arithmetic_on() ? vrf->own_backend : vrf->backend;
}

const char *pq5_vrf_library(const pq5_vrf *vrf)
{
    return pq5_vrf_verifier(vrf)->library;
}

static pq5_verify_result borrow_key(const pq5_vrf_backend *backend, pq5_bytes key,
                                    pq5_key_lease *lease)
{
    if (!pq5_size_in_range(key.size, backend->key_size))
        return PQ5_VERIFY_BAD_KEY;
    return pq5_key_borrow(&(pq5_key_id){&backend->key, NULL, key}, lease);
}

bool pq5_vrf_key_is_valid(const pq5_vrf *vrf, pq5_bytes key)
{
    pq5_key_lease lease;
    if (borrow_key(pq5_vrf_verifier(vrf), key, &lease) != PQ5_VERIFY_VALID)
        return false;
    pq5_key_return(&lease, false);
    return true;
}

pq5_verify_result pq5_vrf_verify(const pq5_vrf *vrf, pq5_bytes key, pq5_bytes input,
                                 pq5_bytes proof, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    const pq5_vrf_backend *backend = pq5_vrf_verifier(vrf);
    pq5_key_lease lease;
    pq5_verify_result result = borrow_key(backend, key, &lease);
    if (result != PQ5_VERIFY_VALID)
        return result;
    result = pq5_size_in_range(proof.size, backend->proof_size)
                 ? backend->verify(lease.prepared, input, proof, hash)
                 : PQ5_VERIFY_BAD_LENGTH;
    pq5_key_return(&lease, result == PQ5_VERIFY_VALID);
    return result;
}

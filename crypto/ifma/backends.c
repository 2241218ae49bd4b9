#include "crypto/ifma/backends.h"

#include "crypto/ifma/power.h"
#include "crypto/library/rsa/fdh.h"
#include "crypto/library/rsa/key.h"

#include <stdlib.h>

#define LIBRARY "OpenSSL+pq5"

static bool applies(const pq5_rsa_key *key)
{
    return pq5_ifma_applies(key->modulus, key->exponent);
}

static void *set_up(const pq5_rsa_key *key)
{
    return pq5_ifma_prepare(key->modulus, key->exponent);
}

static size_t memory(const pq5_rsa_key *key)
{
    return pq5_ifma_memory(key->state);
}

static pq5_verify_result recover(const pq5_rsa_key *key, pq5_bytes signature, uint8_t *message)
{
    return pq5_result_of(pq5_ifma_power(key->state, signature, message));
}

static pq5_verify_result prepare(const char *parameter, pq5_bytes key, void **prepared)
{
    static const pq5_rsa_engine engine = {applies, set_up, memory, free, recover};
    return pq5_rsa_key_prepare_on(&engine, parameter, key, prepared);
}

static pq5_verify_result prepare_fdh(const char *parameter, pq5_bytes key, void **prepared)
{
    return pq5_rsa_fdh_key_is_valid(key) ? prepare(parameter, key, prepared) : PQ5_VERIFY_BAD_KEY;
}

const pq5_backend pq5_own_rsa_backend = {
    .library = LIBRARY,
    .key = {.prepare = prepare, .memory = pq5_rsa_key_memory, .free = pq5_rsa_key_free},
    .verify = pq5_rsa_verify,
};

const pq5_vrf_backend pq5_own_rsa_fdh_backend = {
    .library = LIBRARY,
    .key_size = PQ5_RSA_FDH_KEY_SIZES,
    .proof_size = PQ5_RSA_FDH_PROOF_SIZES,
    .key = {.prepare = prepare_fdh, .memory = pq5_rsa_key_memory, .free = pq5_rsa_key_free},
    .verify = pq5_rsa_fdh_verify,
};

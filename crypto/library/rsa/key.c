#include "crypto/library/rsa/key.h"

#include <openssl/rsa.h>
#include <stdlib.h>

/* The structures around the numbers, and the allocator's headers. The unit tests check it. */
#define OPENSSL_OVERHEAD 400

bool pq5_rsa_split(pq5_bytes key, pq5_rsa_fields *fields)
{
    if (key.size < 3)
        return false;
    size_t start = key.data[0] ? 1 : 3;
    size_t exponent_size = key.data[0] ? key.data[0] : pq5_read_u16(key.data + 1);
    if (key.size <= start + exponent_size)
        return false;
    fields->exponent = pq5_bytes_of(key.data + start, exponent_size);
    fields->modulus = pq5_bytes_from(key, start + exponent_size);
    return true;
}

static bool is_within_openssl_limits(const pq5_rsa_key *key)
{
    int bits = BN_num_bits(key->modulus);
    return BN_is_odd(key->modulus) && bits <= 8 * PQ5_RSA_MAX_SIZE &&
           BN_ucmp(key->exponent, key->modulus) < 0 &&
           (bits <= OPENSSL_RSA_SMALL_MODULUS_BITS ||
            BN_num_bits(key->exponent) <= OPENSSL_RSA_MAX_PUBEXP_BITS);
}

static pq5_verify_result set_up(pq5_rsa_key *key, const pq5_rsa_fields *fields)
{
    key->exponent = BN_bin2bn(fields->exponent.data, (int)fields->exponent.size, NULL);
    key->modulus = BN_bin2bn(fields->modulus.data, (int)fields->modulus.size, NULL);
    if (!key->exponent || !key->modulus)
        return PQ5_VERIFY_ERROR;
    if (!is_within_openssl_limits(key))
        return PQ5_VERIFY_BAD_KEY;
    key->size = (size_t)BN_num_bytes(key->modulus);
    if (!key->engine->applies(key))
        key->engine = &pq5_openssl_rsa_engine;
    key->state = key->engine->set_up(key);
    return key->state ? PQ5_VERIFY_VALID : PQ5_VERIFY_ERROR;
}

pq5_verify_result pq5_rsa_key_prepare(const char *parameter, pq5_bytes bytes, void **prepared)
{
    return pq5_rsa_key_prepare_on(&pq5_openssl_rsa_engine, parameter, bytes, prepared);
}

pq5_verify_result pq5_rsa_key_prepare_on(const pq5_rsa_engine *engine, const char *parameter,
                                         pq5_bytes bytes, void **prepared)
{
    pq5_rsa_fields fields;
    if (!pq5_rsa_split(bytes, &fields))
        return PQ5_VERIFY_BAD_KEY;
    pq5_rsa_key *key = calloc(1, sizeof *key);
    if (!key)
        return PQ5_VERIFY_ERROR;
    key->engine = engine;
    key->parameter = parameter;
    pq5_verify_result result = set_up(key, &fields);
    if (result == PQ5_VERIFY_VALID)
        *prepared = key;
    else
        pq5_rsa_key_free(key);
    return result;
}

size_t pq5_rsa_key_memory(const void *prepared)
{
    const pq5_rsa_key *key = prepared;
    return sizeof *key + key->size + (size_t)BN_num_bytes(key->exponent) +
           key->engine->memory(key) + OPENSSL_OVERHEAD;
}

void pq5_rsa_key_free(void *prepared)
{
    pq5_rsa_key *key = prepared;
    BN_free(key->exponent);
    BN_free(key->modulus);
    key->engine->free(key->state);
    free(key);
}

pq5_verify_result pq5_rsa_recover(const pq5_rsa_key *key, pq5_bytes signature, uint8_t *message)
{
    return signature.size == key->size ? key->engine->recover(key, signature, message)
                                       : PQ5_VERIFY_BAD_LENGTH;
}

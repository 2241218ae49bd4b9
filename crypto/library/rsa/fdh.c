#include "crypto/library/rsa/fdh.h"

#include "crypto/digest.h"
#include "crypto/library/backends.h"
#include "crypto/library/rsa/key.h"

#define SUITE 0x01
#define MIN_SIZE PQ5_RSA_FDH_MIN_SIZE
#define MAX_SIZE PQ5_VRF_MAX_PROOF_SIZE

void pq5_rsa_fdh_encode(pq5_bytes modulus, pq5_bytes input, uint8_t *encoded)
{
    uint8_t front[6] = {SUITE, 0x01};
    uint8_t counter[4];
    pq5_write_u32(front + 2, (uint32_t)modulus.size);
    const pq5_bytes seed[] = {{front, sizeof front}, modulus, input, {counter, sizeof counter}};

    uint8_t mask[MAX_SIZE];
    for (size_t block = 0; block * PQ5_SHA256_SIZE < modulus.size - 1; block++) {
        pq5_write_u32(counter, (uint32_t)block);
        pq5_sha256(seed, PQ5_COUNT_OF(seed), mask + block * PQ5_SHA256_SIZE);
    }
    encoded[0] = 0;
    memcpy(encoded + 1, mask, modulus.size - 1);
}

void pq5_rsa_fdh_hash(pq5_bytes proof, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    static const uint8_t front[] = {SUITE, 0x02};
    const pq5_bytes parts[] = {{front, sizeof front}, proof};
    pq5_sha256(parts, PQ5_COUNT_OF(parts), hash);
}

static bool is_minimal_and_odd(pq5_bytes number)
{
    return number.data[0] != 0 && (number.data[number.size - 1] & 1);
}

/* With an exponent of one, anybody could prove. */
static bool exponent_is_valid(pq5_bytes exponent)
{
    return exponent.size <= PQ5_RSA_FDH_MAX_EXPONENT_SIZE && is_minimal_and_odd(exponent) &&
           (exponent.size > 1 || exponent.data[0] > 1);
}

static bool modulus_is_valid(pq5_bytes modulus)
{
    bool long_enough =
        modulus.size > MIN_SIZE || (modulus.size == MIN_SIZE && modulus.data[0] >> 7);
    return long_enough && modulus.size <= MAX_SIZE && is_minimal_and_odd(modulus);
}

/* A first byte of zero announces the long form of the exponent's length, which is not minimal. */
bool pq5_rsa_fdh_key_is_valid(pq5_bytes key)
{
    pq5_rsa_fields fields;
    return pq5_rsa_split(key, &fields) && key.data[0] != 0 && exponent_is_valid(fields.exponent) &&
           modulus_is_valid(fields.modulus);
}

static pq5_verify_result prepare(const char *parameter, pq5_bytes key, void **prepared)
{
    return pq5_rsa_fdh_key_is_valid(key) ? pq5_rsa_key_prepare(parameter, key, prepared)
                                         : PQ5_VERIFY_BAD_KEY;
}

pq5_verify_result pq5_rsa_fdh_verify(void *prepared, pq5_bytes input, pq5_bytes proof,
                                     uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    const pq5_rsa_key *key = prepared;
    uint8_t recovered[MAX_SIZE];
    pq5_verify_result result = pq5_rsa_recover(key, proof, recovered);
    if (result != PQ5_VERIFY_VALID)
        return result;

    uint8_t modulus[MAX_SIZE];
    uint8_t expected[MAX_SIZE];
    BN_bn2bin(key->modulus, modulus);
    pq5_rsa_fdh_encode(pq5_bytes_of(modulus, key->size), input, expected);
    if (memcmp(recovered, expected, key->size) != 0)
        return PQ5_VERIFY_INVALID;
    pq5_rsa_fdh_hash(proof, hash);
    return PQ5_VERIFY_VALID;
}

const pq5_vrf_backend pq5_rsa_fdh_backend = {
    .library = "OpenSSL",
    .key_size = PQ5_RSA_FDH_KEY_SIZES,
    .proof_size = PQ5_RSA_FDH_PROOF_SIZES,
    .key = {.prepare = prepare, .memory = pq5_rsa_key_memory, .free = pq5_rsa_key_free},
    .verify = pq5_rsa_fdh_verify,
};

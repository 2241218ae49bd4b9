/* Falcon verification. Section and algorithm numbers are those of its specification, version 1.2.
 */
#include "crypto/falcon/backend.h"

#include "crypto/falcon/ring.h"
#include "crypto/library/shake.h"

#include <endian.h>
#include <stdlib.h>

#define Q PQ5_FALCON_Q
#define MAX_DEGREE PQ5_FALCON_MAX_DEGREE
#define KEY_BITS 14
#define COMPRESSED_HEADER 0x30
#define NONCE_SIZE 40
#define MAX_HIGH_BITS 15 /* in unary; magnitudes stay below 2048, as in liboqs */
#define MAX_SIGNATURE_SIZE 1462
#define SHAKE_BLOCK 136
#define MAX_STREAM_SIZE (20 * SHAKE_BLOCK)

typedef struct {
    unsigned log_degree;
    uint32_t max_squared_length;
    size_t padded_size;
    size_t
        stream_size; /* OpenSSL 3.0 squeezes once. Sampling outruns it less than once in 2^256. */
} parameters;

static const parameters sets[] = {{9, 34034726, 666, 11 * SHAKE_BLOCK},
                                  {10, 70265242, 1280, MAX_STREAM_SIZE}};

typedef struct {
    const parameters *set;
    int16_t h[]; /* transformed */
} falcon_key;

static size_t degree_of(const parameters *set)
{
    return (size_t)1 << set->log_degree;
}

static uint64_t read_u64(const uint8_t *big_endian)
{
    uint64_t value;
    memcpy(&value, big_endian, sizeof value);
    return be64toh(value);
}

/* Section 3.11.4. Each read takes four coefficients, and the byte before them. */
static bool decode_key(const parameters *set, const uint8_t *encoded, int16_t *h)
{
    bool valid = encoded[0] == set->log_degree;
    for (size_t i = 0; i < degree_of(set); i += 4, encoded += KEY_BITS / 2) {
        uint64_t four = read_u64(encoded);
#pragma GCC unroll 4
        for (size_t j = 0; j < 4; j++) {
            h[i + j] = (int16_t)(four >> (3 - j) * KEY_BITS & ((1 << KEY_BITS) - 1));
            valid &= h[i + j] < Q;
        }
    }
    return valid;
}

static pq5_verify_result prepare(const char *parameter, pq5_bytes bytes, void **prepared)
{
    const parameters *set = &sets[strcmp(parameter, "Falcon-1024") == 0];
    if (bytes.size != 1 + degree_of(set) * KEY_BITS / 8)
        return PQ5_VERIFY_BAD_KEY;
    falcon_key *key = malloc(sizeof *key + degree_of(set) * sizeof *key->h);
    if (!key)
        return PQ5_VERIFY_ERROR;
    key->set = set;
    if (!decode_key(set, bytes.data, key->h)) {
        free(key);
        return PQ5_VERIFY_BAD_KEY;
    }
    pq5_falcon_transform(key->h, set->log_degree);
    *prepared = key;
    return PQ5_VERIFY_VALID;
}

static size_t memory(const void *prepared)
{
    const falcon_key *key = prepared;
    return sizeof *key + degree_of(key->set) * sizeof *key->h;
}

/* Algorithm 18: a sign, seven low bits, and the high bits in unary. Only zeros may follow, to the
 * end of the byte or, if padded, to the end of all. */
static bool decompress(pq5_bytes compressed, bool padded, size_t degree, int16_t *s2)
{
    /* A read that runs into the zeros at the end fails for too many high bits. */
    uint8_t bytes[MAX_SIGNATURE_SIZE + sizeof(uint64_t)];
    memcpy(bytes, compressed.data, compressed.size);
    memset(bytes + compressed.size, 0, sizeof(uint64_t));
    size_t used = 0;
    for (size_t i = 0; i < degree; i += 2) {
        uint64_t bits = read_u64(bytes + used / 8) << used % 8;
#pragma GCC unroll 2
        for (size_t j = 0; j < 2; j++) {
            int high = __builtin_clzll(bits << 8 | 1), sign = -(int)(bits >> 63);
            int magnitude = high << 7 | (int)(bits >> 56 & 0x7f);
            if (high > MAX_HIGH_BITS || bits >> 55 == 0x101) /* minus zero */
                return false;
            s2[i + j] = (int16_t)((magnitude ^ sign) - sign);
            bits <<= 9 + high;
            used += 9 + (size_t)high;
        }
    }
    uint8_t rest = (uint8_t)(bytes[used / 8] << used % 8);
    for (size_t i = used / 8 + 1; i < compressed.size; i++)
        rest |= bytes[i];
    return rest == 0 && (padded || (used + 7) / 8 == compressed.size);
}

/* Algorithm 3, but for the reduction modulo q. */
static bool hash_to_point(const parameters *set, const uint8_t *nonce, pq5_bytes message,
                          uint16_t *c)
{
    uint8_t stream[MAX_STREAM_SIZE];
    const pq5_bytes parts[] = {{nonce, NONCE_SIZE}, message};
    if (!pq5_shake256(parts, PQ5_COUNT_OF(parts), stream, set->stream_size))
        return false;
    size_t count = 0, degree = degree_of(set);
    for (size_t used = 0; count < degree && used < set->stream_size; used += 2) {
        c[count] = pq5_read_u16(stream + used);
        count += c[count] < 5 * Q;
    }
    return count == degree;
}

/* Algorithm 16 */
static pq5_verify_result verify(void *prepared, pq5_bytes message, pq5_bytes signature)
{
    const falcon_key *key = prepared;
    const parameters *set = key->set;
    if (signature.size <= NONCE_SIZE || signature.size > MAX_SIGNATURE_SIZE)
        return PQ5_VERIFY_BAD_LENGTH;
    _Alignas(32) int16_t s2[MAX_DEGREE];
    if (signature.data[0] != COMPRESSED_HEADER + set->log_degree ||
        !decompress(pq5_bytes_from(signature, 1 + NONCE_SIZE), signature.size == set->padded_size,
                    degree_of(set), s2))
        return PQ5_VERIFY_INVALID;
    _Alignas(32) uint16_t c[MAX_DEGREE];
    if (!hash_to_point(set, signature.data + 1, message, c))
        return PQ5_VERIFY_ERROR;
    return pq5_result_of(pq5_falcon_squared_length(c, s2, key->h, set->log_degree) <=
                         set->max_squared_length);
}

const pq5_backend pq5_own_falcon_backend = {
    .library = "pq5",
    .key = {.prepare = prepare, .memory = memory, .free = free},
    .verify = verify,
};

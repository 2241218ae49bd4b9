/* Names and algorithm numbers are those of FIPS 204. */
#include "crypto/mldsa/mldsa.h"

#include "crypto/library/shake.h"

#include <stdlib.h>
#include <strings.h>

#define DEGREE PQ5_MLDSA_DEGREE
#define MAX_ROWS 8
#define D 13

#define SEED_SIZE 32 /* of rho */
#define T1_SIZE (DEGREE * 10 / 8)
#define MAX_W1_SIZE (DEGREE * 6 / 8)

/* OpenSSL 3.0 squeezes only once. Rejection sampling outruns these less than once in 2^256. */
#define MATRIX_STREAM_SIZE (6 * 168)
#define CHALLENGE_STREAM_SIZE (2 * 136)

/* For code that is only fast once its last parameters are constants. */
#define SPECIALIZED static inline __attribute__((always_inline))

const pq5_mldsa_set pq5_mldsa_sets[PQ5_MLDSA_SET_COUNT] = {
    {"ML-DSA-44", 4, 4, 39, 80, 78, 18, 44, 32, true},
    {"ML-DSA-65", 6, 5, 49, 55, 196, 20, 16, 48, true},
    {"ML-DSA-87", 8, 7, 60, 75, 120, 20, 16, 64, true},
    {"Dilithium2", 4, 4, 39, 80, 78, 18, 44, 32, false},
    {"Dilithium3", 6, 5, 49, 55, 196, 20, 16, 32, false},
    {"Dilithium5", 8, 7, 60, 75, 120, 20, 16, 32, false},
};

const pq5_mldsa_set *pq5_mldsa_set_by_name(const char *name)
{
    for (size_t i = 0; i < PQ5_MLDSA_SET_COUNT; i++)
        if (strcasecmp(pq5_mldsa_sets[i].name, name) == 0)
            return &pq5_mldsa_sets[i];
    return NULL;
}

static size_t tr_size(const pq5_mldsa_set *set)
{
    return set->standard ? PQ5_MLDSA_HASH_SIZE : SEED_SIZE;
}

/* Where a column of z starts in a signature. The hints follow the last. */
static size_t response_offset(const pq5_mldsa_set *set, size_t column)
{
    return set->commitment_hash_size + column * DEGREE * set->z_bits / 8;
}

static uint32_t read_u24(const uint8_t *little_endian)
{
    return little_endian[0] | (uint32_t)little_endian[1] << 8 | (uint32_t)little_endian[2] << 16;
}

/* Algorithms 30 and 32 */
static bool sample_matrix_entry(const uint8_t *rho, uint8_t row, uint8_t column, pq5_polynomial *a)
{
    uint8_t stream[MATRIX_STREAM_SIZE];
    const pq5_bytes seed[] = {{rho, SEED_SIZE}, {&column, 1}, {&row, 1}};
    if (!pq5_shake128(seed, PQ5_COUNT_OF(seed), stream, sizeof stream))
        return false;
    size_t count = 0;
    for (size_t used = 0; count < DEGREE && used < sizeof stream; used += 3) {
        int32_t candidate = (int32_t)(read_u24(stream + used) & 0x7fffff);
        if (candidate < PQ5_MLDSA_Q)
            a->at[count++] = candidate;
    }
    return count == DEGREE;
}

static void decode_negated_t1(const uint8_t *encoded, pq5_polynomial *t1)
{
    for (size_t i = 0; i < DEGREE; i++) {
        const uint8_t *pair = encoded + 10 * i / 8;
        t1->at[i] = -(((pair[0] | pair[1] << 8) >> 10 * i % 8 & 0x3ff) << D);
    }
}

pq5_mldsa_key *pq5_mldsa_expand(const pq5_mldsa_set *set, const pq5_mldsa_ring *ring,
                                const uint8_t *encoded)
{
    pq5_mldsa_key *key = malloc(PQ5_MLDSA_KEY_MEMORY(set->rows, set->columns));
    if (!key)
        return NULL;
    key->set = set;
    key->ring = ring;
    const pq5_bytes whole = {encoded, SEED_SIZE + set->rows * T1_SIZE};
    bool done = pq5_shake256(&whole, 1, key->tr, tr_size(set));
    pq5_polynomial *term = key->terms;
    for (size_t row = 0; row < set->rows; row++) {
        for (size_t column = 0; column < set->columns; column++)
            done &= sample_matrix_entry(encoded, (uint8_t)row, (uint8_t)column, term++);
        decode_negated_t1(encoded + SEED_SIZE + row * T1_SIZE, term);
        ring->transform(term++);
    }
    if (done)
        return key;
    free(key);
    return NULL;
}

SPECIALIZED void decode_response(const uint8_t *encoded, pq5_polynomial *z, unsigned bits)
{
    for (size_t i = 0; i < DEGREE; i += 4, encoded += bits / 2) {
#pragma GCC unroll 4
        for (unsigned j = 0; j < 4; j++) {
            uint32_t field = read_u24(encoded + j * bits / 8) >> j * bits % 8 & ((1u << bits) - 1);
            z->at[i + j] = (1 << (bits - 1)) - (int32_t)field;
        }
    }
}

static void decode_responses(const pq5_mldsa_set *set, const uint8_t *signature, pq5_polynomial *z)
{
    for (size_t column = 0; column < set->columns; column++) {
        const uint8_t *encoded = signature + response_offset(set, column);
        if (set->z_bits == 18)
            decode_response(encoded, &z[column], 18);
        else
            decode_response(encoded, &z[column], 20);
    }
}

/* Algorithm 21: positions rise within each row, and unused ones are zero. */
static bool hints_are_canonical(const pq5_mldsa_set *set, const uint8_t *hints)
{
    size_t start = 0;
    for (size_t row = 0; row < set->rows; row++) {
        size_t end = hints[set->omega + row];
        if (end < start || end > set->omega)
            return false;
        for (size_t i = start + 1; i < end; i++)
            if (hints[i - 1] >= hints[i])
                return false;
        start = end;
    }
    for (size_t i = start; i < set->omega; i++)
        if (hints[i] != 0)
            return false;
    return true;
}

/* Algorithm 29 */
static bool sample_challenge(const pq5_mldsa_set *set, const uint8_t *commitment_hash,
                             pq5_polynomial *c)
{
    uint8_t stream[CHALLENGE_STREAM_SIZE];
    const pq5_bytes seed = {commitment_hash, set->commitment_hash_size};
    if (!pq5_shake256(&seed, 1, stream, sizeof stream))
        return false;
    *c = (pq5_polynomial){0};
    size_t placed = 0;
    for (size_t used = 8; placed < set->tau && used < sizeof stream; used++) {
        size_t last = DEGREE - set->tau + placed;
        if (stream[used] > last)
            continue;
        c->at[last] = c->at[stream[used]];
        c->at[stream[used]] = 1 - 2 * (stream[placed / 8] >> placed % 8 & 1);
        placed++;
    }
    return placed == set->tau;
}

/* Algorithms 36, 40 and 28. Gives the end of the encoding. */
SPECIALIZED uint8_t *encode_commitment(const pq5_polynomial *w, pq5_bytes hinted, uint8_t *encoded,
                                       uint32_t values, unsigned bits)
{
    const uint32_t step = (PQ5_MLDSA_Q - 1) / values; /* 2 gamma2 */
    uint32_t high[DEGREE];
    for (size_t i = 0; i < DEGREE; i++) {
        uint32_t rounded = ((uint32_t)w->at[i] + step / 2 - 1) / step;
        high[i] = rounded == values ? 0 : rounded;
    }
    for (size_t i = 0; i < hinted.size; i++) {
        uint32_t coefficient = (uint32_t)w->at[hinted.data[i]];
        uint32_t rounded = (coefficient + step / 2 - 1) / step;
        high[hinted.data[i]] = (rounded + (coefficient > rounded * step ? 1 : values - 1)) % values;
    }
    for (size_t i = 0; i < DEGREE; i += 4) {
        uint32_t four =
            high[i] | high[i + 1] << bits | high[i + 2] << 2 * bits | high[i + 3] << 3 * bits;
#pragma GCC unroll 3
        for (unsigned byte = 0; byte < bits / 2; byte++)
            *encoded++ = (uint8_t)(four >> 8 * byte);
    }
    return encoded;
}

/* The hash that the signature should have. terms holds z and has room for c, and is used up. */
static bool hash_commitment(const pq5_mldsa_key *key, const uint8_t *mu, const uint8_t *signature,
                            pq5_polynomial *terms, uint8_t *hash)
{
    const pq5_mldsa_set *set = key->set;
    size_t count = set->columns + 1;
    if (!sample_challenge(set, signature, &terms[set->columns]))
        return false;
    for (size_t term = 0; term < count; term++)
        key->ring->transform(&terms[term]);

    const uint8_t *hints = signature + response_offset(set, set->columns);
    uint8_t w1[MAX_ROWS * MAX_W1_SIZE];
    uint8_t *next = w1;
    for (size_t row = 0, start = 0; row < set->rows; row++) {
        pq5_bytes hinted = {hints + start, hints[set->omega + row] - start};
        _Alignas(32) pq5_polynomial w;
        key->ring->combine(&key->terms[row * count], terms, count, &w);
        next = set->high_values == 44 ? encode_commitment(&w, hinted, next, 44, 6)
                                      : encode_commitment(&w, hinted, next, 16, 4);
        start += hinted.size;
    }
    const pq5_bytes parts[] = {{mu, PQ5_MLDSA_HASH_SIZE}, {w1, (size_t)(next - w1)}};
    return pq5_shake256(parts, PQ5_COUNT_OF(parts), hash, set->commitment_hash_size);
}

pq5_verify_result pq5_mldsa_verify_mu(const pq5_mldsa_key *key,
                                      const uint8_t mu[PQ5_MLDSA_HASH_SIZE],
                                      const uint8_t *signature)
{
    const pq5_mldsa_set *set = key->set;
    if (!hints_are_canonical(set, signature + response_offset(set, set->columns)))
        return PQ5_VERIFY_INVALID;
    _Alignas(32) pq5_polynomial terms[PQ5_MLDSA_MAX_TERMS];
    decode_responses(set, signature, terms);
    for (size_t column = 0; column < set->columns; column++)
        if (!pq5_polynomial_is_below(&terms[column], pq5_mldsa_response_limit(set)))
            return PQ5_VERIFY_INVALID;
    uint8_t hash[PQ5_MLDSA_HASH_SIZE];
    if (!hash_commitment(key, mu, signature, terms, hash))
        return PQ5_VERIFY_ERROR;
    return pq5_result_of(memcmp(hash, signature, set->commitment_hash_size) == 0);
}

bool pq5_mldsa_represent(const pq5_mldsa_key *key, pq5_bytes message,
                         uint8_t mu[PQ5_MLDSA_HASH_SIZE])
{
    static const uint8_t pure_without_context[] = {0, 0};
    const pq5_bytes parts[] = {
        {key->tr, tr_size(key->set)},
        {pure_without_context, key->set->standard ? sizeof pure_without_context : 0},
        message};
    return pq5_shake256(parts, PQ5_COUNT_OF(parts), mu, PQ5_MLDSA_HASH_SIZE);
}

pq5_verify_result pq5_mldsa_verify(const pq5_mldsa_key *key, pq5_bytes message,
                                   const uint8_t *signature)
{
    uint8_t mu[PQ5_MLDSA_HASH_SIZE];
    return pq5_mldsa_represent(key, message, mu) ? pq5_mldsa_verify_mu(key, mu, signature)
                                                 : PQ5_VERIFY_ERROR;
}

uint8_t *pq5_mldsa_hints(const pq5_mldsa_set *set, uint8_t *signature)
{
    return signature + response_offset(set, set->columns);
}

void pq5_mldsa_set_response(const pq5_mldsa_set *set, uint8_t *signature, size_t index,
                            int32_t value)
{
    uint8_t *encoded = signature + response_offset(set, 0) + index * set->z_bits / 8;
    unsigned shift = index * set->z_bits % 8;
    uint32_t others = read_u24(encoded) & ~(((1u << set->z_bits) - 1) << shift);
    uint32_t window = others | (uint32_t)((1 << (set->z_bits - 1)) - value) << shift;
    for (unsigned byte = 0; byte < 3; byte++)
        encoded[byte] = (uint8_t)(window >> 8 * byte);
}

bool pq5_mldsa_fit_hash(const pq5_mldsa_key *key, pq5_bytes message, uint8_t *signature)
{
    uint8_t mu[PQ5_MLDSA_HASH_SIZE];
    _Alignas(32) pq5_polynomial terms[PQ5_MLDSA_MAX_TERMS];
    decode_responses(key->set, signature, terms);
    return pq5_mldsa_represent(key, message, mu) &&
           hash_commitment(key, mu, signature, terms, signature);
}

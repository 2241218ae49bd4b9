/* Ed448 verification (RFC 8032, section 5.2.7) on libdecaf's points, which can have a table.
 * OpenSSL's Ed448 descends from libdecaf, and treats points of small and mixed order alike. */
#include "crypto/ed448/backend.h"

#include "crypto/library/shake.h"

#include <decaf/ed448.h>
#include <stdlib.h>

#define SIZE DECAF_EDDSA_448_PUBLIC_BYTES /* of a point or a scalar */
#define TABLE_SIZE 15360
#define ALIGNMENT 64

typedef struct {
    _Alignas(ALIGNMENT) decaf_448_point_t point;
    decaf_448_precomputed_s *table; /* NULL until earned */
    uint8_t encoding[SIZE];
} ed448_key;

static bool decode(decaf_448_point_t point, const uint8_t *encoding)
{
    return decaf_448_point_decode_like_eddsa_and_mul_by_ratio(point, encoding) == DECAF_SUCCESS;
}

static pq5_verify_result prepare(const char *parameter, pq5_bytes bytes, void **prepared)
{
    (void)parameter;
    ed448_key decoded = {.table = NULL};
    if (bytes.size != SIZE || !decode(decoded.point, bytes.data))
        return PQ5_VERIFY_BAD_KEY;
    memcpy(decoded.encoding, bytes.data, SIZE);
    ed448_key *key = aligned_alloc(ALIGNMENT, sizeof *key);
    if (!key)
        return PQ5_VERIFY_ERROR;
    *key = decoded;
    *prepared = key;
    return PQ5_VERIFY_VALID;
}

static size_t memory(const void *prepared)
{
    (void)prepared;
    return sizeof(ed448_key) + 2 * ALIGNMENT;
}

static void free_key(void *prepared)
{
    ed448_key *key = prepared;
    free(key->table);
    free(key);
}

static bool build_table(void *prepared)
{
    ed448_key *key = prepared;
    if (decaf_448_sizeof_precomputed_s <= TABLE_SIZE)
        key->table = aligned_alloc(ALIGNMENT, TABLE_SIZE);
    if (key->table)
        decaf_448_precompute(key->table, key->point);
    return key->table != NULL;
}

static bool hash_challenge(const ed448_key *key, const uint8_t *r, pq5_bytes message,
                           decaf_448_scalar_t k)
{
    static const uint8_t pure_without_context[10] = "SigEd448";
    const pq5_bytes parts[] = {{pure_without_context, sizeof pure_without_context},
                               {r, SIZE},
                               {key->encoding, SIZE},
                               message};
    uint8_t digest[2 * SIZE];
    if (!pq5_shake256(parts, PQ5_COUNT_OF(parts), digest, sizeof digest))
        return false;
    decaf_448_scalar_decode_long(k, digest, sizeof digest);
    return true;
}

static pq5_verify_result verify(void *prepared, pq5_bytes message, pq5_bytes signature)
{
    const ed448_key *key = prepared;
    if (signature.size != 2 * SIZE)
        return PQ5_VERIFY_BAD_LENGTH;
    decaf_448_scalar_t s, k;
    decaf_448_point_t r, sum, multiple;
    if (signature.data[2 * SIZE - 1] != 0 ||
        decaf_448_scalar_decode(s, signature.data + SIZE) != DECAF_SUCCESS ||
        !decode(r, signature.data))
        return PQ5_VERIFY_INVALID;
    if (!hash_challenge(key, signature.data, message, k))
        return PQ5_VERIFY_ERROR;

    decaf_448_scalar_sub(k, decaf_448_scalar_zero, k);
    if (key->table) {
        decaf_448_precomputed_scalarmul(sum, decaf_448_precomputed_base, s);
        decaf_448_precomputed_scalarmul(multiple, key->table, k);
        decaf_448_point_add(sum, sum, multiple);
    } else {
        decaf_448_base_double_scalarmul_non_secret(sum, s, key->point, k);
    }
    return pq5_result_of(decaf_448_point_eq(sum, r) != DECAF_FALSE);
}

const pq5_backend pq5_own_ed448_backend = {
    .library = "libdecaf",
    .key = {.prepare = prepare,
            .memory = memory,
            .free = free_key,
            .tables = {.build = build_table,
                       .memory = TABLE_SIZE + 2 * ALIGNMENT,
                       .cost_us = 155,
                       .saving_us = 65}},
    .verify = verify,
};

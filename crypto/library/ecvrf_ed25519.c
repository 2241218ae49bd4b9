/* libsodium multiplies only points of prime order by scalars other than zero, and its addition
 * takes non-canonical encodings. The helpers here make up the difference to RFC 9381. */
#include "crypto/library/ecvrf_ed25519.h"

#include "crypto/library/backends.h"
#include "crypto/library/raw_key.h"

#include <sodium.h>
#include <stdlib.h>

#define COFACTOR_BITS 3

typedef pq5_sodium_point point;

const pq5_ecvrf_suite pq5_ecvrf_ed25519_suite = {0x03, pq5_sha512};
static const point identity = {{1}};

static bool equal(const point *a, const point *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static bool add(point *sum, const point *term)
{
    return crypto_core_ed25519_add(sum->bytes, sum->bytes, term->bytes) == 0;
}

/* A sum is encoded canonically, so adding nothing shows whether the input was. */
static bool is_canonical_point(const point *encoded)
{
    point sum = identity;
    return add(&sum, encoded) && equal(&sum, encoded);
}

static bool clear_cofactor(point *p)
{
    bool done = true;
    for (int i = 0; done && i < COFACTOR_BITS; i++)
        done = add(p, p);
    return done;
}

/* p is in the subgroup of prime order, or NULL for the base point. The scalar is reduced. */
static bool multiply_in_subgroup(point *product, const uint8_t *scalar, const point *p)
{
    if (sodium_is_zero(scalar, PQ5_ED25519_SIZE) || (p && equal(p, &identity))) {
        *product = identity;
        return true;
    }
    return (p ? crypto_scalarmult_ed25519_noclamp(product->bytes, scalar, p->bytes)
              : crypto_scalarmult_ed25519_base_noclamp(product->bytes, scalar)) == 0;
}

/* For p of any order: cP = (c mod 8)P + (c div 8)(8P), and 8P is in the subgroup. */
static bool subtract_multiple(point *sum, const uint8_t c[PQ5_ECVRF_C_SIZE], point p)
{
    for (int bit = 0; bit < COFACTOR_BITS; bit++) {
        bool set = c[0] >> bit & 1;
        if ((set && crypto_core_ed25519_sub(sum->bytes, sum->bytes, p.bytes) != 0) || !add(&p, &p))
            return false;
    }
    uint8_t eighth[PQ5_ED25519_SIZE] = {0};
    memcpy(eighth, c, PQ5_ECVRF_C_SIZE);
    for (size_t i = 0; i < PQ5_ECVRF_C_SIZE; i++)
        eighth[i] = (uint8_t)((eighth[i] | eighth[i + 1] << 8) >> COFACTOR_BITS);
    point product;
    return multiply_in_subgroup(&product, eighth, &p) &&
           crypto_core_ed25519_sub(sum->bytes, sum->bytes, product.bytes) == 0;
}

static bool is_reduced(const uint8_t *scalar)
{
    uint8_t wide[crypto_core_ed25519_NONREDUCEDSCALARBYTES] = {0};
    uint8_t reduced[PQ5_ED25519_SIZE];
    memcpy(wide, scalar, PQ5_ED25519_SIZE);
    crypto_core_ed25519_scalar_reduce(reduced, wide);
    return memcmp(reduced, scalar, sizeof reduced) == 0;
}

/* Multiplies by the cofactor. False for what is no canonical point or has small order. */
static bool map_to_subgroup(point *p)
{
    return is_canonical_point(p) && clear_cofactor(p) && !equal(p, &identity);
}

bool pq5_ecvrf_ed25519_encode(const point *y, pq5_bytes input, point *h)
{
    const pq5_bytes key_and_input[] = {{y->bytes, sizeof y->bytes}, input};
    for (unsigned attempt = 0; attempt <= UINT8_MAX; attempt++) {
        pq5_ecvrf_candidate(&pq5_ecvrf_ed25519_suite, key_and_input, (uint8_t)attempt, h->bytes);
        if (map_to_subgroup(h))
            return true;
    }
    return false;
}

void pq5_ecvrf_ed25519_challenge(const point points[PQ5_ECVRF_POINT_COUNT],
                                 uint8_t c[PQ5_ECVRF_C_SIZE])
{
    pq5_bytes parts[PQ5_ECVRF_POINT_COUNT];
    for (size_t i = 0; i < PQ5_ECVRF_POINT_COUNT; i++)
        parts[i] = pq5_bytes_of(points[i].bytes, PQ5_ED25519_SIZE);
    pq5_ecvrf_challenge(&pq5_ecvrf_ed25519_suite, parts, c);
}

bool pq5_ecvrf_ed25519_hash(const point *gamma, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    point cleared = *gamma;
    if (!clear_cofactor(&cleared))
        return false;
    pq5_ecvrf_hash(&pq5_ecvrf_ed25519_suite, pq5_bytes_of(cleared.bytes, sizeof cleared.bytes),
                   hash);
    return true;
}

static pq5_verify_result prepare(const char *parameter, pq5_bytes key, void **prepared)
{
    point y;
    memcpy(y.bytes, key.data, sizeof y.bytes);
    return map_to_subgroup(&y) ? pq5_raw_key_prepare(parameter, key, prepared) : PQ5_VERIFY_BAD_KEY;
}

/* U = sB - cY and V = sH - cGamma. */
static bool set_commitments(point *points, const uint8_t *c, const uint8_t *s)
{
    return multiply_in_subgroup(&points[PQ5_ECVRF_U], s, NULL) &&
           subtract_multiple(&points[PQ5_ECVRF_U], c, points[PQ5_ECVRF_Y]) &&
           multiply_in_subgroup(&points[PQ5_ECVRF_V], s, &points[PQ5_ECVRF_H]) &&
           subtract_multiple(&points[PQ5_ECVRF_V], c, points[PQ5_ECVRF_GAMMA]);
}

static pq5_verify_result verify(void *prepared, pq5_bytes input, pq5_bytes proof,
                                uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    const pq5_raw_key *key = prepared;
    const uint8_t *claimed = proof.data + PQ5_ED25519_SIZE;
    const uint8_t *s = claimed + PQ5_ECVRF_C_SIZE;
    point points[PQ5_ECVRF_POINT_COUNT];
    memcpy(points[PQ5_ECVRF_Y].bytes, key->bytes, PQ5_ED25519_SIZE);
    memcpy(points[PQ5_ECVRF_GAMMA].bytes, proof.data, PQ5_ED25519_SIZE);
    if (!is_reduced(s) || !is_canonical_point(&points[PQ5_ECVRF_GAMMA]))
        return PQ5_VERIFY_INVALID;
    if (!pq5_ecvrf_ed25519_encode(&points[PQ5_ECVRF_Y], input, &points[PQ5_ECVRF_H]) ||
        !set_commitments(points, claimed, s))
        return PQ5_VERIFY_ERROR;

    uint8_t c[PQ5_ECVRF_C_SIZE];
    pq5_ecvrf_ed25519_challenge(points, c);
    if (memcmp(c, claimed, sizeof c) != 0)
        return PQ5_VERIFY_INVALID;
    return pq5_ecvrf_ed25519_hash(&points[PQ5_ECVRF_GAMMA], hash) ? PQ5_VERIFY_VALID
                                                                  : PQ5_VERIFY_ERROR;
}

const pq5_vrf_backend pq5_ecvrf_ed25519_backend = {
    .library = "libsodium",
    .key_size = {PQ5_ED25519_SIZE, PQ5_ED25519_SIZE},
    .proof_size = {PQ5_ED25519_PROOF_SIZE, PQ5_ED25519_PROOF_SIZE},
    .key = {.prepare = prepare, .memory = pq5_raw_key_memory, .free = free},
    .verify = verify,
};

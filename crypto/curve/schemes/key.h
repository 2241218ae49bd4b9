/* The prepared key that all of this folder's back ends use. */
#ifndef PQ5_CRYPTO_CURVE_SCHEMES_KEY_H
#define PQ5_CRYPTO_CURVE_SCHEMES_KEY_H

#include "crypto/backend.h"
#include "crypto/curve/comb.h"
#include "crypto/curve/encoding.h"
#include "crypto/curve/multiply.h"

typedef struct {
    const pq5_curve *curve;
    pq5_point point;
    size_t scalar_limbs;                  /* of the scalars that multiply the point */
    uint64_t *comb;                       /* NULL until the key has earned one */
    uint8_t encoding[PQ5_MAX_POINT_SIZE]; /* for schemes that hash the key */
} pq5_curve_key;

/* Ends a prepare operation: moves the key to the heap. */
PQ5_MUST_USE pq5_verify_result pq5_curve_key_keep(const pq5_curve_key *key, void **prepared);

size_t pq5_curve_key_memory(const void *prepared);
void pq5_curve_key_free(void *prepared);
bool pq5_curve_key_build_comb(void *prepared);

static inline pq5_multiple pq5_key_times(const pq5_curve_key *key, const uint64_t *scalar)
{
    return (pq5_multiple){scalar, key->scalar_limbs, key->comb, &key->point, false};
}

static inline pq5_multiple pq5_negated(pq5_multiple multiple)
{
    multiple.negated = !multiple.negated;
    return multiple;
}

#define PQ5_CURVE_LIBRARY "pq5"

/* The initializer of a pq5_key_ops. The times are those of tests/bench/curve_margins with IFMA,
 * where a comb saves least. */
#define PQ5_CURVE_KEY_OPS(prepare_key, comb_size, comb_cost_us, comb_saving_us)                    \
    {                                                                                              \
        .prepare = (prepare_key), .memory = pq5_curve_key_memory, .free = pq5_curve_key_free,      \
        .tables = {pq5_curve_key_build_comb, (comb_size), (comb_cost_us), (comb_saving_us)},       \
    }

#endif

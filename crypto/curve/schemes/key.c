#include "crypto/curve/schemes/key.h"

#include <stdlib.h>

pq5_verify_result pq5_curve_key_keep(const pq5_curve_key *key, void **prepared)
{
    pq5_curve_key *kept = malloc(sizeof(*kept));
    if (!kept)
        return PQ5_VERIFY_ERROR;
    *kept = *key;
    *prepared = kept;
    return PQ5_VERIFY_VALID;
}

size_t pq5_curve_key_memory(const void *prepared)
{
    (void)prepared;
    return sizeof(pq5_curve_key);
}

void pq5_curve_key_free(void *prepared)
{
    pq5_curve_key *key = prepared;
    if (key)
        free(key->comb);
    free(key);
}

bool pq5_curve_key_build_comb(void *prepared)
{
    pq5_curve_key *key = prepared;
    size_t size = PQ5_COMB_SIZE(key->curve->kernel->entry_limbs, key->scalar_limbs);
    key->comb = aligned_alloc(PQ5_CACHE_LINE, size);
    if (!key->comb)
        return false;
    pq5_comb_build(key->curve, key->comb, &key->point, key->scalar_limbs);
    return true;
}

#include "crypto/mldsa/audit.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef enum {
    UNKNOWN,
    PASSED,
    FAILED
} finding;

static const uint8_t zero_key[PQ5_MLDSA_MAX_KEY_SIZE];

/* Signs with a z that is zero but for its last coefficient, and a hint on the first of w. */
static finding try_response(const pq5_mldsa_key *key, const OQS_SIG *library, int32_t last)
{
    const pq5_mldsa_set *set = key->set;
    uint8_t signature[PQ5_MLDSA_MAX_SIGNATURE_SIZE] = {0};
    size_t count = set->columns * PQ5_MLDSA_DEGREE;
    for (size_t i = 0; i < count; i++)
        pq5_mldsa_set_response(set, signature, i, i + 1 == count ? last : 0);
    memset(pq5_mldsa_hints(set, signature) + set->omega, 1, set->rows);
    const pq5_bytes message = {zero_key, 1};
    if (!pq5_mldsa_fit_hash(key, message, signature))
        return UNKNOWN;
    bool accepted = OQS_SIG_verify(library, message.data, message.size, signature,
                                   library->length_signature, zero_key) == OQS_SUCCESS;
    return accepted == (abs(last) < pq5_mldsa_response_limit(set)) ? PASSED : FAILED;
}

static finding audit(const pq5_mldsa_set *set, const OQS_SIG *library)
{
    if (library->length_public_key > sizeof zero_key ||
        library->length_signature > PQ5_MLDSA_MAX_SIGNATURE_SIZE)
        return FAILED;
    /* With z = 0 all of w is zero, and so is the low part under the hint. */
    int32_t limit = pq5_mldsa_response_limit(set);
    const int32_t responses[] = {0, limit, -limit, limit - 1};
    pq5_mldsa_key *key = pq5_mldsa_expand(set, pq5_mldsa_fastest_ring(), zero_key);
    finding found = key ? PASSED : UNKNOWN;
    for (size_t i = 0; found == PASSED && i < PQ5_COUNT_OF(responses); i++)
        found = try_response(key, library, responses[i]);
    free(key);
    return found;
}

bool pq5_mldsa_passes_audit(const pq5_mldsa_set *set, const OQS_SIG *library)
{
    static _Atomic finding findings[PQ5_MLDSA_SET_COUNT];
    _Atomic finding *found = &findings[set - pq5_mldsa_sets];
    if (*found == UNKNOWN)
        *found = audit(set, library);
    return *found == PASSED;
}

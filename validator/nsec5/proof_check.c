#include "validator/nsec5/proof_check.h"

#include "validator/core/meter.h"
#include "validator/nsec5/counters.h"
#include "validator/nsec5/proof_memo.h"

#define PROOFS_PER_DENIAL 2

static bool allows(const pq5_proof_allowance *allowance, unsigned checks)
{
    return allowance->computed + checks <= PQ5_MAX_PROOF_CHECKS &&
           allowance->failed + checks <= PQ5_MAX_FAILED_PROOF_CHECKS;
}

bool pq5_proof_allowance_covers_retry(const pq5_proof_allowance *allowance)
{
    return allows(allowance, PROOFS_PER_DENIAL);
}

static void account(pq5_proof_allowance *allowance, const pq5_vrf *vrf, uint64_t ns, bool valid)
{
    size_t member = vrf->algorithm - 1U;
    allowance->computed++;
    allowance->failed += !valid;
    pq5_meter_vrf(vrf, ns);
    pq5_counter_add(&pq5_nsec5_counters[PQ5_NSEC5_VRF_CHECKS], member, 1);
    pq5_counter_add(&pq5_nsec5_counters[PQ5_NSEC5_VRF_FAILURES], member, !valid);
    pq5_counter_add(&pq5_nsec5_counters[PQ5_NSEC5_VRF_TIME], member, ns);
}

pq5_denial_reason pq5_proof_check(void *context, const pq5_nsec5key *key, pq5_bytes name,
                                  pq5_bytes proof, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    pq5_proof_allowance *allowance = context;
    const pq5_vrf *vrf = pq5_vrf_by_algorithm(key->algorithm);
    if (!vrf)
        return PQ5_DENIAL_KEY_ALGORITHM_UNKNOWN;

    pq5_proof_id id = pq5_proof_identify(key, name, proof);
    if (pq5_proof_memo_find(&id, hash)) {
        pq5_count(&pq5_nsec5_counters[PQ5_NSEC5_MEMO_HITS]);
        return PQ5_DENIAL_PROVEN;
    }
    if (!allows(allowance, 1))
        return PQ5_DENIAL_WORK_LIMIT;

    uint64_t start = pq5_clock_ns();
    pq5_verify_result result = pq5_vrf_verify(vrf, key->public_key, name, proof, hash);
    account(allowance, vrf, pq5_clock_ns() - start, result == PQ5_VERIFY_VALID);
    switch (result) {
    case PQ5_VERIFY_VALID:
        pq5_proof_memo_add(&id, hash);
        return PQ5_DENIAL_PROVEN;
    case PQ5_VERIFY_BAD_KEY:
        return PQ5_DENIAL_KEY_INVALID;
    case PQ5_VERIFY_BAD_LENGTH:
    case PQ5_VERIFY_INVALID:
        return PQ5_DENIAL_PROOF_INVALID;
    case PQ5_VERIFY_ERROR:
        break;
    }
    return PQ5_DENIAL_LIBRARY_ERROR;
}

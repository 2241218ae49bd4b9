#include "validator/nsec5/counters.h"

#include "crypto/vrf.h"

static const char *vrf_name(size_t index)
{
    return index < PQ5_VRF_COUNT ? pq5_vrf_by_algorithm((uint8_t)(index + 1))->name : NULL;
}

pq5_counter pq5_nsec5_counters[PQ5_NSEC5_COUNTERS] = {
    [PQ5_NSEC5_SECURE] = {.name = "num.nsec5.secure"},
    [PQ5_NSEC5_INSECURE] = {.name = "num.nsec5.insecure"},
    [PQ5_NSEC5_BOGUS] = {.name = "num.nsec5.bogus"},
    [PQ5_NSEC5_KEY_FETCHES] = {.name = "num.nsec5.keyfetch"},
    [PQ5_NSEC5_MEMO_HITS] = {.name = "num.nsec5.proof_cachehits"},
    [PQ5_NSEC5_VRF_CHECKS] = {.name = "num.vrf.verify", .label = vrf_name},
    [PQ5_NSEC5_VRF_FAILURES] = {.name = "num.vrf.fail", .label = vrf_name},
    [PQ5_NSEC5_VRF_TIME] = {.name = "time.vrf", .label = vrf_name, .nanoseconds = true},
};

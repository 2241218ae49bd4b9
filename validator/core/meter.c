#include "validator/core/meter.h"

#include "validator/core/traffic.h"

#include <time.h>

static _Thread_local pq5_work *current_work;
static _Thread_local bool delivering_reassembled;

uint64_t pq5_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

void pq5_meter_use(pq5_work *work)
{
    current_work = work;
}

static void list_check(pq5_check check)
{
    size_t index = (size_t)current_work->sig_checks + current_work->vrf_checks;
    check.key = pq5_key_cache_take_state();
    if (index < PQ5_MAX_LISTED_CHECKS)
        current_work->checks[index] = check;
}

void pq5_meter_signature(const pq5_scheme *scheme, pq5_bytes signed_data, uint64_t ns,
                         pq5_verify_result result)
{
    pq5_count(&pq5_traffic_counters[PQ5_TRAFFIC_VERIFIED]);
    if (!current_work)
        return;
    uint16_t type = signed_data.size >= 2 ? pq5_read_u16(signed_data.data) : 0;
    list_check((pq5_check){.scheme = scheme->name, .ns = ns, .type = type});
    current_work->sig_checks++;
    current_work->sig_ns += ns;
    if (result == PQ5_VERIFY_VALID)
        pq5_meter_valid_signature(scheme);
}

void pq5_meter_valid_signature(const pq5_scheme *scheme)
{
    if (current_work)
        current_work->last_valid_scheme = scheme;
}

void pq5_meter_vrf(const pq5_vrf *vrf, uint64_t ns)
{
    if (!current_work)
        return;
    list_check((pq5_check){.scheme = vrf->name, .ns = ns, .vrf = true});
    current_work->vrf_checks++;
    current_work->vrf_ns += ns;
}

void pq5_meter_nsec5_denial(void)
{
    if (current_work)
        current_work->nsec5_denial = true;
}

void pq5_meter_set_reassembled(bool reassembled)
{
    delivering_reassembled = reassembled;
}

bool pq5_meter_reassembled(void)
{
    return delivering_reassembled;
}

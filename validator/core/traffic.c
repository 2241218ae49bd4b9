#include "validator/core/traffic.h"

pq5_counter pq5_traffic_counters[PQ5_TRAFFIC_COUNTERS] = {
    [PQ5_TRAFFIC_QUERIES] = {.name = "num.upstream.queries"},
    [PQ5_TRAFFIC_RESPONSES] = {.name = "num.upstream.responses"},
    [PQ5_TRAFFIC_SIGNED_RESPONSES] = {.name = "num.upstream.signed"},
    [PQ5_TRAFFIC_SIGNATURES] = {.name = "num.upstream.signatures"},
    [PQ5_TRAFFIC_VERIFIED] = {.name = "num.upstream.verified"},
};

void pq5_traffic_count_response(size_t signatures)
{
    pq5_count(&pq5_traffic_counters[PQ5_TRAFFIC_RESPONSES]);
    if (signatures == 0)
        return;
    pq5_count(&pq5_traffic_counters[PQ5_TRAFFIC_SIGNED_RESPONSES]);
    pq5_counter_add(&pq5_traffic_counters[PQ5_TRAFFIC_SIGNATURES], 0, signatures);
}

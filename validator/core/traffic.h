/* The five quantities from which pq5-report forecasts the cost of validation (van Rijswijk-Deij et
 * al., "The Performance Impact of Elliptic Curve Cryptography on DNSSEC Validation", III-B). */
#ifndef PQ5_VALIDATOR_CORE_TRAFFIC_H
#define PQ5_VALIDATOR_CORE_TRAFFIC_H

#include "validator/core/counters.h"

enum {
    PQ5_TRAFFIC_QUERIES,
    PQ5_TRAFFIC_RESPONSES,
    PQ5_TRAFFIC_SIGNED_RESPONSES,
    PQ5_TRAFFIC_SIGNATURES,
    PQ5_TRAFFIC_VERIFIED,
    PQ5_TRAFFIC_COUNTERS
};

extern pq5_counter pq5_traffic_counters[PQ5_TRAFFIC_COUNTERS];

void pq5_traffic_count_response(size_t signatures);

#endif

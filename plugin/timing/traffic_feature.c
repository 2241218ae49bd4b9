/* Counts what the iterator sends and receives. */
#include "config.h"

#include "plugin/core/feature.h"
#include "plugin/timing/hooks.h"
#include "util/data/msgparse.h"
#include "validator/core/traffic.h"

void pq5_count_query(void)
{
    pq5_count(&pq5_traffic_counters[PQ5_TRAFFIC_QUERIES]);
}

void pq5_count_response(const struct msg_parse *message)
{
    size_t signatures = 0;
    for (const struct rrset_parse *set = message->rrset_first; set; set = set->rrset_all_next)
        signatures += set->rrsig_count + (set->type == LDNS_RR_TYPE_RRSIG ? set->rr_count : 0);
    pq5_traffic_count_response(signatures);
}

const pq5_feature pq5_traffic_feature = {PQ5_COUNTERS(pq5_traffic_counters)};

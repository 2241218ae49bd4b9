#include "authority/verify/audit.h"
#include "authority/zone/zonemd.h"

void pq5_audit_digest(pq5_audit *audit)
{
    pq5_rrset rrset = pq5_node_rrset(audit->zone.nodes, LDNS_RR_TYPE_ZONEMD);
    bool seen[PQ5_ZONEMD_SHA512 + 1] = {false};
    for (size_t i = 0; i < rrset.count; i++) {
        const pq5_record *record = &rrset.records[i];
        uint8_t algorithm = pq5_zonemd_algorithm(record);
        if (!algorithm) {
            pq5_warn_at(pq5_zone_place(&audit->zone, record),
                        "a ZONEMD of an unknown scheme or algorithm is not checked");
            continue;
        }
        const char *problem = seen[algorithm] ? "there are two digests of one algorithm"
                                              : pq5_zonemd_problem(&audit->zone, record);
        if (problem)
            pq5_finding(&audit->findings, record, "%s", problem);
        seen[algorithm] = audit->has_digest = true;
    }
}

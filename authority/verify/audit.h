/* One run of pq5-verify-zone, and its checks. */
#ifndef PQ5_AUTHORITY_VERIFY_AUDIT_H
#define PQ5_AUTHORITY_VERIFY_AUDIT_H

#include "authority/chain/chain.h"
#include "authority/keys/key.h"
#include "dns/algorithm_map.h"

#define PQ5_MAX_PRINTED_FINDINGS 100

typedef struct {
    const pq5_zone *zone;
    size_t count;
    bool silent; /* only counts */
} pq5_findings;

/* Names the record's file, line, owner and type. */
PQ5_PRINTF(3)
void pq5_finding(pq5_findings *findings, const pq5_record *record, const char *format, ...);

typedef struct {
    pq5_zone zone;
    pq5_algorithm_map algorithms;
    uint32_t time;
    pq5_key nsec5_key; /* optional */
    pq5_findings findings;

    size_t signatures;
    uint32_t first_expiration;
    uint16_t chain_type;
    bool has_digest;
    bool hashes_unchecked; /* for want of the NSEC5 key */
} pq5_audit;

void pq5_audit_signatures(pq5_audit *audit);
void pq5_audit_chains(pq5_audit *audit);
void pq5_audit_digest(pq5_audit *audit);

/* That a key which one of the file's DS or DNSKEY records names signs the DNSKEY set. */
void pq5_audit_anchor(pq5_audit *audit, const pq5_zone *anchors);

/* Compare a chain with the zone's names: name by name, or without hashes by what they call for. */
void pq5_audit_members(pq5_audit *audit, const pq5_chain *chain);
void pq5_audit_census(pq5_audit *audit, const pq5_chain *chain);

#endif

/* Match and cover within the part of the evidence that belongs to one NSEC5KEY. */
#ifndef PQ5_VALIDATOR_NSEC5_CHAIN_H
#define PQ5_VALIDATOR_NSEC5_CHAIN_H

#include "validator/nsec5/denial.h"

/* A rollover needs two. */
#define PQ5_MAX_CHAINS 4

/* Chains never mix: a name's hash under one key falls into a gap of another key's chain. */
typedef struct {
    const pq5_evidence *evidence;
    pq5_nsec5key key;
} pq5_nsec5_chain;

typedef struct {
    pq5_nsec5 record;
    pq5_used_proof used;
} pq5_chain_link;

/* The distinct key tags of the zone's NSEC5 records. Gives their number. */
size_t pq5_chain_tags(const pq5_evidence *evidence, uint16_t tags[PQ5_MAX_CHAINS]);

PQ5_MUST_USE pq5_denial_reason pq5_chain_open(pq5_nsec5_chain *chain, const pq5_evidence *evidence,
                                              uint16_t tag);

/* Verifies nothing. */
bool pq5_chain_offers_proof(const pq5_nsec5_chain *chain, pq5_bytes name);

PQ5_MUST_USE pq5_denial_reason pq5_chain_match(const pq5_nsec5_chain *chain, pq5_bytes name,
                                               pq5_chain_link *link);
PQ5_MUST_USE pq5_denial_reason pq5_chain_cover(const pq5_nsec5_chain *chain, pq5_bytes name,
                                               pq5_chain_link *link);

#endif

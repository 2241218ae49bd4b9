/* The chain of NSEC, NSEC3 or NSEC5 records that a zone has. */
#ifndef PQ5_AUTHORITY_CHAIN_CHAIN_H
#define PQ5_AUTHORITY_CHAIN_CHAIN_H

#include "authority/zone/zone.h"
#include "crypto/sign/prover.h"

#define PQ5_NSEC3_SHA1 1
#define PQ5_NSEC3_HASH_SIZE 20

/* The opt-out flag is the same bit in NSEC3 and NSEC5. */
#define PQ5_CHAIN_OPT_OUT PQ5_NSEC5_OPT_OUT

/* What tells one chain from another. */
typedef struct {
    uint16_t type; /* NSEC, NSEC3 or NSEC5 */
    uint16_t iterations;
    pq5_bytes salt;
    uint16_t key_tag;
    const pq5_prover *prover; /* NULL without the private NSEC5 key */
} pq5_chain_parameters;

/* A record of any of the three types. */
typedef struct {
    pq5_chain_parameters parameters;
    uint8_t flags;
    pq5_bytes next; /* a name or a hash */
    pq5_bytes bitmap;
} pq5_link;

/* False for a malformed record, or an unknown NSEC3 hash. Also reads NSEC3PARAM. */
PQ5_MUST_USE bool pq5_link_parse(const pq5_record *record, pq5_link *link);
/* Appends the fields that NSEC3 and NSEC3PARAM start with. */
void pq5_nsec3_write_parameters(pq5_buffer *out, const pq5_chain_parameters *parameters,
                                uint8_t flags);

bool pq5_chain_parameters_equal(const pq5_chain_parameters *a, const pq5_chain_parameters *b);

size_t pq5_chain_hash_size(const pq5_chain_parameters *parameters);

/* Takes a name in lower case. Thread-safe. */
bool pq5_chain_hash(const pq5_chain_parameters *parameters, pq5_bytes name,
                    uint8_t hash[PQ5_VRF_HASH_SIZE]);

/* False if the apex leaves no room for the label. */
bool pq5_hashed_owner(pq5_name *owner, pq5_bytes hash, pq5_bytes apex);

typedef struct {
    pq5_chain_parameters parameters;
    const pq5_node **nodes; /* the owners of its records, in order; the caller frees this */
    size_t count;
} pq5_chain;

/* Those of the zone's first NSEC5 record, else of its NSEC3PARAM or first NSEC3, else of NSEC. */
pq5_chain_parameters pq5_zone_chain_parameters(const pq5_zone *zone);

pq5_chain pq5_chain_collect(const pq5_zone *zone, pq5_chain_parameters parameters);

/* The node at this owner name, else the one whose record covers it. NULL if the chain is empty. */
const pq5_node *pq5_chain_find(const pq5_chain *chain, pq5_bytes owner);

/* Takes one of the chain's nodes. */
pq5_link pq5_chain_link_of(const pq5_chain *chain, const pq5_node *node);

/* Whether the record at this index names the following one as its next. */
PQ5_MUST_USE bool pq5_chain_leads_on(const pq5_chain *chain, size_t index, pq5_bytes apex);

#endif

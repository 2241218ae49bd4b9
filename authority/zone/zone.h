/* A zone in memory: one sorted array of records, and the names that index it. */
#ifndef PQ5_AUTHORITY_ZONE_ZONE_H
#define PQ5_AUTHORITY_ZONE_ZONE_H

#include "authority/base/memory.h"
#include "authority/zone/record.h"

typedef enum {
    PQ5_NODE_AUTHORITATIVE,
    PQ5_NODE_DELEGATION,
    PQ5_NODE_OCCLUDED, /* below a delegation, as glue is, or below a DNAME */
} pq5_node_kind;

/* A name. An empty non-terminal has no records. */
typedef struct {
    pq5_bytes name;
    const pq5_record *records; /* SOA first, then by type; each RRset before its RRSIGs */
    uint32_t record_count;
    uint32_t parent; /* an index into the nodes */
    pq5_node_kind kind;
    bool has_wildcard; /* its child "*" exists */
} pq5_node;

/* The records of one name and type, followed by their RRSIGs. Either count may be 0. */
typedef struct {
    const pq5_record *records;
    uint32_t count, signature_count;
    uint16_t type;
} pq5_rrset;

/* Starts zeroed. */
typedef struct {
    pq5_arena arena;
    char **files;
    pq5_record *records;
    size_t file_count, record_count;
    bool has_nsec5; /* else NSEC5's type numbers, which are for private use, hold ordinary data */

    /* Set by pq5_zone_index. The first name_count nodes are the zone's names in canonical order,
     * from the apex on. The rest own NSEC3 and NSEC5 records, which are no part of that tree. */
    pq5_bytes apex;
    pq5_node *nodes;
    size_t name_count, node_count;
} pq5_zone;

/* These leave the index stale. Adding copies the record's owner and RDATA. */
void pq5_zone_add(pq5_zone *zone, pq5_record record);
PQ5_MUST_USE bool pq5_zone_try_add(pq5_zone *zone, pq5_record record); /* see pq5_has_room */
void pq5_zone_remove(pq5_zone *zone, bool (*unwanted)(const pq5_record *, const void *context),
                     const void *context);

/* Sets has_nsec5 from the records, before indexing. An NSEC5 zone loses any stored proofs, which
 * belong to answers. */
void pq5_zone_recognise_nsec5(pq5_zone *zone);

/* Whether the record has the type and the owner of a link of an NSEC5 chain. */
bool pq5_record_looks_like_nsec5(const pq5_record *record);

/* Sorts, drops duplicates and builds the nodes. Reports a zone without exactly one SOA,
 * records outside it, and a lack of memory. */
PQ5_MUST_USE bool pq5_zone_index(pq5_zone *zone);
void pq5_zone_free(pq5_zone *zone);

pq5_place pq5_zone_place(const pq5_zone *zone, const pq5_record *record);

static inline const pq5_record *pq5_zone_soa(const pq5_zone *zone)
{
    return zone->records;
}

uint32_t pq5_zone_serial(const pq5_zone *zone);

typedef enum {
    PQ5_SOA_SERIAL,
    PQ5_SOA_REFRESH,
    PQ5_SOA_RETRY,
    PQ5_SOA_EXPIRE,
    PQ5_SOA_MINIMUM,
} pq5_soa_number;

static inline size_t pq5_soa_offset(const pq5_record *soa, pq5_soa_number number)
{
    return soa->rdata_size - sizeof(uint32_t) * (PQ5_SOA_MINIMUM + 1U - number);
}

static inline uint32_t pq5_soa_get(const pq5_record *soa, pq5_soa_number number)
{
    return pq5_read_u32(soa->rdata + pq5_soa_offset(soa, number));
}

/* The TTL of denials (RFC 9077). */
uint32_t pq5_zone_negative_ttl(const pq5_zone *zone);

/* Both take a name in lower case. The first needs one within the zone, and gives its node or that
 * of its closest existing ancestor. The second gives NULL for a name that does not exist. */
const pq5_node *pq5_zone_encloser(const pq5_zone *zone, pq5_bytes name);
const pq5_node *pq5_zone_find(const pq5_zone *zone, pq5_bytes name);

/* The node of an NSEC3 or NSEC5 record, or NULL. */
const pq5_node *pq5_zone_find_hashed(const pq5_zone *zone, pq5_bytes owner);

/* Steps a zeroed `rrset` through the node. */
bool pq5_node_next_rrset(const pq5_node *node, pq5_rrset *rrset);
pq5_rrset pq5_node_rrset(const pq5_node *node, uint16_t type);

static inline bool pq5_node_has(const pq5_node *node, uint16_t type)
{
    return pq5_node_rrset(node, type).count > 0;
}

/* Whether such an RRset is the zone's own data, and so gets signed (RFC 4035 section 2.2). */
bool pq5_node_signs(const pq5_node *node, uint16_t type);

#endif

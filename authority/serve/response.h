/* Writing a zone's records into a response, with name compression. */
#ifndef PQ5_AUTHORITY_SERVE_RESPONSE_H
#define PQ5_AUTHORITY_SERVE_RESPONSE_H

#include "authority/net/query.h"
#include "authority/zone/zone.h"

#define PQ5_COMPRESSION_TARGETS 192

typedef struct {
    pq5_packet packet; /* `overflow` says that the answer does not fit */
    const pq5_query *query;
    pq5_section section; /* where records go; the caller moves it forward */
    uint16_t flags;      /* AA and the RCODE */
    uint16_t counts[PQ5_SECTION_ADDITIONAL + 1];
    size_t online_proofs;
    size_t target_count;
    struct {
        pq5_bytes name;
        uint16_t offset;
    } targets[PQ5_COMPRESSION_TARGETS];
} pq5_response;

/* `room` is an empty packet of at least 512 bytes, and `query` the parsed, well-formed `message`.
 */
void pq5_response_start(pq5_response *response, pq5_packet room, pq5_bytes message,
                        const pq5_query *query);
pq5_bytes pq5_response_finish(pq5_response *response);

/* Names must live as long as records are added. */
void pq5_response_add(pq5_response *response, const pq5_record *record);

/* With its signatures, if the query asks for them. No TTL exceeds `max_ttl`. */
void pq5_response_add_rrset(pq5_response *response, pq5_bytes owner, pq5_rrset rrset,
                            uint32_t max_ttl);

/* Adds the RRset only if all of it fits. */
bool pq5_response_offer_rrset(pq5_response *response, pq5_bytes owner, pq5_rrset rrset);

#endif

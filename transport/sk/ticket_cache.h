/* What authenticated referrals have said of each zone. Of fixed size, and shared by all threads. */
#ifndef PQ5_TRANSPORT_SK_TICKET_CACHE_H
#define PQ5_TRANSPORT_SK_TICKET_CACHE_H

#include "dns/lru_table.h"
#include "transport/sk/ticket.h"

typedef struct {
    uint32_t expiry;
    bool has_ticket; /* if not, the chain ends at this zone */
    pq5_sk_credential credential;
} pq5_sk_link;

typedef pq5_lru_table pq5_sk_ticket_cache;

/* Holds a few links however small the size. NULL on failure. */
pq5_sk_ticket_cache *pq5_sk_ticket_cache_create(size_t bytes);

/* Replaces the zone's link. An expired one thus erases it. */
void pq5_sk_ticket_cache_put(pq5_sk_ticket_cache *cache, pq5_bytes zone, const pq5_sk_link *link);

/* False if the zone has no live link. */
PQ5_MUST_USE bool pq5_sk_ticket_cache_get(pq5_sk_ticket_cache *cache, pq5_bytes zone, int64_t now,
                                          pq5_sk_link *link);

#endif

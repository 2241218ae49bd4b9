/* What authenticated referrals have said of each zone. Of fixed size, and shared by all threads. */
#ifndef PQ5_TRANSPORT_SK_TICKET_CACHE_H
#define PQ5_TRANSPORT_SK_TICKET_CACHE_H

#include "transport/sk/ticket.h"

typedef struct {
    uint32_t expiry;
    bool has_ticket; /* if not, the chain ends at this zone */
    pq5_sk_credential credential;
} pq5_sk_link;

typedef struct pq5_sk_ticket_cache pq5_sk_ticket_cache;

/* Holds a few links however small the size. NULL on failure. */
pq5_sk_ticket_cache *pq5_sk_ticket_cache_create(size_t bytes);
void pq5_sk_ticket_cache_destroy(pq5_sk_ticket_cache *cache);
size_t pq5_sk_ticket_cache_memory(const pq5_sk_ticket_cache *cache);

/* Replaces the zone's link. An expired one thus erases it. */
void pq5_sk_ticket_cache_put(pq5_sk_ticket_cache *cache, pq5_bytes zone, const pq5_sk_link *link);

/* False if the zone has no live link. */
bool pq5_sk_ticket_cache_get(pq5_sk_ticket_cache *cache, pq5_bytes zone, int64_t now,
                             pq5_sk_link *link);

#endif

#include "transport/sk/ticket_cache.h"

pq5_sk_ticket_cache *pq5_sk_ticket_cache_create(size_t bytes)
{
    return pq5_lru_create(bytes / (PQ5_LRU_ENTRY_OVERHEAD + sizeof(pq5_sk_link)),
                          sizeof(pq5_sk_link));
}

void pq5_sk_ticket_cache_put(pq5_sk_ticket_cache *cache, pq5_bytes zone, const pq5_sk_link *link)
{
    pq5_lru_key key = pq5_lru_key_of_name(zone);
    pq5_lru_put(cache, &key, link);
}

bool pq5_sk_ticket_cache_get(pq5_sk_ticket_cache *cache, pq5_bytes zone, int64_t now,
                             pq5_sk_link *link)
{
    pq5_lru_key key = pq5_lru_key_of_name(zone);
    return pq5_lru_get(cache, &key, link) && now < link->expiry;
}

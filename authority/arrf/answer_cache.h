/* The answers of transfers under way, shared by all workers. It spares building an answer for each
 * fragment, and lets a transfer finish on the zone that it began with. Times are in seconds. */
#ifndef PQ5_AUTHORITY_ARRF_ANSWER_CACHE_H
#define PQ5_AUTHORITY_ARRF_ANSWER_CACHE_H

#include "transport/arrf/fragmenter.h"

#define PQ5_ANSWER_IDLE_SECONDS 5
#define PQ5_ANSWER_MAX_SECONDS 30

/* A salted hash of the query and its transfer number. */
typedef struct {
    uint8_t bytes[16];
} pq5_transfer_key;

typedef struct pq5_answer_cache pq5_answer_cache;

pq5_answer_cache *pq5_answer_cache_create(size_t max_bytes);
void pq5_answer_cache_destroy(pq5_answer_cache *cache);

/* The functions below need the lock, and what they return lasts until it is released. */
void pq5_answer_cache_lock(pq5_answer_cache *cache);
void pq5_answer_cache_unlock(pq5_answer_cache *cache);

const pq5_arrf_fragmenter *pq5_answer_cache_find(pq5_answer_cache *cache,
                                                 const pq5_transfer_key *key, uint32_t now);

/* Copies the answer, if there is memory and the key has none yet, evicting the longest unused. */
void pq5_answer_cache_add(pq5_answer_cache *cache, const pq5_transfer_key *key,
                          const pq5_arrf_fragmenter *answer, uint32_t now);

size_t pq5_answer_cache_bytes(const pq5_answer_cache *cache);

#endif

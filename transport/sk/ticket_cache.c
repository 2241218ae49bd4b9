#include "transport/sk/ticket_cache.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <pthread.h>
#include <stdlib.h>

#include "crypto/digest.h"
#include "dns/dname.h"

#define WAYS 8

typedef struct {
    uint8_t zone_hash[PQ5_SHA256_SIZE];
    pq5_sk_link link;
} entry;

/* The most recently used comes first. */
typedef entry entry_set[WAYS];

struct pq5_sk_ticket_cache {
    pthread_mutex_t lock;
    uint8_t salt[16]; /* so that nobody can aim zones at another's set */
    size_t set_count;
    entry_set sets[];
};

pq5_sk_ticket_cache *pq5_sk_ticket_cache_create(size_t bytes)
{
    size_t count = bytes > sizeof(entry_set) ? bytes / sizeof(entry_set) : 1;
    pq5_sk_ticket_cache *cache = calloc(1, sizeof *cache + count * sizeof(entry_set));
    if (!cache || RAND_bytes(cache->salt, sizeof cache->salt) != 1) {
        free(cache);
        return NULL;
    }
    pthread_mutex_init(&cache->lock, NULL);
    cache->set_count = count;
    return cache;
}

void pq5_sk_ticket_cache_destroy(pq5_sk_ticket_cache *cache)
{
    if (!cache)
        return;
    pthread_mutex_destroy(&cache->lock);
    OPENSSL_cleanse(cache, pq5_sk_ticket_cache_memory(cache));
    free(cache);
}

size_t pq5_sk_ticket_cache_memory(const pq5_sk_ticket_cache *cache)
{
    return sizeof *cache + cache->set_count * sizeof(entry_set);
}

static entry *set_of(pq5_sk_ticket_cache *cache, pq5_bytes zone, uint8_t hash[PQ5_SHA256_SIZE])
{
    uint8_t lower[PQ5_DNAME_MAX_SIZE];
    pq5_bytes parts[] = {pq5_bytes_of(cache->salt, sizeof cache->salt),
                         pq5_dname_lower(zone, lower)};
    pq5_sha256(parts, PQ5_COUNT_OF(parts), hash);
    return cache->sets[pq5_read_u32(hash) % cache->set_count];
}

/* WAYS if the zone is not in the set. */
static size_t position(const entry *set, const uint8_t *hash)
{
    size_t way = 0;
    while (way < WAYS && memcmp(set[way].zone_hash, hash, PQ5_SHA256_SIZE) != 0)
        way++;
    return way;
}

static void put_first(entry *set, size_t replaced, entry fresh)
{
    memmove(set + 1, set, replaced * sizeof *set);
    set[0] = fresh;
}

void pq5_sk_ticket_cache_put(pq5_sk_ticket_cache *cache, pq5_bytes zone, const pq5_sk_link *link)
{
    entry fresh = {.link = *link};
    entry *set = set_of(cache, zone, fresh.zone_hash);
    pthread_mutex_lock(&cache->lock);
    size_t way = position(set, fresh.zone_hash);
    put_first(set, way < WAYS ? way : WAYS - 1, fresh);
    pthread_mutex_unlock(&cache->lock);
}

bool pq5_sk_ticket_cache_get(pq5_sk_ticket_cache *cache, pq5_bytes zone, int64_t now,
                             pq5_sk_link *link)
{
    uint8_t hash[PQ5_SHA256_SIZE];
    entry *set = set_of(cache, zone, hash);
    pthread_mutex_lock(&cache->lock);
    size_t way = position(set, hash);
    bool live = way < WAYS && now < set[way].link.expiry;
    if (live) {
        *link = set[way].link;
        put_first(set, way, set[way]);
    }
    pthread_mutex_unlock(&cache->lock);
    return live;
}

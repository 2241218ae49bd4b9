/* The resolver's SK-DNSSEC state: the configured first tickets, and those that referrals bring. */
#ifndef PQ5_PLUGIN_SK_FEATURE_H
#define PQ5_PLUGIN_SK_FEATURE_H

#include <pthread.h>

#include "dns/dname.h"
#include "plugin/core/feature.h"
#include "transport/sk/ticket_cache.h"

/* A zone named by sk-ticket. */
typedef struct {
    uint8_t zone[PQ5_DNAME_MAX_SIZE];
    size_t zone_size;
    pq5_sk_credential credential;
} pq5_sk_anchor;

/* NULL as the feature's state means that no ticket is configured. */
typedef struct {
    pq5_sk_ticket_cache *cache;
    pthread_mutex_t lock; /* guards the anchors' credentials, which fast_reload replaces */
    size_t anchor_count;
    pq5_sk_anchor anchors[];
} pq5_sk_state;

typedef enum {
    PQ5_SK_COUNT_QUERY,
    PQ5_SK_COUNT_AUTHENTICATED,
    PQ5_SK_COUNT_DROPPED,
    PQ5_SK_COUNT_TICKET,
    PQ5_SK_COUNT_CHAIN_END,
    PQ5_SK_COUNT_TO_PARENT,
} pq5_sk_counter;

void pq5_sk_count(pq5_sk_counter counter);

#endif

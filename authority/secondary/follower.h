/* A thread that keeps one zone up to date with its primary (RFC 1034 section 4.3.5). */
#ifndef PQ5_AUTHORITY_SECONDARY_FOLLOWER_H
#define PQ5_AUTHORITY_SECONDARY_FOLLOWER_H

#include "authority/net/responder.h"
#include "authority/secondary/exchange.h"

#include <pthread.h>

typedef struct {
    pq5_name zone;
    struct sockaddr_storage primary;
    const char *key_path, *copy_path; /* either may be NULL */
    size_t max_size;
} pq5_secondary_settings;

typedef struct {
    pq5_primary primary;
    const char *copy_path;
    pq5_responder *zones;
    int wake_signal;
    time_t expiry;
    bool copy_is_current, running;
    pthread_t thread;
} pq5_follower;

/* Reads the key and any copy. `zones` is a zone responder. Both report a failure. The follower
 * must be freed, whatever the outcome. */
bool pq5_follower_prepare(pq5_follower *follower, const pq5_secondary_settings *settings,
                          pq5_responder *zones);
bool pq5_follower_start(pq5_follower *follower);

/* Makes it ask the primary soon. For any thread. */
void pq5_follower_wake(const pq5_follower *follower);
void pq5_follower_free(pq5_follower *follower);

#endif

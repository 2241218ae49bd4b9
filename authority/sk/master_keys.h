/* The SK-DNSSEC master keys that a server holds: those of its zones and of their children. */
#ifndef PQ5_AUTHORITY_SK_MASTER_KEYS_H
#define PQ5_AUTHORITY_SK_MASTER_KEYS_H

#include "authority/keys/paths.h"
#include "authority/zone/name.h"
#include "transport/sk/ticket.h"

#define PQ5_SK_MASTER_SUFFIX ".master"

typedef struct {
    pq5_name zone;
    uint64_t created;
    pq5_sk_master master;
} pq5_sk_zone_key;

/* Reports a failure. */
PQ5_MUST_USE bool pq5_sk_zone_key_read(pq5_sk_zone_key *key, const char *path);

/* Starts zeroed. */
typedef struct {
    pq5_sk_zone_key *keys; /* by zone, and there the newest first */
    size_t count;
} pq5_sk_master_keys;

/* False if any key is bad, or if there is none. Reports why. */
bool pq5_sk_master_keys_read(pq5_sk_master_keys *keys, const pq5_key_sources *sources);
void pq5_sk_master_keys_free(pq5_sk_master_keys *keys);

/* Both may give NULL. A zone that is not in lower case has no keys. */
const pq5_sk_master *pq5_sk_newest_key(const pq5_sk_master_keys *keys, pq5_bytes zone);
const pq5_sk_master *pq5_sk_key_by_id(const pq5_sk_master_keys *keys, pq5_bytes zone, uint32_t id);

#endif

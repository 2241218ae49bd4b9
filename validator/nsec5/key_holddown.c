#include "validator/nsec5/key_holddown.h"

#include <pthread.h>
#include <stdlib.h>

#include "crypto/digest.h"
#include "dns/dname.h"

#define SLOTS 512

/* A zone may take over another's slot, which costs that one a few more fetches. It can never
 * inherit or lend failures: the whole digest is compared. */
typedef struct {
    uint8_t zone_digest[PQ5_SHA256_SIZE];
    time_t expiry;
    unsigned failures;
} record;

struct pq5_holddown {
    pthread_mutex_t lock;
    record slots[SLOTS];
};

pq5_holddown *pq5_holddown_create(void)
{
    pq5_holddown *holddown = calloc(1, sizeof *holddown);
    if (holddown)
        pthread_mutex_init(&holddown->lock, NULL);
    return holddown;
}

void pq5_holddown_free(pq5_holddown *holddown)
{
    if (holddown)
        pthread_mutex_destroy(&holddown->lock);
    free(holddown);
}

size_t pq5_holddown_memory(void)
{
    return sizeof(pq5_holddown);
}

/* Gives the zone's failures in the current period. */
static unsigned add_failures(pq5_holddown *holddown, pq5_bytes zone, time_t now, unsigned added)
{
    uint8_t storage[PQ5_DNAME_MAX_SIZE];
    pq5_bytes canonical = pq5_dname_lower(zone, storage);
    record current = {.expiry = now + PQ5_HOLDDOWN_SECONDS};
    pq5_sha256(&canonical, 1, current.zone_digest);
    record *slot = &holddown->slots[pq5_read_u32(current.zone_digest) % SLOTS];

    pthread_mutex_lock(&holddown->lock);
    if (now < slot->expiry && memcmp(slot->zone_digest, current.zone_digest, PQ5_SHA256_SIZE) == 0)
        current = *slot;
    current.failures += added;
    if (added)
        *slot = current;
    pthread_mutex_unlock(&holddown->lock);
    return current.failures;
}

void pq5_holddown_note_failure(pq5_holddown *holddown, pq5_bytes zone, time_t now)
{
    add_failures(holddown, zone, now, 1);
}

bool pq5_holddown_is_held(pq5_holddown *holddown, pq5_bytes zone, time_t now)
{
    return add_failures(holddown, zone, now, 0) >= PQ5_HOLDDOWN_FAILURES;
}

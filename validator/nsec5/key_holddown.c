#include "validator/nsec5/key_holddown.h"

/* A zone may push out another, which costs that one a few more fetches. */
#define ZONES 512

typedef struct {
    time_t expiry;
    unsigned failures;
} period;

pq5_holddown *pq5_holddown_create(void)
{
    return pq5_lru_create(ZONES, sizeof(period));
}

void pq5_holddown_free(pq5_holddown *holddown)
{
    pq5_lru_destroy(holddown);
}

size_t pq5_holddown_memory(void)
{
    return ZONES * (PQ5_LRU_ENTRY_OVERHEAD + sizeof(period));
}

static void add_failure(void *value, const void *context)
{
    period *current = value;
    time_t now = *(const time_t *)context;
    if (now >= current->expiry)
        *current = (period){.expiry = now + PQ5_HOLDDOWN_SECONDS};
    current->failures++;
}

void pq5_holddown_note_failure(pq5_holddown *holddown, pq5_bytes zone, time_t now)
{
    pq5_lru_key key = pq5_lru_key_of_name(zone);
    pq5_lru_update(holddown, &key, add_failure, &now);
}

bool pq5_holddown_is_held(pq5_holddown *holddown, pq5_bytes zone, time_t now)
{
    pq5_lru_key key = pq5_lru_key_of_name(zone);
    period current;
    return pq5_lru_get(holddown, &key, &current) && now < current.expiry &&
           current.failures >= PQ5_HOLDDOWN_FAILURES;
}

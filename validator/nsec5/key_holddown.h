/* Stops NSEC5KEY fetches for a zone whose last few were in vain. Thread-safe. */
#ifndef PQ5_VALIDATOR_NSEC5_KEY_HOLDDOWN_H
#define PQ5_VALIDATOR_NSEC5_KEY_HOLDDOWN_H

#include <time.h>

#include "dns/lru_table.h"

#define PQ5_HOLDDOWN_FAILURES 3
#define PQ5_HOLDDOWN_SECONDS 5

typedef pq5_lru_table pq5_holddown;

pq5_holddown *pq5_holddown_create(void);
void pq5_holddown_free(pq5_holddown *holddown);
size_t pq5_holddown_memory(void);

void pq5_holddown_note_failure(pq5_holddown *holddown, pq5_bytes zone, time_t now);
bool pq5_holddown_is_held(pq5_holddown *holddown, pq5_bytes zone, time_t now);

#endif

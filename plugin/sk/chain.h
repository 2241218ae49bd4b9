/* Where a zone stands in the chain of tickets. The zones given back borrow the name passed in. */
#ifndef PQ5_PLUGIN_SK_CHAIN_H
#define PQ5_PLUGIN_SK_CHAIN_H

#include "plugin/sk/feature.h"

typedef struct {
    pq5_bytes zone;  /* the ticket's; empty for no ticket */
    bool configured; /* and then it may have expired */
    pq5_sk_credential credential;
} pq5_sk_holding;

/* The ticket of the zone, else of its closest ancestor that has one. None where the chain has
 * ended above it, or never began. */
pq5_sk_holding pq5_sk_closest_ticket(pq5_sk_state *state, pq5_bytes zone, int64_t now);

/* The first configured ticket on the way from a zone down to a name. */
pq5_sk_holding pq5_sk_ticket_ahead(pq5_sk_state *state, pq5_bytes zone, pq5_bytes name);

#endif

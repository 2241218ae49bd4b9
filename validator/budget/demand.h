/* Who has lately asked one thread for how much validation time. Each client, network and zone adds
 * to two cells of a table and counts as the smaller (a count-min sketch), so any number of them fit
 * and none can be pushed out. */
#ifndef PQ5_VALIDATOR_BUDGET_DEMAND_H
#define PQ5_VALIDATOR_BUDGET_DEMAND_H

#include "crypto/bytes.h"

typedef struct pq5_demand pq5_demand;

/* Keyed hashes of who is behind a query; 0 for nobody. */
typedef struct {
    uint64_t client, network, zone;
} pq5_cause;

/* NULL on failure. Release it with free. */
pq5_demand *pq5_demand_new(void);

/* An empty key stands for nobody. The client's is from pq5_client_key. */
void pq5_cause_set_client(pq5_cause *cause, const pq5_demand *demand, pq5_bytes key);
void pq5_cause_set_zone(pq5_cause *cause, const pq5_demand *demand, pq5_bytes key);

/* What was added counts half as much after every half second. */
void pq5_demand_add(pq5_demand *demand, pq5_cause cause, uint64_t ns, uint64_t now_ns);

/* What it takes to check one answer of the zone, by the answers that were noted. */
uint64_t pq5_demand_expected_ns(const pq5_demand *demand, pq5_cause cause);
void pq5_demand_note_answer(pq5_demand *demand, pq5_cause cause, uint64_t ns);

/* Parts of the whole demand, above 0 and up to 1. The client's is the mean of its own and its
 * network's. */
typedef struct {
    double client, zone;
} pq5_shares;

pq5_shares pq5_demand_shares(const pq5_demand *demand, pq5_cause cause);

/* A rank for the backlog. The larger share counts most, so that a flood is heavy whether it has one
 * client or one zone. The smaller sets apart the light clients of a flooded zone, and the other
 * zones of a forwarder that passes on a flood. */
uint8_t pq5_shares_rank(pq5_shares shares);

#endif

/* A zone ready to be served: its records, its chain, and the NSEC5 proofs of its names. */
#ifndef PQ5_AUTHORITY_SERVE_SERVED_ZONE_H
#define PQ5_AUTHORITY_SERVE_SERVED_ZONE_H

#include "authority/chain/chain.h"
#include "authority/serve/nsec5_keys.h"

typedef struct {
    pq5_zone zone;
    pq5_chain chain;    /* empty in an unsigned zone */
    unsigned flaws;     /* see flaws.h */
    pq5_prover *prover; /* this and the rest for NSEC5 only */
    size_t proof_size;
    uint8_t *proofs; /* for each name, its hash and then its proof */
} pq5_served_zone;

/* Takes over an indexed zone, whatever the outcome. Reports a failure and gives NULL. `previous` is
 * NULL or the version that this one is to replace, which lends its proofs. */
pq5_served_zone *pq5_served_zone_make(pq5_zone *zone, const pq5_nsec5_keys *keys,
                                      const pq5_served_zone *previous, unsigned tolerated_flaws);
void pq5_served_zone_free(pq5_served_zone *served);

/* The stored proof of a name that is not occluded, in an NSEC5 zone. */
void pq5_served_zone_proof(const pq5_served_zone *served, const pq5_node *node,
                           pq5_vrf_proof *proof);

#endif

/* A file that was cut short may still parse. These are the signs of it. */
#ifndef PQ5_AUTHORITY_SERVE_FLAWS_H
#define PQ5_AUTHORITY_SERVE_FLAWS_H

#include "authority/chain/chain.h"

/* Gives a bit for each kind of flaw that the zone has. Warns of the `tolerated` ones, and stops at
 * the first other, which it reports as an error. */
unsigned pq5_zone_find_flaws(const pq5_zone *zone, const pq5_chain *chain, unsigned tolerated);

#endif

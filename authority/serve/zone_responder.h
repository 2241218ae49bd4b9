/* The responder that answers from zones in memory. */
#ifndef PQ5_AUTHORITY_SERVE_ZONE_RESPONDER_H
#define PQ5_AUTHORITY_SERVE_ZONE_RESPONDER_H

#include "authority/net/responder.h"
#include "authority/serve/nsec5_keys.h"
#include "authority/zone/zone.h"

#include <time.h>

/* Borrows the paths. Reports a failure and gives NULL. */
pq5_responder *pq5_zone_responder_create(char *const *paths, size_t count,
                                         const pq5_key_sources *keys);
void pq5_zone_responder_destroy(pq5_responder *responder);

/* Reads keys and zones again while workers go on answering. A zone whose file is bad stays as it
 * was. For one thread only. */
void pq5_zone_responder_reload(pq5_responder *responder);

/* Adds a zone that has no file, before any query comes. It gets SERVFAIL until it has a version,
 * and whenever that has expired. Reports a zone that is there already. */
bool pq5_zone_responder_await(pq5_responder *responder, pq5_bytes apex);

/* The rest are for one thread for each such zone. This one takes over the indexed zone, and serves
 * it unless it reports why not. A `strict` one may have no flaw. */
bool pq5_zone_responder_adopt(pq5_responder *responder, pq5_zone *zone, time_t expiry, bool strict);
void pq5_zone_responder_set_expiry(pq5_responder *responder, pq5_bytes apex, time_t expiry);

/* The version in use, or NULL. */
const pq5_zone *pq5_zone_responder_zone(pq5_responder *responder, pq5_bytes apex);

/* Logs how many queries and online NSEC5 proofs there have been. */
void pq5_zone_responder_report(const pq5_responder *responder);

#endif

/* The responder that answers from zone files. */
#ifndef PQ5_AUTHORITY_SERVE_ZONE_RESPONDER_H
#define PQ5_AUTHORITY_SERVE_ZONE_RESPONDER_H

#include "authority/net/responder.h"
#include "authority/serve/nsec5_keys.h"

/* Borrows the paths. Reports a failure and gives NULL. */
pq5_responder *pq5_zone_responder_create(char *const *paths, size_t count,
                                         const pq5_key_sources *keys);
void pq5_zone_responder_destroy(pq5_responder *responder);

/* Reads keys and zones again while workers go on answering. A zone whose file is bad stays as it
 * was. For one thread only. */
void pq5_zone_responder_reload(pq5_responder *responder);

/* Logs how many queries and online NSEC5 proofs there have been. */
void pq5_zone_responder_report(const pq5_responder *responder);

#endif

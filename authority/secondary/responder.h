/* The responder that takes NOTIFY (RFC 1996) for the secondary zones, and owns their threads. */
#ifndef PQ5_AUTHORITY_SECONDARY_RESPONDER_H
#define PQ5_AUTHORITY_SECONDARY_RESPONDER_H

#include "authority/secondary/follower.h"

/* Other queries go to `source`, and the zones to the zone responder `zones`. Borrows the paths in
 * the settings. Reports a failure and gives NULL. */
pq5_responder *pq5_secondary_responder_create(pq5_responder *source, pq5_responder *zones,
                                              const pq5_secondary_settings *settings, size_t count);
void pq5_secondary_responder_destroy(pq5_responder *responder);

/* Starts the threads. Reports a failure. */
bool pq5_secondary_responder_start(pq5_responder *responder);

/* Asks each primary now. */
void pq5_secondary_responder_refresh(pq5_responder *responder);

#endif

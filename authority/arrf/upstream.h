/* A responder that relays each query to another name server, over the transport it came by.
 * That server sees our address, which it may trust, so nothing but authoritative data gets through.
 */
#ifndef PQ5_AUTHORITY_ARRF_UPSTREAM_H
#define PQ5_AUTHORITY_ARRF_UPSTREAM_H

#include "authority/net/responder.h"
#include "authority/zone/name.h"

/* Borrows the zones; with none, any name is relayed. NULL without memory. */
pq5_responder *pq5_upstream_create(const struct sockaddr_storage *server, const pq5_name *zones,
                                   size_t zone_count, unsigned workers);
void pq5_upstream_destroy(pq5_responder *responder);

#endif

/* A responder that relays each query to another name server, over the transport it came by. */
#ifndef PQ5_AUTHORITY_ARRF_UPSTREAM_H
#define PQ5_AUTHORITY_ARRF_UPSTREAM_H

#include "authority/net/responder.h"

/* NULL without memory. */
pq5_responder *pq5_upstream_create(const struct sockaddr_storage *server, unsigned workers);
void pq5_upstream_destroy(pq5_responder *responder);

#endif

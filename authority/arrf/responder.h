/* Serves another responder's large answers as ARRF fragments. Queries that do not offer ARRF pass
 * through untouched. */
#ifndef PQ5_AUTHORITY_ARRF_RESPONDER_H
#define PQ5_AUTHORITY_ARRF_RESPONDER_H

#include "authority/net/responder.h"

#define PQ5_ARRF_CACHE_BYTES ((size_t)32 << 20)

/* Borrows the source. NULL without memory. */
pq5_responder *pq5_arrf_responder_create(pq5_responder *source, unsigned workers,
                                         size_t cache_bytes);
void pq5_arrf_responder_destroy(pq5_responder *responder);

#endif

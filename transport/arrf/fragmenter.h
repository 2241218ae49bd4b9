/* Cutting an answer into the replies to ARRF requests. */
#ifndef PQ5_TRANSPORT_ARRF_FRAGMENTER_H
#define PQ5_TRANSPORT_ARRF_FRAGMENTER_H

#include "transport/arrf/wire.h"

/* Borrows the answer. */
typedef struct {
    pq5_bytes answer;
    pq5_arrf_layout layout; /* set unless the answer fits */
    bool fits;
} pq5_arrf_fragmenter;

/* The answer's ID should be zero, so that building it again gives the same digest. The limit is
 * the size of the largest datagram, at least 512. */
pq5_arrf_fragmenter pq5_arrf_cut(pq5_bytes answer, pq5_bytes question, size_t limit);

/* The reply for an index, less its cookie. An answer that fits has no fragments. */
pq5_arrf_reply pq5_arrf_fragment(const pq5_arrf_fragmenter *fragmenter, uint16_t index);

#endif

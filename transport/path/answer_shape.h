/* What a whole answer tells about whether it, and others from its zone, fit a datagram. */
#ifndef PQ5_TRANSPORT_PATH_ANSWER_SHAPE_H
#define PQ5_TRANSPORT_PATH_ANSWER_SHAPE_H

#include "dns/message.h"

typedef struct {
    size_t size;
    size_t essential_size;    /* less what servers may leave out silently (RFC 2181 section 9) */
    size_t limit;             /* the smaller of the two sides' UDP sizes */
    bool signature_too_large; /* the zone's signatures alone exceed the limit */
} pq5_answer_shape;

/* False for a malformed message. */
bool pq5_answer_shape_of(pq5_bytes answer, size_t advertised_size, pq5_answer_shape *shape);

#endif

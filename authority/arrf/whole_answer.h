/* Getting an answer in full from a responder that may truncate it, as an upstream server does. */
#ifndef PQ5_AUTHORITY_ARRF_WHOLE_ANSWER_H
#define PQ5_AUTHORITY_ARRF_WHOLE_ANSWER_H

#include "authority/net/responder.h"
#include "transport/arrf/wire.h"

typedef struct {
    pq5_responder *source;
    pq5_request request;
    pq5_reply reply;
    bool last_attempt;
    uint8_t query[PQ5_ARRF_MAX_QUERY_SIZE];
} pq5_whole_answer_fetch;

/* Asks over UDP, so that the source may leave out what is optional; after truncation over TCP; and
 * if that fails, over UDP with the largest size. The request's message is copied, and must fit
 * `query`. The fetch must live until the reply is delivered, which may still be truncated. */
void pq5_fetch_whole_answer(pq5_whole_answer_fetch *fetch, pq5_responder *source,
                            const pq5_request *request, pq5_reply reply);

#endif

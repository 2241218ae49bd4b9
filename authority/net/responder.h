/* What stands between the sockets and the source of answers. Responders can wrap one another. */
#ifndef PQ5_AUTHORITY_NET_RESPONDER_H
#define PQ5_AUTHORITY_NET_RESPONDER_H

#include <sys/socket.h>

#include "authority/net/query.h"

struct event_base;

typedef struct {
    pq5_bytes message; /* without TCP's length prefix */
    pq5_query query;   /* the parsed message; query.error may be set */
    struct sockaddr_storage client;
    bool over_tcp;
    unsigned worker;           /* which thread asks, from 0 */
    struct event_base *events; /* that thread's loop */
} pq5_request;

/* Takes the whole answer, which it only borrows. An empty answer sends nothing. The socket loop
 * truncates an answer that is too large for its UDP query. */
typedef struct {
    void (*deliver)(void *context, pq5_bytes answer);
    void *context;
} pq5_reply;

typedef struct pq5_responder pq5_responder;
struct pq5_responder {
    /* Runs on every worker at once. Delivers exactly once, now or later, on the same thread.
     * The request lives until then. */
    void (*respond)(pq5_responder *self, const pq5_request *request, pq5_reply reply);

    /* May be NULL. Runs on each worker as it ends, and delivers all that it still owes there. */
    void (*stop_worker)(pq5_responder *self, unsigned worker);
};

/* Delivers a response without records. `flags` may hold AA and TC; `rcode` may be extended. */
void pq5_reply_empty(const pq5_request *request, pq5_reply reply, uint16_t flags, unsigned rcode);

#endif

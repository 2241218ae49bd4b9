/* One thread of the server, as its UDP and TCP sides see it. */
#ifndef PQ5_AUTHORITY_NET_WORKER_H
#define PQ5_AUTHORITY_NET_WORKER_H

#include "authority/net/responder.h"

#include <event2/event.h>

typedef struct pq5_connections pq5_connections;

typedef struct {
    unsigned index;
    struct event_base *events;
    pq5_responder *responder;
    pq5_connections *connections;
} pq5_worker;

/* Callbacks for readable listening sockets. The context is the worker. */
void pq5_on_datagrams(evutil_socket_t socket, short what, void *context);
void pq5_on_connection(evutil_socket_t socket, short what, void *context);

/* The TCP connections of all workers. One more than `limit` closes the longest idle. A connection
 * has `timeout` seconds to send each query, and to take each answer. */
pq5_connections *pq5_connections_create(unsigned limit, unsigned timeout);

/* Once the workers have stopped, but before their event loops are freed. */
void pq5_connections_destroy(pq5_connections *all);

#endif

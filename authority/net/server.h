/* The threads that pass queries from sockets to a responder. */
#ifndef PQ5_AUTHORITY_NET_SERVER_H
#define PQ5_AUTHORITY_NET_SERVER_H

#include "authority/net/listener.h"
#include "authority/net/responder.h"

typedef struct {
    pq5_listener *listeners;
    size_t listener_count;
    unsigned workers, tcp_connections, tcp_timeout;
    bool with_tcp;
} pq5_server_settings;

typedef struct pq5_server pq5_server;

/* Opens the listeners. Borrows both arguments. Reports a failure and gives NULL. */
pq5_server *pq5_server_start(const pq5_server_settings *settings, pq5_responder *responder);
void pq5_server_stop(pq5_server *server);

#endif

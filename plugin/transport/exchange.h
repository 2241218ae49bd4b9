/* What the transport glue keeps for one serviced_query. */
#ifndef PQ5_PLUGIN_TRANSPORT_EXCHANGE_H
#define PQ5_PLUGIN_TRANSPORT_EXCHANGE_H

#include "plugin/transport/feature.h"
#include "plugin/transport/hooks.h"
#include "services/outside_network.h"
#include "sldns/sbuffer.h"
#include "util/module.h"

typedef enum {
    PQ5_ROUTE_OPEN, /* nothing has been sent */
    PQ5_ROUTE_UDP,
    PQ5_ROUTE_TCP_FIRST,
    PQ5_ROUTE_TCP,      /* after a truncated reply */
    PQ5_ROUTE_TCP_ONLY, /* by configuration */
    PQ5_ROUTE_REASSEMBLED,
} pq5_route;

/* Lives in the serviced_query's region. */
typedef struct pq5_exchange {
    struct serviced_query *query;
    struct module_env *env;
    const struct pq5_network *network;
    pq5_transport_state *shared;
    uint64_t path_key; /* 0 until it is needed */
    pq5_route route;
    bool path_known; /* when the route was chosen */
    bool forecast_large;
    bool delivered;
    struct {
        pq5_tcp_attempt attempt;
        int timeout_ms;
        bool pending;        /* handed to Unbound, and no attempt has ended since */
        const char *failure; /* completes "TCP to ADDRESS" */
    } tcp;
    struct {
        bool wanted;  /* the next UDP query is to offer ARRF */
        bool offered; /* the last one did */
        unsigned restarts;
        pq5_bytes query; /* as last sent, less the option */
        pq5_arrf_request request;
        size_t expected_fragments;
        struct pq5_transfer *transfer; /* NULL while only the ordinary query is out */
    } arrf;
} pq5_exchange;

static inline pq5_bytes pq5_buffer_bytes(sldns_buffer *buffer)
{
    return pq5_bytes_of(sldns_buffer_begin(buffer), sldns_buffer_limit(buffer));
}

static inline int64_t pq5_exchange_now(const pq5_exchange *exchange)
{
    return *exchange->query->outnet->now_secs;
}

/* Name, type and class, as sent. */
pq5_bytes pq5_exchange_wire_question(const pq5_exchange *exchange);
pq5_question pq5_exchange_question(const pq5_exchange *exchange);

/* Whether the server is asked to recurse. */
bool pq5_exchange_is_forwarded(const pq5_exchange *exchange);

/* A keyed hash of the server's address. */
uint64_t pq5_exchange_server_hash(const pq5_exchange *exchange);

/* A path that these return is locked until it is released. Finding may give NULL. Claiming adds
 * the path if need be, and renews its lifetime. */
pq5_path *pq5_exchange_find_path(pq5_exchange *exchange);
pq5_path *pq5_exchange_claim_path(pq5_exchange *exchange);
void pq5_exchange_release_path(const pq5_exchange *exchange);

/* Sends the query anew, from the event loop, when none of it is pending. */
void pq5_exchange_resend(pq5_exchange *exchange, pq5_route route);

/* Whether the message answers the question with data or a denial, not with an error. */
bool pq5_exchange_is_answered_by(const pq5_exchange *exchange, pq5_bytes message);

/* forecast.c. Whether the zone's algorithms leave no room for the answer in a datagram. */
bool pq5_forecast_is_large(const pq5_exchange *exchange);

/* tcp.c. Both return true if the serviced_query has been sent on or finished. */
bool pq5_tcp_send(pq5_exchange *exchange);
bool pq5_tcp_refuse_if_futile(pq5_exchange *exchange);
bool pq5_tcp_has_room(const pq5_exchange *exchange);

/* failure.c. NULL while no exchange that TCP has failed is being delivered. */
void pq5_failure_set_current(const pq5_exchange *exchange);

#endif

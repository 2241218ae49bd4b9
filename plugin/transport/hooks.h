/* TCP first and ARRF. An exchange is our part of one serviced_query. */
#ifndef PQ5_PLUGIN_TRANSPORT_HOOKS_H
#define PQ5_PLUGIN_TRANSPORT_HOOKS_H

#include <stdbool.h>

struct comm_point;
struct comm_reply;
struct edns_option;
struct iter_qstate;
struct module_env;
struct module_qstate;
struct serviced_query;
struct sldns_buffer;
struct waiting_tcp;

/* Functions of outside_network.c. We cannot link to them, as the replay tests replace that file. */
struct pq5_network {
    int (*send_tcp)(struct serviced_query *query, struct sldns_buffer *scratch);
    void (*finish)(struct serviced_query *query, int error, struct comm_point *point,
                   struct comm_reply *reply);
};

/* NULL without memory, and the query then goes as in stock Unbound: every hook takes NULL. */
struct pq5_exchange *pq5_exchange_create(struct serviced_query *query, struct module_env *env,
                                         const struct pq5_network *network);
void pq5_exchange_delete(struct pq5_exchange *exchange);

/* A hook that returns true has taken over, and the serviced_query may be gone. */

/* The query's timer has fired: it is to be sent, or sent again. */
bool pq5_exchange_start(struct pq5_exchange *exchange);

/* Just before and after the UDP query is sent. */
void pq5_exchange_offer_arrf(struct pq5_exchange *exchange, struct sldns_buffer *packet);
void pq5_exchange_udp_sent(struct pq5_exchange *exchange);

/* Before Unbound looks at a UDP reply, and once it has found that TC is set. */
bool pq5_exchange_udp_reply(struct pq5_exchange *exchange, struct sldns_buffer *packet);
bool pq5_exchange_truncated(struct pq5_exchange *exchange, struct comm_point *point,
                            struct comm_reply *reply);

/* In milliseconds. */
int pq5_exchange_tcp_timeout(struct pq5_exchange *exchange, int configured);
bool pq5_exchange_tcp_done(struct pq5_exchange *exchange, struct comm_point *point, int error);

/* A connection is being opened for the query, and a query has been written. Both may reset its
 * timer. */
void pq5_tcp_connecting(struct waiting_tcp *query);
void pq5_tcp_written(struct waiting_tcp *query);

/* Before each of the serviced_query's callbacks. */
void pq5_exchange_deliver(struct pq5_exchange *exchange, int error);

/* Takes the replies to fragment requests. */
int pq5_arrf_fragment_callback(struct comm_point *point, void *request, int error,
                               struct comm_reply *reply);

/* The iterator got no reply. If TCP is the cause, keeps a text that says so. */
void pq5_transport_note_failure(struct module_qstate *qstate, struct iter_qstate *iq);

/* The iterator gives up. Its state may be NULL. */
void pq5_transport_report_failure(struct module_qstate *qstate, const struct iter_qstate *iq);

/* Reports a failure of the network. The text lives as long as the query. */
void pq5_transport_add_error(struct module_qstate *qstate, const char *text);

/* Adds the extended error for a reported failure, if any, to a client's SERVFAIL. */
void pq5_transport_attach_failure(struct module_qstate *qstate, struct edns_option **options);

/* Forgets what was learned about all servers. */
void pq5_transport_flush(struct module_env *env);

#endif

/* Fetching the fragments of one answer. Each request is a pending query of its own, with a fresh
 * ID and port, and none of them affects Unbound's round-trip times or its view of EDNS. */
#ifndef PQ5_PLUGIN_TRANSPORT_TRANSFER_H
#define PQ5_PLUGIN_TRANSPORT_TRANSFER_H

#include "plugin/transport/exchange.h"

/* Right after the ordinary query: asks for the fragments that its answer will probably have. */
void pq5_transfer_request_expected(pq5_exchange *exchange);

/* Takes over the serviced_query, to finish it or to send it again. */
void pq5_transfer_receive_map(pq5_exchange *exchange, struct comm_point *point,
                              struct comm_reply *reply);

/* Abandons the exchange's transfer, if it has one. */
void pq5_transfer_end(pq5_exchange *exchange);

#endif

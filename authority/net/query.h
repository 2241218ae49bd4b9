/* Reading a query. Pure functions of untrusted bytes. */
#ifndef PQ5_AUTHORITY_NET_QUERY_H
#define PQ5_AUTHORITY_NET_QUERY_H

#include "dns/packet.h"

#define PQ5_OPCODE_MASK 0x7800
#define PQ5_QUERY_BADVERS 16

/* The largest datagram that the server sends, and the size that it advertises. */
#define PQ5_SERVER_UDP_SIZE 1232

/* Borrows the message. */
typedef struct {
    uint16_t id, flags;
    unsigned error; /* 0, or the RCODE that it earns: FORMERR, NOTIMP or BADVERS */
    pq5_bytes name; /* in the client's letter case; empty if the question is unreadable */
    uint16_t type, dns_class;
    bool has_edns, dnssec_ok;
    uint16_t udp_size; /* as advertised, but at least 512 */
    pq5_bytes options; /* the OPT record's RDATA, well-formed */
} pq5_query;

/* False for what deserves no reply: a response, or less than a header. */
PQ5_MUST_USE bool pq5_query_parse(pq5_bytes message, pq5_query *query);

/* Like pq5_records_of, for a message with a header and any number of questions. */
pq5_record_cursor pq5_records_past_questions(pq5_bytes message);

/* The largest reply that may go to this query over UDP. */
size_t pq5_query_udp_limit(const pq5_query *query);

/* Ends a response with the OPT record that the query calls for, if any. */
void pq5_query_put_opt(pq5_packet *packet, const pq5_query *query, unsigned rcode);

#endif

/* SK-DNSSEC's EDNS option, in queries and replies. docs/sk-dnssec.md has the format. */
#ifndef PQ5_TRANSPORT_SK_WIRE_H
#define PQ5_TRANSPORT_SK_WIRE_H

#include "dns/dname.h"
#include "dns/edns.h"
#include "transport/sk/referral.h"
#include "transport/sk/ticket.h"

#define PQ5_SK_OPTION 65231
#define PQ5_SK_NONCE_SIZE 16

/* Of the option's value, in either direction. */
#define PQ5_SK_OPTION_MAX_SIZE                                                                     \
    (1 + PQ5_DNAME_MAX_SIZE + sizeof(pq5_sk_ticket) + sizeof(pq5_sk_wrapped_key) + PQ5_SK_MAC_SIZE)

/* What ties a reply to its query. Both sides keep it in between. */
typedef struct {
    pq5_sk_credential credential;
    uint8_t query_mac[PQ5_SK_MAC_SIZE];
} pq5_sk_exchange;

/* Writes the option's value into an empty packet, and completes the exchange. `question` is name,
 * type and class. */
bool pq5_sk_write_query(pq5_sk_exchange *exchange, pq5_bytes zone, pq5_bytes question,
                        pq5_packet *value);

/* Borrows the option's value. */
typedef struct {
    pq5_bytes value, zone;
    pq5_sk_ticket ticket;
} pq5_sk_query;

PQ5_MUST_USE bool pq5_sk_parse_query(pq5_bytes value, pq5_sk_query *query);

/* True if the ticket's holder asks this question. The caller checks expiry and scope. */
PQ5_MUST_USE bool pq5_sk_open_query(const pq5_sk_query *query, const pq5_sk_master *master,
                                    pq5_bytes question, pq5_sk_exchange *exchange);

/* A ticket for a child zone. */
typedef struct {
    pq5_bytes zone; /* empty for no grant */
    pq5_sk_credential credential;
} pq5_sk_grant;

/* Appends the option to a reply that has a question and ends with its OPT record. */
bool pq5_sk_seal_reply(const pq5_sk_exchange *exchange, const pq5_sk_grant *grant,
                       pq5_packet *reply);

typedef enum {
    PQ5_SK_AUTHENTIC,
    PQ5_SK_NO_MAC,
    PQ5_SK_BAD_MAC,
    PQ5_SK_BAD_GRANT, /* not for the referral's cut, longer-lived than the parent's, or damaged */
} pq5_sk_verdict;

/* The grant's zone borrows the reply. */
PQ5_MUST_USE pq5_sk_verdict pq5_sk_open_reply(const pq5_sk_exchange *exchange, pq5_bytes reply,
                                              pq5_sk_grant *grant);

#endif

/* SK-DNSSEC. Without --enable-sk-dnssec these hooks do nothing. */
#ifndef PQ5_PLUGIN_SK_HOOKS_H
#define PQ5_PLUGIN_SK_HOOKS_H

#include <stdbool.h>

struct edns_option;
struct iter_qstate;
struct module_qstate;
struct sldns_buffer;

typedef enum {
    PQ5_SK_SEND,
    PQ5_SK_START_OVER, /* the iterator's state has been reset for it */
    PQ5_SK_GIVE_UP,
} pq5_sk_step;

#ifdef PQ5_SK_DNSSEC

/* Whether the delegation that the iterator took from the cache must be fetched from the parent. */
bool pq5_sk_lacks_ticket(struct module_qstate *qstate, const struct iter_qstate *iq);

/* Around the sending of a query, which gets the option if it needs one. */
pq5_sk_step pq5_sk_before_query(struct module_qstate *qstate, struct iter_qstate *iq);
void pq5_sk_after_query(struct module_qstate *qstate, const struct iter_qstate *iq);

/* Whether a query with these options must never be sent without EDNS. */
bool pq5_sk_needs_edns(const struct edns_option *options);

/* False if the reply is to be dropped: before it is parsed, and once it is in iq->response. */
bool pq5_sk_accepts_packet(struct module_qstate *qstate, struct iter_qstate *iq,
                           struct sldns_buffer *packet);
bool pq5_sk_accepts_response(struct module_qstate *qstate, struct iter_qstate *iq);

/* The iterator gives up. Its state may be NULL. */
void pq5_sk_report_failure(struct module_qstate *qstate, const struct iter_qstate *iq);

/* Whether the text of an error comes from that report. */
bool pq5_sk_reported(const char *text);

#else

#define pq5_sk_lacks_ticket(qstate, iq) false
#define pq5_sk_before_query(qstate, iq) PQ5_SK_SEND
#define pq5_sk_after_query(qstate, iq) ((void)0)
#define pq5_sk_needs_edns(options) false
#define pq5_sk_accepts_packet(qstate, iq, packet) true
#define pq5_sk_accepts_response(qstate, iq) true
#define pq5_sk_report_failure(qstate, iq) ((void)0)
#define pq5_sk_reported(text) false

#endif

#endif

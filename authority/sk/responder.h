/* The responder that adds SK-DNSSEC to another's answers. */
#ifndef PQ5_AUTHORITY_SK_RESPONDER_H
#define PQ5_AUTHORITY_SK_RESPONDER_H

#include "authority/net/responder.h"
#include "authority/sk/arguments.h"

/* Borrows both. Reports a failure and gives NULL. */
pq5_responder *pq5_sk_responder_create(pq5_responder *source, const pq5_sk_settings *settings);
void pq5_sk_responder_destroy(pq5_responder *responder);

/* Reads the keys again while workers go on answering. If one is bad, all stay as they were: a
 * child whose key went missing would lose its protection. For one thread only. */
void pq5_sk_responder_reload(pq5_responder *responder);

/* Logs the counts of authenticated replies, tickets issued and tickets rejected. */
void pq5_sk_responder_report(pq5_responder *responder);

#endif

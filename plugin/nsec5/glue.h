/* What the NSEC5 glue files share. */
#ifndef PQ5_PLUGIN_NSEC5_GLUE_H
#define PQ5_PLUGIN_NSEC5_GLUE_H

#include "config.h"

#include "services/cache/dns.h"
#include "sldns/rrdef.h"
#include "util/data/msgreply.h"
#include "util/module.h"
#include "util/regional.h"
#include "validator/val_kentry.h"
#include "validator/val_utils.h"
#include "validator/validator.h"

#include "plugin/core/rrset_view.h"
#include "plugin/nsec5/hooks.h"
#include "validator/nsec5/key_holddown.h"
#include "validator/nsec5/proof_check.h"

/* The feature's state. Refetches are held apart: stale denials must not keep a key set out. */
typedef struct {
    pq5_holddown *fetches, *refetches;
} pq5_nsec5_holddowns;

typedef struct {
    struct ub_packed_rrset_key *keys; /* the last set that this query fetched and verified */
    pq5_bytes refetched_zone;
    pq5_bytes failed_zone; /* the next three are about this zone alone */
    const char *failure;   /* of the last fetch */
    unsigned failures;
    struct sock_list *failed_servers;
    pq5_holddown *charged; /* where a fetch in vain is noted; NULL if another query began it */
} pq5_key_lookup;

/* One query's state, in its region. It outlives the validator's restarts. */
typedef struct pq5_nsec5_query {
    pq5_proof_allowance allowance;
    pq5_key_lookup lookup;
    struct pq5_kept_proof *kept_proofs;
    struct sock_list *ds_origin; /* of the DS denial that waits for the key */
} pq5_nsec5_query;

/* One message, to be judged with the keys in vq->key_entry. */
typedef struct {
    struct module_qstate *qstate;
    struct val_qstate *vq;
    struct reply_info *signed_part; /* has the NSEC5 records */
    struct reply_info *message;     /* has the proofs */
    bool may_fetch;                 /* false in a subquery's callback, where the mesh is busy */
} pq5_nsec5_case;

typedef struct {
    bool waiting;
    pq5_denial denial;
    const char *failure; /* set where it is bogus */
} pq5_nsec5_outcome;

static inline pq5_bytes pq5_zone_of(const struct val_qstate *vq)
{
    return pq5_bytes_of(vq->key_entry->name, vq->key_entry->namelen);
}

/* judge.c. The outcome points into the worker's scratch region. */
pq5_nsec5_outcome pq5_nsec5_judge(const pq5_nsec5_case *nsec5_case, const pq5_claim *claim);
void pq5_nsec5_count_verdict(pq5_denial_verdict verdict);
bool pq5_nsec5_stock_may_judge(const struct reply_info *reply);

/* Adds zone, name and failed condition to the query's error text, which it also returns. */
char *pq5_nsec5_explain(const pq5_nsec5_case *nsec5_case, pq5_bytes name,
                        const pq5_nsec5_outcome *outcome, sldns_ede_code *code);

/* keys.c. Fetch and refetch give false where no lookup is or may be started. */
struct ub_packed_rrset_key *pq5_nsec5_known_keys(const pq5_nsec5_case *nsec5_case);
bool pq5_nsec5_fetch_keys(const pq5_nsec5_case *nsec5_case);
bool pq5_nsec5_refetch_keys(const pq5_nsec5_case *nsec5_case);

/* proofs.c. Remembers the proofs that the denial used. False if out of memory. */
bool pq5_nsec5_keep_proofs(const pq5_nsec5_case *nsec5_case, const pq5_denial *denial);

#endif

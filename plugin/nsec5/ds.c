/* NSEC5 in the answer to the validator's own DS lookup, on the way down the chain of trust. */
#include "plugin/nsec5/glue.h"

#include "util/net_help.h"

#include "validator/core/algorithm_table.h"

#define REASON_SIZE 512

/* Nothing else checks this message's signatures. Gives the first failure, or NULL. */
static const char *verify_nsec5s(const pq5_nsec5_case *nsec5_case, sldns_ede_code *code,
                                 char text[REASON_SIZE])
{
    struct module_qstate *qstate = nsec5_case->qstate;
    for (size_t i = 0; i < nsec5_case->message->ns_numrrsets; i++) {
        struct ub_packed_rrset_key *rrset = pq5_authority_rrset(nsec5_case->message, i);
        char buffer[256], *reason = NULL;
        int verified = 0;
        if (pq5_rrset_type(rrset) != PQ5_TYPE_NSEC5 ||
            val_verify_rrset_entry(qstate->env, qstate->env->modinfo[qstate->curmod], rrset,
                                   nsec5_case->vq->key_entry, &reason, code, LDNS_SECTION_AUTHORITY,
                                   qstate, nsec5_case->vq, &verified, buffer,
                                   sizeof buffer) == sec_status_secure)
            continue;
        snprintf(text, REASON_SIZE, "an NSEC5 does not verify (%s)", reason ? reason : "error");
        return text;
    }
    /* A first RRSIG may have failed where a second one verified. */
    *code = LDNS_EDE_DNSSEC_BOGUS;
    return NULL;
}

static struct key_entry_key *unsigned_zone_entry(struct module_qstate *qstate,
                                                 const struct query_info *qinfo,
                                                 const pq5_denial *denial)
{
    uint32_t ttl = UINT32_MAX;
    for (size_t i = 0; i < denial->used_count; i++) {
        if (denial->used[i].ttl < ttl)
            ttl = denial->used[i].ttl;
    }
    return key_entry_create_null(qstate->region, qinfo->qname, qinfo->qname_len, qinfo->qclass, ttl,
                                 LDNS_EDE_NONE, NULL, *qstate->env->now);
}

static struct key_entry_key *bad_zone_entry(const pq5_nsec5_case *nsec5_case,
                                            const struct query_info *qinfo,
                                            const pq5_nsec5_outcome *outcome, sldns_ede_code code)
{
    struct module_qstate *qstate = nsec5_case->qstate;
    char *reason =
        pq5_nsec5_explain(nsec5_case, pq5_bytes_of(qinfo->qname, qinfo->qname_len), outcome, &code);
    return key_entry_create_bad(qstate->region, qinfo->qname, qinfo->qname_len, qinfo->qclass,
                                BOGUS_KEY_TTL, code, reason, *qstate->env->now);
}

/* Unbound saves a message that has to wait, but not the server to avoid should it be bogus. */
static void track_origin(struct module_qstate *qstate, struct val_qstate *vq,
                         const struct module_qstate *subquery, const pq5_nsec5_outcome *outcome)
{
    if (outcome->waiting && subquery) {
        vq->nsec5->ds_origin = NULL;
        sock_list_merge(&vq->nsec5->ds_origin, qstate->region, subquery->reply_origin);
    } else if (outcome->failure && !subquery && vq->nsec5) {
        sock_list_merge(&vq->chain_blacklist, qstate->region, vq->nsec5->ds_origin);
    }
}

pq5_nsec5_progress pq5_nsec5_validate_no_ds(struct module_qstate *qstate, struct val_qstate *vq,
                                            pq5_ds_denial *denial)
{
    struct reply_info *reply = denial->msg->rep;
    if (!pq5_nsec5_enabled() || !pq5_authority_find(reply, PQ5_TYPE_NSEC5))
        return PQ5_NSEC5_NOT_INVOLVED;

    pq5_nsec5_case nsec5_case = {qstate, vq, reply, reply, .may_fetch = !denial->subquery};
    pq5_claim claim = {PQ5_CLAIM_NODATA,
                       pq5_bytes_of(denial->qinfo->qname, denial->qinfo->qname_len),
                       .type = LDNS_RR_TYPE_DS};
    char text[REASON_SIZE];
    sldns_ede_code code = LDNS_EDE_DNSSEC_BOGUS;
    pq5_nsec5_outcome outcome = {.failure = verify_nsec5s(&nsec5_case, &code, text)};
    if (!outcome.failure)
        outcome = pq5_nsec5_judge(&nsec5_case, &claim);
    track_origin(qstate, vq, denial->subquery, &outcome);
    if (outcome.waiting)
        return PQ5_NSEC5_WAITING;
    if (outcome.failure && pq5_nsec5_stock_may_judge(reply))
        return PQ5_NSEC5_NOT_INVOLVED;

    pq5_nsec5_count_verdict(outcome.denial.verdict);
    *denial->entry = NULL;
    if (outcome.failure)
        *denial->entry = bad_zone_entry(&nsec5_case, denial->qinfo, &outcome, code);
    else if (outcome.denial.delegation)
        *denial->entry = unsigned_zone_entry(qstate, denial->qinfo, &outcome.denial);
    denial->out_of_memory = (outcome.failure || outcome.denial.delegation) && !*denial->entry;
    return PQ5_NSEC5_JUDGED;
}

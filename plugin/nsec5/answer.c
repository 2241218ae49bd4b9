/* NSEC5 in the response to a client's question, one link of a CNAME chain at a time. */
#include "plugin/nsec5/glue.h"

#include "util/net_help.h"

#include "dns/dname.h"
#include "plugin/wildcard/hooks.h"
#include "validator/core/algorithm_table.h"
#include "validator/core/meter.h"

static bool is_negative(int classification)
{
    return classification == VAL_CLASS_NAMEERROR || classification == VAL_CLASS_NODATA ||
           classification == VAL_CLASS_CNAMENOANSWER;
}

static bool has_nsec5_or_proof(const struct reply_info *reply)
{
    return pq5_authority_find(reply, PQ5_TYPE_NSEC5) ||
           pq5_authority_find(reply, PQ5_TYPE_NSEC5PROOF);
}

static pq5_bytes chased_name(const struct val_qstate *vq)
{
    return pq5_bytes_of(vq->qchase.qname, vq->qchase.qname_len);
}

/* This only picks the keys to try. A wrong pick is bogus, and none leads to a search for DS. */
void pq5_nsec5_find_signer(struct val_qstate *vq, int classification)
{
    const struct reply_info *message = vq->orig_msg->rep;
    if (!pq5_nsec5_enabled() || !is_negative(classification) || !has_nsec5_or_proof(message))
        return;
    pq5_bytes name = chased_name(vq);
    if (vq->qchase.qtype == LDNS_RR_TYPE_DS)
        name = pq5_dname_parent(name);

    /* Records above the SOA belong to an earlier link, such as a wildcard CNAME into a child. */
    struct ub_packed_rrset_key *soa = pq5_authority_find(message, LDNS_RR_TYPE_SOA);
    if (soa && !pq5_dname_is_within(name, pq5_rrset_owner(soa)))
        soa = NULL;
    for (size_t i = 0; i < message->ns_numrrsets; i++) {
        struct ub_packed_rrset_key *rrset = pq5_authority_rrset(message, i);
        pq5_bytes zone = pq5_dname_parent(pq5_rrset_owner(rrset));
        if (pq5_rrset_type(rrset) != PQ5_TYPE_NSEC5 || !pq5_dname_is_within(name, zone) ||
            (soa && zone.size < soa->rk.dname_len) ||
            (vq->signer_name && zone.size <= vq->signer_len))
            continue;
        vq->signer_name = rrset->rk.dname + (rrset->rk.dname_len - zone.size);
        vq->signer_len = zone.size;
    }
    /* With it, a response that lacks its NSEC5 records is reported as that. */
    if (!vq->signer_name && soa)
        val_find_rrset_signer(soa, &vq->signer_name, &vq->signer_len);
}

static pq5_nsec5_outcome judge_and_keep(const pq5_nsec5_case *nsec5_case, const pq5_claim *claim)
{
    pq5_nsec5_outcome outcome = pq5_nsec5_judge(nsec5_case, claim);
    if (!pq5_nsec5_keep_proofs(nsec5_case, &outcome.denial))
        return (pq5_nsec5_outcome){.failure = "out of memory"};
    return outcome;
}

/* Only where the records say something else than NXDOMAIN, not where they fail to verify. */
static bool may_be_nodata(pq5_denial_reason reason)
{
    return pq5_denial_reason_is_missing_record(reason) || reason == PQ5_DENIAL_NAME_EXISTS ||
           reason == PQ5_DENIAL_WILDCARD_EXISTS;
}

static pq5_nsec5_outcome judge_negative(const pq5_nsec5_case *nsec5_case)
{
    struct val_qstate *vq = nsec5_case->vq;
    pq5_claim nodata = {PQ5_CLAIM_NODATA, chased_name(vq), .type = vq->qchase.qtype};
    if (FLAGS_GET_RCODE(nsec5_case->message->flags) != LDNS_RCODE_NXDOMAIN)
        return judge_and_keep(nsec5_case, &nodata);

    pq5_claim nxdomain = {PQ5_CLAIM_NXDOMAIN, .name = chased_name(vq)};
    pq5_nsec5_outcome outcome = judge_and_keep(nsec5_case, &nxdomain);
    if (!outcome.failure || !may_be_nodata(outcome.denial.reason))
        return outcome;

    /* As with NSEC, a proven NODATA corrects the rcode, which nobody signs. */
    pq5_nsec5_outcome corrected = judge_and_keep(nsec5_case, &nodata);
    if (!corrected.waiting && corrected.denial.verdict != PQ5_DENIAL_SECURE)
        return outcome;
    if (!corrected.waiting) {
        FLAGS_SET_RCODE(nsec5_case->message->flags, LDNS_RCODE_NOERROR);
        FLAGS_SET_RCODE(nsec5_case->signed_part->flags, LDNS_RCODE_NOERROR);
    }
    return corrected;
}

/* Unbound itself refuses RRSIGs that disagree on the wildcard, and redirects by a wildcard DNAME.
 * The CNAME that a DNAME yields is no expansion, whatever its RRSIG says: nobody verifies that. */
static bool has_expansion_to_prove(const struct val_qstate *vq, int classification)
{
    bool found = false, redirected = false;
    for (size_t i = 0, end = pq5_link_length(vq->chase_reply, classification); i < end; i++) {
        struct ub_packed_rrset_key *rrset = vq->chase_reply->rrsets[i];
        uint8_t *encloser = NULL;
        size_t size = 0;
        bool redirects = pq5_rrset_type(rrset) == LDNS_RR_TYPE_DNAME &&
                         !pq5_dname_equal(pq5_rrset_owner(rrset), chased_name(vq));
        bool synthesised = redirected && pq5_rrset_type(rrset) == LDNS_RR_TYPE_CNAME;
        if (!val_rrset_wildcard(rrset, &encloser, &size) ||
            (encloser && (redirects || synthesised)))
            return false;
        found |= encloser != NULL;
        redirected = redirects;
    }
    return found;
}

/* An ANY answer may hold expansions of different wildcards, so each needs its own proof. */
static pq5_nsec5_outcome judge_expansions(const pq5_nsec5_case *nsec5_case, int classification)
{
    const struct reply_info *reply = nsec5_case->signed_part;
    pq5_nsec5_outcome worst = {.denial = {.verdict = PQ5_DENIAL_SECURE}};
    for (size_t i = 0, end = pq5_link_length(reply, classification); i < end; i++) {
        pq5_bytes encloser = pq5_expanded_below(reply->rrsets[i]);
        if (!encloser.data)
            continue;
        pq5_claim claim = {PQ5_CLAIM_WILDCARD_ANSWER, pq5_rrset_owner(reply->rrsets[i]),
                           .signed_labels = pq5_dname_label_count(encloser)};
        pq5_nsec5_outcome outcome = judge_and_keep(nsec5_case, &claim);
        if (outcome.waiting || outcome.failure)
            return outcome;
        if (outcome.denial.verdict < worst.denial.verdict)
            worst = outcome;
    }
    return worst;
}

static void reject(const pq5_nsec5_case *nsec5_case, const pq5_nsec5_outcome *outcome)
{
    struct reply_info *reply = nsec5_case->signed_part;
    reply->security = sec_status_bogus;
    reply->reason_bogus = LDNS_EDE_DNSSEC_BOGUS;
    pq5_nsec5_explain(nsec5_case, chased_name(nsec5_case->vq), outcome, &reply->reason_bogus);
    errinf_origin(nsec5_case->qstate, nsec5_case->qstate->reply_origin);

    /* The RRSIG of an unproven expansion is valid, but the cache must not take it as secure. */
    for (size_t i = 0; i < reply->an_numrrsets; i++) {
        if (pq5_expanded_below(reply->rrsets[i]).data)
            pq5_rrset_data(reply->rrsets[i])->security = sec_status_bogus;
    }
}

static bool needs_nsec5(const struct val_qstate *vq, int classification)
{
    if (!pq5_nsec5_enabled() || !has_nsec5_or_proof(vq->orig_msg->rep))
        return false;
    if (is_negative(classification))
        return true;
    return (classification == VAL_CLASS_POSITIVE || classification == VAL_CLASS_CNAME ||
            classification == VAL_CLASS_ANY) &&
           has_expansion_to_prove(vq, classification);
}

pq5_nsec5_progress pq5_nsec5_validate(struct module_qstate *qstate, struct val_qstate *vq,
                                      int classification)
{
    if (!needs_nsec5(vq, classification))
        return PQ5_NSEC5_NOT_INVOLVED;

    pq5_nsec5_case nsec5_case = {qstate, vq, vq->chase_reply, vq->orig_msg->rep, .may_fetch = true};
    pq5_nsec5_outcome outcome = is_negative(classification)
                                    ? judge_negative(&nsec5_case)
                                    : judge_expansions(&nsec5_case, classification);
    if (outcome.waiting) {
        vq->state = VAL_VALIDATE_STATE;
        return PQ5_NSEC5_WAITING;
    }
    if (outcome.failure && pq5_nsec5_stock_may_judge(vq->chase_reply))
        return PQ5_NSEC5_NOT_INVOLVED;

    pq5_meter_nsec5_denial();
    pq5_nsec5_count_verdict(outcome.denial.verdict);
    if (outcome.failure)
        reject(&nsec5_case, &outcome);
    else if (outcome.denial.verdict == PQ5_DENIAL_SECURE)
        vq->chase_reply->security = sec_status_secure;
    else
        vq->chase_reply->security = sec_status_insecure;
    return PQ5_NSEC5_JUDGED;
}

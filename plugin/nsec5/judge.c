/* Runs the denial logic on one of Unbound's messages and puts the result into words. */
#include "plugin/nsec5/glue.h"

#include "dns/dname.h"
#include "validator/nsec5/chain.h"
#include "validator/nsec5/counters.h"

static bool is_evidence(const pq5_nsec5_case *nsec5_case, const struct ub_packed_rrset_key *rrset,
                        uint16_t type)
{
    return pq5_rrset_type(rrset) == type &&
           ntohs(rrset->rk.rrset_class) == nsec5_case->vq->key_entry->key_class &&
           (type == PQ5_TYPE_NSEC5PROOF || pq5_rrset_data(rrset)->security == sec_status_secure);
}

/* Zeroed room for one item for each record in the authority section. */
static void *allocate_for_authority(const pq5_nsec5_case *nsec5_case,
                                    const struct reply_info *reply, size_t item_size)
{
    size_t count = 1;
    for (size_t i = 0; i < reply->ns_numrrsets; i++)
        count += pq5_rrset_data(pq5_authority_rrset(reply, i))->count;
    return regional_alloc_zero(nsec5_case->qstate->env->scratch, count * item_size);
}

static bool collect_nsec5s(const pq5_nsec5_case *nsec5_case, pq5_evidence *evidence)
{
    const struct reply_info *reply = nsec5_case->signed_part;
    pq5_signed_nsec5 *nsec5s = allocate_for_authority(nsec5_case, reply, sizeof *nsec5s);
    for (size_t i = 0; nsec5s && i < reply->ns_numrrsets; i++) {
        const struct ub_packed_rrset_key *rrset = pq5_authority_rrset(reply, i);
        if (!is_evidence(nsec5_case, rrset, PQ5_TYPE_NSEC5))
            continue;
        for (size_t record = 0; record < pq5_rrset_data(rrset)->count; record++) {
            nsec5s[evidence->nsec5_count++] =
                (pq5_signed_nsec5){pq5_rrset_owner(rrset), pq5_rrset_rdata(rrset, record),
                                   (uint32_t)pq5_rrset_data(rrset)->ttl};
        }
    }
    evidence->nsec5s = nsec5s;
    return nsec5s != NULL;
}

static bool collect_proofs(const pq5_nsec5_case *nsec5_case, pq5_evidence *evidence)
{
    const struct reply_info *reply = nsec5_case->message;
    pq5_offered_proof *proofs = allocate_for_authority(nsec5_case, reply, sizeof *proofs);
    for (size_t i = 0; proofs && i < reply->ns_numrrsets; i++) {
        const struct ub_packed_rrset_key *rrset = pq5_authority_rrset(reply, i);
        if (!is_evidence(nsec5_case, rrset, PQ5_TYPE_NSEC5PROOF))
            continue;
        for (size_t record = 0; record < pq5_rrset_data(rrset)->count; record++) {
            proofs[evidence->proof_count++] = (pq5_offered_proof){
                .owner = pq5_rrset_owner(rrset), .rdata = pq5_rrset_rdata(rrset, record)};
        }
    }
    evidence->proofs = proofs;
    return proofs != NULL;
}

static bool collect_keys(struct regional *region, const struct ub_packed_rrset_key *rrset,
                         pq5_evidence *evidence)
{
    size_t count = pq5_rrset_data(rrset)->count;
    pq5_bytes *keys = regional_alloc(region, (count + 1) * sizeof *keys);
    for (size_t i = 0; keys && i < count; i++)
        keys[evidence->key_count++] = pq5_rrset_rdata(rrset, i);
    evidence->keys = keys;
    return keys != NULL;
}

static pq5_nsec5_outcome failed(const char *failure)
{
    return (pq5_nsec5_outcome){.denial = {.verdict = PQ5_DENIAL_BOGUS}, .failure = failure};
}

static pq5_nsec5_outcome outcome_of(pq5_denial denial)
{
    bool is_bogus = denial.verdict == PQ5_DENIAL_BOGUS;
    return (pq5_nsec5_outcome){.denial = denial,
                               .failure = is_bogus ? pq5_denial_reason_text(denial.reason) : NULL};
}

pq5_nsec5_outcome pq5_nsec5_judge(const pq5_nsec5_case *nsec5_case, const pq5_claim *claim)
{
    static const pq5_nsec5_outcome waiting = {.waiting = true};
    struct val_qstate *vq = nsec5_case->vq;
    if (!vq->nsec5)
        vq->nsec5 = regional_alloc_zero(nsec5_case->qstate->region, sizeof *vq->nsec5);
    pq5_evidence evidence = {.zone = pq5_zone_of(vq), .verify = pq5_proof_check};
    if (!vq->nsec5 || !collect_nsec5s(nsec5_case, &evidence) ||
        !collect_proofs(nsec5_case, &evidence))
        return failed("out of memory");
    evidence.verify_context = &vq->nsec5->allowance;

    /* Only a signed NSEC5 earns a key lookup. */
    uint16_t tags[PQ5_MAX_CHAINS];
    if (pq5_chain_tags(&evidence, tags) == 0)
        return outcome_of((pq5_denial){.reason = PQ5_DENIAL_NO_NSEC5});
    struct ub_packed_rrset_key *keys = pq5_nsec5_known_keys(nsec5_case);
    if (!keys) {
        return !nsec5_case->may_fetch || pq5_nsec5_fetch_keys(nsec5_case)
                   ? waiting
                   : failed(vq->nsec5->lookup.failure);
    }
    if (!collect_keys(nsec5_case->qstate->env->scratch, keys, &evidence))
        return failed("out of memory");

    pq5_denial denial = pq5_denial_check(&evidence, claim);
    if (denial.verdict != PQ5_DENIAL_BOGUS)
        return outcome_of(denial);
    if (!pq5_proof_allowance_covers_retry(&vq->nsec5->allowance))
        vq->num_nsec_attempts_exceeded = 1; /* Unbound's own mark for "do not ask again" */
    else if (denial.key_unknown && (!nsec5_case->may_fetch || pq5_nsec5_refetch_keys(nsec5_case)))
        return waiting;
    return outcome_of(denial);
}

void pq5_nsec5_count_verdict(pq5_denial_verdict verdict)
{
    static const size_t counters[] = {[PQ5_DENIAL_BOGUS] = PQ5_NSEC5_BOGUS,
                                      [PQ5_DENIAL_INSECURE] = PQ5_NSEC5_INSECURE,
                                      [PQ5_DENIAL_SECURE] = PQ5_NSEC5_SECURE};
    pq5_count(&pq5_nsec5_counters[counters[verdict]]);
}

/* A zone that is changing its kind of denial may leave two kinds in one message. */
bool pq5_nsec5_stock_may_judge(const struct reply_info *reply)
{
    return pq5_authority_find(reply, LDNS_RR_TYPE_NSEC) ||
           pq5_authority_find(reply, LDNS_RR_TYPE_NSEC3);
}

char *pq5_nsec5_explain(const pq5_nsec5_case *nsec5_case, pq5_bytes name,
                        const pq5_nsec5_outcome *outcome, sldns_ede_code *code)
{
    char name_text[PQ5_DNAME_TEXT_SIZE], zone_text[PQ5_DNAME_TEXT_SIZE];
    char text[sizeof name_text + sizeof zone_text + 1024];
    snprintf(text, sizeof text, "NSEC5 denial of %s in zone %s failed: %s",
             pq5_dname_text(name, name_text),
             pq5_dname_text(pq5_zone_of(nsec5_case->vq), zone_text), outcome->failure);
    if (pq5_denial_reason_is_missing_record(outcome->denial.reason))
        *code = LDNS_EDE_NSEC_MISSING;
    verbose(VERB_QUERY, "%s", text);
    errinf_ede(nsec5_case->qstate, text, *code);
    return regional_strdup(nsec5_case->qstate->region, text);
}

#include "config.h"

#include "plugin/timing/link.h"

#include "dns/nsec5_record.h"
#include "plugin/algorithm/key_records.h"
#include "plugin/downgrade/hooks.h"
#include "util/data/dname.h"
#include "util/module.h"
#include "validator/core/algorithm_table.h"
#include "validator/val_kentry.h"
#include "validator/validator.h"

static bool has_algorithm(const struct ub_packed_rrset_key *keys, uint8_t algorithm)
{
    for (size_t i = 0; i < pq5_record_count(keys); i++)
        if (pq5_key_at(keys, i).algorithm == algorithm)
            return true;
    return false;
}

/* For records that an earlier query verified: the first signature that the validator would take. */
static const pq5_scheme *scheme_of_signatures(struct module_qstate *qstate, struct val_qstate *vq)
{
    const struct reply_info *reply = vq->chase_reply;
    struct ub_packed_rrset_key *keys =
        vq->key_entry ? key_entry_get_rrset(vq->key_entry, qstate->env->scratch) : NULL;
    for (size_t i = 0; keys && i < reply->an_numrrsets + reply->ns_numrrsets; i++) {
        const struct packed_rrset_data *data = reply->rrsets[i]->entry.data;
        for (size_t j = data->count; j < data->count + data->rrsig_count; j++) {
            uint8_t number = pq5_key_at(reply->rrsets[i], j).algorithm;
            const pq5_scheme *scheme = pq5_algorithm_table_scheme(pq5_algorithms(), number);
            if (scheme && has_algorithm(keys, number) &&
                !pq5_signature_too_weak(qstate->env, vq->key_entry, number))
                return scheme;
        }
    }
    return NULL;
}

static const char *denial_kind(const struct reply_info *reply, const pq5_work *work)
{
    if (work->nsec5_denial)
        return "nsec5";
    for (size_t i = reply->an_numrrsets; i < reply->an_numrrsets + reply->ns_numrrsets; i++) {
        uint16_t type = ntohs(reply->rrsets[i]->rk.type);
        if (type == LDNS_RR_TYPE_NSEC)
            return "nsec";
        if (type == LDNS_RR_TYPE_NSEC3)
            return "nsec3";
        if (type == PQ5_TYPE_NSEC5 && pq5_algorithms()->nsec5)
            return "nsec5";
    }
    return NULL;
}

static const char *why_insecure(const struct val_qstate *vq, bool judged_by_key)
{
    if (judged_by_key)
        return "the denial is opt-out, or uses parameters that are not validated";
    if (!vq->key_entry || !key_entry_isnull(vq->key_entry))
        return "validation is switched off for this name";
    const char *reason = key_entry_get_reason(vq->key_entry);
    return reason && reason[0] ? reason : "no usable DS record leads to the zone";
}

pq5_link_summary pq5_summarize_link(struct module_qstate *qstate, struct val_qstate *vq,
                                    const pq5_work *work)
{
    enum sec_status status = vq->chase_reply->security;
    struct key_entry_key *key = vq->key_entry;
    bool judged_by_key = key && key_entry_isgood(key) && vq->signer_name &&
                         query_dname_compare(key->name, vq->signer_name) == 0;
    pq5_link_summary link = {0};
    if (vq->signer_name)
        link.zone = pq5_bytes_of(vq->signer_name, vq->signer_len);
    else if (key && (status == sec_status_bogus || key_entry_isnull(key)))
        link.zone = pq5_bytes_of(key->name, key->namelen);
    if (judged_by_key)
        link.denial = denial_kind(vq->chase_reply, work);

    if (status == sec_status_secure)
        link.scheme =
            work->last_valid_scheme ? work->last_valid_scheme : scheme_of_signatures(qstate, vq);
    else if (status == sec_status_insecure)
        link.reason = why_insecure(vq, judged_by_key);
    else if (status == sec_status_indeterminate)
        link.reason = "no trust anchor covers the name";
    return link;
}

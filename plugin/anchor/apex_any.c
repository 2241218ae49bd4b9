/* A forwarder answers ANY from its cache, which holds both sides of a zone cut. */
#include "config.h"

#include "plugin/anchor/hooks.h"

#include "plugin/algorithm/key_records.h"
#include "plugin/anchor/cut.h"
#include "services/cache/dns.h"
#include "util/data/dname.h"
#include "util/module.h"
#include "validator/val_kcache.h"
#include "validator/val_kentry.h"
#include "validator/val_utils.h"
#include "validator/validator.h"

static bool is_at(const struct ub_packed_rrset_key *rrset, uint8_t *name)
{
    return query_dname_compare(rrset->rk.dname, name) == 0;
}

void pq5_find_apex_signer(struct val_qstate *vq, int classification)
{
    const struct reply_info *message = vq->orig_msg->rep;
    bool parent_side = false, child_side = false;
    uint8_t *signer = NULL;
    size_t size = 0;
    for (size_t i = 0; classification == VAL_CLASS_ANY && i < message->an_numrrsets; i++) {
        struct ub_packed_rrset_key *rrset = message->rrsets[i];
        if (!is_at(rrset, vq->qchase.qname))
            continue;
        if (pq5_is_parent_side(rrset)) {
            parent_side = true;
        } else if (!signer) {
            child_side = true;
            val_find_rrset_signer(rrset, &signer, &size);
        }
    }
    if (parent_side && child_side) {
        vq->signer_name = signer;
        vq->signer_len = size;
    }
}

/* The chain of trust has come through the parent, unless the child has a trust anchor. */
static struct key_entry_key *known_parent_keys(struct module_qstate *qstate,
                                               const struct key_entry_key *child)
{
    uint8_t *name = child->name;
    size_t size = child->namelen;
    dname_remove_label(&name, &size);
    struct key_entry_key *keys = key_cache_obtain(
        qstate->env->key_cache, name, size, child->key_class, qstate->region, *qstate->env->now);
    return keys && key_entry_isgood(keys) ? keys : NULL;
}

static bool is_signed_by(struct ub_packed_rrset_key *rrset, const struct key_entry_key *keys)
{
    uint8_t *signer = NULL;
    size_t size = 0;
    val_find_rrset_signer(rrset, &signer, &size);
    return keys && signer && query_dname_compare(signer, keys->name) == 0;
}

static bool verify(struct module_qstate *qstate, struct val_qstate *vq,
                   struct ub_packed_rrset_key *rrset, struct key_entry_key *keys)
{
    char buffer[256], *reason = NULL;
    sldns_ede_code code = LDNS_EDE_DNSSEC_BOGUS;
    int verified = 0;
    if (val_verify_rrset_entry(qstate->env, qstate->env->modinfo[qstate->curmod], rrset, keys,
                               &reason, &code, LDNS_SECTION_ANSWER, qstate, vq, &verified, buffer,
                               sizeof buffer) == sec_status_secure)
        return true;
    errinf_ede(qstate, reason, code);
    errinf_origin(qstate, qstate->reply_origin);
    errinf_rrset(qstate, rrset);
    vq->chase_reply->security = sec_status_bogus;
    vq->chase_reply->reason_bogus = code;
    return false;
}

static void remove_answer(struct reply_info *reply, const struct ub_packed_rrset_key *rrset)
{
    for (size_t i = reply->an_numrrsets; i-- > 0;) {
        if (reply->rrsets[i] == rrset)
            val_reply_remove_answers(reply, i, 1);
    }
}

static bool has_key(const struct key_entry_key *entry, pq5_key_name wanted)
{
    const struct packed_rrset_data *keys = ((struct key_entry_data *)entry->entry.data)->rrset_data;
    for (size_t i = 0; i < keys->count; i++) {
        pq5_key_name key =
            pq5_record_key(LDNS_RR_TYPE_DNSKEY, pq5_bytes_of(keys->rr_data[i], keys->rr_len[i]));
        if (key.algorithm == wanted.algorithm && key.tag == wanted.tag)
            return true;
    }
    return false;
}

/* In a double-DS rollover, the KSK that signs a zone's key set is not in the cached one. */
static bool is_signed_by_a_later_ksk(struct ub_packed_rrset_key *rrset,
                                     const struct key_entry_key *keys)
{
    uint16_t type = pq5_rrset_type(rrset);
    if (type != LDNS_RR_TYPE_DNSKEY && type != LDNS_RR_TYPE_CDNSKEY && type != LDNS_RR_TYPE_CDS)
        return false;
    const struct packed_rrset_data *data = pq5_rrset_data(rrset);
    for (size_t i = data->count; i < data->count + data->rrsig_count; i++)
        if (!has_key(keys, pq5_key_at(rrset, i)))
            return true;
    return false;
}

static void leave_out_later_keys(struct val_qstate *vq)
{
    struct reply_info *link = vq->chase_reply;
    for (size_t i = link->an_numrrsets; i-- > 0 && link->an_numrrsets > 1;) {
        struct ub_packed_rrset_key *rrset = link->rrsets[i];
        if (is_at(rrset, vq->key_entry->name) && is_signed_by_a_later_ksk(rrset, vq->key_entry)) {
            remove_answer(vq->orig_msg->rep, rrset);
            remove_answer(link, rrset);
        }
    }
}

/* An answer to ANY need not be complete (RFC 8482), so what no known key can check is left out. */
bool pq5_verify_parent_side(struct module_qstate *qstate, struct val_qstate *vq, int classification)
{
    struct reply_info *link = vq->chase_reply;
    if (classification != VAL_CLASS_ANY)
        return true;
    leave_out_later_keys(vq);
    if (dname_is_root(vq->key_entry->name))
        return true;
    for (size_t i = link->an_numrrsets; i-- > 0 && link->an_numrrsets > 1;) {
        struct ub_packed_rrset_key *rrset = link->rrsets[i];
        if (!pq5_is_parent_side(rrset) || !is_at(rrset, vq->key_entry->name))
            continue;
        struct key_entry_key *keys = known_parent_keys(qstate, vq->key_entry);
        if (!is_signed_by(rrset, keys))
            remove_answer(vq->orig_msg->rep, rrset);
        else if (!verify(qstate, vq, rrset, keys))
            return false;
        remove_answer(link, rrset);
    }
    return true;
}

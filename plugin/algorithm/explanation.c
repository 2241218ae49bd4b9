/* Failure texts, and extended error 1 (RFC 8914 section 4.2) on insecure answers. */
#include "config.h"

#include "plugin/algorithm/explanation_hooks.h"

#include "plugin/algorithm/anchor_review.h"
#include "plugin/algorithm/counters.h"
#include "plugin/algorithm/key_records.h"
#include "services/cache/dns.h"
#include "util/module.h"
#include "util/net_help.h"
#include "util/regional.h"
#include "validator/val_kentry.h"
#include "validator/val_sigcrypt.h"
#include "validator/validator.h"

void pq5_name_key(const struct module_qstate *qstate, const struct ub_packed_rrset_key *set,
                  size_t index, char **reason, char *buffer, size_t buffer_size)
{
    char text[256]; /* the reason may be in the buffer already */
    snprintf(text, sizeof text, "%.159s (%s)", *reason ? *reason : "verification failed",
             pq5_describe_key(pq5_key_at(set, index)).text);
    if (!qstate) {
        log_nametypeclass(VERB_DETAIL, text, set->rk.dname, ntohs(set->rk.type),
                          ntohs(set->rk.rrset_class));
        return;
    }
    snprintf(buffer, buffer_size, "%s", text);
    *reason = buffer;
}

void pq5_explain_signature(const struct module_qstate *qstate,
                           const struct ub_packed_rrset_key *set, size_t signature,
                           enum sec_status status, char **reason, char *buffer, size_t buffer_size)
{
    /* Unbound gives this no reason, and it must not hide that of an earlier signature. */
    bool unsupported = status == sec_status_insecure && signature == 0;
    if (unsupported)
        *reason = "algorithm is unsupported or off";
    if (unsupported || status == sec_status_bogus)
        pq5_name_key(qstate, set, pq5_record_count(set) + signature, reason, buffer, buffer_size);
}

struct key_entry_key *pq5_unusable_ds_entry(struct module_qstate *qstate,
                                            struct ub_packed_rrset_key *ds)
{
    sldns_ede_code code = LDNS_EDE_UNSUPPORTED_DS_DIGEST;
    char text[128] = "";
    for (size_t i = 0; i < pq5_record_count(ds) && !text[0]; i++) {
        if (ds_key_algo_is_supported(ds, i))
            continue;
        code = LDNS_EDE_UNSUPPORTED_DNSKEY_ALG;
        snprintf(text, sizeof text, "DS algorithm is unsupported or off (%s)",
                 pq5_describe_key(pq5_key_at(ds, i)).text);
    }
    return key_entry_create_null(qstate->region, ds->rk.dname, ds->rk.dname_len,
                                 ntohs(ds->rk.rrset_class), ub_packed_rrset_ttl(ds), code, text,
                                 *qstate->env->now);
}

/* A cached message keeps its code when the iterator puts a CNAME in front of it. */
void pq5_forget_unsupported(struct val_qstate *vq)
{
    struct reply_info *reply = vq->orig_msg->rep;
    if (reply->reason_bogus != LDNS_EDE_UNSUPPORTED_DNSKEY_ALG)
        return;
    reply->reason_bogus = vq->chase_reply->reason_bogus = LDNS_EDE_NONE;
    reply->reason_bogus_str = NULL;
}

static const char *unsupported_algorithm(struct module_qstate *qstate, struct val_qstate *vq)
{
    if (vq->chase_reply->security == sec_status_indeterminate) {
        const char *text = pq5_dropped_anchor_over(qstate->env->cfg, vq->qchase.qname);
        return text ? regional_strdup(qstate->region, text) : NULL;
    }
    struct key_entry_key *entry = vq->key_entry;
    if (!entry || !key_entry_isnull(entry) ||
        key_entry_get_reason_bogus(entry) != LDNS_EDE_UNSUPPORTED_DNSKEY_ALG)
        return NULL;
    return key_entry_get_reason(entry) ? key_entry_get_reason(entry) : "";
}

static bool is_unsigned(enum sec_status status)
{
    return status == sec_status_insecure || status == sec_status_indeterminate;
}

void pq5_note_insecure_link(struct module_qstate *qstate, struct val_qstate *vq)
{
    if (!is_unsigned(vq->chase_reply->security))
        return;
    const char *text = unsupported_algorithm(qstate, vq);
    if (text)
        vq->pq5_unsupported = text;
    else
        vq->pq5_otherwise_insecure = 1;
}

void pq5_mark_unsupported(struct val_qstate *vq)
{
    struct reply_info *reply = vq->orig_msg->rep;
    /* The last link tells a bogus answer from an insecure one under val-permissive-mode. */
    if (!vq->pq5_unsupported || vq->pq5_otherwise_insecure || !is_unsigned(reply->security) ||
        vq->chase_reply->security == sec_status_bogus)
        return;
    reply->reason_bogus = LDNS_EDE_UNSUPPORTED_DNSKEY_ALG;
    reply->reason_bogus_str = (char *)vq->pq5_unsupported;
    pq5_count(&pq5_algorithm_counters[PQ5_UNSUPPORTED_ALGORITHMS]);
}

bool pq5_insecure_by_algorithm(const struct reply_info *reply)
{
    return is_unsigned(reply->security) && reply->reason_bogus == LDNS_EDE_UNSUPPORTED_DNSKEY_ALG;
}

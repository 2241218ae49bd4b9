/* Which zone may speak for a name. */
#include "config.h"

#include "plugin/anchor/hooks.h"

#include "plugin/anchor/cut.h"
#include "plugin/downgrade/feature.h"
#include "plugin/downgrade/hooks.h"
#include "plugin/wildcard/hooks.h"
#include "services/cache/dns.h"
#include "util/data/dname.h"
#include "util/module.h"
#include "util/net_help.h"
#include "validator/val_anchor.h"
#include "validator/val_utils.h"
#include "validator/validator.h"

/* The trust anchors strictly below a zone, and at or above a name. domain-insecure is none. */
typedef struct {
    uint8_t *highest; /* points into the name; NULL if there are none */
    size_t highest_size;
    uint8_t *post_quantum; /* one to which the downgrade rule applies, or NULL */
} barrier;

static barrier find_barrier(struct module_env *env, uint8_t *zone, uint8_t *name, uint16_t class)
{
    barrier found = {0};
    size_t size = 0;
    int labels = dname_count_size_labels(name, &size), zone_labels = dname_count_labels(zone);
    while (labels > zone_labels) {
        struct trust_anchor *anchor = anchors_lookup(env->anchors, name, size, class);
        if (!anchor)
            break;
        dname_remove_labels(&name, &size, labels - anchor->namelabs);
        labels = anchor->namelabs;
        if (labels > zone_labels && anchor->numDS + anchor->numDNSKEY > 0) {
            found.highest = name;
            found.highest_size = size;
            if (pq5_zone_demands(anchor->ds_rrset, anchor->dnskey_rrset) &&
                pq5_rule_for(env, name) != PQ5_RULE_OFF)
                found.post_quantum = name;
        }
        lock_basic_unlock(&anchor->lock);
        dname_remove_label(&name, &size);
        labels--;
    }
    return found;
}

static barrier barrier_before(struct module_env *env, uint8_t *zone,
                              struct ub_packed_rrset_key *rrset)
{
    uint8_t *name = rrset->rk.dname;
    size_t size = rrset->rk.dname_len;
    if (pq5_is_parent_side(rrset))
        dname_remove_label(&name, &size);
    return find_barrier(env, zone, name, ntohs(rrset->rk.rrset_class));
}

bool pq5_zone_reaches(struct module_env *env, uint8_t *zone, struct ub_packed_rrset_key *rrset)
{
    return !barrier_before(env, zone, rrset).highest;
}

static bool refuse(struct ub_packed_rrset_key *rrset, char *why, char **reason)
{
    pq5_unmark(pq5_rrset_data(rrset));
    *reason = why;
    return false;
}

bool pq5_zone_may_sign(struct module_env *env, uint8_t *zone, struct ub_packed_rrset_key *rrset,
                       int section, char **reason)
{
    if (pq5_is_parent_side(rrset) && !dname_is_root(zone) &&
        query_dname_compare(rrset->rk.dname, zone) == 0)
        return refuse(rrset, "the record lies outside the signer's zone", reason);
    /* Nothing in the chain of trust would ask for its proof (RFC 4592 section 4.6). */
    if (pq5_rrset_type(rrset) == LDNS_RR_TYPE_DS && pq5_expanded_below(rrset).data)
        return refuse(rrset, "a DS cannot come from a wildcard", reason);

    barrier anchors = barrier_before(env, zone, rrset);
    if (!anchors.highest)
        return true;
    /* The zone's chain may run through names that an internal zone hides. Such a link is evidence
     * for the zone's other names, and is cached apart from the internal zone's own. */
    if (pq5_rrset_type(rrset) == LDNS_RR_TYPE_NSEC && section == LDNS_SECTION_AUTHORITY) {
        rrset->rk.flags |= PQ5_SIGNED_ABOVE_ANCHOR;
        rrset->entry.hash = rrset_key_hash(&rrset->rk);
        return true;
    }
    char *why = "signed from above its trust anchor";
    if (anchors.post_quantum && pq5_configured_rule(env->cfg) == PQ5_RULE_ENFORCED)
        pq5_refuse_downgrade(env, anchors.post_quantum, why);
    return refuse(rrset, why, reason);
}

/* A signature verifies only with the keys of the signer that it names. */
static bool names_only(struct ub_packed_rrset_key *rrset, uint8_t *zone)
{
    const struct packed_rrset_data *data = pq5_rrset_data(rrset);
    for (size_t i = data->count; i < data->count + data->rrsig_count; i++) {
        uint8_t *signer = NULL;
        size_t size = 0;
        rrsig_get_signer(data->rr_data[i], data->rr_len[i], &signer, &size);
        if (!signer || query_dname_compare(signer, zone) != 0)
            return false;
    }
    return data->rrsig_count > 0;
}

bool pq5_mark_would_apply(uint8_t *zone, struct ub_packed_rrset_key *rrset, int section)
{
    /* An expansion earned its mark as an answer. As evidence, an NSEC must be verified again, which
     * gives it back the wildcard's name. */
    if (names_only(rrset, zone) &&
        (section == LDNS_SECTION_ANSWER || !pq5_expanded_below(rrset).data))
        return true;
    pq5_unmark(pq5_rrset_data(rrset));
    return false;
}

static void fail(struct module_qstate *qstate, struct val_qstate *vq, const char *reason,
                 sldns_ede_code code)
{
    errinf_ede(qstate, reason, code);
    errinf_origin(qstate, qstate->reply_origin);
    vq->chase_reply->security = sec_status_bogus;
    vq->chase_reply->reason_bogus = code;
    vq->state = VAL_FINISHED_STATE;
}

static barrier barrier_below_signer(struct module_qstate *qstate, const struct val_qstate *vq)
{
    uint8_t *name = qstate->qinfo.qname;
    size_t size = qstate->qinfo.qname_len;
    if (qstate->qinfo.qtype == LDNS_RR_TYPE_DS)
        dname_remove_label(&name, &size);
    return find_barrier(qstate->env, vq->signer_name, name, qstate->qinfo.qclass);
}

/* Unbound lets a parent say that an anchored zone has gone, and that is all that it may say. */
bool pq5_parent_may_deny(struct module_qstate *qstate, struct val_qstate *vq)
{
    barrier anchors = barrier_below_signer(qstate, vq);
    const char *why = "a post-quantum trust anchor is denied from above";
    if (anchors.post_quantum && pq5_refuse_downgrade(qstate->env, anchors.post_quantum, why)) {
        fail(qstate, vq, why, LDNS_EDE_DNSSEC_BOGUS);
        return false;
    }
    if (anchors.highest) {
        vq->qchase.qname = anchors.highest;
        vq->qchase.qname_len = anchors.highest_size;
    }
    return true;
}

void pq5_check_parent_denial(struct module_qstate *qstate, struct val_qstate *vq)
{
    if (vq->chase_reply->security == sec_status_secure &&
        FLAGS_GET_RCODE(vq->orig_msg->rep->flags) != LDNS_RCODE_NXDOMAIN &&
        barrier_below_signer(qstate, vq).highest)
        fail(qstate, vq, "denied from above its trust anchor", LDNS_EDE_DNSSEC_BOGUS);
}

/* Only an answer that names no signer leads here, and by now its zone is known to be signed.
 * Going on would call the answer insecure if the child is, and would cache what the parent says of
 * the child's keys, even in place of a trust anchor's. */
bool pq5_chain_passes_parent(struct module_qstate *qstate, struct val_qstate *vq, uint8_t *next)
{
    if (vq->qchase.qtype != LDNS_RR_TYPE_DS || query_dname_compare(next, vq->qchase.qname) != 0)
        return false;
    fail(qstate, vq, "no signatures from the parent zone", LDNS_EDE_RRSIGS_MISSING);
    return true;
}

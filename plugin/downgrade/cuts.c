/* The downgrade rule at zone cuts, where a classical parent or child could speak for a zone. */
#include "config.h"

#include "plugin/downgrade/hooks.h"

#include "plugin/algorithm/counters.h"
#include "plugin/algorithm/feature.h"
#include "plugin/algorithm/key_records.h"
#include "plugin/core/rrset_view.h"
#include "util/data/dname.h"
#include "util/module.h"
#include "validator/val_anchor.h"
#include "validator/val_nsec.h"
#include "validator/val_utils.h"
#include "validator/validator.h"

/* The parent's records at a zone cut. An NSEC without the NS bit would speak for names below it. */
static bool is_delegation(struct ub_packed_rrset_key *rrset, uint8_t *cut)
{
    uint16_t type = pq5_rrset_type(rrset);
    bool parent_side = type == LDNS_RR_TYPE_DS ||
                       (type == LDNS_RR_TYPE_NSEC && nsec_has_type(rrset, LDNS_RR_TYPE_NS) &&
                        !nsec_has_type(rrset, LDNS_RR_TYPE_SOA));
    return parent_side && query_dname_compare(rrset->rk.dname, cut) == 0;
}

bool pq5_anchor_between(struct module_env *env, uint8_t *zone, struct ub_packed_rrset_key *rrset)
{
    struct trust_anchor *anchor = anchors_lookup(env->anchors, rrset->rk.dname, rrset->rk.dname_len,
                                                 ntohs(rrset->rk.rrset_class));
    if (!anchor)
        return false;
    bool between = dname_strict_subdomain_c(anchor->name, zone) &&
                   !is_delegation(rrset, anchor->name) &&
                   pq5_zone_protected(env, anchor->ds_rrset, anchor->dnskey_rrset);
    lock_basic_unlock(&anchor->lock);
    return between;
}

static bool has_owner_as_signer(const struct ub_packed_rrset_key *rrset)
{
    const struct packed_rrset_data *data = pq5_rrset_data(rrset);
    for (size_t i = data->count; i < data->count + data->rrsig_count; i++) {
        uint8_t *signer = NULL;
        size_t size = 0;
        rrsig_get_signer(data->rr_data[i], data->rr_len[i], &signer, &size);
        if (signer && query_dname_compare(signer, rrset->rk.dname) == 0)
            return true;
    }
    return false;
}

static bool belongs_elsewhere(struct ub_packed_rrset_key *keys, struct ub_packed_rrset_key *rrset)
{
    if (query_dname_compare(rrset->rk.dname, keys->rk.dname) == 0)
        return is_delegation(rrset, keys->rk.dname);
    if (pq5_count_post_quantum(keys) == 0)
        return false;
    return !dname_subdomain_c(rrset->rk.dname, keys->rk.dname) || has_owner_as_signer(rrset);
}

/* Unbound marks each RRset that it verifies as secure, and later trusts the mark without asking
 * whose keys made it. So a classical parent or child could vouch for a protected zone's answers. */
bool pq5_signs_across_cut(struct module_env *env, struct ub_packed_rrset_key *keys,
                          struct ub_packed_rrset_key *rrset, char **reason)
{
    if (belongs_elsewhere(keys, rrset) && pq5_downgrade_hardened(env->cfg)) {
        *reason = "the record lies outside the signer's zone";
        return true;
    }
    if (!pq5_anchor_between(env, keys->rk.dname, rrset))
        return false;
    *reason = PQ5_DOWNGRADE_TEXT "signed from above its trust anchor";
    pq5_count(&pq5_algorithm_counters[PQ5_DOWNGRADES_REFUSED]);
    return true;
}

/* Only an answer for the anchor's DS that names no signer leads here. Whatever the parent then says
 * of the zone would enter the key cache, where Unbound takes it for the anchor's own keys. */
bool pq5_chain_ends_at_anchor(struct module_qstate *qstate, struct val_qstate *vq, uint8_t *name,
                              size_t name_size)
{
    struct trust_anchor *anchor = anchor_find(qstate->env->anchors, name, dname_count_labels(name),
                                              name_size, vq->qchase.qclass);
    if (!anchor)
        return false;
    bool ends = pq5_zone_protected(qstate->env, anchor->ds_rrset, anchor->dnskey_rrset);
    lock_basic_unlock(&anchor->lock);
    if (ends) {
        errinf_ede(qstate, "no signatures from the parent of a post-quantum trust anchor",
                   LDNS_EDE_RRSIGS_MISSING);
        vq->chase_reply->security = sec_status_bogus;
        vq->chase_reply->reason_bogus = LDNS_EDE_RRSIGS_MISSING;
        vq->state = VAL_FINISHED_STATE;
    }
    return ends;
}

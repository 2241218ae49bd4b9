/* The downgrade rule for a zone's DNSKEY set, and what that set then demands of the data. */
#include "config.h"

#include "plugin/downgrade/rule.h"

#include "plugin/algorithm/key_records.h"
#include "plugin/downgrade/feature.h"
#include "util/module.h"
#include "validator/val_kentry.h"
#include "validator/val_secalgo.h"
#include "validator/val_sigcrypt.h"
#include "validator/val_utils.h"

static bool stands_by(const struct ub_packed_rrset_key *anchor_keys)
{
    return anchor_keys && anchor_keys->rk.flags & PQ5_ANCHOR_STANDING_BY;
}

bool pq5_zone_demands(struct ub_packed_rrset_key *ds, struct ub_packed_rrset_key *anchor_keys)
{
    return pq5_count_post_quantum(ds) > 0 ||
           (pq5_count_post_quantum(anchor_keys) > 0 && !stands_by(anchor_keys));
}

bool pq5_digest_yields(struct ub_packed_rrset_key *ds, size_t index)
{
    if (!pq5_is_post_quantum(ds_get_key_algo(ds, index)))
        return false;
    for (size_t i = 0; i < pq5_record_count(ds); i++)
        if (!pq5_is_post_quantum(ds_get_key_algo(ds, i)) && ds_key_algo_is_supported(ds, i) &&
            ds_digest_algo_is_supported(ds, i))
            return true;
    return false;
}

static bool all_post_quantum(const struct ub_packed_rrset_key *vouchers)
{
    for (size_t i = 0; i < pq5_record_count(vouchers); i++)
        if (!pq5_is_post_quantum(pq5_key_at(vouchers, i).algorithm))
            return false;
    return true;
}

/* draft-johani-dnsop-dnssec-alg-split. A key of an unknown algorithm may be of either kind. */
static bool is_split(struct ub_packed_rrset_key *keys)
{
    bool has_classical = false;
    for (size_t i = 0; i < pq5_record_count(keys); i++) {
        uint16_t flags = dnskey_get_flags(keys, i);
        int algorithm = dnskey_get_algo(keys, i);
        if (flags & LDNS_KEY_REVOKE_KEY)
            continue;
        bool entry_point = flags & LDNS_KEY_SEP_KEY;
        if (!dnskey_algo_id_is_supported(algorithm) ||
            pq5_is_post_quantum(algorithm) != entry_point)
            return false;
        has_classical |= !entry_point;
    }
    return has_classical;
}

uint32_t pq5_demand_of_keys(struct ub_packed_rrset_key *keys, struct ub_packed_rrset_key *ds,
                            struct ub_packed_rrset_key *anchor_keys)
{
    if (!pq5_zone_demands(ds, anchor_keys))
        return 0;
    bool split = all_post_quantum(ds) && all_post_quantum(anchor_keys) && is_split(keys);
    return PQ5_KEYS_PROTECTED | (split ? 0 : PQ5_DATA_PROTECTED);
}

static bool narrow(struct ub_packed_rrset_key **vouchers, pq5_key_kind kind,
                   struct regional *region)
{
    if (!*vouchers || kind == PQ5_ANY_KEYS)
        return true;
    *vouchers = pq5_select_keys(*vouchers, kind == PQ5_POST_QUANTUM_KEYS, region);
    return *vouchers != NULL;
}

static enum sec_status verify_with_kind(const pq5_check *c, pq5_key_kind kind)
{
    struct ub_packed_rrset_key *ds = c->ds, *anchor_keys = c->anchor_keys;
    uint8_t *needs = kind == PQ5_ANY_KEYS ? c->needs : NULL;
    /* harden-algo-downgrade would ask for a signature from a stand-by key as well. */
    pq5_key_kind anchor_kind = needs && stands_by(anchor_keys) ? PQ5_CLASSICAL_KEYS : kind;
    if (!narrow(&ds, kind, c->env->scratch) ||
        !narrow(&anchor_keys, anchor_kind, c->env->scratch)) {
        *c->reason = "out of memory";
        return sec_status_bogus;
    }
    if (c->from_anchor)
        return val_verify_DNSKEY_with_TA(c->env, c->ve, c->keys, ds, anchor_keys, needs, c->reason,
                                         c->code, c->qstate, c->vq, c->buffer, c->buffer_size);
    return val_verify_DNSKEY_with_DS(c->env, c->ve, c->keys, ds, needs, c->reason, c->code,
                                     c->qstate, c->vq, c->buffer, c->buffer_size);
}

static enum sec_status verify_key_set(const pq5_check *c, pq5_key_kind kind)
{
    enum sec_status status = verify_with_kind(c, kind);
    /* Of an anchor's DS records, Unbound has tried only those of the preferred digest type. */
    if (status == sec_status_bogus && kind == PQ5_ANY_KEYS && c->from_anchor && !c->needs &&
        pq5_count_post_quantum(c->ds) > 0 && !all_post_quantum(c->ds) &&
        verify_with_kind(c, PQ5_POST_QUANTUM_KEYS) == sec_status_secure)
        return sec_status_secure;
    return status;
}

static enum sec_status verify_keys(const pq5_check *check)
{
    return pq5_zone_demands(check->ds, check->anchor_keys) ? pq5_verify_by_rule(check)
                                                           : verify_key_set(check, PQ5_ANY_KEYS);
}

/* NOLINTBEGIN(readability-function-size,readability-non-const-parameter): Unbound's parameters. */
enum sec_status pq5_verify_keys_with_ds(struct module_env *env, struct val_env *ve,
                                        struct ub_packed_rrset_key *keys,
                                        struct ub_packed_rrset_key *ds, uint8_t *needs,
                                        char **reason, sldns_ede_code *code,
                                        struct module_qstate *qstate, struct val_qstate *vq,
                                        char *buffer, size_t buffer_size)
{
    return verify_keys(&(pq5_check){verify_key_set, env, ve, keys, keys, needs, reason, code,
                                    qstate, vq, buffer, buffer_size, .ds = ds});
}

enum sec_status pq5_verify_keys_with_anchor(struct module_env *env, struct val_env *ve,
                                            struct ub_packed_rrset_key *keys,
                                            struct ub_packed_rrset_key *anchor_ds,
                                            struct ub_packed_rrset_key *anchor_keys, uint8_t *needs,
                                            char **reason, sldns_ede_code *code,
                                            struct module_qstate *qstate, struct val_qstate *vq,
                                            char *buffer, size_t buffer_size)
{
    return verify_keys(&(pq5_check){verify_key_set, env, ve, keys, keys, needs, reason, code,
                                    qstate, vq, buffer, buffer_size, .ds = anchor_ds,
                                    .anchor_keys = anchor_keys, .from_anchor = true});
}
/* NOLINTEND(readability-function-size,readability-non-const-parameter) */

struct key_entry_key *pq5_with_demand(struct key_entry_key *entry, uint32_t demand)
{
    if (entry)
        ((struct key_entry_data *)entry->entry.data)->pq5_demand = demand;
    return entry;
}

bool pq5_signature_too_weak(const struct module_env *env, const struct key_entry_key *entry,
                            int algorithm)
{
    const struct key_entry_data *data = entry->entry.data;
    return data->pq5_demand & PQ5_DATA_PROTECTED && !pq5_is_post_quantum(algorithm) &&
           pq5_rule_for(env, entry->name) == PQ5_RULE_ENFORCED;
}

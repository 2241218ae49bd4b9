/* The downgrade rule for a zone's data. */
#include "config.h"

#include "plugin/downgrade/hooks.h"

#include "plugin/algorithm/counters.h"
#include "plugin/algorithm/feature.h"
#include "plugin/algorithm/key_records.h"
#include "plugin/core/rrset_view.h"
#include "services/cache/rrset.h"
#include "util/config_file.h"
#include "util/data/dname.h"
#include "util/module.h"
#include "validator/val_anchor.h"

struct ub_packed_rrset_key *pq5_signing_keys(struct module_env *env,
                                             struct ub_packed_rrset_key *keys,
                                             struct ub_packed_rrset_key *ds,
                                             struct ub_packed_rrset_key *anchor_keys)
{
    if (env->cfg->harden_algo_downgrade || !pq5_zone_protected(env, ds, anchor_keys))
        return keys;
    /* Only a trust anchor's own key can sign a set that has no post-quantum key in it. */
    return pq5_count_post_quantum(keys) > 0 ? pq5_select_post_quantum(keys, env->scratch) : NULL;
}

/* The DS set was validated a moment ago. Should it have left the cache, this fails closed. */
static bool cached_ds_protects(struct module_env *env, struct ub_packed_rrset_key *keys)
{
    struct ub_packed_rrset_key *ds =
        rrset_cache_lookup(env->rrset_cache, keys->rk.dname, keys->rk.dname_len, LDNS_RR_TYPE_DS,
                           ntohs(keys->rk.rrset_class), 0, *env->now, 0);
    if (!ds)
        return true;
    bool protects =
        pq5_rrset_data(ds)->security != sec_status_secure || pq5_count_post_quantum(ds) > 0;
    lock_rw_unlock(&ds->entry.lock);
    return protects;
}

static bool zonemd_protected(struct module_env *env, struct ub_packed_rrset_key *keys)
{
    struct trust_anchor *anchor = anchors_lookup(env->anchors, keys->rk.dname, keys->rk.dname_len,
                                                 ntohs(keys->rk.rrset_class));
    if (!anchor)
        return false;
    bool anchored = query_dname_compare(anchor->name, keys->rk.dname) == 0;
    bool protects = pq5_zone_protected(env, anchor->ds_rrset, anchor->dnskey_rrset);
    lock_basic_unlock(&anchor->lock);
    if (anchored)
        return protects;
    return pq5_count_post_quantum(keys) > 0 && pq5_downgrade_hardened(env->cfg) &&
           cached_ds_protects(env, keys);
}

struct ub_packed_rrset_key *pq5_zonemd_signing_keys(struct module_env *env,
                                                    struct ub_packed_rrset_key *keys)
{
    return zonemd_protected(env, keys) ? pq5_select_post_quantum(keys, env->scratch) : keys;
}

static bool only_post_quantum(struct ub_packed_rrset_key *keys)
{
    size_t count = pq5_record_count(keys);
    return count > 0 && pq5_count_post_quantum(keys) == count;
}

bool pq5_signature_too_weak(struct ub_packed_rrset_key *keys, int algorithm)
{
    return only_post_quantum(keys) && !pq5_is_post_quantum(algorithm);
}

void pq5_note_downgrade(const struct module_env *env, struct ub_packed_rrset_key *rrset,
                        struct ub_packed_rrset_key *keys, const uint8_t *needs, char **reason,
                        char *buffer, size_t buffer_size)
{
    bool demanded = needs ? pq5_needs_post_quantum(needs) : only_post_quantum(keys);
    bool stripped = demanded && !pq5_offers_post_quantum_signature(rrset);
    /* With a list of needs, it may just as well be the classical signature that has failed. */
    bool refused = demanded && (stripped || !needs) && pq5_offers_classical_signature(rrset) &&
                   pq5_downgrade_hardened(env->cfg);
    if (refused)
        pq5_count(&pq5_algorithm_counters[PQ5_DOWNGRADES_REFUSED]);
    if (stripped) {
        snprintf(buffer, buffer_size, "%sno post-quantum signature (%s)",
                 refused ? PQ5_DOWNGRADE_TEXT : "",
                 pq5_describe_key(pq5_likely_post_quantum_signer(keys)).text);
        *reason = buffer;
    }
}

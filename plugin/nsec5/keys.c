/* Finds, fetches, verifies and stores a zone's NSEC5KEY set. */
#include "plugin/nsec5/glue.h"

#include "services/cache/rrset.h"
#include "util/net_help.h"

#include "dns/dname.h"
#include "plugin/core/feature.h"
#include "validator/nsec5/counters.h"

/* Like DNSKEY, the lookup itself is not validated: a denial of the key would need the key. */
#define LOOKUP_FLAGS (BIT_RD | BIT_CD)
#define IS_VALIDATOR_LOOKUP 1

struct ub_packed_rrset_key *pq5_nsec5_known_keys(const pq5_nsec5_case *nsec5_case)
{
    struct module_env *env = nsec5_case->qstate->env;
    struct key_entry_key *zone = nsec5_case->vq->key_entry;
    struct ub_packed_rrset_key *keys = nsec5_case->vq->nsec5->lookup.keys;
    if (keys && pq5_dname_equal(pq5_rrset_owner(keys), pq5_zone_of(nsec5_case->vq)))
        return keys;

    struct ub_packed_rrset_key *cached =
        rrset_cache_lookup(env->rrset_cache, zone->name, zone->namelen, PQ5_TYPE_NSEC5KEY,
                           zone->key_class, 0, *env->now, 0);
    if (!cached)
        return NULL;
    keys = pq5_rrset_data(cached)->security == sec_status_secure
               ? packed_rrset_copy_region(cached, env->scratch, *env->now)
               : NULL;
    lock_rw_unlock(&cached->entry.lock);
    return keys;
}

static bool start_lookup(const pq5_nsec5_case *nsec5_case, pq5_holddown *holddown,
                         bool bypass_cache)
{
    struct module_qstate *qstate = nsec5_case->qstate, *subquery = NULL;
    struct key_entry_key *zone = nsec5_case->vq->key_entry;
    pq5_key_lookup *lookup = &nsec5_case->vq->nsec5->lookup;
    struct query_info question = {.qname = zone->name,
                                  .qname_len = zone->namelen,
                                  .qtype = PQ5_TYPE_NSEC5KEY,
                                  .qclass = zone->key_class};
    if (qstate->env->detect_cycle(qstate, &question, LOOKUP_FLAGS, 0, IS_VALIDATOR_LOOKUP) ||
        !qstate->env->attach_sub(qstate, &question, NULL, LOOKUP_FLAGS, 0, IS_VALIDATOR_LOOKUP,
                                 &subquery)) {
        lookup->failure = "the NSEC5KEY lookup could not be started";
        return false;
    }
    lookup->charged = subquery ? holddown : NULL;
    if (subquery) {
        pq5_count(&pq5_nsec5_counters[PQ5_NSEC5_KEY_FETCHES]);
        /* Any blacklist keeps the iterator from the cache. */
        sock_list_merge(&subquery->blacklist, subquery->region, lookup->failed_servers);
        if (bypass_cache)
            val_blacklist(&subquery->blacklist, subquery->region, NULL, 0);
        subquery->global_quota_started = qstate->global_quota_reached;
        subquery->global_quota_reached = qstate->global_quota_reached;
    }
    qstate->ext_state[qstate->curmod] = module_wait_subquery;
    return true;
}

static pq5_nsec5_holddowns *holddowns_of(const pq5_nsec5_case *nsec5_case)
{
    return pq5_feature_state(nsec5_case->qstate->env, &pq5_nsec5_feature);
}

/* What went wrong in an earlier link of a CNAME chain is not held against this zone. */
static pq5_key_lookup *lookup_for_zone(struct val_qstate *vq)
{
    pq5_key_lookup *lookup = &vq->nsec5->lookup;
    if (!pq5_dname_equal(lookup->failed_zone, pq5_zone_of(vq))) {
        lookup->failed_zone = pq5_zone_of(vq);
        lookup->failure = NULL;
        lookup->failures = 0;
        lookup->failed_servers = NULL;
    }
    return lookup;
}

static bool is_held(const pq5_nsec5_case *nsec5_case, pq5_holddown *holddown)
{
    return nsec5_case->vq->nsec5->lookup.failures >= PQ5_HOLDDOWN_FAILURES ||
           pq5_holddown_is_held(holddown, pq5_zone_of(nsec5_case->vq),
                                *nsec5_case->qstate->env->now);
}

bool pq5_nsec5_fetch_keys(const pq5_nsec5_case *nsec5_case)
{
    pq5_holddown *holddown = holddowns_of(nsec5_case)->fetches;
    pq5_key_lookup *lookup = lookup_for_zone(nsec5_case->vq);
    if (!is_held(nsec5_case, holddown))
        return start_lookup(nsec5_case, holddown, false);
    if (!lookup->failure)
        lookup->failure = "the NSEC5KEY was missing or did not verify a moment ago";
    return false;
}

static void note_fetch_in_vain(struct module_qstate *qstate, struct val_qstate *vq)
{
    pq5_key_lookup *lookup = &vq->nsec5->lookup;
    if (lookup->charged && !val_starved(qstate, vq))
        pq5_holddown_note_failure(lookup->charged, pq5_zone_of(vq), *qstate->env->now);
    lookup->charged = NULL;
}

bool pq5_nsec5_refetch_keys(const pq5_nsec5_case *nsec5_case)
{
    pq5_holddown *holddown = holddowns_of(nsec5_case)->refetches;
    pq5_key_lookup *lookup = lookup_for_zone(nsec5_case->vq);
    pq5_bytes zone = pq5_zone_of(nsec5_case->vq);
    if (pq5_dname_equal(lookup->refetched_zone, zone)) {
        if (lookup->charged == holddown)
            note_fetch_in_vain(nsec5_case->qstate, nsec5_case->vq);
        return false;
    }
    if (is_held(nsec5_case, holddown))
        return false;
    lookup->refetched_zone = zone;
    return start_lookup(nsec5_case, holddown, true);
}

/* Gives why the lookup's result is of no use, or NULL. */
static const char *verify_keys(struct module_qstate *qstate, struct val_qstate *vq,
                               struct module_qstate *subquery, struct ub_packed_rrset_key **keys)
{
    struct key_entry_key *zone = vq->key_entry;
    if (subquery->return_rcode != LDNS_RCODE_NOERROR || !subquery->return_msg)
        return "the NSEC5KEY lookup failed";
    *keys = reply_find_rrset_section_an(subquery->return_msg->rep, zone->name, zone->namelen,
                                        PQ5_TYPE_NSEC5KEY, zone->key_class);
    if (!*keys)
        return "no NSEC5KEY at the apex";

    char buffer[256], text[512], *reason = NULL;
    sldns_ede_code code = LDNS_EDE_DNSSEC_BOGUS;
    int verified = 0;
    if (val_verify_rrset_entry(qstate->env, qstate->env->modinfo[qstate->curmod], *keys, zone,
                               &reason, &code, LDNS_SECTION_ANSWER, qstate, vq, &verified, buffer,
                               sizeof buffer) == sec_status_secure)
        return NULL;
    snprintf(text, sizeof text, "the NSEC5KEY does not verify (%s)", reason ? reason : "error");
    const char *copy = regional_strdup(qstate->region, text);
    return copy ? copy : "the NSEC5KEY does not verify";
}

/* The iterator has stored the set too, but not over an older one that is secure. */
static void store_keys(struct module_env *env, struct ub_packed_rrset_key *keys)
{
    struct ub_packed_rrset_key *copy = packed_rrset_copy_alloc(keys, env->alloc, *env->now);
    if (!copy)
        return;
    struct rrset_ref reference = {.key = copy, .id = copy->id};
    rrset_cache_update(env->rrset_cache, &reference, env->alloc, *env->now);
}

void pq5_nsec5_key_arrived(struct module_qstate *qstate, struct val_qstate *vq,
                           struct module_qstate *subquery)
{
    pq5_key_lookup *lookup = &vq->nsec5->lookup;
    struct ub_packed_rrset_key *keys = NULL;
    lookup->failure = verify_keys(qstate, vq, subquery, &keys);
    if (!lookup->failure) {
        lookup->keys = packed_rrset_copy_region(keys, qstate->region, 0);
        if (!subquery->no_cache_store)
            store_keys(qstate->env, keys);
        if (lookup->keys)
            return;
        lookup->failure = "out of memory";
    }
    lookup->failures++;
    val_blacklist(&lookup->failed_servers, qstate->region, subquery->reply_origin, 1);
    note_fetch_in_vain(qstate, vq);
}

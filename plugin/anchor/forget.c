/* Takes verdicts out of the caches, and out of the queries in flight. */
#include "config.h"

#include <stdatomic.h>

#include "plugin/anchor/hooks.h"

#include "plugin/core/rrset_view.h"
#include "services/cache/dns.h"
#include "services/cache/rrset.h"
#include "services/modstack.h"
#include "util/data/dname.h"
#include "util/module.h"
#include "validator/val_kcache.h"
#include "validator/val_kentry.h"
#include "validator/validator.h"
#ifdef CLIENT_SUBNET
#include "edns-subnet/subnetmod.h"
#endif

/* Raised before and after each sweep. A query that the validator has not yet seen has zero. */
static atomic_uint epoch = 1;
static atomic_uint running_sweeps;

static void forget_key(struct lruhash_entry *entry, void *zone)
{
    if (dname_subdomain_c(((struct key_entry_key *)entry->key)->name, zone))
        ((struct key_entry_data *)entry->data)->ttl = 0;
}

static void forget_keys(struct module_env *env, uint8_t *zone)
{
    if (env->key_cache)
        slabhash_traverse(env->key_cache->slab, 1, forget_key, zone);
}

static void forget_rrset(struct lruhash_entry *entry, void *zone)
{
    struct ub_packed_rrset_key *rrset = entry->key;
    if (dname_subdomain_c(rrset->rk.dname, zone)) {
        pq5_unmark(entry->data);
        pq5_rrset_data(rrset)->security = sec_status_unchecked;
    }
}

static bool leads_into(struct reply_info *message, uint8_t *zone)
{
    if (message->an_numrrsets == 0 || !rrset_array_lock(message->ref, message->rrset_count, 0))
        return false; /* with an RRset gone, it is never served again */
    bool found = false;
    for (size_t i = 0; !found && i < message->an_numrrsets; i++) {
        uint8_t *target = NULL;
        size_t size = 0;
        if (pq5_rrset_type(message->rrsets[i]) == LDNS_RR_TYPE_CNAME)
            get_cname_target(message->rrsets[i], &target, &size);
        found = target && dname_subdomain_c(target, zone);
    }
    rrset_array_unlock(message->ref, message->rrset_count);
    return found;
}

static void forget_verdict(struct reply_info *message)
{
    message->security = sec_status_unchecked;
    message->reason_bogus = LDNS_EDE_NONE;
}

static void forget_message(struct lruhash_entry *entry, void *zone)
{
    if (dname_subdomain_c(((struct msgreply_entry *)entry->key)->key.qname, zone) ||
        leads_into(entry->data, zone))
        forget_verdict(entry->data);
}

/* That module answers from a cache of its own, without asking the validator. */
static void clear_subnet_cache(struct module_env *env)
{
#ifdef CLIENT_SUBNET
    int id = env->modstack ? modstack_find(env->modstack, "subnetcache") : -1;
    struct subnet_env *subnet = id < 0 ? NULL : env->modinfo[id];
    if (!subnet)
        return;
    lock_rw_wrlock(&subnet->biglock);
    slabhash_clear(subnet->subnet_msg_cache);
    lock_rw_unlock(&subnet->biglock);
#else
    (void)env;
#endif
}

void pq5_forget_verdicts(struct module_env *env, uint8_t *zone)
{
    running_sweeps++;
    epoch++;
    forget_keys(env, zone);
    slabhash_traverse(&env->rrset_cache->table, 1, forget_rrset, zone);
    slabhash_traverse(env->msg_cache, 1, forget_message, zone);
    clear_subnet_cache(env);
    epoch++;
    forget_keys(env, zone); /* other threads may have derived some from the old ones */
    running_sweeps--;
}

/* The query may have put its copies, marks and all, back into the cache after the sweep. */
static void evict_if_secure(struct module_env *env, struct ub_packed_rrset_key *rrset)
{
    if (pq5_rrset_data(rrset)->security == sec_status_secure)
        rrset_cache_remove(env->rrset_cache, rrset->rk.dname, rrset->rk.dname_len,
                           pq5_rrset_type(rrset), ntohs(rrset->rk.rrset_class), rrset->rk.flags);
}

static void remove_keys(struct module_env *env, const struct key_entry_key *keys)
{
    if (keys)
        key_cache_remove(env->key_cache, keys->name, keys->namelen, keys->key_class);
}

/* This query has only begun the link, and goes on with the new keys. */
void pq5_anchor_rolled(struct module_qstate *qstate, struct val_qstate *vq)
{
    struct reply_info *message = vq->orig_msg->rep;
    pq5_forget_verdicts(qstate->env, vq->trust_anchor_name);
    qstate->pq5_epoch += 2;
    for (size_t i = 0; i < message->rrset_count; i++) {
        if (dname_subdomain_c(message->rrsets[i]->rk.dname, vq->trust_anchor_name))
            pq5_unmark(pq5_rrset_data(message->rrsets[i]));
    }
}

bool pq5_is_outdated(const struct module_qstate *qstate)
{
    return qstate->pq5_epoch != 0 && qstate->pq5_epoch != epoch;
}

bool pq5_resume_outdated(struct module_qstate *qstate, struct val_qstate *vq)
{
    unsigned seen = qstate->pq5_epoch;
    qstate->pq5_epoch = epoch;
    if (seen == 0 || seen == qstate->pq5_epoch)
        return false;
    struct reply_info *message = qstate->return_msg ? qstate->return_msg->rep : NULL;
    if (message)
        forget_verdict(message);
    for (size_t i = 0; message && i < message->rrset_count; i++) {
        evict_if_secure(qstate->env, message->rrsets[i]);
        pq5_unmark(pq5_rrset_data(message->rrsets[i]));
    }
    if (vq) {
        remove_keys(qstate->env, vq->key_entry);
        vq->nsec5 = NULL;
        qstate->errinf = NULL;
    }
    return true;
}

static bool may_have_missed_a_sweep(const struct module_qstate *qstate)
{
    return running_sweeps > 0 || pq5_is_outdated(qstate);
}

void pq5_retract_mark(struct module_qstate *qstate, struct ub_packed_rrset_key *rrset)
{
    if (qstate && may_have_missed_a_sweep(qstate))
        evict_if_secure(qstate->env, rrset);
}

void pq5_retract_if_outdated(struct module_qstate *qstate, struct val_qstate *vq)
{
    if (!may_have_missed_a_sweep(qstate))
        return;
    const struct query_info *question = &vq->orig_msg->qinfo;
    const struct reply_info *message = vq->orig_msg->rep;
    msg_cache_remove(qstate->env, question->qname, question->qname_len, question->qtype,
                     question->qclass, qstate->query_flags);
    for (size_t i = 0; i < message->rrset_count; i++)
        evict_if_secure(qstate->env, message->rrsets[i]);
    remove_keys(qstate->env, vq->key_entry);
}

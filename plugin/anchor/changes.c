/* Tells when the trust anchors have changed, and where. */
#include "config.h"

#include "plugin/anchor/hooks.h"

#include "crypto/digest.h"
#include "plugin/core/rrset_view.h"
#include "util/data/dname.h"
#include "util/module.h"
#include "validator/val_anchor.h"

static uint64_t digest_at(const struct trust_anchor *anchor, uint16_t type, pq5_bytes rdata)
{
    const uint8_t kind[] = {anchor->dclass >> 8, anchor->dclass & 0xff, type >> 8, type & 0xff};
    pq5_bytes parts[] = {pq5_bytes_of(anchor->name, anchor->namelen),
                         pq5_bytes_of(kind, sizeof kind), rdata};
    uint8_t digest[PQ5_SHA256_SIZE];
    pq5_sha256(parts, PQ5_COUNT_OF(parts), digest);
    uint64_t prefix = 0;
    for (size_t i = 0; i < sizeof prefix; i++)
        prefix = prefix << 8 | digest[i];
    return prefix;
}

static uint64_t digest_of_keys(const struct trust_anchor *anchor, struct ub_packed_rrset_key *keys)
{
    uint64_t sum = 0;
    for (size_t i = 0; keys && i < pq5_rrset_data(keys)->count; i++)
        sum += digest_at(anchor, pq5_rrset_type(keys), pq5_rrset_rdata(keys, i));
    return sum;
}

uint64_t pq5_anchor_digest(const struct trust_anchor *anchor)
{
    return digest_at(anchor, 0, pq5_bytes_of(anchor->name, 0)) +
           digest_of_keys(anchor, anchor->ds_rrset) + digest_of_keys(anchor, anchor->dnskey_rrset);
}

static uint64_t lock_and_digest(struct trust_anchor *anchor)
{
    lock_basic_lock(&anchor->lock);
    uint64_t digest = pq5_anchor_digest(anchor);
    lock_basic_unlock(&anchor->lock);
    return digest;
}

uint64_t pq5_anchors_digest(struct val_anchors *anchors)
{
    uint64_t sum = 0;
    struct trust_anchor *anchor;
    if (!anchors)
        return sum;
    lock_basic_lock(&anchors->lock);
    RBTREE_FOR(anchor, struct trust_anchor *, anchors->tree)
    {
        sum += lock_and_digest(anchor);
    }
    lock_basic_unlock(&anchors->lock);
    return sum;
}

void pq5_anchors_unloading(struct module_env *env)
{
    env->pq5_former_anchors = pq5_anchors_digest(env->anchors);
}

void pq5_anchors_loaded(struct module_env *env)
{
    /* unbound-checkconf has no caches. */
    if (env->msg_cache && env->rrset_cache &&
        env->pq5_former_anchors != pq5_anchors_digest(env->anchors))
        pq5_forget_verdicts(env, (uint8_t[]){0});
}

/* The closest name that encloses every change, so that one pass over the caches does for all. */
typedef struct {
    bool found;
    uint8_t name[LDNS_MAX_DOMAINLEN + 1];
} scope;

static void widen(scope *changes, struct trust_anchor *anchor)
{
    uint8_t *name =
        changes->found ? dname_get_shared_topdomain(anchor->name, changes->name) : anchor->name;
    size_t size = 0;
    dname_count_size_labels(name, &size);
    memmove(changes->name, name, size);
    changes->found = true;
}

static void add_unmatched(scope *changes, rbtree_type *these, rbtree_type *those)
{
    struct trust_anchor *anchor;
    RBTREE_FOR(anchor, struct trust_anchor *, these)
    {
        struct trust_anchor *other = (struct trust_anchor *)rbtree_search(those, anchor);
        if (!other || lock_and_digest(other) != lock_and_digest(anchor))
            widen(changes, anchor);
    }
}

void pq5_anchors_replaced(struct module_env *env, struct val_anchors *old)
{
    scope changes = {0};
    lock_basic_lock(&env->anchors->lock);
    add_unmatched(&changes, env->anchors->tree, old->tree);
    add_unmatched(&changes, old->tree, env->anchors->tree);
    lock_basic_unlock(&env->anchors->lock);
    if (changes.found)
        pq5_forget_verdicts(env, changes.name);
}

/* A zone's keys, with what they demand, last no longer than any DS set in their chain of trust. */
#include "config.h"

#include "plugin/downgrade/hooks.h"

#include "util/module.h"
#include "validator/val_kentry.h"
#include "validator/validator.h"

void pq5_note_ds_expiry(const struct module_env *env, struct val_qstate *vq,
                        const struct key_entry_key *ds)
{
    const struct key_entry_data *own = ds->entry.data, *parent = vq->key_entry->entry.data;
    /* The key cache, unlike the RRset cache, still serves an entry in the second that it names. */
    vq->pq5_vouched_until = own->ttl > *env->now ? own->ttl - 1 : own->ttl;
    if (parent->pq5_vouched_until && parent->pq5_vouched_until < vq->pq5_vouched_until)
        vq->pq5_vouched_until = parent->pq5_vouched_until;
}

void pq5_limit_key_lifetime(struct val_qstate *vq)
{
    struct key_entry_data *keys = vq->key_entry->entry.data;
    keys->pq5_vouched_until = vq->pq5_vouched_until;
    if (keys->ttl > vq->pq5_vouched_until)
        keys->ttl = vq->pq5_vouched_until;
}

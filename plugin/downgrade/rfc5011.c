/* The downgrade rule for trust anchors that Unbound keeps up to date. */
#include "config.h"

#include "plugin/downgrade/hooks.h"

#include "plugin/algorithm/feature.h"
#include "plugin/algorithm/key_records.h"
#include "sldns/str2wire.h"
#include "util/module.h"
#include "validator/autotrust.h"
#include "validator/val_anchor.h"

bool pq5_key_protects(const struct module_env *env, struct ub_packed_rrset_key *set, size_t index)
{
    return pq5_is_post_quantum(pq5_key_at(set, index).algorithm) &&
           pq5_downgrade_hardened(env->cfg);
}

static pq5_bytes record_of(const struct autr_ta *key)
{
    return pq5_bytes_of(sldns_wirerr_get_rdatawl(key->rr, key->rr_len, key->dname_len),
                        2 + sldns_wirerr_get_rdatalen(key->rr, key->rr_len, key->dname_len));
}

static bool is_trusted_post_quantum(const struct autr_ta *key)
{
    uint16_t type = sldns_wirerr_get_type(key->rr, key->rr_len, key->dname_len);
    return key->s == AUTR_STATE_VALID && type == LDNS_RR_TYPE_DNSKEY &&
           pq5_is_post_quantum(pq5_record_key(type, record_of(key)).algorithm);
}

static bool has_sep_flag(const struct autr_ta *key)
{
    const uint8_t *flags = sldns_wirerr_get_rdata(key->rr, key->rr_len, key->dname_len);
    return pq5_read_u16(flags) & LDNS_KEY_SEP_KEY;
}

bool pq5_zsk_must_stay(const struct module_env *env, const struct trust_anchor *anchor,
                       const struct autr_ta *zsk)
{
    for (const struct autr_ta *key = anchor->autr->keys; key; key = key->next)
        if (is_trusted_post_quantum(key) && has_sep_flag(key))
            return false;
    return is_trusted_post_quantum(zsk) && pq5_downgrade_hardened(env->cfg);
}

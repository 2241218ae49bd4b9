/* The downgrade rule for trust anchors that Unbound keeps up to date. A zone may publish a key that
 * signs nothing (RFC 5011 section 6), so a key that was learned protects only once it has signed.
 */
#include "config.h"

#include "plugin/downgrade/rule.h"

#include "plugin/algorithm/key_records.h"
#include "plugin/core/rrset_view.h"
#include "plugin/downgrade/feature.h"
#include "sldns/str2wire.h"
#include "util/module.h"
#include "validator/autotrust.h"
#include "validator/val_anchor.h"
#include "validator/val_secalgo.h"
#include "validator/val_sigcrypt.h"

/* Comments on a key's line in the state file, which Unbound passes over. */
#define PROTECTS_NOTE " ;;pq5=protects"
#define STANDS_BY_NOTE " ;;pq5=stand-by"

static pq5_bytes record_of(const struct autr_ta *key)
{
    return pq5_bytes_of(sldns_wirerr_get_rdatawl(key->rr, key->rr_len, key->dname_len),
                        2 + sldns_wirerr_get_rdatalen(key->rr, key->rr_len, key->dname_len));
}

/* Zero for a DS record. */
static uint8_t algorithm_of(const struct autr_ta *key)
{
    uint16_t type = sldns_wirerr_get_type(key->rr, key->rr_len, key->dname_len);
    return type == LDNS_RR_TYPE_DNSKEY ? pq5_record_key(type, record_of(key)).algorithm : 0;
}

static bool is_trusted(const struct autr_ta *key)
{
    return key->s == AUTR_STATE_VALID || key->s == AUTR_STATE_MISSING;
}

static bool is_trusted_post_quantum(const struct autr_ta *key)
{
    return is_trusted(key) && pq5_is_post_quantum(algorithm_of(key));
}

static bool is_in_set(const struct autr_ta *key, const struct ub_packed_rrset_key *set)
{
    const struct packed_rrset_data *data = pq5_rrset_data(set);
    for (size_t i = 0; i < data->count; i++)
        if (pq5_bytes_equal(record_of(key), pq5_bytes_of(data->rr_data[i], data->rr_len[i])))
            return true;
    return false;
}

/* A file without notes was written by hand, or when every trusted key protected. Then a key has
 * signed if a probe succeeded while it was trusted, and the probe that made it so does not count.
 */
static bool protected_before_notes(const struct autr_point_data *point, const struct autr_ta *key)
{
    if (key->last_change == 0)
        return true;
    return key->s == AUTR_STATE_VALID &&
           (point->last_success > key->last_change ||
            (point->last_success == key->last_change && point->query_failed == 0));
}

void pq5_read_key_note(const struct trust_anchor *anchor, struct autr_ta *key, const char *line)
{
    key->pq5_protects = strstr(line, PROTECTS_NOTE) || (!strstr(line, STANDS_BY_NOTE) &&
                                                        protected_before_notes(anchor->autr, key));
}

const char *pq5_key_note(const struct autr_ta *key)
{
    if (!pq5_is_post_quantum(algorithm_of(key)))
        return "";
    return key->pq5_protects && is_trusted(key) ? PROTECTS_NOTE : STANDS_BY_NOTE;
}

void pq5_mark_stand_by(struct trust_anchor *anchor)
{
    bool classical = false, post_quantum = false, protects = false;
    for (const struct autr_ta *key = anchor->autr->keys; key; key = key->next) {
        if (is_trusted_post_quantum(key)) {
            post_quantum = true;
            protects |= key->pq5_protects;
        } else if (is_trusted(key)) {
            classical |= dnskey_algo_id_is_supported(algorithm_of(key));
        }
    }
    if (anchor->dnskey_rrset)
        anchor->dnskey_rrset->rk.flags =
            classical && post_quantum && !protects ? PQ5_ANCHOR_STANDING_BY : 0;
}

/* Or else an attacker could strip the successor's first signature, and end the protection. */
void pq5_hand_on_protection(struct trust_anchor *anchor, struct autr_ta *revoked,
                            const struct ub_packed_rrset_key *keys)
{
    if (!revoked->pq5_protects || !pq5_is_post_quantum(algorithm_of(revoked)))
        return;
    revoked->pq5_protects = false;
    for (struct autr_ta *key = anchor->autr->keys; key; key = key->next)
        key->pq5_protects |= is_trusted_post_quantum(key) && is_in_set(key, keys);
}

static bool has_signed(struct module_env *env, struct val_env *ve, const struct autr_ta *key,
                       struct ub_packed_rrset_key *keys)
{
    pq5_bytes record = record_of(key);
    uint8_t *rdata = (uint8_t *)record.data;
    struct packed_rrset_data data = {.count = 1, .rr_len = &record.size, .rr_data = &rdata};
    struct ub_packed_rrset_key signer = {.rk = keys->rk, .entry.data = &data};
    char *reason = NULL;
    size_t tag_matches = 0;
    return dnskey_verify_rrset(env, ve, keys, &signer, 0, &reason, NULL, LDNS_SECTION_ANSWER, NULL,
                               NULL, &tag_matches) == sec_status_secure;
}

/* The anchor's RRsets are still those that the probe was judged by. */
void pq5_note_signers(struct module_env *env, struct val_env *ve, struct trust_anchor *anchor,
                      struct ub_packed_rrset_key *keys)
{
    bool demanded = pq5_zone_demands(anchor->ds_rrset, anchor->dnskey_rrset);
    bool enforced = pq5_rule_for(env, anchor->name) == PQ5_RULE_ENFORCED;
    bool any = false;
    for (struct autr_ta *key = anchor->autr->keys; key; key = key->next) {
        key->pq5_protects = is_trusted_post_quantum(key) && has_signed(env, ve, key, keys);
        any |= key->pq5_protects;
    }
    /* Protection ends this way only where the rule is lifted and the zone has withdrawn the keys.
     */
    for (struct autr_ta *key = anchor->autr->keys; demanded && !any && key; key = key->next)
        key->pq5_protects = is_trusted_post_quantum(key) && (enforced || is_in_set(key, keys));
    pq5_mark_stand_by(anchor);
}

/* These two hold under `report` and exemptions too, which must not cost an anchor its keys. */
bool pq5_key_protects(const struct module_env *env, struct ub_packed_rrset_key *set, size_t index)
{
    return pq5_is_post_quantum(pq5_key_at(set, index).algorithm) &&
           pq5_configured_rule(env->cfg) != PQ5_RULE_OFF;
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
        if (is_trusted_post_quantum(key) && key->pq5_protects && has_sep_flag(key))
            return false;
    return is_trusted_post_quantum(zsk) && pq5_configured_rule(env->cfg) != PQ5_RULE_OFF;
}

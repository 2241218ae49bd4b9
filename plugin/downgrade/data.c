/* The downgrade rule for a zone's data. */
#include "config.h"

#include "plugin/downgrade/rule.h"

#include "plugin/algorithm/key_records.h"
#include "plugin/core/rrset_view.h"
#include "plugin/downgrade/feature.h"
#include "util/data/dname.h"
#include "validator/val_sigcrypt.h"
#include "validator/validator.h"

bool pq5_skips_signature(const struct ub_packed_rrset_key *keys, int algorithm)
{
    uint32_t skip = keys->rk.flags & (PQ5_SKIP_CLASSICAL | PQ5_SKIP_POST_QUANTUM);
    return skip && pq5_is_post_quantum(algorithm) == (skip == PQ5_SKIP_POST_QUANTUM);
}

static enum sec_status verify_data(const pq5_check *c, pq5_key_kind kind)
{
    static const uint32_t skips[] = {
        [PQ5_POST_QUANTUM_KEYS] = PQ5_SKIP_CLASSICAL, [PQ5_CLASSICAL_KEYS] = PQ5_SKIP_POST_QUANTUM};
    struct ub_packed_rrset_key keys = {.rk = c->keys->rk, .entry.data = c->keys->entry.data};
    keys.rk.flags = skips[kind];
    int verified = 0;
    enum sec_status status = dnskeyset_verify_rrset(
        c->env, c->ve, c->rrset, &keys, kind == PQ5_ANY_KEYS ? c->needs : NULL, c->reason, c->code,
        c->section, c->qstate, c->vq, &verified, c->buffer, c->buffer_size);
    *c->verified += verified;
    if (kind == PQ5_POST_QUANTUM_KEYS && pq5_rrset_data(c->rrset)->rrsig_count > 0 &&
        !pq5_offers_post_quantum_signature(c->rrset)) {
        pq5_key_name signer = pq5_likely_post_quantum_signer(c->keys);
        snprintf(c->buffer, c->buffer_size, "no post-quantum signature (%s)",
                 signer.algorithm ? pq5_describe_key(signer).text : "and no such key");
        *c->reason = c->buffer;
    }
    return status;
}

static bool is_protected(struct ub_packed_rrset_key *rrset, struct ub_packed_rrset_key *keys)
{
    if (keys->rk.flags & PQ5_DATA_PROTECTED)
        return true;
    return keys->rk.flags & PQ5_KEYS_PROTECTED && pq5_rrset_type(rrset) == LDNS_RR_TYPE_DNSKEY &&
           query_dname_compare(rrset->rk.dname, keys->rk.dname) == 0;
}

static enum sec_status verify(const pq5_check *check)
{
    return is_protected(check->rrset, check->keys) ? pq5_verify_by_rule(check)
                                                   : verify_data(check, PQ5_ANY_KEYS);
}

static bool takes_both_kinds(const pq5_check *check)
{
    if (!check->needs)
        return false;
    return pq5_needs_post_quantum(check->needs) ? strlen((const char *)check->needs) > 1
                                                : is_protected(check->rrset, check->keys);
}

/* Under harden-algo-downgrade, Unbound's limits would be reached twice as soon as in a resolver
 * that knows only the classical algorithm. So the second signature is free, but never the first. */
static enum sec_status verify_as_one_attempt(const pq5_check *check)
{
    struct val_qstate *vq = check->vq;
    int all = vq->num_validation_attempts--, denials = vq->num_nsec_attempts--;
    enum sec_status status = verify(check);
    vq->num_validation_attempts += vq->num_validation_attempts <= all;
    vq->num_nsec_attempts += vq->num_nsec_attempts <= denials;
    return status;
}

/* NOLINTBEGIN(readability-function-size,readability-non-const-parameter): Unbound's parameters. */
enum sec_status pq5_verify_rrset(struct module_env *env, struct val_env *ve,
                                 struct ub_packed_rrset_key *rrset,
                                 struct ub_packed_rrset_key *keys, uint8_t *needs, char **reason,
                                 sldns_ede_code *code, sldns_pkt_section section,
                                 struct module_qstate *qstate, struct val_qstate *vq, int *verified,
                                 char *buffer, size_t buffer_size)
{
    *verified = 0;
    pq5_check check = {verify_data,
                       env,
                       ve,
                       rrset,
                       keys,
                       needs,
                       reason,
                       code,
                       qstate,
                       vq,
                       buffer,
                       buffer_size,
                       .section = section,
                       .verified = verified};
    return vq && takes_both_kinds(&check) ? verify_as_one_attempt(&check) : verify(&check);
}
/* NOLINTEND(readability-function-size,readability-non-const-parameter) */

bool pq5_zonemd_needs_ds(const struct module_env *env, struct ub_packed_rrset_key *keys)
{
    size_t post_quantum = pq5_count_post_quantum(keys);
    return post_quantum > 0 && post_quantum < pq5_record_count(keys) &&
           pq5_rule_for(env, keys->rk.dname) != PQ5_RULE_OFF;
}

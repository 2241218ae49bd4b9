/* The downgrade rule for a zone's DNSKEY set. */
#include "config.h"

#include "plugin/downgrade/hooks.h"

#include "plugin/algorithm/counters.h"
#include "plugin/algorithm/feature.h"
#include "plugin/algorithm/key_records.h"
#include "util/module.h"
#include "validator/val_utils.h"

typedef struct {
    struct module_env *env;
    struct val_env *ve;
    struct ub_packed_rrset_key *keys, *ds, *anchor_keys;
    bool from_anchor;
    char **reason;
    sldns_ede_code *code;
    struct module_qstate *qstate;
    struct val_qstate *vq;
    char *buffer;
    size_t buffer_size;
} key_check;

bool pq5_zone_protected(const struct module_env *env, struct ub_packed_rrset_key *ds,
                        struct ub_packed_rrset_key *anchor_keys)
{
    return pq5_count_post_quantum(ds) + pq5_count_post_quantum(anchor_keys) > 0 &&
           pq5_downgrade_hardened(env->cfg);
}

static enum sec_status verify_as_unbound(const key_check *c, uint8_t *needs)
{
    if (c->from_anchor)
        return val_verify_DNSKEY_with_TA(c->env, c->ve, c->keys, c->ds, c->anchor_keys, needs,
                                         c->reason, c->code, c->qstate, c->vq, c->buffer,
                                         c->buffer_size);
    return val_verify_DNSKEY_with_DS(c->env, c->ve, c->keys, c->ds, needs, c->reason, c->code,
                                     c->qstate, c->vq, c->buffer, c->buffer_size);
}

static bool narrow(struct ub_packed_rrset_key **vouchers, struct regional *region)
{
    if (pq5_count_post_quantum(*vouchers) == 0) {
        *vouchers = NULL;
        return true;
    }
    *vouchers = pq5_select_post_quantum(*vouchers, region);
    return *vouchers != NULL;
}

static enum sec_status verify_post_quantum(key_check check, uint8_t *needs)
{
    if (!narrow(&check.ds, check.env->scratch) || !narrow(&check.anchor_keys, check.env->scratch)) {
        *check.reason = "out of memory";
        return sec_status_bogus;
    }
    return verify_as_unbound(&check, needs);
}

/* harden-algo-downgrade looks only at DS records of the preferred digest type, which may all be
 * classical. Then the post-quantum algorithms are checked apart and added to its list. */
static enum sec_status verify_all_algorithms(const key_check *check, uint8_t *needs)
{
    enum sec_status status = verify_as_unbound(check, needs);
    if (status != sec_status_secure || pq5_needs_post_quantum(needs))
        return status;
    return verify_post_quantum(*check, needs + strlen((const char *)needs));
}

static bool has_classical_voucher(const key_check *check)
{
    return pq5_count_post_quantum(check->ds) < pq5_record_count(check->ds) ||
           pq5_count_post_quantum(check->anchor_keys) < pq5_record_count(check->anchor_keys);
}

static void note_refusal(const key_check *check)
{
    if (!has_classical_voucher(check) || !pq5_offers_classical_signature(check->keys))
        return;
    char cause[256];
    snprintf(cause, sizeof cause, "%s", *check->reason);
    snprintf(check->buffer, check->buffer_size, "%s%s", PQ5_DOWNGRADE_TEXT, cause);
    *check->reason = check->buffer;
    pq5_count(&pq5_algorithm_counters[PQ5_DOWNGRADES_REFUSED]);
}

static enum sec_status verify_keys(const key_check *check, uint8_t *needs)
{
    if (!pq5_zone_protected(check->env, check->ds, check->anchor_keys))
        return verify_as_unbound(check, needs);
    enum sec_status status =
        needs ? verify_all_algorithms(check, needs) : verify_post_quantum(*check, NULL);
    if (status == sec_status_secure)
        return status;
    /* Not insecure either, which is what Unbound makes of a zone with a deprecated RSA key. */
    if (!*check->reason)
        *check->reason = "no usable post-quantum key set";
    note_refusal(check);
    return sec_status_bogus;
}

/* NOLINTBEGIN(readability-function-size): they stand in for Unbound's, with its parameters. */
enum sec_status pq5_verify_keys_with_ds(struct module_env *env, struct val_env *ve,
                                        struct ub_packed_rrset_key *keys,
                                        struct ub_packed_rrset_key *ds, uint8_t *needs,
                                        char **reason, sldns_ede_code *code,
                                        struct module_qstate *qstate, struct val_qstate *vq,
                                        char *buffer, size_t buffer_size)
{
    key_check check = {env,    ve,   keys,   ds, NULL,   false,
                       reason, code, qstate, vq, buffer, buffer_size};
    return verify_keys(&check, needs);
}

enum sec_status pq5_verify_keys_with_anchor(struct module_env *env, struct val_env *ve,
                                            struct ub_packed_rrset_key *keys,
                                            struct ub_packed_rrset_key *anchor_ds,
                                            struct ub_packed_rrset_key *anchor_keys, uint8_t *needs,
                                            char **reason, sldns_ede_code *code,
                                            struct module_qstate *qstate, struct val_qstate *vq,
                                            char *buffer, size_t buffer_size)
{
    key_check check = {env,    ve,   keys,   anchor_ds, anchor_keys, true,
                       reason, code, qstate, vq,        buffer,      buffer_size};
    return verify_keys(&check, needs);
}
/* NOLINTEND(readability-function-size) */

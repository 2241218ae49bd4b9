#include "config.h"

#include "plugin/downgrade/rule.h"

#include "dns/dname.h"
#include "plugin/algorithm/key_records.h"
#include "plugin/core/rrset_view.h"
#include "plugin/downgrade/feature.h"
#include "sldns/wire2str.h"
#include "validator/validator.h"

enum {
    REASON_SIZE = 256
};

/* A check that decides no verdict. It leaves the reason alone, and gives its own in `why`. */
static bool would_pass(pq5_check check, pq5_key_kind kind, char why[REASON_SIZE])
{
    char buffer[REASON_SIZE], *reason = NULL;
    check.reason = &reason;
    check.code = NULL;
    check.buffer = buffer;
    check.buffer_size = sizeof buffer;
    bool passes = check.verify(&check, kind) == sec_status_secure;
    snprintf(why, REASON_SIZE, "%s", reason ? reason : "no valid signature");
    return passes;
}

static bool note(const pq5_check *check, const char *cause)
{
    char owner[PQ5_DNAME_TEXT_SIZE], type[16], text[sizeof owner + sizeof type + REASON_SIZE + 4];
    sldns_wire2str_type_buf(pq5_rrset_type(check->rrset), type, sizeof type);
    snprintf(text, sizeof text, "%s %s: %s", pq5_dname_text(pq5_rrset_owner(check->rrset), owner),
             type, cause);
    return pq5_refuse_downgrade(check->env, check->keys->rk.dname, text);
}

static enum sec_status report(const pq5_check *check)
{
    enum sec_status status = check->verify(check, PQ5_ANY_KEYS);
    if (status != sec_status_secure || !pq5_offers_classical_signature(check->rrset))
        return status;
    char why[REASON_SIZE];
    pq5_check uncounted = *check; /* the query's limits must be reached no sooner than without it */
    uncounted.vq = NULL;
    if (!would_pass(uncounted, PQ5_POST_QUANTUM_KEYS, why))
        note(check, why);
    return status;
}

/* It is a downgrade only if a classical signature is valid. Otherwise the zone is just broken. */
static bool is_downgrade(const pq5_check *check)
{
    if (!pq5_offers_classical_signature(check->rrset))
        return false;
    char why[REASON_SIZE];
    struct val_qstate *vq = check->vq;
    int exceeded = vq ? vq->num_nsec_attempts_exceeded : 0;
    bool valid = would_pass(*check, PQ5_CLASSICAL_KEYS, why);
    if (vq)
        vq->num_nsec_attempts_exceeded = exceeded; /* which would forbid trying another server */
    return valid;
}

/* Never insecure, which is what Unbound makes of a zone with a deprecated RSA key. */
static enum sec_status enforce(const pq5_check *check)
{
    bool has_all_needed = !check->needs || check->verify(check, PQ5_ANY_KEYS) == sec_status_secure;
    /* The list has only the algorithms of the preferred digest type, which may all be classical. */
    if (check->needs && has_all_needed && pq5_needs_post_quantum(check->needs))
        return sec_status_secure;
    bool post_quantum = check->verify(check, PQ5_POST_QUANTUM_KEYS) == sec_status_secure;
    if (post_quantum && has_all_needed)
        return sec_status_secure;
    if (!*check->reason)
        *check->reason = "no usable post-quantum key set";
    if (!post_quantum && is_downgrade(check)) {
        char cause[REASON_SIZE];
        snprintf(cause, sizeof cause, "%s", *check->reason);
        snprintf(check->buffer, check->buffer_size, "%s%s", PQ5_DOWNGRADE_TEXT, cause);
        *check->reason = check->buffer;
        note(check, cause);
    }
    return sec_status_bogus;
}

enum sec_status pq5_verify_by_rule(const pq5_check *check)
{
    pq5_rule_mode mode = pq5_rule_for(check->env, check->keys->rk.dname);
    if (mode == PQ5_RULE_OFF)
        return check->verify(check, PQ5_ANY_KEYS);
    return mode == PQ5_RULE_REPORTED ? report(check) : enforce(check);
}

#include "config.h"

#include "plugin/wildcard/hooks.h"

#include "dns/dname.h"
#include "plugin/core/rrset_view.h"
#include "services/cache/dns.h"
#include "sldns/rrdef.h"
#include "util/data/dname.h"
#include "util/module.h"
#include "validator/val_utils.h"
#include "validator/validator.h"

#define RRSIG_LABELS_OFFSET 3

pq5_bytes pq5_expanded_below(struct ub_packed_rrset_key *rrset)
{
    uint8_t *encloser = NULL;
    size_t size = 0;
    val_rrset_wildcard(rrset, &encloser, &size);
    return pq5_bytes_of(encloser, size);
}

size_t pq5_link_length(const struct reply_info *reply, int classification)
{
    for (size_t i = 0; classification == VAL_CLASS_CNAME && i < reply->an_numrrsets; i++) {
        if (pq5_rrset_type(reply->rrsets[i]) == LDNS_RR_TYPE_CNAME)
            return i + 1;
    }
    return reply->an_numrrsets;
}

/* Unbound reads signer and label count from the first RRSIG, which need not be the one that
 * verified. A decoy could hide the expansion, or let the parent's chain prove a child's. */
bool pq5_expansion_rrsigs_agree(struct ub_packed_rrset_key *rrset, uint8_t *signer, int labels,
                                char **reason)
{
    const struct packed_rrset_data *data = pq5_rrset_data(rrset);
    if (data->rrsig_count < 2 || (size_t)labels >= pq5_dname_label_count(pq5_rrset_owner(rrset)))
        return true;
    for (size_t i = data->count; i < data->count + data->rrsig_count; i++) {
        uint8_t *other = NULL;
        size_t size = 0;
        rrsig_get_signer(data->rr_data[i], data->rr_len[i], &other, &size);
        if (!other || query_dname_compare(other, signer) != 0 ||
            pq5_rrset_rdata(rrset, i).data[RRSIG_LABELS_OFFSET] != labels) {
            *reason = "the RRSIGs of a wildcard expansion differ in signer or label count";
            return false;
        }
    }
    return true;
}

/* Unbound proves only the last expansion of a link. An honest one could cover for a forged one. */
bool pq5_expansions_share_wildcard(struct module_qstate *qstate, struct reply_info *link,
                                   int classification)
{
    size_t length = pq5_link_length(link, classification);
    pq5_bytes first = {0};
    for (size_t i = 0; length > 1 && i < length; i++) {
        pq5_bytes encloser = pq5_expanded_below(link->rrsets[i]);
        if (!first.data) {
            first = encloser;
        } else if (encloser.data && !pq5_dname_equal(encloser, first)) {
            errinf(qstate, "the answer holds expansions of different wildcards");
            errinf_origin(qstate, qstate->reply_origin);
            link->security = sec_status_bogus;
            return false;
        }
    }
    return true;
}

/* Unbound is about to fail the message for it, and gives no reason. */
static void explain_stray_expansion(struct module_qstate *qstate, struct ub_packed_rrset_key *rrset)
{
    errinf(qstate, "wildcard expansion in the authority section");
    errinf_rrset(qstate, rrset);
}

/* Cached messages share their RRsets, and a secure RRset takes the place of another. So a valid
 * RRSIG alone would let an expansion replace an existing name's data inside a secure message.
 * An insecure message proves nothing either: NSEC3 with too many iterations is not even read. */
void pq5_distrust_unproven_expansions(struct module_qstate *qstate, const struct val_qstate *vq)
{
    const struct reply_info *message = vq->orig_msg->rep;
    bool secure = message->security == sec_status_secure;
    bool redirected = false; /* Unbound gives a DNAME's mark to the CNAME that it yields */
    for (size_t i = secure ? message->an_numrrsets : 0; i < message->rrset_count; i++) {
        struct packed_rrset_data *data = pq5_rrset_data(message->rrsets[i]);
        uint16_t type = pq5_rrset_type(message->rrsets[i]);
        bool unproven = pq5_expanded_below(message->rrsets[i]).data ||
                        (redirected && type == LDNS_RR_TYPE_CNAME);
        redirected |= unproven && type == LDNS_RR_TYPE_DNAME;
        if (!unproven || data->security != sec_status_secure)
            continue;
        data->security = sec_status_unchecked;
        data->trust = rrset_trust_add_noAA;
        if (secure && i < message->an_numrrsets + message->ns_numrrsets)
            explain_stray_expansion(qstate, message->rrsets[i]);
    }
}

#include "config.h"

#include "plugin/wildcard/hooks.h"

#include "dns/dname.h"
#include "plugin/core/rrset_view.h"
#include "services/cache/dns.h"
#include "services/cache/rrset.h"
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

static bool refuse(struct module_qstate *qstate, struct reply_info *link, const char *reason)
{
    errinf(qstate, reason);
    errinf_origin(qstate, qstate->reply_origin);
    link->security = sec_status_bogus;
    return false;
}

/* Unbound proves only the link's last wildcard, and only for the name that was asked. An honest
 * expansion could cover for a forged one. */
bool pq5_expansions_share_wildcard(struct module_qstate *qstate, struct val_qstate *vq,
                                   int classification)
{
    struct reply_info *link = vq->chase_reply;
    size_t length = pq5_link_length(link, classification);
    pq5_bytes first = {0};
    bool stray = false;
    for (size_t i = 0; length > 1 && i < length; i++) {
        pq5_bytes encloser = pq5_expanded_below(link->rrsets[i]);
        if (!encloser.data)
            continue;
        if (first.data && !pq5_dname_equal(encloser, first))
            return refuse(qstate, link, "the answer holds expansions of different wildcards");
        stray |= query_dname_compare(vq->qchase.qname, link->rrsets[i]->rk.dname) != 0;
        first = encloser;
    }
    /* Unbound has its own words for a wildcard DNAME in a chain. */
    if (stray && classification != VAL_CLASS_CNAME)
        return refuse(qstate, link, "the answer holds an expansion for another name");
    return true;
}

/* Cached messages share their RRsets, and a secure RRset takes the place of another. So a valid
 * RRSIG alone would let an expansion replace an existing name's data inside a secure message. */
static void distrust_expansions(const struct reply_info *message, size_t start, size_t end)
{
    bool redirected = false; /* Unbound gives a DNAME's mark to the CNAME that it yields */
    for (size_t i = start; i < end; i++) {
        struct packed_rrset_data *data = pq5_rrset_data(message->rrsets[i]);
        uint16_t type = pq5_rrset_type(message->rrsets[i]);
        bool unproven = pq5_expanded_below(message->rrsets[i]).data ||
                        (redirected && type == LDNS_RR_TYPE_CNAME);
        redirected |= unproven && type == LDNS_RR_TYPE_DNAME;
        if (!unproven)
            continue;
        /* One that has been made bogus still has the rank that its RRSIG earned. */
        if (data->security == sec_status_secure || data->trust == rrset_trust_validated)
            data->trust = rrset_trust_add_noAA;
        if (data->security == sec_status_secure)
            data->security = sec_status_unchecked;
    }
}

/* An insecure link proves nothing: NSEC3 with too many iterations is not even read. Expansions of
 * later links, if the chain gets that far, earn their marks again. */
void pq5_distrust_link(const struct val_qstate *vq)
{
    if (vq->chase_reply->security != sec_status_secure)
        distrust_expansions(vq->orig_msg->rep, vq->rrset_skip, vq->orig_msg->rep->an_numrrsets);
}

void pq5_distrust_unproven_expansions(struct module_qstate *qstate, const struct val_qstate *vq)
{
    struct reply_info *message = vq->orig_msg->rep;
    /* Unbound is about to fail the message for these, and gives no reason. */
    for (size_t i = 0; message->security == sec_status_secure && i < message->ns_numrrsets; i++) {
        if (pq5_expanded_below(pq5_authority_rrset(message, i)).data) {
            errinf(qstate, "wildcard expansion in the authority section");
            errinf_rrset(qstate, pq5_authority_rrset(message, i));
        }
    }
    size_t proven = message->an_numrrsets;
    if (message->security == sec_status_bogus && vq->rrset_skip < proven)
        proven = vq->rrset_skip;
    distrust_expansions(message, proven, message->rrset_count);

    /* Without its rank, a refused expansion would not replace even the iterator's copy of it. */
    for (size_t i = proven; i < message->an_numrrsets; i++) {
        struct ub_packed_rrset_key *rrset = message->rrsets[i];
        if (pq5_rrset_data(rrset)->security == sec_status_bogus && pq5_expanded_below(rrset).data)
            rrset_update_sec_status(qstate->env->rrset_cache, rrset, *qstate->env->now);
    }
}

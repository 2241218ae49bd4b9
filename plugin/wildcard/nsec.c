/* What a set of NSECs denies (RFC 4035 section 5.4, RFC 4592). Unbound's own verdict depends on
 * their order, and can pair the name with the denial of a wildcard that is not the closest. */
#include "config.h"

#include "plugin/wildcard/hooks.h"

#include "plugin/core/rrset_view.h"
#include "services/cache/dns.h"
#include "util/data/dname.h"
#include "util/net_help.h"
#include "validator/val_nsec.h"
#include "validator/val_utils.h"
#include "validator/validator.h"

#define TYPE_NXNAME 128
#define TYPE_EARLY_NXNAME 65283

/* Bits, because a zone that is changing may have signed both. */
enum {
    NO_DATA = 1,
    NO_NAME = 2
};

static struct ub_packed_rrset_key *nsec_at(const struct reply_info *link, size_t index)
{
    struct ub_packed_rrset_key *rrset = pq5_authority_rrset(link, index);
    return pq5_rrset_type(rrset) == LDNS_RR_TYPE_NSEC ? rrset : NULL;
}

/* What one NSEC says of the name itself, wildcards aside. */
static unsigned denies(struct ub_packed_rrset_key *nsec, struct query_info *question)
{
    uint8_t *unused = NULL;
    if (query_dname_compare(nsec->rk.dname, question->qname) == 0)
        return nsec_proves_nodata(nsec, question, &unused) ? NO_DATA : 0;
    if (!val_nsec_proves_name_error(nsec, question->qname))
        return 0;
    bool empty_non_terminal =
        query_dname_compare(nsec_closest_encloser(question->qname, nsec), question->qname) == 0;
    return empty_non_terminal ? NO_DATA : NO_NAME;
}

/* The encloser is at least a label shorter than a name, so the wildcard fits. */
static unsigned denies_wildcard(const struct reply_info *link, struct query_info question,
                                uint8_t *encloser)
{
    uint8_t wildcard[LDNS_MAX_DOMAINLEN + 1] = {1, '*'};
    size_t size = 0;
    dname_count_size_labels(encloser, &size);
    memcpy(wildcard + 2, encloser, size);
    question.qname = wildcard;
    question.qname_len = size + 2;
    unsigned proven = 0;
    for (size_t i = 0; i < link->ns_numrrsets; i++)
        proven |= nsec_at(link, i) ? denies(nsec_at(link, i), &question) : 0;
    return proven;
}

static unsigned denies_all(const struct reply_info *link, struct query_info *question)
{
    unsigned proven = 0;
    for (size_t i = 0; i < link->ns_numrrsets; i++) {
        struct ub_packed_rrset_key *nsec = nsec_at(link, i);
        unsigned own = nsec ? denies(nsec, question) : 0;
        proven |= own == NO_NAME ? denies_wildcard(link, *question,
                                                   nsec_closest_encloser(question->qname, nsec))
                                 : own;
    }
    return proven;
}

static bool shows_unsigned_delegation(const struct reply_info *link, struct query_info *question)
{
    for (size_t i = 0; i < link->ns_numrrsets; i++) {
        if (nsec_at(link, i) && val_nsec_proves_insecuredelegation(nsec_at(link, i), question))
            return true;
    }
    return false;
}

bool pq5_nsec_proves_denial(struct val_qstate *vq, int classification)
{
    struct reply_info *link = vq->chase_reply;
    if ((classification != VAL_CLASS_NAMEERROR && classification != VAL_CLASS_NODATA &&
         classification != VAL_CLASS_CNAMENOANSWER) ||
        shows_unsigned_delegation(link, &vq->qchase))
        return false;

    unsigned proven = denies_all(link, &vq->qchase);
    if (classification == VAL_CLASS_NODATA)
        proven &= NO_DATA;
    if (!proven) {
        for (size_t i = link->ns_numrrsets; i-- > 0;) {
            if (nsec_at(link, i))
                val_reply_remove_auth(link, link->an_numrrsets + i);
        }
        return false;
    }
    /* Nobody signs the rcode. */
    if (proven != (NO_DATA | NO_NAME))
        FLAGS_SET_RCODE(vq->orig_msg->rep->flags,
                        (proven == NO_NAME ? LDNS_RCODE_NXDOMAIN : LDNS_RCODE_NOERROR));
    link->security = sec_status_secure;
    return true;
}

/* Compact denial (RFC 9824) sets these bits for names that are empty or absent. */
static bool is_data(unsigned type)
{
    return type != LDNS_RR_TYPE_RRSIG && type != LDNS_RR_TYPE_NSEC && type != TYPE_NXNAME &&
           type != TYPE_EARLY_NXNAME;
}

bool pq5_bitmap_has_data(const uint8_t *bitmap, size_t size)
{
    for (size_t at = 0; at + 2 < size; at += 2 + bitmap[at + 1]) {
        const uint8_t *bits = bitmap + at + 2;
        for (unsigned bit = 0; bit / 8 < bitmap[at + 1] && at + 2 + bit / 8 < size; bit++) {
            if (bits[bit / 8] & 0x80 >> bit % 8 && is_data(bitmap[at] * 256U + bit))
                return true;
        }
    }
    return false;
}

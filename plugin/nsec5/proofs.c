/* Proofs in messages and caches. They have no RRSIG, so Unbound cannot tell good from bad. */
#include "plugin/nsec5/glue.h"

#include "plugin/core/rrset_subset.h"

/* Unbound takes its RRset flags from the low end, and the highest bit. */
#define CONTENT_KEYED 0x4000U
#define CHECKSUM_SHIFT 15
#define CHECKSUM_MASK (0xffffU << CHECKSUM_SHIFT)

struct pq5_kept_proof {
    const uint8_t *rdata; /* the very record in the message, not an equal one */
    struct pq5_kept_proof *next;
};

bool pq5_nsec5_proofs_differ(struct ub_packed_rrset_key *a, struct ub_packed_rrset_key *b)
{
    return pq5_is_nsec5proof(pq5_rrset_type(a)) &&
           !rrsetdata_equal(pq5_rrset_data(a), pq5_rrset_data(b));
}

/* Parent and child both prove the child's apex, and each key has its own proof for a name. The
 * checksum keeps them apart and authenticates nothing: a collision costs a cache miss. The flag
 * keeps a proof's secure mark from an unsigned record in an answer section. */
void pq5_nsec5_key_by_content(struct ub_packed_rrset_key *rrset)
{
    if (!pq5_is_nsec5proof(pq5_rrset_type(rrset)))
        return;
    uint16_t checksum = 0;
    for (size_t i = 0; i < pq5_rrset_data(rrset)->count; i++)
        checksum += pq5_key_tag(pq5_rrset_rdata(rrset, i));
    rrset->rk.flags &= ~CHECKSUM_MASK;
    rrset->rk.flags |= CONTENT_KEYED | (uint32_t)checksum << CHECKSUM_SHIFT;
    rrset->entry.hash = rrset_key_hash(&rrset->rk);
}

/* A proof's own TTL is not authenticated. */
static void cap_ttl(const struct reply_info *message, const pq5_used_proof *used)
{
    time_t limit = used->ttl;
    for (size_t i = 0; i < message->ns_numrrsets; i++) {
        struct ub_packed_rrset_key *rrset = pq5_authority_rrset(message, i);
        if (rrset->rk.dname != used->proof->owner.data)
            continue;
        struct packed_rrset_data *data = pq5_rrset_data(rrset);
        if (data->ttl > limit)
            data->ttl = limit;
        for (size_t record = 0; record < data->count; record++) {
            if (data->rr_ttl[record] > limit)
                data->rr_ttl[record] = limit;
        }
    }
}

bool pq5_nsec5_keep_proofs(const pq5_nsec5_case *nsec5_case, const pq5_denial *denial)
{
    pq5_nsec5_query *query = nsec5_case->vq->nsec5;
    for (size_t i = 0; i < denial->used_count; i++) {
        struct pq5_kept_proof *kept = regional_alloc(nsec5_case->qstate->region, sizeof *kept);
        if (!kept)
            return false;
        *kept = (struct pq5_kept_proof){denial->used[i].proof->rdata.data, query->kept_proofs};
        query->kept_proofs = kept;
        cap_ttl(nsec5_case->message, &denial->used[i]);
    }
    return true;
}

static bool is_kept(struct ub_packed_rrset_key *rrset, size_t index, const void *context)
{
    const pq5_nsec5_query *query = context;
    for (struct pq5_kept_proof *kept = query ? query->kept_proofs : NULL; kept; kept = kept->next) {
        if (kept->rdata == pq5_rrset_rdata(rrset, index).data)
            return true;
    }
    return false;
}

static bool trim_to_kept(struct regional *region, const pq5_nsec5_query *query,
                         struct ub_packed_rrset_key *rrset)
{
    struct packed_rrset_data *trimmed = pq5_rrset_subset(rrset, is_kept, query, region);
    if (!trimmed)
        return false;
    rrset->entry.data = trimmed;
    pq5_nsec5_key_by_content(rrset);
    return true;
}

/* False if nothing of the RRset is to stay. A secure mark from the cache counts for nothing. */
static bool settle(struct regional *region, const pq5_nsec5_query *query,
                   struct ub_packed_rrset_key *rrset)
{
    const struct packed_rrset_data *data = pq5_rrset_data(rrset);
    size_t kept_count = 0;
    for (size_t i = 0; i < data->count; i++)
        kept_count += is_kept(rrset, i, query);
    if (kept_count == 0)
        return false;
    bool only_kept =
        kept_count == data->count + data->rrsig_count || trim_to_kept(region, query, rrset);
    pq5_rrset_data(rrset)->security = only_kept ? sec_status_secure : sec_status_unchecked;
    if (only_kept)
        pq5_rrset_data(rrset)->trust = rrset_trust_validated;
    return true;
}

void pq5_nsec5_settle_proofs(struct module_qstate *qstate, struct val_qstate *vq)
{
    struct reply_info *message = vq->orig_msg->rep;
    for (size_t i = message->ns_numrrsets; i-- > 0;) {
        struct ub_packed_rrset_key *rrset = pq5_authority_rrset(message, i);
        if (pq5_is_nsec5proof(pq5_rrset_type(rrset)) && !settle(qstate->region, vq->nsec5, rrset))
            val_reply_remove_auth(message, message->an_numrrsets + i);
    }
}

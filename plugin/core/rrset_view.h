/* Unbound's RRsets and replies, read as byte slices. Include config.h first. */
#ifndef PQ5_PLUGIN_CORE_RRSET_VIEW_H
#define PQ5_PLUGIN_CORE_RRSET_VIEW_H

#include "util/data/msgreply.h"
#include "util/data/packed_rrset.h"

#include "crypto/bytes.h"

static inline struct packed_rrset_data *pq5_rrset_data(const struct ub_packed_rrset_key *rrset)
{
    return rrset->entry.data;
}

/* Takes back a secure mark, and the rank in the cache that came with it. */
static inline void pq5_unmark(struct packed_rrset_data *data)
{
    if (data->security == sec_status_secure)
        data->security = sec_status_unchecked;
    if (data->trust == rrset_trust_validated)
        data->trust = rrset_trust_ans_noAA;
}

static inline uint16_t pq5_rrset_type(const struct ub_packed_rrset_key *rrset)
{
    return ntohs(rrset->rk.type);
}

static inline pq5_bytes pq5_rrset_owner(const struct ub_packed_rrset_key *rrset)
{
    return pq5_bytes_of(rrset->rk.dname, rrset->rk.dname_len);
}

/* Unbound stores RDLENGTH in front of each RDATA. */
static inline pq5_bytes pq5_rrset_rdata(const struct ub_packed_rrset_key *rrset, size_t index)
{
    const struct packed_rrset_data *data = pq5_rrset_data(rrset);
    return pq5_bytes_of(data->rr_data[index] + 2, data->rr_len[index] - 2);
}

static inline struct ub_packed_rrset_key *pq5_authority_rrset(const struct reply_info *reply,
                                                              size_t index)
{
    return reply->rrsets[reply->an_numrrsets + index];
}

/* The first RRset of the type in the authority section, or NULL. */
static inline struct ub_packed_rrset_key *pq5_authority_find(const struct reply_info *reply,
                                                             uint16_t type)
{
    for (size_t i = 0; i < reply->ns_numrrsets; i++) {
        if (pq5_rrset_type(pq5_authority_rrset(reply, i)) == type)
            return pq5_authority_rrset(reply, i);
    }
    return NULL;
}

#endif

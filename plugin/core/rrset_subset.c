#include "config.h"

#include "plugin/core/rrset_subset.h"

#include "plugin/core/rrset_view.h"
#include "util/regional.h"

/* The layout is that of packed_rrset_ptr_fixup, as Unbound copies such data in one piece. */
struct packed_rrset_data *pq5_rrset_subset(struct ub_packed_rrset_key *rrset,
                                           pq5_record_test *passes, const void *context,
                                           struct regional *region)
{
    const struct packed_rrset_data *all = pq5_rrset_data(rrset);
    size_t size = sizeof *all; /* not packed_rrset_sizeof: a trust anchor is not in one piece */
    for (size_t i = 0; i < all->count; i++)
        size += sizeof(size_t) + sizeof(uint8_t *) + sizeof(time_t) + all->rr_len[i];
    struct packed_rrset_data *some = regional_alloc(region, size);
    if (!some)
        return NULL;
    *some = *all;
    some->count = some->rrsig_count = 0;
    some->rr_len = (size_t *)(some + 1);
    for (size_t i = 0; i < all->count; i++)
        if (passes(rrset, i, context))
            some->rr_len[some->count++] = all->rr_len[i];
    packed_rrset_ptr_fixup(some);
    for (size_t i = 0, kept = 0; i < all->count; i++) {
        if (passes(rrset, i, context)) {
            some->rr_ttl[kept] = all->rr_ttl[i];
            memcpy(some->rr_data[kept++], all->rr_data[i], all->rr_len[i]);
        }
    }
    return some;
}

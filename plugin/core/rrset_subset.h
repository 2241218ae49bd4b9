#ifndef PQ5_PLUGIN_CORE_RRSET_SUBSET_H
#define PQ5_PLUGIN_CORE_RRSET_SUBSET_H

#include <stdbool.h>
#include <stddef.h>

struct packed_rrset_data;
struct regional;
struct ub_packed_rrset_key;

typedef bool pq5_record_test(struct ub_packed_rrset_key *rrset, size_t index, const void *context);

/* New data with just the records that pass, and no signatures; NULL if memory runs out. */
struct packed_rrset_data *pq5_rrset_subset(struct ub_packed_rrset_key *rrset,
                                           pq5_record_test *passes, const void *context,
                                           struct regional *region);

#endif

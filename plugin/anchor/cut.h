/* Include config.h first. */
#ifndef PQ5_PLUGIN_ANCHOR_CUT_H
#define PQ5_PLUGIN_ANCHOR_CUT_H

#include "plugin/core/rrset_view.h"
#include "validator/val_nsec.h"

/* The records at a zone cut that are the parent's. */
static inline bool pq5_is_parent_side(struct ub_packed_rrset_key *rrset)
{
    uint16_t type = pq5_rrset_type(rrset);
    return type == LDNS_RR_TYPE_DS ||
           (type == LDNS_RR_TYPE_NSEC && nsec_has_type(rrset, LDNS_RR_TYPE_NS) &&
            !nsec_has_type(rrset, LDNS_RR_TYPE_SOA));
}

#endif

/* A wildcard's RRSIG is valid for every name below it, existing names included. These hooks keep an
 * expansion from counting as secure without its own zone's denial, of whichever kind. */
#ifndef PQ5_PLUGIN_WILDCARD_HOOKS_H
#define PQ5_PLUGIN_WILDCARD_HOOKS_H

#include "crypto/bytes.h"

struct module_qstate;
struct reply_info;
struct ub_packed_rrset_key;
struct val_qstate;

/* The wildcard's parent, or no bytes where the RRset is no expansion. */
pq5_bytes pq5_expanded_below(struct ub_packed_rrset_key *rrset);

/* The answer RRsets of one link: what follows a CNAME is judged later, with its own keys. */
size_t pq5_link_length(const struct reply_info *reply, int classification);

/* For the RRSIG about to be verified: false if it makes the RRset an expansion and another one has
 * a different signer or label count. */
bool pq5_expansion_rrsigs_agree(struct ub_packed_rrset_key *rrset, uint8_t *signer, int labels,
                                char **reason);

/* Before Unbound looks for NSEC or NSEC3 proofs. If false, the link has been made bogus. */
bool pq5_expansions_share_wildcard(struct module_qstate *qstate, struct val_qstate *vq,
                                   int classification);

/* True, with the link made secure and the rcode corrected, if its NSECs prove a negative answer.
 * NSECs that prove nothing are taken out of the link, so that only NSEC3 is left to Unbound. */
bool pq5_nsec_proves_denial(struct val_qstate *vq, int classification);

/* Whether an NSEC or NSEC3 type bitmap has anything that would answer ANY. */
bool pq5_bitmap_has_data(const uint8_t *bitmap, size_t size);

/* For a link that has been judged: unless it is secure, its expansions lose their secure marks. */
void pq5_distrust_link(const struct val_qstate *vq);

/* For a message whose last link is judged: so do those outside its answer section. */
void pq5_distrust_unproven_expansions(struct module_qstate *qstate, const struct val_qstate *vq);

#endif

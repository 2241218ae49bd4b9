/* Unbound marks an RRset as secure without noting whose key verified it, and its caches share the
 * RRset between messages. These hooks keep two things true:
 *   - only a zone with authority over a record can earn it the mark, and a trust anchor takes that
 *     authority from the zones above it;
 *   - a mark stands in for a verification only with the keys and the anchors that earned it. */
#ifndef PQ5_PLUGIN_ANCHOR_HOOKS_H
#define PQ5_PLUGIN_ANCHOR_HOOKS_H

#include "crypto/bytes.h"

struct module_env;
struct module_qstate;
struct trust_anchor;
struct ub_packed_rrset_key;
struct val_anchors;
struct val_qstate;

/* Authority */

/* An RRset flag that Unbound does not use. Flags are part of the cache key. */
#define PQ5_SIGNED_ABOVE_ANCHOR 0x2000U

/* Whether the zone may vouch for the RRset in that section. If not, the RRset loses its mark. */
bool pq5_zone_may_sign(struct module_env *env, uint8_t *zone, struct ub_packed_rrset_key *rrset,
                       int section, char **reason);

/* Whether a secure mark, present or cached, would be this zone's. If not, the RRset loses it. */
bool pq5_mark_would_apply(uint8_t *zone, struct ub_packed_rrset_key *rrset, int section);

/* Whether no trust anchor lies below the zone and at or above the RRset. */
bool pq5_zone_reaches(struct module_env *env, uint8_t *zone, struct ub_packed_rrset_key *rrset);

/* For an NXDOMAIN signed above a trust anchor: makes the anchor's own name the one to be denied.
 * If false, the answer has been made bogus. */
bool pq5_parent_may_deny(struct module_qstate *qstate, struct val_qstate *vq);

/* Afterwards: makes it bogus if Unbound has settled for a NODATA. */
void pq5_check_parent_denial(struct module_qstate *qstate, struct val_qstate *vq);

/* True, with the answer made bogus, if the chain of trust is about to step onto the very name whose
 * DS is being validated. */
bool pq5_chain_passes_parent(struct module_qstate *qstate, struct val_qstate *vq, uint8_t *next);

/* A forwarder's answer to ANY at an apex, which may hold the parent's DS or NSEC. The first picks
 * the child as the signer. The second takes the parent's records out of the link, and is false,
 * with the link made bogus, if they do not verify. */
void pq5_find_apex_signer(struct val_qstate *vq, int classification);
bool pq5_verify_parent_side(struct module_qstate *qstate, struct val_qstate *vq,
                            int classification);

/* Changes */

/* Of names and keys, in any order. The first takes a locked anchor, the second NULL too. */
uint64_t pq5_anchor_digest(const struct trust_anchor *anchor);
uint64_t pq5_anchors_digest(struct val_anchors *anchors);

/* Drops the keys and verdicts at and below the name, and of answers that lead there. The data stays
 * cached, and is validated anew. So are the answers that are being validated now. */
void pq5_forget_verdicts(struct module_env *env, uint8_t *zone);

/* The validator's start and stop, between which reload_keep_cache keeps verdicts. */
void pq5_anchors_loaded(struct module_env *env);
void pq5_anchors_unloading(struct module_env *env);

/* After fast_reload has swapped them, and released its locks. */
void pq5_anchors_replaced(struct module_env *env, struct val_anchors *old);

/* After RFC 5011 has changed or removed the anchor that this query was priming. */
void pq5_anchor_rolled(struct module_qstate *qstate, struct val_qstate *vq);

/* Whether verdicts have been dropped since the validator last looked at the query. */
bool pq5_is_outdated(const struct module_qstate *qstate);

/* Whenever the validator takes up a query; `vq` may be NULL. If true, the query was outdated, its
 * answer has lost all marks, and validation must start over. */
bool pq5_resume_outdated(struct module_qstate *qstate, struct val_qstate *vq);

/* After a verdict has been cached: takes it back if another thread was dropping verdicts. */
void pq5_retract_if_outdated(struct module_qstate *qstate, struct val_qstate *vq);

/* The same for one RRset's mark, such as a link in the chain of trust. `qstate` may be NULL. */
void pq5_retract_mark(struct module_qstate *qstate, struct ub_packed_rrset_key *rrset);

#endif

/* Hooks that say which algorithm and key a verdict is due to. */
#ifndef PQ5_PLUGIN_ALGORITHM_EXPLANATION_HOOKS_H
#define PQ5_PLUGIN_ALGORITHM_EXPLANATION_HOOKS_H

#include "crypto/bytes.h"
#include "util/data/packed_rrset.h"

struct config_file;
struct key_entry_key;
struct module_qstate;
struct reply_info;
struct val_anchors;
struct val_qstate;

/* Adds to the reason the algorithm and key tag of a DS or DNSKEY record. Without a query, as for
 * ZONEMD, they are logged instead: Unbound's unit tests compare those reasons whole. */
void pq5_name_key(const struct module_qstate *qstate, const struct ub_packed_rrset_key *set,
                  size_t index, char **reason, char *buffer, size_t buffer_size);

/* The same after the check of one of the set's signatures, if it has failed. */
void pq5_explain_signature(const struct module_qstate *qstate,
                           const struct ub_packed_rrset_key *set, size_t signature,
                           enum sec_status status, char **reason, char *buffer, size_t buffer_size);

/* The null key entry for a zone none of whose DS records is usable. */
struct key_entry_key *pq5_unusable_ds_entry(struct module_qstate *qstate,
                                            struct ub_packed_rrset_key *ds);

/* Before a message is validated, after each link of its CNAME chain, and after the last. */
void pq5_forget_unsupported(struct val_qstate *vq);
void pq5_note_insecure_link(struct module_qstate *qstate, struct val_qstate *vq);
void pq5_mark_unsupported(struct val_qstate *vq);

/* Whether the reply lacks the AD bit for no other reason than an algorithm, and says so. */
bool pq5_insecure_by_algorithm(const struct reply_info *reply);

/* Before Unbound drops the anchors that it cannot use. False makes the configuration an error. */
bool pq5_review_anchors(struct val_anchors *anchors, struct config_file *cfg);

#endif

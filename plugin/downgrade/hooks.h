/* Hooks for harden-pq-downgrade. A zone is protected if its DS set or trust anchor names an enabled
 * post-quantum scheme. Its DNSKEY set must then be signed by such a key, and its classical keys are
 * dropped from the key entry, so that no later check can use them by mistake. Under
 * harden-algo-downgrade they stay, and a post-quantum algorithm is among those needed instead. */
#ifndef PQ5_PLUGIN_DOWNGRADE_HOOKS_H
#define PQ5_PLUGIN_DOWNGRADE_HOOKS_H

#include "crypto/bytes.h"
#include "sldns/rrdef.h"
#include "util/data/packed_rrset.h"

struct autr_ta;
struct module_env;
struct module_qstate;
struct trust_anchor;
struct val_env;
struct val_qstate;

#define PQ5_DOWNGRADE_TEXT "post-quantum downgrade refused: "

/* val_verify_DNSKEY_with_DS and val_verify_DNSKEY_with_TA, with the rule applied. */
enum sec_status pq5_verify_keys_with_ds(struct module_env *env, struct val_env *ve,
                                        struct ub_packed_rrset_key *keys,
                                        struct ub_packed_rrset_key *ds, uint8_t *needs,
                                        char **reason, sldns_ede_code *code,
                                        struct module_qstate *qstate, struct val_qstate *vq,
                                        char *buffer, size_t buffer_size);
enum sec_status pq5_verify_keys_with_anchor(struct module_env *env, struct val_env *ve,
                                            struct ub_packed_rrset_key *keys,
                                            struct ub_packed_rrset_key *anchor_ds,
                                            struct ub_packed_rrset_key *anchor_keys, uint8_t *needs,
                                            char **reason, sldns_ede_code *code,
                                            struct module_qstate *qstate, struct val_qstate *vq,
                                            char *buffer, size_t buffer_size);

/* Whether these vouchers, either of which may be NULL, make their zone a protected one. */
bool pq5_zone_protected(const struct module_env *env, struct ub_packed_rrset_key *ds,
                        struct ub_packed_rrset_key *anchor_keys);

/* Of verified keys, those that may sign the zone's data. NULL if there are none, or no memory. */
struct ub_packed_rrset_key *pq5_signing_keys(struct module_env *env,
                                             struct ub_packed_rrset_key *keys,
                                             struct ub_packed_rrset_key *ds,
                                             struct ub_packed_rrset_key *anchor_keys);

/* The same for ZONEMD, which has not kept the vouchers. */
struct ub_packed_rrset_key *pq5_zonemd_signing_keys(struct module_env *env,
                                                    struct ub_packed_rrset_key *keys);

/* True for a signature that the keys cannot verify because all of them are post-quantum. */
bool pq5_signature_too_weak(struct ub_packed_rrset_key *keys, int algorithm);

/* For an RRset that has failed: counts a refused downgrade, and names it if that is all it is. */
void pq5_note_downgrade(const struct module_env *env, struct ub_packed_rrset_key *rrset,
                        struct ub_packed_rrset_key *keys, const uint8_t *needs, char **reason,
                        char *buffer, size_t buffer_size);

/* Whether RFC 5011 must not pass over this DS or DNSKEY for its digest type or its flags. */
bool pq5_key_protects(const struct module_env *env, struct ub_packed_rrset_key *set, size_t index);

/* Whether a tracked anchor would lose its protection with this key, which lacks the SEP flag. */
bool pq5_zsk_must_stay(const struct module_env *env, const struct trust_anchor *anchor,
                       const struct autr_ta *zsk);

#endif

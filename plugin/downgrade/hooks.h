/* Hooks for harden-pq-downgrade. A zone is protected if its DS set or trust anchor names an enabled
 * post-quantum scheme. Its DNSKEY set must then be signed by such a key, and so must its data,
 * unless its keys are split. This demand is kept with the verified keys, whatever the options. */
#ifndef PQ5_PLUGIN_DOWNGRADE_HOOKS_H
#define PQ5_PLUGIN_DOWNGRADE_HOOKS_H

#include "crypto/bytes.h"
#include "sldns/pkthdr.h"
#include "sldns/rrdef.h"
#include "util/data/packed_rrset.h"

struct autr_ta;
struct key_entry_key;
struct module_env;
struct module_qstate;
struct trust_anchor;
struct val_env;
struct val_qstate;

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

/* dnskeyset_verify_rrset, with the demand in the keys' rk.flags applied. */
enum sec_status pq5_verify_rrset(struct module_env *env, struct val_env *ve,
                                 struct ub_packed_rrset_key *rrset,
                                 struct ub_packed_rrset_key *keys, uint8_t *needs, char **reason,
                                 sldns_ede_code *code, sldns_pkt_section section,
                                 struct module_qstate *qstate, struct val_qstate *vq, int *verified,
                                 char *buffer, size_t buffer_size);

/* True for a signature of a kind that this verification is not about. */
bool pq5_skips_signature(const struct ub_packed_rrset_key *keys, int algorithm);

/* True for a post-quantum DS beside usable classical ones. Its digest type must not become the
 * preferred one, or Unbound would pass over classical keys that stock trusts. */
bool pq5_digest_yields(struct ub_packed_rrset_key *ds, size_t index);

/* Whether these vouchers, either of which may be NULL, ask for post-quantum signatures. */
bool pq5_zone_demands(struct ub_packed_rrset_key *ds, struct ub_packed_rrset_key *anchor_keys);

/* What keys that these vouchers have verified demand of the zone's signatures. */
uint32_t pq5_demand_of_keys(struct ub_packed_rrset_key *keys, struct ub_packed_rrset_key *ds,
                            struct ub_packed_rrset_key *anchor_keys);

/* Stores a demand in a key entry, which may be NULL, and returns the entry. */
struct key_entry_key *pq5_with_demand(struct key_entry_key *entry, uint32_t demand);

/* Whether a signature of this algorithm is of no use for the data of the entry's zone. */
bool pq5_signature_too_weak(const struct module_env *env, const struct key_entry_key *entry,
                            int algorithm);

/* Whether ZONEMD cannot tell the demand from these secure keys alone. */
bool pq5_zonemd_needs_ds(const struct module_env *env, struct ub_packed_rrset_key *keys);

/* When a DS set has been verified, and when the keys that it names have been judged. */
void pq5_note_ds_expiry(const struct module_env *env, struct val_qstate *vq,
                        const struct key_entry_key *ds);
void pq5_limit_key_lifetime(struct val_qstate *vq);

/* Whether RFC 5011 must not pass over this DS or DNSKEY for its digest type or its flags. */
bool pq5_key_protects(const struct module_env *env, struct ub_packed_rrset_key *set, size_t index);

/* Whether a tracked anchor would lose its protection with this key, which lacks the SEP flag. */
bool pq5_zsk_must_stay(const struct module_env *env, const struct trust_anchor *anchor,
                       const struct autr_ta *zsk);

/* Whether a tracked key protects is kept in a note on its line of the state file. */
void pq5_read_key_note(const struct trust_anchor *anchor, struct autr_ta *key, const char *line);
const char *pq5_key_note(const struct autr_ta *key);

/* After a tracked anchor's RRsets were made from its keys. */
void pq5_mark_stand_by(struct trust_anchor *anchor);

/* After a key has signed its own revocation in this set. */
void pq5_hand_on_protection(struct trust_anchor *anchor, struct autr_ta *revoked,
                            const struct ub_packed_rrset_key *keys);

/* After a successful probe has updated the keys' states. */
void pq5_note_signers(struct module_env *env, struct val_env *ve, struct trust_anchor *anchor,
                      struct ub_packed_rrset_key *keys);

#endif

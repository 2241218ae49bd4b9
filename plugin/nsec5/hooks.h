/* NSEC5. While val-nsec5 is off its types are private-use codes like any other: the predicates
 * are false and the hooks do nothing. */
#ifndef PQ5_PLUGIN_NSEC5_HOOKS_H
#define PQ5_PLUGIN_NSEC5_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

struct dns_msg;
struct key_entry_key;
struct module_qstate;
struct query_info;
struct ub_packed_rrset_key;
struct val_qstate;

/* What the scrubber lets through. A forwarder's whole CNAME chain needs 13 owners. */
#define PQ5_NSEC5_MAX_PROOF_OWNERS 32
#define PQ5_NSEC5_MAX_PROOFS_PER_OWNER 4

bool pq5_is_nsec5(uint16_t type);
bool pq5_is_nsec5key(uint16_t type);
bool pq5_is_nsec5proof(uint16_t type);

/* NSEC5 or NSEC5PROOF. */
bool pq5_travels_with_denial(uint16_t type);

/* Any of the three. */
bool pq5_is_nsec5_family(uint16_t type);

/* True for two sets of proofs with different data. */
bool pq5_nsec5_proofs_differ(struct ub_packed_rrset_key *a, struct ub_packed_rrset_key *b);

/* Gives a set of proofs from an authority section a cache key that depends on its data. */
void pq5_nsec5_key_by_content(struct ub_packed_rrset_key *rrset);

/* Whether an RRSIG with this signer and label count may vouch for the RRset. */
bool pq5_nsec5_rrsig_allowed(struct ub_packed_rrset_key *rrset, uint8_t *signer, int labels,
                             char **reason);

void pq5_nsec5_warn_of_auth_zone(uint8_t *zone, uint8_t *owner, uint16_t type);

/* Sets vq->signer_name where NSEC5 records show the zone of a negative response. */
void pq5_nsec5_find_signer(struct val_qstate *vq, int classification);

typedef enum {
    PQ5_NSEC5_NOT_INVOLVED,
    PQ5_NSEC5_WAITING, /* for the NSEC5KEY; call again when the query is resumed */
    PQ5_NSEC5_JUDGED,
} pq5_nsec5_progress;

/* Judges vq->chase_reply, whose signatures have verified, and sets the next state. */
pq5_nsec5_progress pq5_nsec5_validate(struct module_qstate *qstate, struct val_qstate *vq,
                                      int classification);

typedef struct {
    struct dns_msg *msg;
    struct query_info *qinfo;
    struct module_qstate *subquery; /* the finishing lookup, or NULL for a saved message */
    struct key_entry_key **entry;   /* set when judged: null, bad, or NULL for "no zone cut" */
    bool out_of_memory;
} pq5_ds_denial;

/* Judges a negative answer to the validator's own DS lookup, signatures included. */
pq5_nsec5_progress pq5_nsec5_validate_no_ds(struct module_qstate *qstate, struct val_qstate *vq,
                                            pq5_ds_denial *denial);

/* Takes the result of the NSEC5KEY lookup that qstate was waiting for. */
void pq5_nsec5_key_arrived(struct module_qstate *qstate, struct val_qstate *vq,
                           struct module_qstate *subquery);

/* For a secure message: marks the proofs that it rests on as secure, and removes the others. */
void pq5_nsec5_settle_proofs(struct module_qstate *qstate, struct val_qstate *vq);

#endif

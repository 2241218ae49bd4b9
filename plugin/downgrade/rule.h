/* The downgrade rule for one RRset of a protected zone, be it the keys or the data. */
#ifndef PQ5_PLUGIN_DOWNGRADE_RULE_H
#define PQ5_PLUGIN_DOWNGRADE_RULE_H

#include "plugin/downgrade/hooks.h"

/* Marks in rk.flags of DNSKEY sets that are in no RRset cache. Unbound leaves these bits free. */
enum {
    PQ5_KEYS_PROTECTED = 1 << 16,     /* this set needs a post-quantum signature */
    PQ5_DATA_PROTECTED = 1 << 17,     /* so does the rest of the zone */
    PQ5_SKIP_CLASSICAL = 1 << 18,     /* for one verification */
    PQ5_SKIP_POST_QUANTUM = 1 << 19,  /* likewise */
    PQ5_ANCHOR_STANDING_BY = 1 << 20, /* none of this anchor's post-quantum keys has signed yet */
};

typedef enum {
    PQ5_ANY_KEYS, /* as Unbound would, with `needs` */
    PQ5_POST_QUANTUM_KEYS,
    PQ5_CLASSICAL_KEYS,
} pq5_key_kind;

/* The arguments of Unbound's verifiers. */
typedef struct pq5_check {
    enum sec_status (*verify)(const struct pq5_check *check, pq5_key_kind kind);
    struct module_env *env;
    struct val_env *ve;
    struct ub_packed_rrset_key *rrset, *keys;
    uint8_t *needs; /* harden-algo-downgrade's list, or NULL */
    char **reason;
    sldns_ede_code *code;
    struct module_qstate *qstate;
    struct val_qstate *vq;
    char *buffer;
    size_t buffer_size;

    struct ub_packed_rrset_key *ds, *anchor_keys; /* for the keys */
    bool from_anchor;
    sldns_pkt_section section; /* for the data */
    int *verified;
} pq5_check;

enum sec_status pq5_verify_by_rule(const pq5_check *check);

#endif

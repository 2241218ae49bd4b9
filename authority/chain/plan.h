/* The chain that a zone's names call for: what the signer writes and the verifier expects. */
#ifndef PQ5_AUTHORITY_CHAIN_PLAN_H
#define PQ5_AUTHORITY_CHAIN_PLAN_H

#include "authority/chain/chain.h"

typedef struct {
    const pq5_node *node;
    uint8_t hash[PQ5_VRF_HASH_SIZE];
    bool is_hashed;
    bool optional; /* opt-out may skip it: an unsigned delegation, or a name that leads only to such
                    */
} pq5_chain_member;

typedef struct {
    pq5_chain_parameters parameters;
    pq5_chain_member *members; /* the caller frees this */
    size_t count;
} pq5_chain_plan;

/* Lists the members in the order of their names, without hashes. */
pq5_chain_plan pq5_chain_plan_list(const pq5_zone *zone, pq5_chain_parameters parameters);

/* Hashes the members that lack a hash, and sorts by it. Leaves an NSEC plan as it is. Reports a
 * failure. */
bool pq5_chain_plan_hash(pq5_chain_plan *plan);

bool pq5_chain_member_owner(const pq5_chain_plan *plan, const pq5_chain_member *member,
                            pq5_bytes apex, pq5_name *owner);

/* What a chain of this type says about a name. The flags leave opt-out aside. */
uint8_t pq5_node_chain_flags(const pq5_node *node, uint16_t chain_type);
void pq5_node_write_bitmap(pq5_buffer *out, const pq5_node *node, uint16_t chain_type);

#endif

#include "authority/chain/plan.h"

#include "authority/base/parallel.h"
#include "authority/zone/bitmap.h"

static bool has_data(const pq5_node *node)
{
    for (size_t i = 0; i < node->record_count; i++) {
        if (node->records[i].type != LDNS_RR_TYPE_NSEC &&
            node->records[i].type != LDNS_RR_TYPE_RRSIG)
            return true;
    }
    return false;
}

/* Where NSEC5's wildcard flag is set, a denial needs the record of the wildcard, or that of the
 * empty non-terminal which keeps the wildcard from applying. */
static bool is_needed_beside_wildcard(const pq5_zone *zone, const pq5_node *node)
{
    return node->kind != PQ5_NODE_OCCLUDED && zone->nodes[node->parent].has_wildcard &&
           (node->kind != PQ5_NODE_DELEGATION || pq5_name_is_wildcard(node->name));
}

/* Marks each name that has signed data at or below it (RFC 5155 section 7.1). */
static bool *find_required(const pq5_zone *zone, uint16_t chain_type)
{
    bool *required = pq5_allocate(zone->name_count, sizeof *required);
    for (size_t i = zone->name_count; i-- > 0;) {
        const pq5_node *node = &zone->nodes[i];
        if (node->kind == PQ5_NODE_DELEGATION)
            required[i] = pq5_node_has(node, LDNS_RR_TYPE_DS);
        else if (node->kind == PQ5_NODE_AUTHORITATIVE)
            required[i] |= has_data(node);
        required[i] |= chain_type == PQ5_TYPE_NSEC5 && is_needed_beside_wildcard(zone, node);
        required[node->parent] |= required[i];
    }
    return required;
}

pq5_chain_plan pq5_chain_plan_list(const pq5_zone *zone, pq5_chain_parameters parameters)
{
    pq5_chain_plan plan = {parameters, pq5_allocate(zone->name_count, sizeof *plan.members), 0};
    bool hashed = parameters.type != LDNS_RR_TYPE_NSEC;
    bool *required = find_required(zone, parameters.type);
    for (size_t i = 0; i < zone->name_count; i++) {
        const pq5_node *node = &zone->nodes[i];
        if (node->kind != PQ5_NODE_OCCLUDED && (hashed || has_data(node)))
            plan.members[plan.count++] =
                (pq5_chain_member){.node = node, .optional = hashed && !required[i]};
    }
    free(required);
    return plan;
}

static bool hash_member(void *context, size_t index)
{
    pq5_chain_plan *plan = context;
    pq5_chain_member *member = &plan->members[index];
    return member->is_hashed ||
           pq5_chain_hash(&plan->parameters, member->node->name, member->hash) ||
           pq5_fail("cannot hash %s", PQ5_NAME_TEXT(member->node->name));
}

static int compare_hashes(const void *a, const void *b)
{
    return memcmp(((const pq5_chain_member *)a)->hash, ((const pq5_chain_member *)b)->hash,
                  PQ5_VRF_HASH_SIZE);
}

bool pq5_chain_plan_hash(pq5_chain_plan *plan)
{
    if (plan->parameters.type == LDNS_RR_TYPE_NSEC)
        return true;
    pq5_progress progress;
    pq5_progress_start(&progress, "hashing", plan->count);
    if (!pq5_parallel_for(plan->count, hash_member, plan, &progress))
        return false;
    pq5_chain_member *members = plan->members;
    qsort(members, plan->count, sizeof *members, compare_hashes);
    for (size_t i = 1; i < plan->count; i++) {
        if (compare_hashes(&members[i - 1], &members[i]) == 0)
            return pq5_fail("%s and %s have the same hash; use another salt or key",
                            PQ5_NAME_TEXT(members[i - 1].node->name),
                            PQ5_NAME_TEXT(members[i].node->name));
    }
    return true;
}

bool pq5_chain_member_owner(const pq5_chain_plan *plan, const pq5_chain_member *member,
                            pq5_bytes apex, pq5_name *owner)
{
    if (plan->parameters.type == LDNS_RR_TYPE_NSEC) {
        pq5_name_set_lower(owner, member->node->name);
        return true;
    }
    pq5_bytes hash = pq5_bytes_of(member->hash, pq5_chain_hash_size(&plan->parameters));
    return pq5_hashed_owner(owner, hash, apex);
}

uint8_t pq5_node_chain_flags(const pq5_node *node, uint16_t chain_type)
{
    return chain_type == PQ5_TYPE_NSEC5 && node->has_wildcard ? PQ5_NSEC5_WILDCARD : 0;
}

/* RFC 4035 section 2.3 and RFC 5155 section 7.1. */
void pq5_node_write_bitmap(pq5_buffer *out, const pq5_node *node, uint16_t chain_type)
{
    uint16_t *types = pq5_allocate((size_t)node->record_count + 2, sizeof *types);
    size_t count = 0;
    bool is_signed = chain_type == LDNS_RR_TYPE_NSEC;
    for (pq5_rrset rrset = {0}; pq5_node_next_rrset(node, &rrset);) {
        bool signs = pq5_node_signs(node, rrset.type);
        if (rrset.count == 0 || !(signs || rrset.type == LDNS_RR_TYPE_NS))
            continue;
        types[count++] = rrset.type;
        is_signed |= signs;
    }
    if (is_signed)
        types[count++] = LDNS_RR_TYPE_RRSIG;
    if (chain_type == LDNS_RR_TYPE_NSEC)
        types[count++] = LDNS_RR_TYPE_NSEC;
    pq5_bitmap_write(out, types, count);
    free(types);
}

/* Each name must have its link, with the right flags and types, and each link its name. */
#include "authority/chain/plan.h"
#include "authority/verify/audit.h"
#include "authority/zone/bitmap.h"

static void compare_bitmaps(pq5_findings *findings, const pq5_record *record, pq5_bytes found,
                            const pq5_node *node)
{
    pq5_buffer expected = {0};
    pq5_buffer text = {0};
    pq5_node_write_bitmap(&expected, node, record->type);
    if (!pq5_bytes_equal(found, pq5_buffer_bytes(&expected))) {
        pq5_bitmap_describe(&text, found);
        pq5_buffer_add_text(&text, ", but should list");
        pq5_bitmap_describe(&text, pq5_buffer_bytes(&expected));
        pq5_finding(findings, record, "the type bitmap of %s lists%s", PQ5_NAME_TEXT(node->name),
                    pq5_buffer_text(&text));
    }
    pq5_buffer_free(&expected);
    pq5_buffer_free(&text);
}

static void compare(pq5_findings *findings, const pq5_record *record, const pq5_link *link,
                    const pq5_node *node)
{
    if (record->type == PQ5_TYPE_NSEC5 && !(link->flags & PQ5_NSEC5_WILDCARD) == node->has_wildcard)
        pq5_finding(findings, record,
                    node->has_wildcard ? "the wildcard flag is missing: %s has a wildcard"
                                       : "the wildcard flag is set, but %s has no wildcard",
                    PQ5_NAME_TEXT(node->name));
    compare_bitmaps(findings, record, link->bitmap, node);
}

/* `present` is by node, and so covers both the names and the owners of links. */
static void match_member(pq5_audit *audit, const pq5_chain *chain, const pq5_chain_plan *plan,
                         const pq5_chain_member *member, bool *present)
{
    const pq5_zone *zone = &audit->zone;
    pq5_name owner;
    if (!pq5_chain_member_owner(plan, member, zone->apex, &owner))
        pq5_name_set_lower(&owner, zone->apex);
    const pq5_node *found = pq5_chain_find(chain, pq5_name_bytes(&owner));
    const pq5_record *record = pq5_node_rrset(found, chain->parameters.type).records;
    pq5_link link = pq5_chain_link_of(chain, found);
    if (pq5_bytes_equal(found->name, pq5_name_bytes(&owner))) {
        present[found - zone->nodes] = present[member->node - zone->nodes] = true;
        compare(&audit->findings, record, &link, member->node);
    } else if (!member->optional || !(link.flags & PQ5_CHAIN_OPT_OUT)) {
        pq5_finding(&audit->findings, record, "the chain is missing %s, which this record denies%s",
                    PQ5_NAME_TEXT(member->node->name),
                    member->optional ? " without the opt-out flag" : "");
    }
}

void pq5_audit_members(pq5_audit *audit, const pq5_chain *chain)
{
    const pq5_zone *zone = &audit->zone;
    pq5_chain_plan plan = pq5_chain_plan_list(zone, chain->parameters);
    if (!pq5_chain_plan_hash(&plan)) {
        audit->findings.count++;
        free(plan.members);
        return;
    }
    bool *present = pq5_allocate(zone->node_count, sizeof *present);
    for (size_t i = 0; i < plan.count; i++)
        match_member(audit, chain, &plan, &plan.members[i], present);
    for (const pq5_chain_member *member = plan.members; member < plan.members + plan.count;
         member++) {
        const pq5_node *node = member->node;
        if (member->optional && present[node - zone->nodes] && !present[node->parent])
            pq5_finding(&audit->findings, pq5_zone_soa(zone),
                        "the chain has %s, but is missing its parent", PQ5_NAME_TEXT(node->name));
    }
    for (size_t i = 0; i < chain->count; i++) {
        if (!present[chain->nodes[i] - zone->nodes])
            pq5_finding(&audit->findings,
                        pq5_node_rrset(chain->nodes[i], chain->parameters.type).records,
                        "this record of the chain belongs to no name of the zone");
    }
    free(present);
    free(plan.members);
}

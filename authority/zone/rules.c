#include "authority/zone/rules.h"

static bool may_stand_beside_cname(uint16_t type)
{
    return type == LDNS_RR_TYPE_CNAME || type == LDNS_RR_TYPE_NSEC || type == LDNS_RR_TYPE_KEY ||
           type == LDNS_RR_TYPE_SIG;
}

/* Validators would pair one key's proof with a gap in the other key's chain. */
static bool has_shared_key_tag(pq5_rrset keys)
{
    for (size_t i = 1; i < keys.count; i++) {
        uint16_t tag = pq5_key_tag(pq5_record_rdata(&keys.records[i]));
        for (size_t j = 0; j < i; j++) {
            if (pq5_key_tag(pq5_record_rdata(&keys.records[j])) == tag)
                return true;
        }
    }
    return false;
}

static const char *find_breach(const pq5_zone *zone, const pq5_node *node, pq5_rrset rrset)
{
    bool is_alias = rrset.type == LDNS_RR_TYPE_CNAME || rrset.type == LDNS_RR_TYPE_DNAME;
    if (is_alias && rrset.count > 1)
        return "a name can have only one";
    if (!may_stand_beside_cname(rrset.type) && pq5_node_has(node, LDNS_RR_TYPE_CNAME))
        return "a name with a CNAME can have no other data";
    if (rrset.type == LDNS_RR_TYPE_DS && node == zone->nodes)
        return "the zone's own DS belongs in its parent";
    if (rrset.type == LDNS_RR_TYPE_DS && node->kind != PQ5_NODE_DELEGATION)
        return "a DS needs a delegation (NS) at the same name";
    if (rrset.type == PQ5_TYPE_NSEC5KEY && zone->has_nsec5 && has_shared_key_tag(rrset))
        return "two keys share a key tag, which makes both unusable; generate another";
    return NULL;
}

size_t pq5_zone_check_rules(const pq5_zone *zone)
{
    size_t breaches = 0;
    for (const pq5_node *node = zone->nodes; node < zone->nodes + zone->name_count; node++) {
        if (node->kind == PQ5_NODE_OCCLUDED)
            continue;
        for (pq5_rrset rrset = {0}; pq5_node_next_rrset(node, &rrset);) {
            const char *breach = rrset.count > 0 ? find_breach(zone, node, rrset) : NULL;
            if (!breach)
                continue;
            pq5_fail_at(pq5_zone_place(zone, rrset.records), "%s %s: %s", PQ5_NAME_TEXT(node->name),
                        PQ5_TYPE_TEXT(rrset.type), breach);
            breaches++;
        }
    }
    return breaches;
}

bool pq5_zone_check_apex(const pq5_zone *zone, pq5_bytes expected)
{
    return pq5_bytes_equal(zone->apex, expected) ||
           pq5_fail_at(pq5_zone_place(zone, pq5_zone_soa(zone)), "the SOA's owner is %s, not %s",
                       PQ5_NAME_TEXT(zone->apex), PQ5_NAME_TEXT(expected));
}

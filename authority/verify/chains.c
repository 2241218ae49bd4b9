/* Finding a zone's denial chains, and checking that each is well formed and closed. */
#include "authority/base/text.h"
#include "authority/verify/audit.h"

/* More than any change of parameters or keys needs. */
#define MAX_CHAINS 8

typedef struct {
    pq5_audit *audit;
    pq5_chain_parameters seen[MAX_CHAINS];
    size_t count;
} chain_search;

static bool has_hashed_form(const pq5_chain *chain, pq5_bytes owner, pq5_bytes apex)
{
    size_t label_size = (8 * pq5_chain_hash_size(&chain->parameters) + 4) / 5;
    return owner.data[0] == label_size && pq5_bytes_equal(pq5_dname_parent(owner), apex);
}

static void check_link(pq5_audit *audit, const pq5_chain *chain, size_t index)
{
    uint16_t type = chain->parameters.type;
    pq5_findings *findings = &audit->findings;
    pq5_rrset rrset = pq5_node_rrset(chain->nodes[index], type);
    pq5_link link = pq5_chain_link_of(chain, chain->nodes[index]);
    uint8_t known_flags = PQ5_CHAIN_OPT_OUT | (type == PQ5_TYPE_NSEC5 ? PQ5_NSEC5_WILDCARD : 0);
    if (rrset.count > 1)
        pq5_finding(findings, rrset.records + 1, "a name can have only one");
    if (link.flags & ~known_flags)
        pq5_finding(findings, rrset.records, "unknown flags (%u) make validators ignore it",
                    link.flags);
    if (type != LDNS_RR_TYPE_NSEC &&
        !has_hashed_form(chain, chain->nodes[index]->name, audit->zone.apex))
        pq5_finding(findings, rrset.records, "the owner is not a hash right below the apex");
    if (pq5_chain_leads_on(chain, index, audit->zone.apex))
        return;
    pq5_buffer next = {0};
    if (type == LDNS_RR_TYPE_NSEC)
        pq5_buffer_add_text(&next, PQ5_NAME_TEXT(link.next));
    else
        pq5_print_base32hex(&next, link.next);
    pq5_finding(findings, rrset.records,
                "the chain is broken: it leads to %s, but the next record is at %s",
                pq5_buffer_text(&next),
                PQ5_NAME_TEXT(chain->nodes[(index + 1) % chain->count]->name));
    pq5_buffer_free(&next);
}

static bool has_nsec3param(const pq5_zone *zone, const pq5_chain_parameters *parameters)
{
    pq5_rrset rrset = pq5_node_rrset(zone->nodes, LDNS_RR_TYPE_NSEC3PARAM);
    for (size_t i = 0; i < rrset.count; i++) {
        pq5_link link;
        if (pq5_link_parse(&rrset.records[i], &link) && link.flags == 0 &&
            pq5_chain_parameters_equal(&link.parameters, parameters))
            return true;
    }
    return false;
}

/* Lends the chain the private key, if that is the one. Gives NULL, or what is wrong. */
static const char *find_nsec5key(const pq5_audit *audit, pq5_chain_parameters *parameters)
{
    pq5_rrset rrset = pq5_node_rrset(audit->zone.nodes, PQ5_TYPE_NSEC5KEY);
    for (size_t i = 0; i < rrset.count; i++) {
        pq5_bytes rdata = pq5_record_rdata(&rrset.records[i]);
        pq5_nsec5key key;
        if (!pq5_nsec5key_parse(rdata, &key) || key.key_tag != parameters->key_tag)
            continue;
        const pq5_vrf *vrf = pq5_vrf_by_algorithm(key.algorithm);
        if (!vrf || !pq5_vrf_key_is_valid(vrf, key.public_key))
            return "its NSEC5KEY is malformed or has an unknown algorithm";
        if (pq5_bytes_equal(rdata, pq5_buffer_bytes(&audit->nsec5_key.rdata)))
            parameters->prover = audit->nsec5_key.prover;
        return NULL;
    }
    return "the apex has no NSEC5KEY with its key tag";
}

static const char *find_obstacle(const pq5_audit *audit, pq5_chain_parameters *parameters)
{
    const pq5_zone *zone = &audit->zone;
    if (parameters->type == PQ5_TYPE_NSEC5)
        return find_nsec5key(audit, parameters);
    if (parameters->type == LDNS_RR_TYPE_NSEC3)
        return has_nsec3param(zone, parameters) ? NULL
                                                : "no NSEC3PARAM has its salt and iterations";
    if (zone->node_count > zone->name_count && !pq5_node_has(zone->nodes, LDNS_RR_TYPE_NSEC))
        return "it is left over beside a hashed chain";
    return NULL;
}

static bool is_new(chain_search *search, const pq5_chain_parameters *parameters)
{
    for (size_t i = 0; i < search->count; i++) {
        if (pq5_chain_parameters_equal(&search->seen[i], parameters))
            return false;
    }
    return true;
}

static void check_chain(chain_search *search, const pq5_record *first,
                        pq5_chain_parameters parameters)
{
    pq5_audit *audit = search->audit;
    const char *obstacle = search->count < MAX_CHAINS ? find_obstacle(audit, &parameters)
                                                      : "there are too many chains";
    if (search->count < MAX_CHAINS)
        search->seen[search->count++] = parameters;
    if (obstacle) {
        pq5_finding(&audit->findings, first, "%s", obstacle);
        return;
    }
    pq5_chain chain = pq5_chain_collect(&audit->zone, parameters);
    audit->chain_type = parameters.type;
    for (size_t i = 0; i < chain.count; i++)
        check_link(audit, &chain, i);
    if (parameters.type != PQ5_TYPE_NSEC5 || parameters.prover)
        pq5_audit_members(audit, &chain);
    else
        pq5_audit_census(audit, &chain);
    free(chain.nodes);
}

static bool used_nsec5_key(const chain_search *search)
{
    for (size_t i = 0; i < search->count; i++) {
        if (search->seen[i].prover)
            return true;
    }
    return false;
}

void pq5_audit_chains(pq5_audit *audit)
{
    static const uint16_t types[] = {LDNS_RR_TYPE_NSEC, LDNS_RR_TYPE_NSEC3, PQ5_TYPE_NSEC5};
    const pq5_zone *zone = &audit->zone;
    chain_search search = {.audit = audit};
    for (const pq5_node *node = zone->nodes; node < zone->nodes + zone->node_count; node++) {
        for (size_t i = 0; i < PQ5_COUNT_OF(types); i++) {
            pq5_rrset rrset = pq5_node_rrset(node, types[i]);
            pq5_link link;
            if (rrset.count == 0 || (types[i] == PQ5_TYPE_NSEC5 && !zone->has_nsec5))
                continue;
            if (node->kind == PQ5_NODE_OCCLUDED)
                pq5_finding(&audit->findings, rrset.records, "it is below a delegation or DNAME");
            else if (!pq5_link_parse(rrset.records, &link))
                pq5_finding(&audit->findings, rrset.records,
                            "it is malformed, or its hash unknown");
            else if (is_new(&search, &link.parameters))
                check_chain(&search, rrset.records, link.parameters);
        }
    }
    if (search.count == 0)
        pq5_finding(&audit->findings, pq5_zone_soa(zone),
                    "the zone has no NSEC, NSEC3 or NSEC5 chain");
    else if (audit->nsec5_key.prover && !used_nsec5_key(&search))
        pq5_finding(&audit->findings, pq5_zone_soa(zone), "no chain uses the given NSEC5 key, %u",
                    pq5_key_tag_of(&audit->nsec5_key));
}

#include "authority/serve/flaws.h"

#include "authority/chain/plan.h"
#include "authority/keys/algorithms.h"
#include "authority/zone/rrsig.h"
#include "authority/zone/zonemd.h"

/* Each check gives the node where it finds its flaw, or NULL. */
typedef const pq5_node *flaw_check(const pq5_zone *zone, const pq5_chain *chain);

static pq5_rrset soa_of(const pq5_zone *zone)
{
    return pq5_node_rrset(zone->nodes, LDNS_RR_TYPE_SOA);
}

static pq5_rrsig signature_at(pq5_rrset rrset, size_t index)
{
    return pq5_rrsig_parse(pq5_record_rdata(&rrset.records[rrset.count + index]));
}

static const pq5_node *lone_soa(const pq5_zone *zone, const pq5_chain *chain)
{
    (void)chain;
    return zone->record_count == 1 ? zone->nodes : NULL;
}

static const pq5_node *missing_servers(const pq5_zone *zone, const pq5_chain *chain)
{
    return lone_soa(zone, chain) || pq5_node_has(zone->nodes, LDNS_RR_TYPE_NS) ? NULL : zone->nodes;
}

static const pq5_node *open_chain(const pq5_zone *zone, const pq5_chain *chain)
{
    if (chain->count == 0 && soa_of(zone).signature_count > 0)
        return zone->nodes;
    for (size_t i = 0; i < chain->count; i++) {
        if (!pq5_chain_leads_on(chain, i, zone->apex))
            return chain->nodes[i];
    }
    return NULL;
}

static bool has_algorithm(pq5_rrset rrset, uint8_t algorithm)
{
    for (size_t i = 0; i < rrset.signature_count; i++) {
        if (signature_at(rrset, i).algorithm == algorithm)
            return true;
    }
    return false;
}

/* Every algorithm that signs the SOA signs everything. */
static const pq5_node *missing_signature(const pq5_zone *zone, const pq5_chain *chain)
{
    pq5_rrset soa = soa_of(zone);
    if (chain->count > 0 && soa.signature_count == 0)
        return zone->nodes;
    for (size_t i = 0; i < soa.signature_count; i++) {
        uint8_t algorithm = signature_at(soa, i).algorithm;
        for (const pq5_node *node = zone->nodes; node < zone->nodes + zone->node_count; node++) {
            for (pq5_rrset rrset = {0}; pq5_node_next_rrset(node, &rrset);) {
                if (pq5_node_signs(node, rrset.type) && !has_algorithm(rrset, algorithm))
                    return node;
            }
        }
    }
    return NULL;
}

/* Types with high numbers follow the NSEC record of the last name. */
static const pq5_node *missing_type(const pq5_zone *zone, const pq5_chain *chain)
{
    (void)zone;
    const pq5_node *node = chain->count > 0 ? chain->nodes[chain->count - 1] : NULL;
    if (!node || chain->parameters.type != LDNS_RR_TYPE_NSEC ||
        node->kind != PQ5_NODE_AUTHORITATIVE)
        return NULL;
    pq5_buffer bitmap = {0};
    pq5_node_write_bitmap(&bitmap, node, LDNS_RR_TYPE_NSEC);
    bool same = pq5_bytes_equal(pq5_buffer_bytes(&bitmap), pq5_chain_link_of(chain, node).bitmap);
    pq5_buffer_free(&bitmap);
    return same ? NULL : node;
}

static size_t count_valid(const pq5_zone *zone, const pq5_algorithm_map *algorithms,
                          pq5_rrset rrset)
{
    pq5_rrset keys = pq5_node_rrset(zone->nodes, LDNS_RR_TYPE_DNSKEY);
    size_t count = 0;
    for (size_t k = 0; k < keys.count; k++) {
        pq5_dnskey key = pq5_dnskey_parse(pq5_record_rdata(&keys.records[k]));
        const pq5_scheme *scheme = algorithms->schemes[key.algorithm];
        for (size_t i = 0; scheme && pq5_scheme_available(scheme) && i < rrset.signature_count;
             i++) {
            pq5_rrsig rrsig = signature_at(rrset, i);
            count += rrsig.key_tag == key.key_tag && rrsig.algorithm == key.algorithm &&
                     pq5_rrsig_verify(&rrsig, rrset, scheme, key.public_key) == PQ5_VERIFY_VALID;
        }
    }
    return count;
}

/* A cut may fall inside the last link's signature, or between two of one algorithm. */
static const pq5_node *cut_signature(const pq5_zone *zone, const pq5_chain *chain)
{
    const pq5_node *node = chain->count > 0 ? chain->nodes[chain->count - 1] : NULL;
    if (!node || !node->records->line)
        return NULL;
    pq5_rrset link = pq5_node_rrset(node, chain->parameters.type);
    pq5_algorithm_map algorithms;
    pq5_algorithms_known(&algorithms);
    pq5_algorithm_comments_read(&algorithms, zone->files[0]);
    size_t valid = count_valid(zone, &algorithms, link);
    for (pq5_rrset rrset = {0}; pq5_node_next_rrset(node, &rrset);) {
        bool follows = rrset.records->line > link.records->line && pq5_node_signs(node, rrset.type);
        if (follows && count_valid(zone, &algorithms, rrset) <
                           (rrset.type == LDNS_RR_TYPE_DNSKEY ? valid > 0 : valid))
            return node;
    }
    return valid < count_valid(zone, &algorithms, soa_of(zone)) ? node : NULL;
}

/* One right digest is enough (RFC 8976 section 4). */
static const pq5_node *wrong_digest(const pq5_zone *zone, const pq5_chain *chain)
{
    (void)chain;
    pq5_rrset digests = pq5_node_rrset(zone->nodes, LDNS_RR_TYPE_ZONEMD);
    bool tried[PQ5_ZONEMD_SHA512 + 1] = {true};
    const pq5_node *flaw = NULL;
    for (size_t i = 0; i < digests.count; i++) {
        uint8_t algorithm = pq5_zonemd_algorithm(&digests.records[i]);
        if (tried[algorithm])
            continue;
        if (!pq5_zonemd_problem(zone, &digests.records[i]))
            return NULL;
        tried[algorithm] = true;
        flaw = zone->nodes;
    }
    return flaw;
}

unsigned pq5_zone_find_flaws(const pq5_zone *zone, const pq5_chain *chain, unsigned tolerated)
{
    static const struct {
        flaw_check *find;
        const char *text;
    } checks[] = {
        {lone_soa, "there is nothing but an SOA record"},
        {open_chain, "the denial chain is broken"},
        {missing_servers, "there is no NS record"},
        {missing_signature, "a signature is missing"},
        {missing_type, "the types are not those that NSEC lists"},
        {cut_signature, "a signature is missing or damaged"},
        {wrong_digest, "the ZONEMD digest does not match"},
    };
    pq5_place file = {zone->files[0], 0};
    unsigned flaws = 0;
    for (size_t i = 0; i < PQ5_COUNT_OF(checks) && !(flaws & ~tolerated); i++) {
        const pq5_node *node = checks[i].find(zone, chain);
        flaws |= (node ? 1U : 0) << i;
        if (node && (flaws & ~tolerated))
            pq5_fail_at(file, "%s at %s; is the zone complete?", checks[i].text,
                        PQ5_NAME_TEXT(node->name));
        else if (node)
            pq5_warn_at(file, "%s at %s", checks[i].text, PQ5_NAME_TEXT(node->name));
    }
    return flaws;
}

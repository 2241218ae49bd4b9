#include "authority/chain/chain.h"

#include "authority/base/text.h"
#include "crypto/digest.h"

static bool parse_nsec(pq5_bytes rdata, pq5_link *link)
{
    link->next = pq5_bytes_of(rdata.data, pq5_dname_measure(rdata));
    link->bitmap = pq5_bytes_from(rdata, link->next.size);
    return true;
}

/* RFC 5155 sections 3.2 and 4.2. The zone reader has checked the lengths. */
static bool parse_nsec3(pq5_bytes rdata, pq5_link *link)
{
    link->parameters.type = LDNS_RR_TYPE_NSEC3;
    link->parameters.iterations = pq5_read_u16(rdata.data + 2);
    link->parameters.salt = pq5_bytes_of(rdata.data + 5, rdata.data[4]);
    link->flags = rdata.data[1];
    pq5_bytes rest = pq5_bytes_from(rdata, 5U + rdata.data[4]);
    if (rest.size > 0) {
        link->next = pq5_bytes_of(rest.data + 1, rest.data[0]);
        link->bitmap = pq5_bytes_from(rest, 1U + rest.data[0]);
    }
    return rdata.data[0] == PQ5_NSEC3_SHA1;
}

/* Laxer than pq5_nsec5_parse, so that records with wrong flags can be served and named. */
static bool parse_nsec5(pq5_bytes rdata, pq5_link *link)
{
    if (rdata.size < 4 || rdata.data[3] > rdata.size - 4)
        return false;
    link->parameters.key_tag = pq5_read_u16(rdata.data);
    link->flags = rdata.data[2];
    link->next = pq5_bytes_of(rdata.data + 4, rdata.data[3]);
    link->bitmap = pq5_bytes_from(rdata, 4U + rdata.data[3]);
    return true;
}

bool pq5_link_parse(const pq5_record *record, pq5_link *link)
{
    *link = (pq5_link){.parameters.type = record->type};
    switch (record->type) {
    case LDNS_RR_TYPE_NSEC:
        return parse_nsec(pq5_record_rdata(record), link);
    case LDNS_RR_TYPE_NSEC3:
    case LDNS_RR_TYPE_NSEC3PARAM:
        return parse_nsec3(pq5_record_rdata(record), link);
    case PQ5_TYPE_NSEC5:
        return parse_nsec5(pq5_record_rdata(record), link);
    default:
        return false;
    }
}

void pq5_nsec3_write_parameters(pq5_buffer *out, const pq5_chain_parameters *parameters,
                                uint8_t flags)
{
    pq5_buffer_add_u8(out, PQ5_NSEC3_SHA1);
    pq5_buffer_add_u8(out, flags);
    pq5_buffer_add_u16(out, parameters->iterations);
    pq5_buffer_add_u8(out, (uint8_t)parameters->salt.size);
    pq5_buffer_add(out, parameters->salt);
}

bool pq5_chain_parameters_equal(const pq5_chain_parameters *a, const pq5_chain_parameters *b)
{
    return a->type == b->type && a->key_tag == b->key_tag && a->iterations == b->iterations &&
           pq5_bytes_equal(a->salt, b->salt);
}

size_t pq5_chain_hash_size(const pq5_chain_parameters *parameters)
{
    return parameters->type == PQ5_TYPE_NSEC5 ? PQ5_VRF_HASH_SIZE : PQ5_NSEC3_HASH_SIZE;
}

bool pq5_chain_hash(const pq5_chain_parameters *parameters, pq5_bytes name,
                    uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    if (parameters->type == PQ5_TYPE_NSEC5)
        return pq5_prover_hash(parameters->prover, name, hash);
    /* RFC 5155 section 5. */
    pq5_bytes parts[] = {name, parameters->salt};
    for (unsigned round = 0; round <= parameters->iterations; round++) {
        pq5_sha1(parts, PQ5_COUNT_OF(parts), hash);
        parts[0] = pq5_bytes_of(hash, PQ5_NSEC3_HASH_SIZE);
    }
    return true;
}

bool pq5_hashed_owner(pq5_name *owner, pq5_bytes hash, pq5_bytes apex)
{
    pq5_buffer label = {0};
    pq5_buffer_add_u8(&label, 0);
    pq5_print_base32hex(&label, hash);
    label.data[0] = (uint8_t)(label.size - 1);
    bool fits = pq5_name_join(owner, pq5_buffer_bytes(&label), apex);
    pq5_buffer_free(&label);
    return fits;
}

static bool parse_first(const pq5_node *node, const pq5_node *end, uint16_t type, pq5_link *link)
{
    for (; node < end; node++) {
        pq5_rrset rrset = pq5_node_rrset(node, type);
        if (rrset.count > 0 && pq5_link_parse(rrset.records, link))
            return true;
    }
    return false;
}

pq5_chain_parameters pq5_zone_chain_parameters(const pq5_zone *zone)
{
    const pq5_node *hashed = zone->nodes + zone->name_count;
    const pq5_node *end = zone->nodes + zone->node_count;
    pq5_link link;
    if (parse_first(hashed, end, PQ5_TYPE_NSEC5, &link) ||
        parse_first(zone->nodes, zone->nodes + 1, LDNS_RR_TYPE_NSEC3PARAM, &link) ||
        parse_first(hashed, end, LDNS_RR_TYPE_NSEC3, &link))
        return link.parameters;
    return (pq5_chain_parameters){.type = LDNS_RR_TYPE_NSEC};
}

pq5_chain pq5_chain_collect(const pq5_zone *zone, pq5_chain_parameters parameters)
{
    pq5_chain chain = {.parameters = parameters};
    for (const pq5_node *node = zone->nodes; node < zone->nodes + zone->node_count; node++) {
        pq5_rrset rrset = pq5_node_rrset(node, parameters.type);
        pq5_link link;
        if (rrset.count == 0 || node->kind == PQ5_NODE_OCCLUDED ||
            !pq5_link_parse(rrset.records, &link) ||
            !pq5_chain_parameters_equal(&link.parameters, &parameters))
            continue;
        chain.nodes = pq5_grow(chain.nodes, chain.count, sizeof(const pq5_node *));
        chain.nodes[chain.count++] = node;
    }
    return chain;
}

const pq5_node *pq5_chain_find(const pq5_chain *chain, pq5_bytes owner)
{
    if (chain->count == 0)
        return NULL;
    size_t low = 0;
    for (size_t high = chain->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (pq5_name_compare(chain->nodes[middle]->name, owner) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return chain->nodes[(low > 0 ? low : chain->count) - 1];
}

pq5_link pq5_chain_link_of(const pq5_chain *chain, const pq5_node *node)
{
    pq5_link link;
    bool parsed = pq5_link_parse(pq5_node_rrset(node, chain->parameters.type).records, &link);
    return parsed ? link : (pq5_link){0};
}

bool pq5_chain_leads_on(const pq5_chain *chain, size_t index, pq5_bytes apex)
{
    pq5_bytes following = chain->nodes[(index + 1) % chain->count]->name;
    pq5_link link = pq5_chain_link_of(chain, chain->nodes[index]);
    pq5_name next;
    if (chain->parameters.type == LDNS_RR_TYPE_NSEC)
        return pq5_dname_equal(link.next, following);
    return link.next.size == pq5_chain_hash_size(&chain->parameters) &&
           pq5_hashed_owner(&next, link.next, apex) &&
           pq5_bytes_equal(pq5_name_bytes(&next), following);
}

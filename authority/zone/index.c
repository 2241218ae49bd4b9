/* Sorting a zone's records and building its nodes. */
#include "authority/zone/zone.h"

static bool has_hashed_owner(const pq5_zone *zone, const pq5_record *record)
{
    uint16_t type = pq5_record_subject(record);
    return type == LDNS_RR_TYPE_NSEC3 || (type == PQ5_TYPE_NSEC5 && zone->has_nsec5);
}

static int type_rank(const pq5_record *record)
{
    uint16_t type = pq5_record_subject(record);
    return 2 * (type == LDNS_RR_TYPE_SOA ? -1 : type) + (record->type == LDNS_RR_TYPE_RRSIG);
}

/* Within an RRset, the order of RFC 4034 section 6.3. */
static int compare_records(const void *left, const void *right, void *zone)
{
    const pq5_record *a = left;
    const pq5_record *b = right;
    int order = has_hashed_owner(zone, a) - has_hashed_owner(zone, b);
    if (order == 0 && a->owner != b->owner)
        order = pq5_name_compare(pq5_record_owner(a), pq5_record_owner(b));
    if (order == 0)
        order = type_rank(a) - type_rank(b);
    if (order == 0)
        order = memcmp(a->rdata, b->rdata,
                       a->rdata_size < b->rdata_size ? a->rdata_size : b->rdata_size);
    return order != 0 ? order : a->rdata_size - b->rdata_size;
}

static bool find_apex(pq5_zone *zone)
{
    const pq5_record *soa = NULL;
    for (size_t i = 0; i < zone->record_count; i++) {
        const pq5_record *record = &zone->records[i];
        if (record->type != LDNS_RR_TYPE_SOA)
            continue;
        if (soa && compare_records(soa, record, zone) != 0)
            return pq5_fail_at(pq5_zone_place(zone, record), "a second SOA record");
        soa = record;
    }
    if (!soa)
        return pq5_fail_at((pq5_place){zone->files[0], 0}, "the zone has no SOA record");
    zone->apex = pq5_record_owner(soa);
    return true;
}

static bool check_owners(const pq5_zone *zone)
{
    for (size_t i = 0; i < zone->record_count; i++) {
        const pq5_record *record = &zone->records[i];
        if (!pq5_dname_is_within(pq5_record_owner(record), zone->apex))
            return pq5_fail_at(pq5_zone_place(zone, record), "%s is outside the zone %s",
                               PQ5_NAME_TEXT(pq5_record_owner(record)), PQ5_NAME_TEXT(zone->apex));
    }
    return true;
}

static void drop_duplicates(pq5_zone *zone)
{
    pq5_record *last = zone->records;
    for (size_t i = 1; i < zone->record_count; i++) {
        const pq5_record *record = &zone->records[i];
        if (compare_records(last, record, zone) != 0)
            *++last = *record;
        else if (record->ttl < last->ttl)
            last->ttl = record->ttl;
    }
    zone->record_count = (size_t)(last - zone->records) + 1;
}

static pq5_node *add_node(pq5_zone *zone, pq5_bytes name, size_t parent)
{
    zone->nodes = pq5_grow(zone->nodes, zone->node_count, sizeof *zone->nodes);
    pq5_node *node = &zone->nodes[zone->node_count++];
    *node = (pq5_node){.name = name, .parent = (uint32_t)parent};
    return node;
}

/* Adds a name that sorts after all others so far, with the empty non-terminals above it. */
static pq5_node *add_name(pq5_zone *zone, pq5_bytes name)
{
    size_t parent = zone->node_count - 1;
    while (!pq5_dname_is_within(name, zone->nodes[parent].name))
        parent = zone->nodes[parent].parent;
    size_t labels = pq5_dname_label_count(zone->nodes[parent].name);
    while (zone->nodes[parent].name.size < name.size) {
        add_node(zone, pq5_dname_suffix(name, ++labels), parent);
        parent = zone->node_count - 1;
    }
    zone->name_count = zone->node_count;
    return &zone->nodes[parent];
}

static void build_nodes(pq5_zone *zone)
{
    zone->node_count = 0;
    zone->name_count = 1;
    pq5_node *node = add_node(zone, zone->apex, 0);
    node->records = zone->records;
    for (size_t i = 0; i < zone->record_count; i++) {
        const pq5_record *record = &zone->records[i];
        pq5_bytes owner = pq5_record_owner(record);
        bool hashed = has_hashed_owner(zone, record);
        if (!pq5_bytes_equal(owner, node->name) ||
            hashed != has_hashed_owner(zone, node->records)) {
            node = hashed ? add_node(zone, owner, 0) : add_name(zone, owner);
            node->records = record;
        }
        node->record_count++;
    }
}

static void classify_nodes(pq5_zone *zone)
{
    for (size_t i = 1; i < zone->name_count; i++) {
        pq5_node *node = &zone->nodes[i];
        pq5_node *parent = &zone->nodes[node->parent];
        if (parent->kind != PQ5_NODE_AUTHORITATIVE || pq5_node_has(parent, LDNS_RR_TYPE_DNAME))
            node->kind = PQ5_NODE_OCCLUDED;
        else if (pq5_node_has(node, LDNS_RR_TYPE_NS))
            node->kind = PQ5_NODE_DELEGATION;
        if (node->kind != PQ5_NODE_OCCLUDED && pq5_name_is_wildcard(node->name))
            parent->has_wildcard = true;
    }
}

bool pq5_zone_index(pq5_zone *zone)
{
    if (!find_apex(zone) || !check_owners(zone))
        return false;
    qsort_r(zone->records, zone->record_count, sizeof *zone->records, compare_records, zone);
    drop_duplicates(zone);
    build_nodes(zone);
    classify_nodes(zone);
    return true;
}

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

static int compare_records(const void *left, const void *right, void *zone)
{
    const pq5_record *a = left;
    const pq5_record *b = right;
    int order = has_hashed_owner(zone, a) - has_hashed_owner(zone, b);
    if (order == 0 && a->owner != b->owner)
        order = pq5_name_compare(pq5_record_owner(a), pq5_record_owner(b));
    if (order == 0)
        order = type_rank(a) - type_rank(b);
    return order != 0 ? order : pq5_record_compare_rdata(a, b);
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
        pq5_bytes name = pq5_record_owner(record);
        while (name.size > zone->apex.size)
            name = pq5_bytes_from(name, 1U + name.data[0]);
        if (!pq5_bytes_equal(name, zone->apex))
            return pq5_fail_at(pq5_zone_place(zone, record), "%s is outside the zone %s",
                               PQ5_NAME_TEXT(pq5_record_owner(record)), PQ5_NAME_TEXT(zone->apex));
    }
    return true;
}

static size_t sorted_run(pq5_zone *zone, size_t start)
{
    size_t end = start + 1;
    while (end < zone->record_count &&
           compare_records(&zone->records[end - 1], &zone->records[end], zone) <= 0)
        end++;
    return end - start;
}

/* A signed file is in order already, and the signer adds to a zone that is. */
static bool sort_records(pq5_zone *zone)
{
    pq5_record *records = zone->records;
    size_t head = sorted_run(zone, 0);
    size_t tail = zone->record_count - head;
    if (tail == 0)
        return true;
    if (!pq5_has_room(tail * sizeof *records))
        return false;
    if (sorted_run(zone, head) < tail)
        qsort_r(records + head, tail, sizeof *records, compare_records, zone);
    pq5_record *added =
        memcpy(pq5_allocate(tail, sizeof *added), records + head, tail * sizeof *added);
    for (pq5_record *to = records + zone->record_count; tail > 0;) {
        bool from_head =
            head > 0 && compare_records(&records[head - 1], &added[tail - 1], zone) > 0;
        *--to = from_head ? records[--head] : added[--tail];
    }
    free(added);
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

/* NULL without memory. */
static pq5_node *add_node(pq5_zone *zone, pq5_bytes name, size_t parent)
{
    if (!pq5_may_grow(zone->node_count, sizeof *zone->nodes))
        return NULL;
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
        if (!add_node(zone, pq5_dname_suffix(name, ++labels), parent))
            return NULL;
        parent = zone->node_count - 1;
    }
    zone->name_count = zone->node_count;
    return &zone->nodes[parent];
}

static bool build_nodes(pq5_zone *zone)
{
    zone->node_count = 0;
    zone->name_count = 1;
    pq5_node *node = add_node(zone, zone->apex, 0);
    if (!node)
        return false;
    node->records = zone->records;
    for (size_t i = 0; i < zone->record_count; i++) {
        const pq5_record *record = &zone->records[i];
        pq5_bytes owner = pq5_record_owner(record);
        bool hashed = has_hashed_owner(zone, record);
        if (!pq5_bytes_equal(owner, node->name) ||
            hashed != has_hashed_owner(zone, node->records)) {
            node = hashed ? add_node(zone, owner, 0) : add_name(zone, owner);
            if (!node)
                return false;
            node->records = record;
        }
        node->record_count++;
    }
    return true;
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
    if (!find_apex(zone) || !check_owners(zone) || !sort_records(zone))
        return false;
    drop_duplicates(zone);
    if (!build_nodes(zone))
        return false;
    classify_nodes(zone);
    return true;
}

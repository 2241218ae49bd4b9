#include "authority/zone/zone.h"

void pq5_zone_add(pq5_zone *zone, pq5_record record)
{
    const pq5_record *last = zone->record_count ? &zone->records[zone->record_count - 1] : NULL;
    if (last && pq5_bytes_equal(pq5_record_owner(last), pq5_record_owner(&record)))
        record.owner = last->owner;
    else
        record.owner = pq5_arena_copy(&zone->arena, pq5_record_owner(&record)).data;
    record.rdata = pq5_arena_copy(&zone->arena, pq5_record_rdata(&record)).data;
    zone->records = pq5_grow(zone->records, zone->record_count, sizeof record);
    zone->records[zone->record_count++] = record;
}

bool pq5_zone_try_add(pq5_zone *zone, pq5_record record)
{
    if (!pq5_may_grow(zone->record_count, sizeof record) ||
        !pq5_arena_has_room(&zone->arena, (size_t)record.owner_size + record.rdata_size))
        return false;
    pq5_zone_add(zone, record);
    return true;
}

void pq5_zone_remove(pq5_zone *zone, bool (*unwanted)(const pq5_record *, const void *context),
                     const void *context)
{
    size_t kept = 0;
    for (size_t i = 0; i < zone->record_count; i++) {
        if (!unwanted(&zone->records[i], context))
            zone->records[kept++] = zone->records[i];
    }
    zone->record_count = kept;
}

bool pq5_record_looks_like_nsec5(const pq5_record *record)
{
    uint8_t hash[PQ5_VRF_HASH_SIZE];
    return record->type == PQ5_TYPE_NSEC5 && pq5_nsec5_owner_hash(pq5_record_owner(record), hash);
}

static bool is_proof(const pq5_record *record, const void *context)
{
    (void)context;
    return record->type == PQ5_TYPE_NSEC5PROOF;
}

/* A chain that has lost its key or its signatures still counts, to test validators with. */
void pq5_zone_recognise_nsec5(pq5_zone *zone)
{
    bool has_link = false;
    bool has_key = false;
    bool is_signed = false;
    bool has_other_chain = false;
    for (size_t i = 0; i < zone->record_count; i++) {
        const pq5_record *record = &zone->records[i];
        has_link = has_link || pq5_record_looks_like_nsec5(record);
        has_key |= record->type == PQ5_TYPE_NSEC5KEY;
        is_signed |= record->type == LDNS_RR_TYPE_RRSIG;
        has_other_chain |= record->type == LDNS_RR_TYPE_NSEC || record->type == LDNS_RR_TYPE_NSEC3;
    }
    zone->has_nsec5 = has_link && (has_key || (is_signed && !has_other_chain));
    if (zone->has_nsec5)
        pq5_zone_remove(zone, is_proof, NULL);
}

void pq5_zone_free(pq5_zone *zone)
{
    for (size_t i = 0; i < zone->file_count; i++)
        free(zone->files[i]);
    free(zone->files);
    free(zone->records);
    free(zone->nodes);
    pq5_arena_free(&zone->arena);
    *zone = (pq5_zone){0};
}

pq5_place pq5_zone_place(const pq5_zone *zone, const pq5_record *record)
{
    return (pq5_place){zone->files[record->file], record->line};
}

uint32_t pq5_zone_serial(const pq5_zone *zone)
{
    return pq5_soa_get(pq5_zone_soa(zone), PQ5_SOA_SERIAL);
}

uint32_t pq5_zone_negative_ttl(const pq5_zone *zone)
{
    const pq5_record *soa = pq5_zone_soa(zone);
    uint32_t minimum = pq5_soa_get(soa, PQ5_SOA_MINIMUM);
    return minimum < soa->ttl ? minimum : soa->ttl;
}

const pq5_node *pq5_zone_encloser(const pq5_zone *zone, pq5_bytes name)
{
    size_t low = 0;
    for (size_t high = zone->name_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (pq5_name_compare(zone->nodes[middle].name, name) <= 0)
            low = middle;
        else
            high = middle;
    }
    /* Only descendants of the encloser sort between it and the name. */
    while (low > 0 && !pq5_dname_is_within(name, zone->nodes[low].name))
        low = zone->nodes[low].parent;
    return &zone->nodes[low];
}

const pq5_node *pq5_zone_find(const pq5_zone *zone, pq5_bytes name)
{
    const pq5_node *node = pq5_zone_encloser(zone, name);
    return pq5_bytes_equal(node->name, name) ? node : NULL;
}

static int compare_with_node(const void *name, const void *node)
{
    return pq5_name_compare(*(const pq5_bytes *)name, ((const pq5_node *)node)->name);
}

const pq5_node *pq5_zone_find_hashed(const pq5_zone *zone, pq5_bytes owner)
{
    return bsearch(&owner, zone->nodes + zone->name_count, zone->node_count - zone->name_count,
                   sizeof *zone->nodes, compare_with_node);
}

bool pq5_node_next_rrset(const pq5_node *node, pq5_rrset *rrset)
{
    size_t at = 0;
    if (rrset->records)
        at = (size_t)(rrset->records - node->records) + rrset->count + rrset->signature_count;
    if (at >= node->record_count)
        return false;
    *rrset = (pq5_rrset){&node->records[at], .type = pq5_record_subject(&node->records[at])};
    for (; at < node->record_count && pq5_record_subject(&node->records[at]) == rrset->type; at++) {
        if (node->records[at].type == LDNS_RR_TYPE_RRSIG)
            rrset->signature_count++;
        else
            rrset->count++;
    }
    return true;
}

pq5_rrset pq5_node_rrset(const pq5_node *node, uint16_t type)
{
    for (pq5_rrset rrset = {0}; pq5_node_next_rrset(node, &rrset);) {
        if (rrset.type == type)
            return rrset;
    }
    return (pq5_rrset){.type = type};
}

bool pq5_node_signs(const pq5_node *node, uint16_t type)
{
    if (node->kind == PQ5_NODE_DELEGATION)
        return type == LDNS_RR_TYPE_DS || type == LDNS_RR_TYPE_NSEC;
    return node->kind == PQ5_NODE_AUTHORITATIVE;
}

#include "authority/sign/job.h"
#include "authority/zone/rrsig.h"
#include "authority/zone/rules.h"
#include "authority/zone/slips.h"
#include "authority/zonefile/reader.h"

#define MAX_TTL_WARNINGS 10

static bool signs_with(const pq5_sign_job *job, uint8_t algorithm)
{
    for (size_t i = 0; i < job->signing.count; i++) {
        const pq5_job_key *key = &job->signing.items[i];
        if (pq5_dnskey_parse(pq5_buffer_bytes(&key->key.rdata)).algorithm == algorithm)
            return true;
    }
    return false;
}

static bool is_unused_algorithm(const pq5_sign_job *job, const pq5_record *record)
{
    if (record->type != LDNS_RR_TYPE_DNSKEY ||
        !pq5_bytes_equal(pq5_record_owner(record), pq5_name_bytes(&job->origin)))
        return false;
    pq5_dnskey key = pq5_dnskey_parse(pq5_record_rdata(record));
    return pq5_dnskey_is_zone_key(&key) && !signs_with(job, key.algorithm);
}

static bool is_at_apex(const pq5_sign_job *job, const pq5_record *record)
{
    return pq5_bytes_equal(pq5_record_owner(record), pq5_name_bytes(&job->origin));
}

static bool is_made_by_signing(const pq5_record *record, const void *context)
{
    const pq5_sign_job *job = context;
    return record->type == LDNS_RR_TYPE_RRSIG || record->type == LDNS_RR_TYPE_NSEC ||
           record->type == LDNS_RR_TYPE_NSEC3 ||
           (record->type == LDNS_RR_TYPE_NSEC3PARAM && is_at_apex(job, record)) ||
           (job->zone.has_nsec5 && pq5_record_looks_like_nsec5(record));
}

/* An earlier signing's keys stay, as a rollover needs, unless their algorithm or NSEC5 is gone. */
static bool is_abandoned_key(const pq5_record *record, const void *context)
{
    const pq5_sign_job *job = context;
    bool leaves_nsec5 = job->zone.has_nsec5 && job->chain.type != PQ5_TYPE_NSEC5;
    if (!is_unused_algorithm(job, record) &&
        !(leaves_nsec5 && record->type == PQ5_TYPE_NSEC5KEY && is_at_apex(job, record)))
        return false;
    pq5_warn("dropping %s %u of the earlier signing, as nothing of its kind is in use now",
             PQ5_TYPE_TEXT(record->type), pq5_key_tag(pq5_record_rdata(record)));
    return true;
}

static bool check_private_types(const pq5_sign_job *job)
{
    const pq5_zone *zone = &job->zone;
    for (size_t i = 0; zone->has_nsec5 && i < zone->record_count; i++) {
        const pq5_record *record = &zone->records[i];
        if (record->type == PQ5_TYPE_NSEC5 || record->type == PQ5_TYPE_NSEC5PROOF)
            return pq5_fail_at(pq5_zone_place(zone, record),
                               "TYPE%u means %s in an NSEC5 zone, and cannot hold other data",
                               record->type, PQ5_TYPE_TEXT(record->type));
    }
    return true;
}

static bool read_unsigned(pq5_sign_job *job)
{
    pq5_zone *zone = &job->zone;
    if (!pq5_zone_read(zone, job->input, pq5_name_bytes(&job->origin)))
        return false;
    size_t count = zone->record_count;
    pq5_zone_remove(zone, is_made_by_signing, job);
    if (zone->record_count < count)
        pq5_zone_remove(zone, is_abandoned_key, job);
    zone->has_nsec5 = job->chain.type == PQ5_TYPE_NSEC5;
    if (!check_private_types(job) || !pq5_zone_index(zone))
        return false;
    return pq5_bytes_equal(zone->apex, pq5_name_bytes(&job->origin)) ||
           pq5_fail_at(pq5_zone_place(zone, pq5_zone_soa(zone)),
                       "the SOA's owner is %s, but the keys are for the zone %s",
                       PQ5_NAME_TEXT(zone->apex), PQ5_NAME_TEXT(pq5_name_bytes(&job->origin)));
}

/* New keys take the TTL of those in the file, else the SOA's. */
static uint32_t key_ttl(const pq5_zone *zone, uint16_t type)
{
    pq5_rrset present = pq5_node_rrset(zone->nodes, type);
    return present.count > 0 ? present.records->ttl : pq5_zone_soa(zone)->ttl;
}

static void add_nsec3param(pq5_sign_job *job)
{
    pq5_buffer rdata = {0};
    pq5_nsec3_write_parameters(&rdata, &job->chain, 0);
    pq5_zone_add(&job->zone,
                 pq5_record_of(job->zone.apex, LDNS_RR_TYPE_NSEC3PARAM,
                               pq5_zone_negative_ttl(&job->zone), pq5_buffer_bytes(&rdata)));
    pq5_buffer_free(&rdata);
}

static void publish_keys(pq5_sign_job *job)
{
    uint32_t dnskey_ttl = key_ttl(&job->zone, LDNS_RR_TYPE_DNSKEY);
    uint32_t nsec5key_ttl = key_ttl(&job->zone, PQ5_TYPE_NSEC5KEY);
    const pq5_job_keys lists[] = {job->signing, job->published, {&job->nsec5, !!job->nsec5.base}};
    for (const pq5_job_keys *list = lists; list < lists + PQ5_COUNT_OF(lists); list++) {
        for (size_t i = 0; i < list->count; i++) {
            const pq5_key *key = &list->items[i].key;
            uint32_t ttl = key->type == PQ5_TYPE_NSEC5KEY ? nsec5key_ttl : dnskey_ttl;
            pq5_zone_add(&job->zone, pq5_key_record(key, ttl));
        }
    }
    if (job->chain.type == LDNS_RR_TYPE_NSEC3)
        add_nsec3param(job);
}

/* RFC 2181 section 5.2. True if it changed one. */
static bool level_ttls(pq5_record *records, size_t count)
{
    uint32_t lowest = records->ttl;
    bool differ = false;
    for (size_t i = 1; i < count; i++) {
        differ |= records[i].ttl != lowest;
        lowest = records[i].ttl < lowest ? records[i].ttl : lowest;
    }
    for (size_t i = 0; i < count; i++)
        records[i].ttl = lowest;
    return differ;
}

static void level_all_ttls(pq5_zone *zone)
{
    size_t warnings = 0;
    for (const pq5_node *node = zone->nodes; node < zone->nodes + zone->name_count; node++) {
        for (pq5_rrset rrset = {0}; pq5_node_next_rrset(node, &rrset);) {
            pq5_record *records = zone->records + (rrset.records - zone->records);
            if (level_ttls(records, rrset.count) && warnings++ < MAX_TTL_WARNINGS)
                pq5_warn("%s %s has several TTLs; using the lowest, %u", PQ5_NAME_TEXT(node->name),
                         PQ5_TYPE_TEXT(rrset.type), records->ttl);
        }
    }
    if (warnings > MAX_TTL_WARNINGS)
        pq5_warn("%zu more RRsets have several TTLs", warnings - MAX_TTL_WARNINGS);
}

/* A parent that follows it would make the zone bogus. Algorithm 0 asks for no DS (RFC 8078). */
static void warn_about_child_records(const pq5_zone *zone, uint16_t type, size_t algorithm_offset)
{
    pq5_rrset keys = pq5_node_rrset(zone->nodes, LDNS_RR_TYPE_DNSKEY);
    bool known[UINT8_MAX + 1] = {true};
    for (size_t i = 0; i < keys.count; i++)
        known[pq5_dnskey_parse(pq5_record_rdata(&keys.records[i])).algorithm] = true;
    pq5_rrset rrset = pq5_node_rrset(zone->nodes, type);
    for (size_t i = 0; i < rrset.count; i++) {
        uint8_t algorithm = rrset.records[i].rdata[algorithm_offset];
        if (!known[algorithm])
            pq5_warn_at(pq5_zone_place(zone, &rrset.records[i]),
                        "the %s has algorithm %u, which no DNSKEY of the zone has",
                        PQ5_TYPE_TEXT(type), algorithm);
    }
}

static void warn_about_apex(const pq5_sign_job *job)
{
    const pq5_node *apex = job->zone.nodes;
    pq5_rrset keys = pq5_node_rrset(apex, LDNS_RR_TYPE_DNSKEY);
    for (size_t i = 0; i < keys.count; i++) {
        pq5_dnskey key = pq5_dnskey_parse(pq5_record_rdata(&keys.records[i]));
        if (is_unused_algorithm(job, &keys.records[i]))
            pq5_warn("DNSKEY %u has algorithm %u, with which no key signs (RFC 4035 section 2.2)",
                     key.key_tag, key.algorithm);
    }
    warn_about_child_records(&job->zone, LDNS_RR_TYPE_CDS, 2);
    warn_about_child_records(&job->zone, LDNS_RR_TYPE_CDNSKEY, 3);
    if (!pq5_node_has(apex, LDNS_RR_TYPE_NS))
        pq5_warn("the zone has no NS record at its apex");
}

bool pq5_job_prepare_zone(pq5_sign_job *job)
{
    if (!read_unsigned(job))
        return false;
    publish_keys(job);
    if (!pq5_zone_index(&job->zone) || !pq5_job_set_version(job) ||
        pq5_zone_check_rules(&job->zone) > 0)
        return false;
    level_all_ttls(&job->zone);
    warn_about_apex(job);
    pq5_zone_warn_of_slips(&job->zone);
    return true;
}

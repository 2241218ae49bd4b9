/* What tells one version of a zone from the next: its serial and its digests. */
#include "authority/base/text.h"
#include "authority/sign/previous.h"
#include "authority/zone/zonemd.h"

#include <time.h>

static uint32_t date_serial(time_t now)
{
    struct tm day;
    gmtime_r(&now, &day);
    return (uint32_t)((day.tm_year + 1900) * 10000 + (day.tm_mon + 1) * 100 + day.tm_mday) * 100;
}

/* Serials wrap around as times do (RFC 1982). */
static uint32_t next_serial(const pq5_sign_job *job)
{
    uint32_t last = pq5_zone_serial(&job->zone);
    if (job->previous && pq5_time_is_before(last, pq5_previous_serial(job->previous)))
        last = pq5_previous_serial(job->previous);
    uint32_t wanted = job->serial == PQ5_SERIAL_DATE ? date_serial(job->now) : job->now;
    if (job->serial != PQ5_SERIAL_INCREMENT && pq5_time_is_before(last, wanted))
        return wanted;
    /* Some software takes 0 for no serial at all. */
    return last == UINT32_MAX ? 1 : last + 1;
}

static void replace_rdata(pq5_zone *zone, const pq5_record *record, pq5_bytes rdata)
{
    pq5_record *own = &zone->records[record - zone->records];
    own->rdata = pq5_arena_copy(&zone->arena, rdata).data;
    own->rdata_size = (uint16_t)rdata.size;
}

static void set_serial(pq5_zone *zone, uint32_t serial)
{
    const pq5_record *soa = pq5_zone_soa(zone);
    pq5_buffer rdata = {0};
    pq5_buffer_add(&rdata, pq5_record_rdata(soa));
    pq5_write_u32(rdata.data + pq5_soa_offset(soa, PQ5_SOA_SERIAL), serial);
    replace_rdata(zone, soa, pq5_buffer_bytes(&rdata));
    pq5_buffer_free(&rdata);
}

bool pq5_job_set_version(pq5_sign_job *job)
{
    pq5_zone *zone = &job->zone;
    if (job->serial != PQ5_SERIAL_KEEP)
        set_serial(zone, next_serial(job));
    pq5_rrset digests = pq5_node_rrset(zone->nodes, LDNS_RR_TYPE_ZONEMD);
    uint8_t storage[PQ5_ZONEMD_MAX_SIZE];
    bool has_digest = false;
    for (size_t i = 0; i < digests.count; i++) {
        const pq5_record *record = &digests.records[i];
        uint8_t algorithm = pq5_zonemd_algorithm(record);
        has_digest |= algorithm != 0;
        if (algorithm)
            replace_rdata(zone, record, pq5_zonemd_blank(zone, algorithm, storage));
        else
            pq5_warn_at(pq5_zone_place(zone, record),
                        "a ZONEMD of an unknown scheme or algorithm is signed as it is, and will "
                        "not match the zone");
    }
    if (!job->zonemd && !has_digest)
        return true;
    if (!has_digest)
        pq5_zone_add(zone,
                     pq5_record_of(zone->apex, LDNS_RR_TYPE_ZONEMD,
                                   (digests.count ? digests.records : pq5_zone_soa(zone))->ttl,
                                   pq5_zonemd_blank(zone, PQ5_ZONEMD_SHA384, storage)));
    return pq5_zone_index(zone);
}

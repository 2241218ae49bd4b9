#include "authority/zone/zonemd.h"

#include <openssl/evp.h>

uint8_t pq5_zonemd_algorithm(const pq5_record *zonemd)
{
    uint8_t algorithm = zonemd->rdata[5];
    return zonemd->rdata[4] == PQ5_ZONEMD_SIMPLE && algorithm <= PQ5_ZONEMD_SHA512 ? algorithm : 0;
}

pq5_bytes pq5_zonemd_blank(const pq5_zone *zone, uint8_t algorithm,
                           uint8_t storage[PQ5_ZONEMD_MAX_SIZE])
{
    memset(storage, 0, PQ5_ZONEMD_MAX_SIZE);
    pq5_write_u32(storage, pq5_zone_serial(zone));
    storage[4] = PQ5_ZONEMD_SIMPLE;
    storage[5] = algorithm;
    size_t size = algorithm == PQ5_ZONEMD_SHA384 ? PQ5_SHA384_SIZE : PQ5_SHA512_SIZE;
    return pq5_bytes_of(storage, PQ5_ZONEMD_FIXED_SIZE + size);
}

/* Section 3.3.1: unlike in a zone's index, RRSIGs and hashed owners get no place of their own. */
static int compare_records(const void *left, const void *right)
{
    const pq5_record *a = *(const pq5_record *const *)left;
    const pq5_record *b = *(const pq5_record *const *)right;
    int order = pq5_name_compare(pq5_record_owner(a), pq5_record_owner(b));
    if (order == 0)
        order = a->type - b->type;
    return order != 0 ? order : pq5_record_compare_rdata(a, b);
}

static bool digest_record(EVP_MD_CTX *digest, const pq5_record *record)
{
    uint8_t fixed[PQ5_RECORD_FIXED_SIZE];
    pq5_write_u16(fixed, record->type);
    pq5_write_u16(fixed + 2, LDNS_RR_CLASS_IN);
    pq5_write_u32(fixed + 4, record->ttl);
    pq5_write_u16(fixed + 8, record->rdata_size);
    return EVP_DigestUpdate(digest, record->owner, record->owner_size) &&
           EVP_DigestUpdate(digest, fixed, sizeof fixed) &&
           EVP_DigestUpdate(digest, record->rdata, record->rdata_size);
}

pq5_bytes pq5_zonemd_make(const pq5_zone *zone, const pq5_zone *more, uint8_t algorithm,
                          uint8_t storage[PQ5_ZONEMD_MAX_SIZE])
{
    size_t count = zone->record_count + more->record_count;
    size_t size = sizeof(const pq5_record *);
    if (!pq5_has_room(count * size))
        return (pq5_bytes){0};
    const pq5_record **records = pq5_allocate(count, size);
    for (size_t i = 0; i < count; i++)
        records[i] =
            i < zone->record_count ? &zone->records[i] : &more->records[i - zone->record_count];
    qsort(records, count, size, compare_records);

    pq5_bytes rdata = pq5_zonemd_blank(zone, algorithm, storage);
    EVP_MD_CTX *digest = pq5_allocated(EVP_MD_CTX_new());
    bool ok = EVP_DigestInit(digest, algorithm == PQ5_ZONEMD_SHA384 ? EVP_sha384() : EVP_sha512());
    for (size_t i = 0; ok && i < count; i++) {
        bool is_own = pq5_record_subject(records[i]) == LDNS_RR_TYPE_ZONEMD &&
                      pq5_bytes_equal(pq5_record_owner(records[i]), zone->apex);
        ok = is_own || digest_record(digest, records[i]);
    }
    ok = (ok && EVP_DigestFinal(digest, storage + PQ5_ZONEMD_FIXED_SIZE, NULL)) ||
         pq5_fail("cannot compute the zone's digest");
    EVP_MD_CTX_free(digest);
    free(records);
    return ok ? rdata : (pq5_bytes){0};
}

const char *pq5_zonemd_problem(const pq5_zone *zone, const pq5_record *zonemd)
{
    if (pq5_read_u32(zonemd->rdata) != pq5_zone_serial(zone))
        return "the digest's serial is not the SOA's";
    uint8_t storage[PQ5_ZONEMD_MAX_SIZE];
    pq5_bytes right = pq5_zonemd_make(zone, &(pq5_zone){0}, pq5_zonemd_algorithm(zonemd), storage);
    return pq5_bytes_equal(right, pq5_record_rdata(zonemd)) ? NULL
                                                            : "the digest does not match the zone";
}

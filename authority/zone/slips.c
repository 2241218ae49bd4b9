#include "authority/zone/slips.h"

#include "crypto/digest.h"

#define MAX_WARNINGS 10

/* Types whose RDATA ends with a digest's number and then the digest. */
static const struct {
    uint16_t type;
    uint8_t number_offset;
    uint8_t sizes[5]; /* by the digest's number; 0 for any */
} digests[] = {
    {LDNS_RR_TYPE_DS, 3, {0, PQ5_SHA1_SIZE, PQ5_SHA256_SIZE, 0, PQ5_SHA384_SIZE}},
    {LDNS_RR_TYPE_CDS, 3, {0, PQ5_SHA1_SIZE, PQ5_SHA256_SIZE, 0, PQ5_SHA384_SIZE}},
    {LDNS_RR_TYPE_SSHFP, 1, {0, PQ5_SHA1_SIZE, PQ5_SHA256_SIZE}},
    {LDNS_RR_TYPE_TLSA, 2, {0, PQ5_SHA256_SIZE, PQ5_SHA512_SIZE}},
};

static bool has_wrong_digest_size(const pq5_record *record)
{
    for (size_t i = 0; i < PQ5_COUNT_OF(digests); i++) {
        if (digests[i].type != record->type || record->rdata_size <= digests[i].number_offset)
            continue;
        pq5_bytes rest = pq5_bytes_from(pq5_record_rdata(record), digests[i].number_offset);
        uint8_t number = rest.data[0];
        size_t size = number < sizeof digests[i].sizes ? digests[i].sizes[number] : 0;
        return size != 0 && size != rest.size - 1;
    }
    return false;
}

static bool has_name_within(const pq5_record *record, pq5_bytes ancestor)
{
    pq5_field_walk walk = {pq5_type_fields(record->type), .rest = pq5_record_rdata(record)};
    while (walk.fields && pq5_field_next(&walk)) {
        bool is_name = walk.kind == PQ5_FIELD_NAME || walk.kind == PQ5_FIELD_CASED_NAME;
        if (is_name && pq5_dname_is_within(walk.value, ancestor))
            return true;
    }
    return pq5_dname_is_within(pq5_record_owner(record), ancestor);
}

/* Empty where such a name cannot exist, or is nothing odd, as com.com. is not. */
static pq5_bytes apex_twice(pq5_bytes apex, pq5_name *storage)
{
    bool telling = pq5_dname_label_count(apex) > 1 &&
                   pq5_name_join(storage, pq5_bytes_of(apex.data, apex.size - 1), apex);
    return telling ? pq5_name_bytes(storage) : (pq5_bytes){0};
}

static const char *find_slip(const pq5_record *record, pq5_bytes doubled_apex)
{
    if (doubled_apex.size > 0 && has_name_within(record, doubled_apex))
        return "a name ends with the zone's name twice; is a final dot missing?";
    if (has_wrong_digest_size(record))
        return "the digest has the wrong length for its type";
    return NULL;
}

void pq5_zone_warn_of_slips(const pq5_zone *zone)
{
    pq5_name storage;
    pq5_bytes doubled_apex = apex_twice(zone->apex, &storage);
    size_t count = 0;
    for (size_t i = 0; i < zone->record_count; i++) {
        const pq5_record *record = &zone->records[i];
        const char *slip = find_slip(record, doubled_apex);
        if (slip && count++ < MAX_WARNINGS)
            pq5_warn_at(pq5_zone_place(zone, record), "%s %s: %s",
                        PQ5_NAME_TEXT(pq5_record_owner(record)), PQ5_TYPE_TEXT(record->type), slip);
    }
    if (count > MAX_WARNINGS)
        pq5_warn("%zu more records have such slips", count - MAX_WARNINGS);
}

/* A resource record of class IN, in canonical wire form (RFC 4034 section 6.2). */
#ifndef PQ5_AUTHORITY_ZONE_RECORD_H
#define PQ5_AUTHORITY_ZONE_RECORD_H

#include "authority/zone/name.h"
#include "authority/zone/type.h"
#include "dns/message.h"

/* Packed by hand, as a zone has millions. */
typedef struct {
    const uint8_t *owner, *rdata;
    uint32_t ttl;
    uint32_t line; /* 0 if no file holds it */
    uint16_t file; /* an index into the zone's files */
    uint16_t type, rdata_size;
    uint8_t owner_size;
} pq5_record;

/* Borrows the owner and the RDATA. */
static inline pq5_record pq5_record_of(pq5_bytes owner, uint16_t type, uint32_t ttl,
                                       pq5_bytes rdata)
{
    return (pq5_record){.owner = owner.data,
                        .owner_size = (uint8_t)owner.size,
                        .type = type,
                        .ttl = ttl,
                        .rdata = rdata.data,
                        .rdata_size = (uint16_t)rdata.size};
}

static inline pq5_bytes pq5_record_owner(const pq5_record *record)
{
    return pq5_bytes_of(record->owner, record->owner_size);
}

static inline pq5_bytes pq5_record_rdata(const pq5_record *record)
{
    return pq5_bytes_of(record->rdata, record->rdata_size);
}

/* The order of RFC 4034 section 6.3. */
static inline int pq5_record_compare_rdata(const pq5_record *a, const pq5_record *b)
{
    int order =
        memcmp(a->rdata, b->rdata, a->rdata_size < b->rdata_size ? a->rdata_size : b->rdata_size);
    return order != 0 ? order : a->rdata_size - b->rdata_size;
}

/* The record's own type, or the one that an RRSIG covers. */
static inline uint16_t pq5_record_subject(const pq5_record *record)
{
    return record->type == LDNS_RR_TYPE_RRSIG ? pq5_read_u16(record->rdata) : record->type;
}

#endif

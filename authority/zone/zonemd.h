/* The digest of a whole zone (RFC 8976). */
#ifndef PQ5_AUTHORITY_ZONE_ZONEMD_H
#define PQ5_AUTHORITY_ZONE_ZONEMD_H

#include "authority/zone/zone.h"
#include "crypto/digest.h"

#define PQ5_ZONEMD_FIXED_SIZE 6
#define PQ5_ZONEMD_MAX_SIZE (PQ5_ZONEMD_FIXED_SIZE + PQ5_SHA512_SIZE)
#define PQ5_ZONEMD_SIMPLE 1
#define PQ5_ZONEMD_SHA384 1
#define PQ5_ZONEMD_SHA512 2

/* The record's hash algorithm, or 0 if that or its scheme is unknown. */
uint8_t pq5_zonemd_algorithm(const pq5_record *zonemd);

/* RDATA with the zone's serial and a digest of zeros. */
pq5_bytes pq5_zonemd_blank(const pq5_zone *zone, uint8_t algorithm,
                           uint8_t storage[PQ5_ZONEMD_MAX_SIZE]);

/* RDATA with the digest of the zone's records and those of `more`, which need not be indexed.
 * Empty after reporting a failure. */
pq5_bytes pq5_zonemd_make(const pq5_zone *zone, const pq5_zone *more, uint8_t algorithm,
                          uint8_t storage[PQ5_ZONEMD_MAX_SIZE]);

/* Takes a record of the apex with a known algorithm. Gives NULL, or what is wrong. */
PQ5_MUST_USE const char *pq5_zonemd_problem(const pq5_zone *zone, const pq5_record *zonemd);

#endif

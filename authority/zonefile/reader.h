/* Reading zone files (RFC 1035 section 5). A failure is reported with its file, line and cause. */
#ifndef PQ5_AUTHORITY_ZONEFILE_READER_H
#define PQ5_AUTHORITY_ZONEFILE_READER_H

#include "authority/zone/zone.h"

/* The TTL of records in a file that gives none and has no SOA, as key files do. */
#define PQ5_DEFAULT_TTL 3600

/* Adds the file's records, unsorted. With an empty origin, the SOA's owner becomes the origin.
 * The caller frees the zone, whatever the outcome. */
PQ5_MUST_USE bool pq5_zone_read(pq5_zone *zone, const char *path, pq5_bytes origin);

/* Reads and indexes. An origin that is not empty must be the SOA's owner. */
PQ5_MUST_USE bool pq5_zone_load(pq5_zone *zone, const char *path, pq5_bytes origin);

#endif

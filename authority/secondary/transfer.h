/* Asking a primary for its serial, and for the zone (RFC 5936). Each failure is reported. */
#ifndef PQ5_AUTHORITY_SECONDARY_TRANSFER_H
#define PQ5_AUTHORITY_SECONDARY_TRANSFER_H

#include "authority/secondary/exchange.h"
#include "authority/zone/zone.h"

PQ5_MUST_USE bool pq5_fetch_serial(const pq5_primary *primary, uint32_t *serial);

/* Gives the zone whole and indexed. The caller frees it, whatever the outcome. */
PQ5_MUST_USE bool pq5_fetch_zone(const pq5_primary *primary, pq5_zone *zone);

#endif

/* What a zone must obey, signed or not. */
#ifndef PQ5_AUTHORITY_ZONE_RULES_H
#define PQ5_AUTHORITY_ZONE_RULES_H

#include "authority/zone/zone.h"

/* Reports each breach, and gives their number. */
PQ5_MUST_USE size_t pq5_zone_check_rules(const pq5_zone *zone);

/* Reports a zone other than the expected one. */
PQ5_MUST_USE bool pq5_zone_check_apex(const pq5_zone *zone, pq5_bytes expected);

#endif

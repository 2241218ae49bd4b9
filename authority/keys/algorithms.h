/* Algorithm numbers as the zone tools see them. */
#ifndef PQ5_AUTHORITY_KEYS_ALGORITHMS_H
#define PQ5_AUTHORITY_KEYS_ALGORITHMS_H

#include "dns/algorithm_map.h"

/* Every number with one meaning: IANA's, the preset "pq5" and the NSEC5 aliases. */
void pq5_algorithms_known(pq5_algorithm_map *map);

bool pq5_algorithm_is_nsec5_alias(uint8_t number);

#endif

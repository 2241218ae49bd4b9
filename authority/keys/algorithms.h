/* Algorithm numbers as the zone tools see them. */
#ifndef PQ5_AUTHORITY_KEYS_ALGORITHMS_H
#define PQ5_AUTHORITY_KEYS_ALGORITHMS_H

#include "authority/keys/key.h"
#include "dns/algorithm_map.h"

/* Every number with one meaning: IANA's, the preset "pq5" and the NSEC5 aliases. */
void pq5_algorithms_known(pq5_algorithm_map *map);

bool pq5_algorithm_is_nsec5_alias(uint8_t number);

/* A signed zone starts with a comment for each number that means something else than usual, such
 * as "; pq5: algorithm 249 is oqs:MAYO-2". Printing notes the key's number in `known`, so that it
 * gets one line. Reading ends at the first record. No comment overrides IANA. */
void pq5_algorithm_comment_print(pq5_buffer *out, pq5_algorithm_map *known, const pq5_key *key);
void pq5_algorithm_comments_read(pq5_algorithm_map *known, const char *path);

#endif

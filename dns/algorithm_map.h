/* Which signature scheme each DNSSEC algorithm number stands for. */
#ifndef PQ5_DNS_ALGORITHM_MAP_H
#define PQ5_DNS_ALGORITHM_MAP_H

#include "crypto/scheme.h"

typedef struct {
    const pq5_scheme *schemes[256]; /* NULL where the number is off */
} pq5_algorithm_map;

/* IANA's assignments, and nothing else. */
void pq5_algorithm_map_init(pq5_algorithm_map *map);
void pq5_algorithm_map_add_nsec5_aliases(pq5_algorithm_map *map);

/* False if there is no such preset. Rows may name schemes that this build lacks. */
bool pq5_algorithm_map_add_preset(pq5_algorithm_map *map, const char *preset);

/* IANA's number for the scheme, else its number in the preset "pq5", else zero. */
uint8_t pq5_algorithm_usual_number(const pq5_scheme *scheme);

/* BIND takes these for its TSIG algorithms, and gives SERVFAIL for a zone that uses one. */
bool pq5_algorithm_troubles_bind(uint8_t number);

/* Whether a signed DNSKEY set can be sent at all. */
bool pq5_algorithm_fits_message(const pq5_scheme *scheme);

/* Reads the name of a scheme that this build can use for DNSSEC. Gives NULL, or why it cannot. */
PQ5_MUST_USE const char *pq5_algorithm_parse_scheme(const char *text, const pq5_scheme **scheme);

/* NULL if IANA has not assigned the number. */
const char *pq5_algorithm_mnemonic(uint8_t number);

/* Reads a decimal number from 1 to 255, or an IANA mnemonic in any letter case. */
PQ5_MUST_USE bool pq5_algorithm_parse_number(const char *text, uint8_t *number);

#endif

/* Hooks for signature algorithms. */
#ifndef PQ5_PLUGIN_ALGORITHM_HOOKS_H
#define PQ5_PLUGIN_ALGORITHM_HOOKS_H

#include "crypto/bytes.h"

struct sldns_buffer;

/* 1 or 0, or -1 where the table leaves the answer to Unbound. */
int pq5_algorithm_supported(int number);

/* False for the algorithms that only Unbound implements: DSA and GOST. */
bool pq5_handles_algorithm(int number);

/* On failure, sets the reason to a constant string. */
bool pq5_verify_signature(int number, pq5_bytes key, struct sldns_buffer *signed_data,
                          pq5_bytes signature, char **reason);

/* For unbound -V. */
void pq5_print_default_algorithms(void);

#endif

/* Whether Unbound prints the NSEC5 types by name. Every program with sldns links this file alone.
 */
#ifndef PQ5_PLUGIN_NSEC5_TYPE_NAMES_H
#define PQ5_PLUGIN_NSEC5_TYPE_NAMES_H

#include <stdbool.h>
#include <stdint.h>

/* For the process, after val-nsec5. */
void pq5_enable_type_names(bool enabled);

/* For this thread, while it writes what stock Unbound must be able to read. */
void pq5_hide_type_names(bool hidden);

/* True for an NSEC5 type that is to be treated as an unknown one (RFC 3597). */
bool pq5_type_is_opaque(uint16_t type);

#endif

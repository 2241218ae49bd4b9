/* ldns reads some mistakes without complaint, as other values: a port that wraps around, say. */
#ifndef PQ5_AUTHORITY_ZONEFILE_FIELD_CHECK_H
#define PQ5_AUTHORITY_ZONEFILE_FIELD_CHECK_H

#include "authority/zone/type.h"

/* `value` is what ldns made of `text`. Gives NULL, or what is wrong. */
PQ5_MUST_USE const char *pq5_field_problem(ldns_rdf_type kind, const char *text, pq5_bytes value);

#endif

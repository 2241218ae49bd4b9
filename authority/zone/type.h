/* Record types: their names and the fields of their RDATA.
 * ldns describes the registered types; the NSEC5 ones are added here. */
#ifndef PQ5_AUTHORITY_ZONE_TYPE_H
#define PQ5_AUTHORITY_ZONE_TYPE_H

#include "authority/base/buffer.h"
#include "dns/nsec5_record.h"

#include <ldns/ldns.h>

#define PQ5_TYPE_TEXT_SIZE sizeof "TYPE65535"

/* A type as text, valid to the end of the enclosing block. */
#define PQ5_TYPE_TEXT(type) pq5_type_text(type, PQ5_SYNTAX_NAMED, (char[PQ5_TYPE_TEXT_SIZE]){0})

typedef enum {
    PQ5_SYNTAX_NAMED,
    PQ5_SYNTAX_GENERIC, /* RFC 3597's for the NSEC5 types, which other software does not know */
} pq5_syntax;

bool pq5_type_is_nsec5(uint16_t type);
PQ5_MUST_USE bool pq5_type_parse(const char *text, uint16_t *type);
const char *pq5_type_text(uint16_t type, pq5_syntax syntax, char text[PQ5_TYPE_TEXT_SIZE]);

/* NULL for a type that has generic syntax only. */
const ldns_rr_descriptor *pq5_type_fields(uint16_t type);

/* A walk over the fields of some RDATA. Set `fields` and `rest` to start. */
typedef struct {
    const ldns_rr_descriptor *fields;
    pq5_bytes rest;
    size_t count;
    ldns_rdf_type kind; /* of the current field */
    pq5_bytes value;
} pq5_field_walk;

bool pq5_field_next(pq5_field_walk *walk);

/* Lowers the names in RDATA as RFC 4034 section 6.2 asks. False if the RDATA is malformed. */
PQ5_MUST_USE bool pq5_rdata_make_canonical(uint16_t type, pq5_buffer *rdata);

#endif

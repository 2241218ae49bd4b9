/* Record types: their names and the fields of their RDATA. */
#ifndef PQ5_AUTHORITY_ZONE_TYPE_H
#define PQ5_AUTHORITY_ZONE_TYPE_H

#include "authority/base/buffer.h"
#include "dns/nsec5_record.h"

#include <ldns/ldns.h>

#define PQ5_TYPE_TEXT_SIZE sizeof "TYPE65535"

/* A type as text for a message, valid to the end of the enclosing block. */
#define PQ5_TYPE_TEXT(type) pq5_type_text(type, PQ5_SYNTAX_MESSAGE, (char[PQ5_TYPE_TEXT_SIZE]){0})

/* Which types go by name. The others take the syntax of RFC 3597, which all software reads. */
typedef enum {
    PQ5_SYNTAX_GENERIC, /* those that BIND, NSD and ldns all know */
    PQ5_SYNTAX_NAMED,   /* and the NSEC5 types */
    PQ5_SYNTAX_MESSAGE, /* all that have a name */
} pq5_syntax;

bool pq5_type_is_nsec5(uint16_t type);

/* False for the types that only messages have (RFC 6895 section 3.1). */
bool pq5_type_is_data(uint16_t type);
bool pq5_type_is_named(uint16_t type, pq5_syntax syntax);
PQ5_MUST_USE bool pq5_type_parse(const char *text, uint16_t *type);
const char *pq5_type_text(uint16_t type, pq5_syntax syntax, char text[PQ5_TYPE_TEXT_SIZE]);

/* The kinds of field, each with its letter in a type's list of fields. */
typedef enum {
    PQ5_FIELD_U8 = '1',
    PQ5_FIELD_U16 = '2',
    PQ5_FIELD_U32 = '4',
    PQ5_FIELD_DURATION = 'd',
    PQ5_FIELD_TIME = 't',
    PQ5_FIELD_TYPE = 'y',
    PQ5_FIELD_IPV4 = 'a',
    PQ5_FIELD_IPV6 = '6',
    PQ5_FIELD_EUI48 = 'e',
    PQ5_FIELD_EUI64 = 'E',
    PQ5_FIELD_LOCATOR = 'l',

    /* Numbers that have mnemonics. */
    PQ5_FIELD_ALGORITHM = 'A',
    PQ5_FIELD_KEY_FLAGS = 'F',
    PQ5_FIELD_PROTOCOL = 'P',
    PQ5_FIELD_DIGEST = 'D',
    PQ5_FIELD_CERTIFICATE = 'C',
    PQ5_FIELD_SCHEME = 'Y',
    PQ5_FIELD_USAGE = 'U',
    PQ5_FIELD_SELECTOR = 'O',
    PQ5_FIELD_MATCHING = 'M',

    PQ5_FIELD_NAME = 'n',       /* in lower case when signed (RFC 4034 section 6.2) */
    PQ5_FIELD_CASED_NAME = 'N', /* signed as it is written */
    PQ5_FIELD_STRING = 's',
    PQ5_FIELD_TAG = 'g',
    PQ5_FIELD_SALT = 'z',
    PQ5_FIELD_HASH = 'h',
    PQ5_FIELD_HIP = 'H',

    /* These run to the end of the RDATA. */
    PQ5_FIELD_BASE64 = 'b',
    PQ5_FIELD_HEX = 'x',
    PQ5_FIELD_TEXT = 'S',
    PQ5_FIELD_BITMAP = 'm',
    PQ5_FIELD_SERVICE = 'v',
    PQ5_FIELD_LOCATION = 'L',
    PQ5_FIELD_PREFIXES = 'p',
    PQ5_FIELD_IPSEC_KEY = 'I',
    PQ5_FIELD_RELAY = 'R',
    PQ5_FIELD_PORTS = 'w',
    PQ5_FIELD_NSAP = 'q',
    PQ5_FIELD_ATM = 'T',
    PQ5_FIELD_A6 = 'X',
    PQ5_FIELD_NXT_BITMAP = 'B',
    PQ5_FIELD_OBJECT = 'o',
} pq5_field;

/* The letters of the fields; NULL for a type that has generic syntax only. The field after a '?'
 * may be absent, and that after a '*' may also repeat. Only the last is so marked. */
const char *pq5_type_fields(uint16_t type);

/* Takes the next field from such a list. Gives 0 after the last. */
pq5_field pq5_fields_take(const char **fields);

static inline bool pq5_fields_may_end(const char *fields)
{
    return *fields == 0 || *fields == '?' || *fields == '*';
}

/* The size of the field that starts `rest`, which is not empty. More than that if malformed. */
size_t pq5_field_size(pq5_field kind, pq5_bytes rest);

/* A walk over the fields of some RDATA. Set `fields` and `rest` to start. */
typedef struct {
    const char *fields;
    pq5_bytes rest;
    pq5_field kind; /* of the current field */
    pq5_bytes value;
} pq5_field_walk;

bool pq5_field_next(pq5_field_walk *walk);

/* Lowers the names in RDATA as RFC 4034 section 6.2 asks. False if the RDATA is malformed. */
PQ5_MUST_USE bool pq5_rdata_make_canonical(uint16_t type, pq5_buffer *rdata);

#endif

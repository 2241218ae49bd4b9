/* RDATA from its presentation form. */
#ifndef PQ5_AUTHORITY_ZONEFILE_RDATA_PARSE_H
#define PQ5_AUTHORITY_ZONEFILE_RDATA_PARSE_H

#include "authority/zonefile/lexer.h"

/* Starts zeroed, and can be used again and again. */
typedef struct {
    pq5_tokens tokens;
    pq5_bytes origin;
    bool from_signer;  /* the text is a line that pq5-signzone wrote; see reader.c */
    bool foreign_name; /* set if a name has characters outside ASCII */
    pq5_buffer rdata;  /* the result, in canonical form */
    pq5_buffer field;  /* the text of the current field */
    char problem[256];
} pq5_rdata_parser;

/* Takes all the tokens, in the type's own syntax or in that of RFC 3597. */
PQ5_MUST_USE bool pq5_rdata_parse(pq5_rdata_parser *parser, uint16_t type);
void pq5_rdata_parser_free(pq5_rdata_parser *parser);

#endif

/* What the parsers of RDATA's fields share. Each takes its tokens, appends to the parser's RDATA,
 * and on a failure leaves the cause in the parser. */
#ifndef PQ5_AUTHORITY_ZONEFILE_FIELDS_H
#define PQ5_AUTHORITY_ZONEFILE_FIELDS_H

#include "authority/base/report.h"
#include "authority/zone/type.h"
#include "authority/zonefile/rdata_parse.h"

/* Both give false. */
PQ5_PRINTF(2) bool pq5_field_fail(pq5_rdata_parser *parser, const char *format, ...);
bool pq5_field_expected(pq5_rdata_parser *parser, const char *what, const char *text);

/* The next token; "" if none is left, which no parser accepts. */
const char *pq5_field_token(pq5_rdata_parser *parser);

/* These two append nothing. */
PQ5_MUST_USE bool pq5_field_number(pq5_rdata_parser *parser, const char *text, uint32_t max,
                                   uint32_t *value);
PQ5_MUST_USE bool pq5_field_mnemonic(pq5_field kind, const char *text, uint32_t *value);

PQ5_MUST_USE bool pq5_field_address(pq5_rdata_parser *parser, int family, const char *text);
PQ5_MUST_USE bool pq5_field_parse(pq5_rdata_parser *parser, pq5_field kind);

/* The kinds with a grammar of their own. */
PQ5_MUST_USE bool pq5_field_service(pq5_rdata_parser *parser);
PQ5_MUST_USE bool pq5_field_location(pq5_rdata_parser *parser);
PQ5_MUST_USE bool pq5_field_rare(pq5_rdata_parser *parser, pq5_field kind);

/* Takes an SVCB record's parameters in wire form. Gives NULL, or what is wrong. */
PQ5_MUST_USE const char *pq5_service_problem(pq5_bytes parameters);

#endif

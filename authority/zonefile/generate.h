/* BIND's $GENERATE START-STOP[/STEP] OWNER [TTL] [CLASS] TYPE DATA. */
#ifndef PQ5_AUTHORITY_ZONEFILE_GENERATE_H
#define PQ5_AUTHORITY_ZONEFILE_GENERATE_H

#include "authority/zonefile/lexer.h"

#define PQ5_MAX_GENERATED 65536

typedef struct {
    uint32_t start, step, count;
} pq5_generate_range;

/* False for a malformed range, or one with more than PQ5_MAX_GENERATED values. */
PQ5_MUST_USE bool pq5_generate_range_parse(const char *text, pq5_generate_range *range);

/* Replaces `line` with the tokens, in which $ and ${OFFSET[,WIDTH[,d|o|x|X]]} stand for the value.
 * False for a malformed one. */
PQ5_MUST_USE bool pq5_generate_line(pq5_buffer *line, pq5_tokens tokens, uint32_t value);

#endif

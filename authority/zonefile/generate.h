/* BIND's $GENERATE START-STOP[/STEP] OWNER [TTL] [CLASS] TYPE DATA. */
#ifndef PQ5_AUTHORITY_ZONEFILE_GENERATE_H
#define PQ5_AUTHORITY_ZONEFILE_GENERATE_H

#include "authority/zonefile/lexer.h"

typedef struct {
    uint32_t start, step, count;
} pq5_generate_range;

PQ5_MUST_USE bool pq5_generate_range_parse(const char *text, pq5_generate_range *range);

/* Replaces `line` with the tokens, in which $ and ${OFFSET[,WIDTH[,d|o|x|X|n|N]]} stand for the
 * value. False for a malformed one. */
PQ5_MUST_USE bool pq5_generate_line(pq5_buffer *line, pq5_tokens tokens, uint32_t value);

#endif

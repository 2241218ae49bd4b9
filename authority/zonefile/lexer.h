/* Splits a zone file into entries and their tokens (RFC 1035 section 5.1). */
#ifndef PQ5_AUTHORITY_ZONEFILE_LEXER_H
#define PQ5_AUTHORITY_ZONEFILE_LEXER_H

#include <stdio.h>

#include "authority/base/buffer.h"
#include "authority/base/report.h"

/* The tokens of one entry that are still to be read: C strings, one after the other.
 * They keep their quotes and escapes. */
typedef struct {
    const char *next;
    size_t count;
} pq5_tokens;

/* NULL when none is left. */
const char *pq5_token_take(pq5_tokens *tokens);

/* Appends the bytes that a token stands for. False for a bad escape or a stray quote. */
PQ5_MUST_USE bool pq5_token_decode(const char *token, pq5_buffer *out);

/* Replaces `out` with the token's text inside any quotes, escapes and all. */
const char *pq5_token_unquote(const char *token, pq5_buffer *out);

typedef struct {
    pq5_tokens tokens;
    bool indented;         /* it has the previous entry's owner */
    unsigned leading_tabs; /* those before the first space */
    pq5_place place;
} pq5_entry;

/* Starts zeroed but for the stream and place.file. */
typedef struct {
    FILE *stream;
    pq5_place place;
    pq5_buffer text;
    bool failed;
} pq5_lexer;

/* False at the end of the file, and after reporting a failure. The entry lives until the next. */
PQ5_MUST_USE bool pq5_lexer_next(pq5_lexer *lexer, pq5_entry *entry);

#endif

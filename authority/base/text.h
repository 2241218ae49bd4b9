/* Numbers, times and binary data as text. Parsers take the whole string or fail. */
#ifndef PQ5_AUTHORITY_BASE_TEXT_H
#define PQ5_AUTHORITY_BASE_TEXT_H

#include "authority/base/buffer.h"

#define PQ5_TIME_TEXT_SIZE sizeof "YYYYMMDDHHMMSS"

bool pq5_is_ascii(const char *text);

PQ5_MUST_USE bool pq5_parse_decimal(const char *text, uint32_t max, uint32_t *value);

/* Seconds, or a sum with the units w, d, h, m and s, such as 1h30m. */
PQ5_MUST_USE bool pq5_parse_duration(const char *text, uint32_t *seconds);

/* RFC 4034 section 3.2: YYYYMMDDHHMMSS in UTC, or Unix seconds. */
PQ5_MUST_USE bool pq5_parse_time(const char *text, uint32_t *time);
const char *pq5_time_text(uint32_t time, char text[PQ5_TIME_TEXT_SIZE]);

/* Times wrap around (RFC 4034 section 3.1.5). */
static inline bool pq5_time_is_before(uint32_t a, uint32_t b)
{
    return (int32_t)(a - b) < 0;
}

/* These append to `out`. Base32hex is unpadded, and written in lower case. */
PQ5_MUST_USE bool pq5_parse_base64(const char *text, pq5_buffer *out);
PQ5_MUST_USE bool pq5_parse_base32hex(const char *text, pq5_buffer *out);
PQ5_MUST_USE bool pq5_parse_hex(const char *text, pq5_buffer *out);
void pq5_print_base64(pq5_buffer *out, pq5_bytes bytes);
void pq5_print_base32hex(pq5_buffer *out, pq5_bytes bytes);
void pq5_print_hex(pq5_buffer *out, pq5_bytes bytes);

#endif

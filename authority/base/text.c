#include "authority/base/text.h"

#include <ctype.h>
#include <ldns/ldns.h>
#include <openssl/evp.h>
#include <sodium.h>
#include <time.h>

#define TIME_FORMAT "%Y%m%d%H%M%S"

bool pq5_is_ascii(const char *text)
{
    while (*text && isascii(*text))
        text++;
    return !*text;
}

static bool take_digits(const char **text, uint64_t *value)
{
    const char *start = *text;
    for (*value = 0; isdigit((unsigned char)**text) && *value <= UINT32_MAX; (*text)++)
        *value = *value * 10 + (uint64_t)(**text - '0');
    return *text != start && *value <= UINT32_MAX;
}

bool pq5_parse_decimal(const char *text, uint32_t max, uint32_t *value)
{
    uint64_t number;
    if (!take_digits(&text, &number) || *text || number > max)
        return false;
    *value = (uint32_t)number;
    return true;
}

bool pq5_parse_duration(const char *text, uint32_t *seconds)
{
    static const char units[] = "smhdw";
    static const uint32_t unit_seconds[] = {1, 60, 3600, 86400, 604800};
    uint64_t total = 0;
    do {
        uint64_t count;
        if (!take_digits(&text, &count))
            return false;
        const char *unit = *text ? strchr(units, tolower((unsigned char)*text++)) : units;
        if (!unit)
            return false;
        total += count * unit_seconds[unit - units];
        if (total > UINT32_MAX)
            return false;
    } while (*text);
    *seconds = (uint32_t)total;
    return true;
}

bool pq5_parse_time(const char *text, uint32_t *time)
{
    if (strlen(text) != PQ5_TIME_TEXT_SIZE - 1)
        return pq5_parse_decimal(text, UINT32_MAX, time);
    struct tm fields = {0};
    const char *end = strptime(text, TIME_FORMAT, &fields);
    int day = fields.tm_mday;
    time_t seconds = timegm(&fields);
    *time = (uint32_t)seconds;
    /* timegm would quietly move 30 February into March. */
    return end && !*end && fields.tm_mday == day && seconds >= 0 && seconds <= UINT32_MAX;
}

const char *pq5_time_text(uint32_t time, char text[PQ5_TIME_TEXT_SIZE])
{
    time_t seconds = time;
    struct tm fields;
    strftime(text, PQ5_TIME_TEXT_SIZE, TIME_FORMAT, gmtime_r(&seconds, &fields));
    return text;
}

bool pq5_parse_base64(const char *text, pq5_buffer *out)
{
    size_t length = strlen(text);
    size_t padding = length - strcspn(text, "=");
    if (length == 0 || length % 4 != 0 || length > INT32_MAX || padding > 2 ||
        (padding == 2 && text[length - 1] != '='))
        return false;
    size_t size = length / 4 * 3;
    int decoded = EVP_DecodeBlock(pq5_buffer_extend(out, size), (const uint8_t *)text, (int)length);
    out->size -= padding;
    return decoded == (int)size;
}

bool pq5_parse_base32hex(const char *text, pq5_buffer *out)
{
    pq5_buffer padded = {0};
    pq5_buffer_add_text(&padded, text);
    while (padded.size % 8 != 0)
        pq5_buffer_add_u8(&padded, '=');
    size_t start = out->size;
    int size = ldns_b32_pton_extended_hex(pq5_buffer_text(&padded), padded.size,
                                          pq5_buffer_extend(out, padded.size), padded.size);
    pq5_buffer_free(&padded);
    out->size = start + (size > 0 ? (size_t)size : 0);
    return size > 0;
}

bool pq5_parse_hex(const char *text, pq5_buffer *out)
{
    size_t length = strlen(text);
    return sodium_hex2bin(pq5_buffer_extend(out, length / 2), length / 2, text, length, NULL, NULL,
                          NULL) == 0;
}

void pq5_print_base64(pq5_buffer *out, pq5_bytes bytes)
{
    EVP_EncodeBlock(pq5_buffer_extend(out, (bytes.size + 2) / 3 * 4 + 1), bytes.data,
                    (int)bytes.size);
    out->size--;
}

void pq5_print_base32hex(pq5_buffer *out, pq5_bytes bytes)
{
    size_t start = out->size;
    size_t room = (bytes.size + 4) / 5 * 8 + 1;
    ldns_b32_ntop_extended_hex(bytes.data, bytes.size, (char *)pq5_buffer_extend(out, room), room);
    out->size = start + (bytes.size * 8 + 4) / 5;
}

void pq5_print_hex(pq5_buffer *out, pq5_bytes bytes)
{
    size_t room = 2 * bytes.size + 1;
    sodium_bin2hex((char *)pq5_buffer_extend(out, room), room, bytes.data, bytes.size);
    out->size--;
}

/* LOC (RFC 1876 sections 2 and 3). */
#include "authority/zonefile/fields.h"

#define LOC_SIZE 16
#define EQUATOR (1LL << 31)
#define MILLISECONDS_PER_DEGREE 3600000LL
#define SEA_LEVEL_CM 10000000LL
#define MAX_PRECISION_CM 9000000099LL

/* A number with up to so many decimals, in units of the last. -1 if it is none. */
static int64_t parse_fixed(const char *text, int decimals, const char *unit)
{
    int64_t value = 0;
    bool has_digit = false;
    text += *text == '+';
    for (; isdigit((unsigned char)*text) && value <= UINT32_MAX; has_digit = true)
        value = value * 10 + (*text++ - '0');
    bool has_point = decimals > 0 && *text == '.';
    for (text += has_point; decimals > 0; decimals--) {
        bool more = has_point && isdigit((unsigned char)*text);
        value = value * 10 + (more ? *text++ - '0' : 0);
        has_digit |= more;
    }
    return has_digit && (!*text || strcasecmp(text, unit) == 0) ? value : -1;
}

/* DEGREES [MINUTES [SECONDS]] DIRECTION. The first of the directions is the positive one. */
static bool parse_angle(pq5_rdata_parser *parser, const char *directions, int64_t max_degrees,
                        uint8_t *out)
{
    static const int64_t units[] = {MILLISECONDS_PER_DEGREE, 60000, 1};
    int64_t angle = 0;
    for (size_t part = 0;; part++) {
        const char *text = pq5_field_token(parser);
        if (part > 0 && strlen(text) == 1 && strchr(directions, toupper((unsigned char)*text))) {
            bool positive = toupper((unsigned char)*text) == directions[0];
            pq5_write_u32(out, (uint32_t)(EQUATOR + (positive ? angle : -angle)));
            return true;
        }
        int64_t value = part < PQ5_COUNT_OF(units) ? parse_fixed(text, part == 2 ? 3 : 0, "") : -1;
        if (value < 0)
            return pq5_field_expected(parser, "a latitude, a longitude and metres", text);
        angle += value * units[part];
        if (angle > max_degrees * MILLISECONDS_PER_DEGREE ||
            (part > 0 && value * units[part] >= units[part - 1]))
            return pq5_field_fail(parser, "the latitude or longitude is out of range");
    }
}

static bool parse_metres(pq5_rdata_parser *parser, int64_t min, int64_t max, int64_t *centimetres)
{
    const char *text = pq5_field_token(parser);
    int64_t size = parse_fixed(text + (*text == '-'), 2, "m");
    if (size < 0)
        return pq5_field_expected(parser, "a latitude, a longitude and metres", text);
    *centimetres = *text == '-' ? -size : size;
    return (*centimetres >= min && *centimetres <= max) ||
           pq5_field_fail(parser, "'%.60s' is out of range", text);
}

/* One digit, and a power of ten. */
static uint8_t encode_precision(int64_t centimetres)
{
    uint8_t exponent = 0;
    for (; centimetres >= 10; centimetres /= 10)
        exponent++;
    return (uint8_t)(centimetres << 4 | exponent);
}

bool pq5_field_location(pq5_rdata_parser *parser)
{
    /* Version 0, a size of 1 m, and precisions of 10 km and 10 m. */
    uint8_t location[LOC_SIZE] = {0, 0x12, 0x16, 0x13};
    int64_t centimetres = 0;
    if (!parse_angle(parser, "NS", 90, location + 4) ||
        !parse_angle(parser, "EW", 180, location + 8) ||
        !parse_metres(parser, -SEA_LEVEL_CM, UINT32_MAX - SEA_LEVEL_CM, &centimetres))
        return false;
    pq5_write_u32(location + 12, (uint32_t)(SEA_LEVEL_CM + centimetres));
    for (size_t i = 1; i <= 3 && parser->tokens.count > 0; i++) {
        if (!parse_metres(parser, 0, MAX_PRECISION_CM, &centimetres))
            return false;
        location[i] = encode_precision(centimetres);
    }
    pq5_buffer_add(&parser->rdata, pq5_bytes_of(location, sizeof location));
    return true;
}

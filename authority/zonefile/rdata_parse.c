#include "authority/zonefile/rdata_parse.h"

#include "authority/base/memory.h"
#include "authority/base/text.h"
#include "authority/zone/bitmap.h"
#include "authority/zone/name.h"
#include "authority/zonefile/fields.h"

#include <arpa/inet.h>
#include <stdarg.h>

bool pq5_field_fail(pq5_rdata_parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->problem, sizeof parser->problem, format, arguments);
    va_end(arguments);
    return false;
}

bool pq5_field_expected(pq5_rdata_parser *parser, const char *what, const char *text)
{
    return *text ? pq5_field_fail(parser, "'%.60s' is not %s", text, what)
                 : pq5_field_fail(parser, "it lacks %s", what);
}

const char *pq5_field_token(pq5_rdata_parser *parser)
{
    return parser->tokens.count > 0 ? pq5_token_take(&parser->tokens) : "";
}

bool pq5_field_number(pq5_rdata_parser *parser, const char *text, uint32_t max, uint32_t *value)
{
    if (pq5_parse_decimal(text, max, value))
        return true;
    char what[sizeof "a number from 0 to 4294967295"];
    snprintf(what, sizeof what, "a number from 0 to %u", max);
    return pq5_field_expected(parser, what, text);
}

bool pq5_field_address(pq5_rdata_parser *parser, int family, const char *text)
{
    bool v4 = family == AF_INET;
    return inet_pton(family, text, pq5_buffer_extend(&parser->rdata, v4 ? 4 : 16)) == 1 ||
           pq5_field_expected(parser, v4 ? "an IPv4 address" : "an IPv6 address", text);
}

static bool parse_integer(pq5_rdata_parser *parser, pq5_field kind)
{
    const char *text = pq5_field_token(parser);
    size_t size = pq5_field_size(kind, (pq5_bytes){0});
    uint32_t value;
    bool is_word = text[strspn(text, "0123456789")] && pq5_field_mnemonic(kind, text, &value);
    if (!is_word && !pq5_field_number(parser, text, UINT32_MAX >> (32 - 8 * size), &value))
        return kind == PQ5_FIELD_TYPE && pq5_field_expected(parser, "a record type", text);
    while (size-- > 0)
        pq5_buffer_add_u8(&parser->rdata, (uint8_t)(value >> (8 * size)));
    return true;
}

static bool parse_seconds(pq5_rdata_parser *parser, bool (*parse)(const char *, uint32_t *),
                          const char *what)
{
    const char *text = pq5_field_token(parser);
    uint32_t seconds;
    if (!parse(text, &seconds))
        return pq5_field_expected(parser, what, text);
    pq5_buffer_add_u32(&parser->rdata, seconds);
    return true;
}

/* BIND takes quotes around SVCB's target, and no other name of RDATA. */
static bool parse_name(pq5_rdata_parser *parser, bool may_quote)
{
    const char *text = pq5_field_token(parser);
    if (!*text)
        return pq5_field_expected(parser, "a name", text);
    pq5_name name;
    const char *problem = pq5_name_parse(
        &name, may_quote ? pq5_token_unquote(text, &parser->field) : text, parser->origin);
    if (problem)
        return pq5_field_fail(parser, "bad name '%.60s': %s", text, problem);
    parser->foreign_name |= !pq5_is_ascii(text);
    pq5_buffer_add(&parser->rdata, pq5_name_bytes(&name));
    return true;
}

typedef bool decoder(const char *text, pq5_buffer *out);

/* A field that a length octet leads. */
static bool parse_counted(pq5_rdata_parser *parser, decoder *decode, const char *what)
{
    const char *text = pq5_field_token(parser);
    size_t start = parser->rdata.size;
    pq5_buffer_add_u8(&parser->rdata, 0);
    if (!*text || !decode(text, &parser->rdata))
        return pq5_field_expected(parser, what, text);
    size_t size = parser->rdata.size - start - 1;
    parser->rdata.data[start] = (uint8_t)size;
    return size <= UINT8_MAX ||
           pq5_field_fail(parser, "a string of %zu octets is longer than 255", size);
}

/* A field that blanks may break anywhere. */
static bool parse_joined(pq5_rdata_parser *parser, decoder *decode, const char *what)
{
    parser->field.size = 0;
    while (parser->tokens.count > 0)
        pq5_buffer_add_text(&parser->field, pq5_token_take(&parser->tokens));
    const char *text = pq5_buffer_text(&parser->field);
    return decode(text, &parser->rdata) || pq5_field_expected(parser, what, text);
}

static bool parse_text(pq5_rdata_parser *parser)
{
    const char *text = pq5_field_token(parser);
    return pq5_token_decode(text, &parser->rdata) || pq5_field_expected(parser, "a string", text);
}

static bool parse_bitmap(pq5_rdata_parser *parser)
{
    size_t count = parser->tokens.count;
    uint16_t *types = pq5_allocate(count, sizeof *types);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const char *text = pq5_field_token(parser);
        ok = pq5_type_parse(text, &types[i]) || pq5_field_expected(parser, "a record type", text);
    }
    pq5_bitmap_write(&parser->rdata, types, count);
    free(types);
    return ok;
}

static bool decode_salt(const char *text, pq5_buffer *out)
{
    return strcmp(text, "-") == 0 || pq5_parse_hex(text, out);
}

/* RFC 8659 section 4.1. */
static bool decode_tag(const char *text, pq5_buffer *out)
{
    pq5_buffer_add_text(out, text);
    while (isalnum((unsigned char)*text))
        text++;
    return !*text;
}

static bool decode_object(const char *text, pq5_buffer *out)
{
    return strcmp(text, "-") == 0 || pq5_parse_base64(text, out);
}

bool pq5_field_parse(pq5_rdata_parser *parser, pq5_field kind)
{
    switch (kind) {
    case PQ5_FIELD_U8:
    case PQ5_FIELD_U16:
    case PQ5_FIELD_U32:
    case PQ5_FIELD_TYPE:
    case PQ5_FIELD_ALGORITHM:
    case PQ5_FIELD_KEY_FLAGS:
    case PQ5_FIELD_PROTOCOL:
    case PQ5_FIELD_DIGEST:
    case PQ5_FIELD_CERTIFICATE:
    case PQ5_FIELD_SCHEME:
    case PQ5_FIELD_USAGE:
    case PQ5_FIELD_SELECTOR:
    case PQ5_FIELD_MATCHING:
        return parse_integer(parser, kind);
    case PQ5_FIELD_DURATION:
        return parse_seconds(parser, pq5_parse_duration, "a duration");
    case PQ5_FIELD_TIME:
        return parse_seconds(parser, pq5_parse_time, "a time");
    case PQ5_FIELD_IPV4:
        return pq5_field_address(parser, AF_INET, pq5_field_token(parser));
    case PQ5_FIELD_IPV6:
        return pq5_field_address(parser, AF_INET6, pq5_field_token(parser));
    case PQ5_FIELD_NAME:
    case PQ5_FIELD_CASED_NAME:
        return parse_name(parser, kind == PQ5_FIELD_CASED_NAME);
    case PQ5_FIELD_STRING:
        return parse_counted(parser, pq5_token_decode, "a string");
    case PQ5_FIELD_TAG:
        return parse_counted(parser, decode_tag, "a tag of letters and digits");
    case PQ5_FIELD_SALT:
        return parse_counted(parser, decode_salt, "hexadecimal");
    case PQ5_FIELD_HASH:
        return parse_counted(parser, pq5_parse_base32hex, "base32hex");
    case PQ5_FIELD_BASE64:
        return parse_joined(parser, pq5_parse_base64, "base64");
    case PQ5_FIELD_OBJECT:
        return parse_joined(parser, decode_object, "base64");
    case PQ5_FIELD_HEX:
        return parse_joined(parser, pq5_parse_hex, "hexadecimal");
    case PQ5_FIELD_TEXT:
        return parse_text(parser);
    case PQ5_FIELD_BITMAP:
        return parse_bitmap(parser);
    case PQ5_FIELD_SERVICE:
        return pq5_field_service(parser);
    case PQ5_FIELD_LOCATION:
        return pq5_field_location(parser);
    default:
        return pq5_field_rare(parser, kind);
    }
}

static bool parse_fields(pq5_rdata_parser *parser, const char *fields)
{
    if (!fields)
        return pq5_field_fail(parser, "this type needs generic data: \\# LENGTH HEX");
    size_t required = strcspn(fields, "?*");
    size_t count = 0;
    for (; parser->tokens.count > 0; count++) {
        pq5_field kind = pq5_fields_take(&fields);
        if (!kind)
            return pq5_field_fail(parser, "'%.60s' is left over after the data",
                                  parser->tokens.next);
        if (!pq5_field_parse(parser, kind))
            return false;
    }
    return count >= required || pq5_field_fail(parser, "it has %zu of %zu fields", count, required);
}

static bool parse_generic(pq5_rdata_parser *parser)
{
    pq5_token_take(&parser->tokens);
    uint32_t size;
    if (!pq5_parse_decimal(pq5_field_token(parser), UINT16_MAX, &size))
        return pq5_field_fail(parser, "\\# needs a length from 0 to 65535");
    return pq5_field_parse(parser, PQ5_FIELD_HEX) &&
           (parser->rdata.size == size ||
            pq5_field_fail(parser, "\\# announces %u octets, but %zu follow", size,
                           parser->rdata.size));
}

/* In TXT, \# is the string "#" unless a length follows. */
static bool is_generic(pq5_tokens tokens, uint16_t type)
{
    uint32_t size;
    return tokens.count > 0 && strcmp(pq5_token_take(&tokens), "\\#") == 0 &&
           (type != LDNS_RR_TYPE_TXT ||
            (tokens.count > 0 && pq5_parse_decimal(tokens.next, UINT32_MAX, &size)));
}

/* Release 0.1 signed these two in a form of its own, and the signatures must stay valid. */
static const char *fields_of(const pq5_rdata_parser *parser, uint16_t type)
{
    if (parser->from_signer && type == LDNS_RR_TYPE_ATMA)
        return "x";
    if (parser->from_signer && type == LDNS_RR_TYPE_NSAP_PTR && parser->tokens.count > 0 &&
        *parser->tokens.next == '"')
        return "s";
    return pq5_type_fields(type);
}

static bool check_service(pq5_rdata_parser *parser, uint16_t type)
{
    pq5_field_walk walk = {pq5_type_fields(type), .rest = pq5_buffer_bytes(&parser->rdata)};
    while (pq5_field_next(&walk)) {
        const char *problem =
            walk.kind == PQ5_FIELD_SERVICE ? pq5_service_problem(walk.value) : NULL;
        if (problem)
            return pq5_field_fail(parser, "%s", problem);
    }
    return true;
}

bool pq5_rdata_parse(pq5_rdata_parser *parser, uint16_t type)
{
    parser->rdata.size = 0;
    parser->foreign_name = false;
    if (!(is_generic(parser->tokens, type) ? parse_generic(parser)
                                           : parse_fields(parser, fields_of(parser, type))))
        return false;
    if (parser->rdata.size > UINT16_MAX)
        return pq5_field_fail(parser, "the data is longer than 65535 octets");
    /* What has been signed stays as it is. Nothing looks inside the rare types. */
    if (parser->from_signer && !pq5_type_is_named(type, PQ5_SYNTAX_NAMED))
        return true;
    if (!pq5_rdata_make_canonical(type, &parser->rdata))
        return pq5_field_fail(parser, "the data does not have this type's form");
    bool is_service = type == LDNS_RR_TYPE_SVCB || type == LDNS_RR_TYPE_HTTPS;
    return !is_service || parser->from_signer || check_service(parser, type);
}

void pq5_rdata_parser_free(pq5_rdata_parser *parser)
{
    pq5_buffer_free(&parser->rdata);
    pq5_buffer_free(&parser->field);
}

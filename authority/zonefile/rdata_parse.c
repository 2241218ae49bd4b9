/* The common fields are read here, because ldns lets numbers wrap around and dates roll over.
 * It reads the others. */
#include "authority/zonefile/rdata_parse.h"

#include "authority/base/memory.h"
#include "authority/base/text.h"
#include "authority/zone/bitmap.h"
#include "authority/zone/name.h"
#include "authority/zonefile/field_check.h"
#include "dns/algorithm_map.h"

#include <arpa/inet.h>

#define FAIL(parser, ...) (snprintf((parser)->problem, sizeof(parser)->problem, __VA_ARGS__), false)

static bool expected(pq5_rdata_parser *parser, const char *what, const char *text)
{
    return FAIL(parser, "'%.60s' is not %s", text, what);
}

static const char *join_tokens(pq5_rdata_parser *parser, size_t most, const char *separator)
{
    parser->field.size = 0;
    for (size_t i = 0; i < most && parser->tokens.count > 0; i++) {
        pq5_buffer_add_text(&parser->field, i > 0 ? separator : "");
        pq5_buffer_add_text(&parser->field, pq5_token_take(&parser->tokens));
    }
    return pq5_buffer_text(&parser->field);
}

static const char *take_field(pq5_rdata_parser *parser, ldns_rdf_type kind)
{
    switch (kind) {
    case LDNS_RDF_TYPE_B64:
    case LDNS_RDF_TYPE_HEX:
        return join_tokens(parser, SIZE_MAX, "");
    case LDNS_RDF_TYPE_LOC:
    case LDNS_RDF_TYPE_WKS:
    case LDNS_RDF_TYPE_IPSECKEY:
    case LDNS_RDF_TYPE_AMTRELAY:
    case LDNS_RDF_TYPE_SVCPARAMS:
        return join_tokens(parser, SIZE_MAX, " ");
    case LDNS_RDF_TYPE_HIP:
        return join_tokens(parser, 3, " ");
    default:
        return pq5_token_take(&parser->tokens);
    }
}

static bool parse_integer(pq5_rdata_parser *parser, const char *text, size_t size)
{
    uint32_t max = UINT32_MAX >> (32 - 8 * size);
    uint32_t value;
    if (!pq5_parse_decimal(text, max, &value))
        return FAIL(parser, "'%.60s' is not a number from 0 to %u", text, max);
    while (size-- > 0)
        pq5_buffer_add_u8(&parser->rdata, (uint8_t)(value >> (8 * size)));
    return true;
}

static bool parse_name(pq5_rdata_parser *parser, const char *text)
{
    pq5_name name;
    const char *problem = pq5_name_parse(&name, text, parser->origin);
    if (problem)
        return FAIL(parser, "bad name '%.60s': %s", text, problem);
    pq5_buffer_add(&parser->rdata, pq5_name_bytes(&name));
    return true;
}

/* A field that a length octet leads. */
static bool parse_counted(pq5_rdata_parser *parser, const char *text,
                          bool (*decode)(const char *, pq5_buffer *), const char *what)
{
    size_t start = parser->rdata.size;
    pq5_buffer_add_u8(&parser->rdata, 0);
    if (!decode(text, &parser->rdata))
        return expected(parser, what, text);
    size_t size = parser->rdata.size - start - 1;
    parser->rdata.data[start] = (uint8_t)size;
    return size <= UINT8_MAX || FAIL(parser, "a string of %zu octets is longer than 255", size);
}

static bool parse_bitmap(pq5_rdata_parser *parser, const char *text)
{
    uint16_t *types = pq5_allocate(parser->tokens.count + 1, sizeof *types);
    size_t count = 0;
    while (text && pq5_type_parse(text, &types[count++]))
        text = pq5_token_take(&parser->tokens);
    pq5_bitmap_write(&parser->rdata, types, count);
    free(types);
    return !text || expected(parser, "a record type", text);
}

static bool parse_with_ldns(pq5_rdata_parser *parser, ldns_rdf_type kind, const char *text)
{
    ldns_rdf *field = ldns_rdf_new_frm_str(kind, text);
    if (!field)
        return expected(parser, "valid here", text);
    pq5_bytes value = pq5_bytes_of(ldns_rdf_data(field), ldns_rdf_size(field));
    const char *problem = pq5_field_problem(kind, text, value);
    pq5_buffer_add(&parser->rdata, value);
    ldns_rdf_deep_free(field);
    return !problem || FAIL(parser, "'%.60s': %s", text, problem);
}

static bool parse_seconds(pq5_rdata_parser *parser, const char *text,
                          bool (*parse)(const char *, uint32_t *), const char *what)
{
    uint32_t seconds;
    if (!parse(text, &seconds))
        return expected(parser, what, text);
    pq5_buffer_add_u32(&parser->rdata, seconds);
    return true;
}

static bool parse_type(pq5_rdata_parser *parser, const char *text)
{
    uint16_t type;
    if (!pq5_type_parse(text, &type))
        return expected(parser, "a record type", text);
    pq5_buffer_add_u16(&parser->rdata, type);
    return true;
}

static bool decode_salt(const char *text, pq5_buffer *out)
{
    return strcmp(text, "-") == 0 || pq5_parse_hex(text, out);
}

static bool parse_field(pq5_rdata_parser *parser, ldns_rdf_type kind, const char *text)
{
    pq5_buffer *out = &parser->rdata;
    switch (kind) {
    case LDNS_RDF_TYPE_DNAME:
        return parse_name(parser, text);
    case LDNS_RDF_TYPE_INT8:
        return parse_integer(parser, text, 1);
    case LDNS_RDF_TYPE_INT16:
        return parse_integer(parser, text, 2);
    case LDNS_RDF_TYPE_INT32:
        return parse_integer(parser, text, 4);
    case LDNS_RDF_TYPE_CERTIFICATE_USAGE:
    case LDNS_RDF_TYPE_SELECTOR:
    case LDNS_RDF_TYPE_MATCHING_TYPE:
        return isalpha((unsigned char)*text) ? parse_with_ldns(parser, kind, text)
                                             : parse_integer(parser, text, 1);
    case LDNS_RDF_TYPE_CERT_ALG:
        return isalpha((unsigned char)*text) ? parse_with_ldns(parser, kind, text)
                                             : parse_integer(parser, text, 2);
    case LDNS_RDF_TYPE_ALG:
        if (isdigit((unsigned char)*text))
            return parse_integer(parser, text, 1);
        return pq5_algorithm_parse_number(text, pq5_buffer_extend(out, 1)) ||
               expected(parser, "an algorithm number", text);
    case LDNS_RDF_TYPE_TYPE:
        return parse_type(parser, text);
    case LDNS_RDF_TYPE_PERIOD:
        return parse_seconds(parser, text, pq5_parse_duration, "a duration");
    case LDNS_RDF_TYPE_TIME:
        return parse_seconds(parser, text, pq5_parse_time, "a time");
    case LDNS_RDF_TYPE_A:
        return inet_pton(AF_INET, text, pq5_buffer_extend(out, 4)) == 1 ||
               expected(parser, "an IPv4 address", text);
    case LDNS_RDF_TYPE_AAAA:
        return inet_pton(AF_INET6, text, pq5_buffer_extend(out, 16)) == 1 ||
               expected(parser, "an IPv6 address", text);
    case LDNS_RDF_TYPE_B64:
        return pq5_parse_base64(text, out) || expected(parser, "base64", text);
    case LDNS_RDF_TYPE_HEX:
        return pq5_parse_hex(text, out) || expected(parser, "hexadecimal", text);
    case LDNS_RDF_TYPE_LONG_STR:
        return pq5_token_decode(text, out) || expected(parser, "a string", text);
    case LDNS_RDF_TYPE_STR:
        return parse_counted(parser, text, pq5_token_decode, "a string");
    case LDNS_RDF_TYPE_NSEC3_SALT:
        return parse_counted(parser, text, decode_salt, "hexadecimal");
    case LDNS_RDF_TYPE_NSEC3_NEXT_OWNER:
        return parse_counted(parser, text, pq5_parse_base32hex, "base32hex");
    case LDNS_RDF_TYPE_NSEC:
        return parse_bitmap(parser, text);
    default:
        return parse_with_ldns(parser, kind, text);
    }
}

static bool parse_fields(pq5_rdata_parser *parser, const ldns_rr_descriptor *fields)
{
    if (!fields)
        return FAIL(parser, "this type needs generic data: \\# LENGTH HEX");
    size_t count = 0;
    for (; parser->tokens.count > 0; count++) {
        if (count >= ldns_rr_descriptor_maximum(fields))
            return FAIL(parser, "'%.60s' is left over after the data", parser->tokens.next);
        ldns_rdf_type kind = ldns_rr_descriptor_field_type(fields, count);
        if (!parse_field(parser, kind, take_field(parser, kind)))
            return false;
    }
    return count >= ldns_rr_descriptor_minimum(fields) ||
           ldns_rr_descriptor_field_type(fields, count) == LDNS_RDF_TYPE_NSEC ||
           FAIL(parser, "it has %zu of %zu fields", count, ldns_rr_descriptor_minimum(fields));
}

static bool parse_generic(pq5_rdata_parser *parser)
{
    pq5_token_take(&parser->tokens);
    const char *length = pq5_token_take(&parser->tokens);
    uint32_t size;
    if (!length || !pq5_parse_decimal(length, UINT16_MAX, &size))
        return FAIL(parser, "\\# needs a length from 0 to 65535");
    if (!parse_field(parser, LDNS_RDF_TYPE_HEX, take_field(parser, LDNS_RDF_TYPE_HEX)))
        return false;
    return parser->rdata.size == size ||
           FAIL(parser, "\\# announces %u octets, but %zu follow", size, parser->rdata.size);
}

bool pq5_rdata_parse(pq5_rdata_parser *parser, uint16_t type)
{
    parser->rdata.size = 0;
    bool generic = parser->tokens.count > 0 && strcmp(parser->tokens.next, "\\#") == 0;
    if (!(generic ? parse_generic(parser) : parse_fields(parser, pq5_type_fields(type))))
        return false;
    if (parser->rdata.size > UINT16_MAX)
        return FAIL(parser, "the data is longer than 65535 octets");
    return pq5_rdata_make_canonical(type, &parser->rdata) ||
           FAIL(parser, "the data does not have this type's form");
}

void pq5_rdata_parser_free(pq5_rdata_parser *parser)
{
    pq5_buffer_free(&parser->rdata);
    pq5_buffer_free(&parser->field);
}

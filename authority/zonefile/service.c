/* The parameters of SVCB and HTTPS (RFC 9460 sections 2, 7 and 8, and appendix A). */
#include "authority/base/memory.h"
#include "authority/base/text.h"
#include "authority/zone/name.h"
#include "authority/zonefile/fields.h"

#define HEADER_SIZE 4

enum {
    MANDATORY,
    ALPN,
    NO_DEFAULT_ALPN,
    PORT,
    IPV4_HINT,
    ECH,
    IPV6_HINT
};

static const char *const key_names[] = {
    "mandatory", "alpn",     "no-default-alpn", "port",  "ipv4hint",
    "ech",       "ipv6hint", "dohpath",         "ohttp",
};

static bool is_numbered(const char *key)
{
    return strncmp(key, "key", 3) == 0;
}

static bool parse_key(pq5_rdata_parser *parser, const char *text, uint32_t *key)
{
    for (*key = 0; *key < PQ5_COUNT_OF(key_names); ++*key) {
        if (strcasecmp(text, key_names[*key]) == 0)
            return true;
    }
    *key = ECH;
    return strcmp(text, "echconfig") == 0 ||
           (is_numbered(text) && pq5_parse_decimal(text + 3, UINT16_MAX, key)) ||
           pq5_field_expected(parser, "a key of SVCB", text);
}

static bool parse_item(pq5_rdata_parser *parser, uint32_t key, const char *text)
{
    uint32_t number;
    switch (key) {
    case MANDATORY:
        if (!parse_key(parser, text, &number))
            return false;
        break;
    case PORT:
        if (!pq5_parse_decimal(text, UINT16_MAX, &number))
            return pq5_field_fail(parser, "the port is not a number from 0 to 65535");
        break;
    case ECH:
        return pq5_parse_base64(text, &parser->rdata) || pq5_field_expected(parser, "base64", text);
    default:
        return pq5_field_address(parser, key == IPV4_HINT ? AF_INET : AF_INET6, text);
    }
    pq5_buffer_add_u16(&parser->rdata, (uint16_t)number);
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, 2);
}

static bool parse_list(pq5_rdata_parser *parser, uint32_t key, char *text)
{
    size_t start = parser->rdata.size;
    for (char *rest = *text ? text : NULL; rest;) {
        if (!parse_item(parser, key, strsep(&rest, key == ECH ? "" : ",")))
            return false;
    }
    if (key == MANDATORY)
        qsort(parser->rdata.data + start, (parser->rdata.size - start) / 2, 2, compare_keys);
    return true;
}

/* The escapes of a string are undone first, and then those of the list: a\\,b is one protocol.
 * Release 0.1 wrote only one level, a\,b. */
static bool parse_protocols(pq5_rdata_parser *parser, const char *text)
{
    pq5_buffer *out = &parser->rdata;
    size_t start = out->size;
    if (*text)
        pq5_buffer_add_u8(out, 0);
    while (*text) {
        bool escaped = parser->from_signer && *text == '\\';
        int character = pq5_take_character(&text);
        if (!escaped && character == '\\') {
            escaped = true;
            character = *text ? pq5_take_character(&text) : -1;
        }
        if (character == ',' && !escaped) {
            start = out->size;
            pq5_buffer_add_u8(out, 0);
        } else if (character < 0 || out->data[start]++ == UINT8_MAX) {
            return pq5_field_fail(parser, "a protocol has a bad escape, or more than 255 octets");
        } else {
            pq5_buffer_add_u8(out, (uint8_t)character);
        }
    }
    return true;
}

/* Under keyNNNNN the value is in wire form, also where the key has a name. */
static bool parse_value(pq5_rdata_parser *parser, const char *name, uint32_t key, const char *token)
{
    /* BIND would take PORT=53 as the two octets "53". */
    if (!is_numbered(name) && strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
        return pq5_field_expected(parser, "in lower case", name);
    if (is_numbered(name) || key == NO_DEFAULT_ALPN || key > IPV6_HINT)
        return pq5_token_decode(token, &parser->rdata) ||
               pq5_field_expected(parser, "a string", token);
    pq5_token_unquote(token, &parser->field);
    char *text = (char *)parser->field.data;
    return key == ALPN ? parse_protocols(parser, text) : parse_list(parser, key, text);
}

static bool parse_parameter(pq5_rdata_parser *parser)
{
    char *name = pq5_format("%s", pq5_field_token(parser));
    char *mark = strchr(name, '=');
    const char *value = mark ? mark + 1 : "";
    if (mark)
        *mark = 0;
    if (mark && !*value && parser->tokens.count > 0 && *parser->tokens.next == '"')
        value = pq5_field_token(parser);
    size_t start = parser->rdata.size;
    pq5_buffer_add_u32(&parser->rdata, 0);
    uint32_t key;
    bool ok = parse_key(parser, name, &key) && parse_value(parser, name, key, value);
    free(name);
    pq5_write_u16(parser->rdata.data + start, (uint16_t)key);
    pq5_write_u16(parser->rdata.data + start + 2,
                  (uint16_t)(parser->rdata.size - start - HEADER_SIZE));
    return ok;
}

static int compare_parameters(const void *a, const void *b)
{
    return compare_keys(((const pq5_bytes *)a)->data, ((const pq5_bytes *)b)->data);
}

/* Empty at the end, and where the parameter is cut short. */
static pq5_bytes take_parameter(pq5_bytes *rest)
{
    if (rest->size < HEADER_SIZE || pq5_read_u16(rest->data + 2) > rest->size - HEADER_SIZE)
        return (pq5_bytes){0};
    pq5_bytes parameter =
        pq5_bytes_of(rest->data, HEADER_SIZE + (size_t)pq5_read_u16(rest->data + 2));
    *rest = pq5_bytes_from(*rest, parameter.size);
    return parameter;
}

bool pq5_field_service(pq5_rdata_parser *parser)
{
    size_t start = parser->rdata.size;
    size_t count = 0;
    for (; parser->tokens.count > 0; count++) {
        if (!parse_parameter(parser))
            return false;
    }
    if (parser->rdata.size > UINT16_MAX)
        return true; /* for the caller to refuse */
    parser->field.size = 0;
    pq5_buffer_add(&parser->field, pq5_bytes_from(pq5_buffer_bytes(&parser->rdata), start));
    pq5_bytes rest = pq5_buffer_bytes(&parser->field);
    pq5_bytes *parameters = pq5_allocate(count, sizeof *parameters);
    for (size_t i = 0; i < count; i++)
        parameters[i] = take_parameter(&rest);
    qsort(parameters, count, sizeof *parameters, compare_parameters);
    parser->rdata.size = start;
    for (size_t i = 0; i < count; i++)
        pq5_buffer_add(&parser->rdata, parameters[i]);
    free(parameters);
    return true;
}

static bool is_well_formed(uint16_t key, pq5_bytes value)
{
    size_t at = 0;
    switch (key) {
    case ALPN:
        while (at < value.size && value.data[at] > 0)
            at += 1U + value.data[at];
        return value.size > 0 && at == value.size;
    case NO_DEFAULT_ALPN:
        return value.size == 0;
    case PORT:
        return value.size == 2;
    case MANDATORY:
        return value.size > 0 && value.size % 2 == 0;
    case IPV4_HINT:
    case IPV6_HINT:
        return value.size > 0 && value.size % (key == IPV4_HINT ? 4 : 16) == 0;
    default:
        return true;
    }
}

const char *pq5_service_problem(pq5_bytes parameters)
{
    pq5_bytes awaited = {0};
    int last = -1;
    for (pq5_bytes parameter; (parameter = take_parameter(&parameters)).size > 0;) {
        uint16_t key = pq5_read_u16(parameter.data);
        pq5_bytes value = pq5_bytes_from(parameter, HEADER_SIZE);
        if (key <= last)
            return "a key is given twice, or out of order";
        if (!is_well_formed(key, value))
            return "a value is missing, or does not have its key's form";
        if (key == NO_DEFAULT_ALPN && last != ALPN)
            return "no-default-alpn needs alpn";
        if (key == MANDATORY)
            awaited = value;
        else if (awaited.size > 0 && pq5_read_u16(awaited.data) == key)
            awaited = pq5_bytes_from(awaited, 2);
        last = key;
    }
    if (parameters.size > 0)
        return "a parameter is cut short";
    return awaited.size > 0 ? "mandatory must list other keys of the record, once each" : NULL;
}

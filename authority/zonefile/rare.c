/* Fields that only one or two seldom used types have. */
#include "authority/base/text.h"
#include "authority/zonefile/fields.h"

#include <netdb.h>

#define IPV6_SIZE 16
#define MAX_NXT_TYPE 127

/* Groups of up to `size` octets in hexadecimal: RFC 7043's EUIs and RFC 6742's locators. */
static bool parse_groups(pq5_rdata_parser *parser, size_t count, size_t size, char separator)
{
    const char *text = pq5_field_token(parser);
    for (const char *at = text; count-- > 0; at++) {
        size_t digits = strspn(at, "0123456789abcdefABCDEF");
        if (digits == 0 || digits > 2 * size || at[digits] != (count > 0 ? separator : 0))
            return pq5_field_expected(parser, size == 1 ? "an EUI" : "a 64-bit locator", text);
        unsigned long group = strtoul(at, NULL, 16);
        for (size_t octet = size; octet-- > 0;)
            pq5_buffer_add_u8(&parser->rdata, (uint8_t)(group >> (8 * octet)));
        at += digits;
    }
    return true;
}

/* RFC 3123 sections 4 and 5. */
static bool parse_prefix(pq5_rdata_parser *parser)
{
    const char *text = pq5_field_token(parser);
    pq5_token_unquote(text + (*text == '!'), &parser->field);
    char *length_text = (char *)parser->field.data;
    const char *family_text = strsep(&length_text, ":");
    const char *address = strsep(&length_text, "/");
    uint32_t family;
    uint32_t length;
    if (!length_text || !pq5_parse_decimal(family_text + (*family_text == '+'), 2, &family) ||
        family == 0)
        return pq5_field_expected(parser, "1:IPV4/LENGTH or 2:IPV6/LENGTH", text);
    if (!pq5_parse_decimal(length_text, family == 1 ? 32 : 128, &length))
        return pq5_field_fail(parser, "'%.60s': the prefix length is out of range", text);
    pq5_buffer *out = &parser->rdata;
    pq5_buffer_add_u32(out, family << 16 | length << 8);
    size_t start = out->size;
    if (!pq5_field_address(parser, family == 1 ? AF_INET : AF_INET6, address))
        return false;
    while (out->size > start && out->data[out->size - 1] == 0)
        out->size--;
    out->data[start - 1] = (uint8_t)((*text == '!') << 7 | (out->size - start));
    return true;
}

static bool parse_prefixes(pq5_rdata_parser *parser)
{
    while (parser->tokens.count > 0) {
        if (!parse_prefix(parser))
            return false;
    }
    return true;
}

static bool parse_gateway(pq5_rdata_parser *parser, uint32_t type)
{
    static const pq5_field kinds[] = {PQ5_FIELD_IPV4, PQ5_FIELD_IPV6, PQ5_FIELD_CASED_NAME};
    if (type > 0)
        return pq5_field_parse(parser, kinds[type - 1]);
    const char *text = pq5_field_token(parser);
    return strcmp(text, ".") == 0 || pq5_field_expected(parser, "the '.' of no gateway", text);
}

/* RFC 4025 section 3.1. */
static bool parse_ipsec_key(pq5_rdata_parser *parser)
{
    uint32_t numbers[3];
    for (size_t i = 0; i < PQ5_COUNT_OF(numbers); i++) {
        if (!pq5_parse_decimal(pq5_field_token(parser), UINT8_MAX, &numbers[i]))
            return pq5_field_fail(parser, "it does not start with three numbers from 0 to 255");
        pq5_buffer_add_u8(&parser->rdata, (uint8_t)numbers[i]);
    }
    if (numbers[1] > 3)
        return pq5_field_fail(parser, "the gateway's type is not from 0 to 3");
    return parse_gateway(parser, numbers[1]) &&
           (parser->tokens.count == 0 || pq5_field_parse(parser, PQ5_FIELD_BASE64));
}

/* RFC 8777 section 4.3. Older releases of BIND write nothing for a missing relay. */
static bool parse_relay(pq5_rdata_parser *parser)
{
    uint32_t discovery;
    uint32_t type;
    if (!pq5_field_parse(parser, PQ5_FIELD_U8) ||
        !pq5_field_number(parser, pq5_field_token(parser), 1, &discovery) ||
        !pq5_field_number(parser, pq5_field_token(parser), 3, &type))
        return false;
    pq5_buffer_add_u8(&parser->rdata, (uint8_t)(discovery << 7 | type));
    return (type == 0 && parser->tokens.count == 0) || parse_gateway(parser, type);
}

/* RFC 8005 sections 5 and 6. */
static bool parse_hip(pq5_rdata_parser *parser)
{
    pq5_buffer *out = &parser->rdata;
    uint32_t algorithm;
    if (!pq5_field_number(parser, pq5_field_token(parser), UINT8_MAX, &algorithm))
        return false;
    pq5_buffer_add_u32(out, algorithm << 16);
    const char *tag = pq5_field_token(parser);
    size_t tag_size = strlen(tag) / 2;
    if (tag_size == 0 || tag_size > UINT8_MAX || !pq5_parse_hex(tag, out))
        return pq5_field_expected(parser, "a HIT in hexadecimal", tag);
    const char *key = pq5_field_token(parser);
    if (!pq5_parse_base64(key, out))
        return pq5_field_expected(parser, "base64", key);
    out->data[0] = (uint8_t)tag_size;
    pq5_write_u16(out->data + 2, (uint16_t)(out->size - 4 - tag_size));
    return true;
}

/* In a bitmap that ends the RDATA, and is no longer than it has to be. */
static void set_bit(pq5_buffer *out, size_t start, uint32_t bit)
{
    while (out->size <= start + bit / 8)
        pq5_buffer_add_u8(out, 0);
    out->data[start + bit / 8] |= 0x80 >> (bit % 8);
}

static const char *lowered_token(pq5_rdata_parser *parser)
{
    const char *text = pq5_token_unquote(pq5_field_token(parser), &parser->field);
    for (size_t i = 0; i < parser->field.size; i++)
        parser->field.data[i] = (uint8_t)tolower(parser->field.data[i]);
    return text + (*text == '+');
}

/* WKS (RFC 1035 section 3.4.2). The names are the system's. */
static bool parse_ports(pq5_rdata_parser *parser)
{
    char scratch[1024];
    uint32_t protocol;
    const char *text = lowered_token(parser);
    if (!pq5_parse_decimal(text, UINT8_MAX, &protocol)) {
        struct protoent storage;
        struct protoent *found = NULL;
        getprotobyname_r(text, &storage, scratch, sizeof scratch, &found);
        if (!found)
            return pq5_field_expected(parser, "a known protocol", text);
        protocol = (uint32_t)found->p_proto;
    }
    pq5_buffer_add_u8(&parser->rdata, (uint8_t)protocol);
    const char *transport = protocol == IPPROTO_TCP   ? "tcp"
                            : protocol == IPPROTO_UDP ? "udp"
                                                      : NULL;
    for (size_t start = parser->rdata.size; parser->tokens.count > 0;) {
        uint32_t port;
        text = lowered_token(parser);
        if (!pq5_parse_decimal(text, UINT16_MAX, &port)) {
            struct servent storage;
            struct servent *found = NULL;
            getservbyname_r(text, transport, &storage, scratch, sizeof scratch, &found);
            if (!found)
                return pq5_field_fail(parser, "'%.60s': the service is unknown", text);
            port = ntohs((uint16_t)found->s_port);
        }
        set_bit(&parser->rdata, start, port);
    }
    return true;
}

/* RFC 2535 section 5.2. */
static bool parse_nxt_bitmap(pq5_rdata_parser *parser)
{
    for (size_t start = parser->rdata.size; parser->tokens.count > 0;) {
        const char *text = lowered_token(parser);
        uint32_t type;
        if (!(pq5_parse_decimal(text, UINT16_MAX, &type) ||
              pq5_field_mnemonic(PQ5_FIELD_TYPE, text, &type)) ||
            type == 0 || type > MAX_NXT_TYPE)
            return pq5_field_expected(parser, "a record type from 1 to 127", text);
        set_bit(&parser->rdata, start, type);
    }
    return true;
}

static const char *without_dots(pq5_rdata_parser *parser, const char *text)
{
    parser->field.size = 0;
    for (; *text; text++) {
        if (*text != '.')
            pq5_buffer_add_u8(&parser->field, (uint8_t)*text);
    }
    return pq5_buffer_text(&parser->field);
}

/* RFC 1706 section 7. */
static bool parse_nsap(pq5_rdata_parser *parser)
{
    const char *text = pq5_field_token(parser);
    const char *digits = strncasecmp(text, "0x", 2) == 0 ? without_dots(parser, text + 2) : "";
    return (*digits && pq5_parse_hex(digits, &parser->rdata)) ||
           pq5_field_expected(parser, "0x and hexadecimal", text);
}

/* Format 0 is an NSAP address in hexadecimal, and format 1 an E.164 number. */
static bool parse_atm(pq5_rdata_parser *parser)
{
    const char *text = pq5_field_token(parser);
    bool is_number = *text == '+';
    const char *digits = without_dots(parser, text + is_number);
    pq5_buffer_add_u8(&parser->rdata, is_number);
    if (is_number)
        pq5_buffer_add_text(&parser->rdata, digits);
    return (*digits && (is_number ? !digits[strspn(digits, "0123456789")]
                                  : pq5_parse_hex(digits, &parser->rdata))) ||
           pq5_field_expected(parser, "an ATM address", text);
}

/* RFC 2874 section 3.1. */
static bool parse_a6(pq5_rdata_parser *parser)
{
    pq5_buffer *out = &parser->rdata;
    uint32_t prefix;
    if (!pq5_field_number(parser, pq5_field_token(parser), 8 * IPV6_SIZE, &prefix))
        return false;
    pq5_buffer_add_u8(out, (uint8_t)prefix);
    if (prefix < 8 * IPV6_SIZE) {
        if (!pq5_field_parse(parser, PQ5_FIELD_IPV6))
            return false;
        out->size -= prefix / 8;
        memmove(out->data + 1, out->data + 1 + prefix / 8, out->size - 1);
        out->data[1] &= 0xff >> (prefix % 8);
    }
    return prefix == 0 || pq5_field_parse(parser, PQ5_FIELD_NAME);
}

bool pq5_field_rare(pq5_rdata_parser *parser, pq5_field kind)
{
    switch (kind) {
    case PQ5_FIELD_EUI48:
        return parse_groups(parser, 6, 1, '-');
    case PQ5_FIELD_EUI64:
        return parse_groups(parser, 8, 1, '-');
    case PQ5_FIELD_LOCATOR:
        return parse_groups(parser, 4, 2, ':');
    case PQ5_FIELD_PREFIXES:
        return parse_prefixes(parser);
    case PQ5_FIELD_IPSEC_KEY:
        return parse_ipsec_key(parser);
    case PQ5_FIELD_RELAY:
        return parse_relay(parser);
    case PQ5_FIELD_HIP:
        return parse_hip(parser);
    case PQ5_FIELD_PORTS:
        return parse_ports(parser);
    case PQ5_FIELD_NXT_BITMAP:
        return parse_nxt_bitmap(parser);
    case PQ5_FIELD_NSAP:
        return parse_nsap(parser);
    case PQ5_FIELD_ATM:
        return parse_atm(parser);
    default:
        return parse_a6(parser);
    }
}

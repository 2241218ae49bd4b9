#include "authority/zonefile/field_check.h"

#define IPSECKEY_NUMBERS 3
#define IPSECKEY_NAMED_GATEWAY 3
#define LOC_SIZE 16
#define LOC_EQUATOR (1LL << 31)
#define LOC_DEGREE 3600000LL

static bool starts_with_number(const char *text, unsigned long max)
{
    char *end;
    return isdigit((unsigned char)*text) && strtoul(text, &end, 10) <= max && strchr(" \"", *end);
}

/* RFC 9460 section 2.2. */
static const char *check_service_parameters(const char *text, pq5_bytes value)
{
    for (const char *at = text; (at = strstr(at, "port=")); at++) {
        const char *port = at + strlen("port=");
        if ((at == text || at[-1] == ' ') && !starts_with_number(port + (*port == '"'), UINT16_MAX))
            return "the port is not a number from 0 to 65535";
    }
    for (int last = -1; value.size >= 4 && pq5_read_u16(value.data + 2) <= value.size - 4;) {
        if (pq5_read_u16(value.data) <= last)
            return "a key is given twice";
        last = pq5_read_u16(value.data);
        value = pq5_bytes_from(value, 4U + pq5_read_u16(value.data + 2));
    }
    return NULL;
}

/* RFC 1876 sections 2 and 3. */
static const char *check_location(const char *text, pq5_bytes value)
{
    if (text[strspn(text, "0123456789.- NSEWmM")] || value.size != LOC_SIZE)
        return "it is not a latitude, a longitude and metres";
    if (llabs(pq5_read_u32(value.data + 4) - LOC_EQUATOR) > 90 * LOC_DEGREE ||
        llabs(pq5_read_u32(value.data + 8) - LOC_EQUATOR) > 180 * LOC_DEGREE)
        return "the latitude or longitude is out of range";
    return NULL;
}

/* RFC 3123 section 5. */
static const char *check_prefix(const char *text)
{
    const char *slash = strchr(text, '/');
    bool fits = slash && starts_with_number(slash + 1, text[*text == '!'] == '1' ? 32 : 128);
    return fits ? NULL : "the prefix length is out of range";
}

/* RFC 4025 section 3.1. Single spaces part the text's fields. */
static const char *check_ipsec_key(const char *text, pq5_bytes value)
{
    for (int i = 0; i < IPSECKEY_NUMBERS; i++) {
        if (!starts_with_number(text, UINT8_MAX) || !strchr(text, ' '))
            return "it does not start with three numbers from 0 to 255";
        text = strchr(text, ' ') + 1;
    }
    bool relative = value.data[1] == IPSECKEY_NAMED_GATEWAY && strchrnul(text, ' ')[-1] != '.';
    return relative ? "write the gateway's name in full, with its final dot" : NULL;
}

const char *pq5_field_problem(ldns_rdf_type kind, const char *text, pq5_bytes value)
{
    switch (kind) {
    case LDNS_RDF_TYPE_SVCPARAMS:
        return check_service_parameters(text, value);
    case LDNS_RDF_TYPE_LOC:
        return check_location(text, value);
    case LDNS_RDF_TYPE_APL:
        return check_prefix(text);
    case LDNS_RDF_TYPE_IPSECKEY:
        return check_ipsec_key(text, value);
    case LDNS_RDF_TYPE_WKS:
        return value.size > 1 && (value.data[1] & 0x80) ? "a service is unknown, or port 0" : NULL;
    default:
        return NULL;
    }
}

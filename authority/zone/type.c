#include "authority/zone/type.h"

#include "authority/base/text.h"
#include "dns/dname.h"

#include <strings.h>

static const ldns_rdf_type nsec5_fields[] = {LDNS_RDF_TYPE_INT16, LDNS_RDF_TYPE_INT8,
                                             LDNS_RDF_TYPE_NSEC3_NEXT_OWNER, LDNS_RDF_TYPE_NSEC};
static const ldns_rdf_type nsec5key_fields[] = {LDNS_RDF_TYPE_INT8, LDNS_RDF_TYPE_B64};
static const ldns_rdf_type nsec5proof_fields[] = {LDNS_RDF_TYPE_INT16, LDNS_RDF_TYPE_B64};

/* In the order of their numbers. */
static const ldns_rr_descriptor nsec5_types[] = {
    {._name = "NSEC5", ._minimum = 3, ._maximum = 4, ._wireformat = nsec5_fields},
    {._name = "NSEC5KEY", ._minimum = 2, ._maximum = 2, ._wireformat = nsec5key_fields},
    {._name = "NSEC5PROOF", ._minimum = 2, ._maximum = 2, ._wireformat = nsec5proof_fields},
};

bool pq5_type_is_nsec5(uint16_t type)
{
    return type >= PQ5_TYPE_NSEC5 && type <= PQ5_TYPE_NSEC5PROOF;
}

const ldns_rr_descriptor *pq5_type_fields(uint16_t type)
{
    if (pq5_type_is_nsec5(type))
        return &nsec5_types[type - PQ5_TYPE_NSEC5];
    const ldns_rr_descriptor *fields = ldns_rr_descript(type);
    if (type == 0 || fields->_type != type || !fields->_name)
        return NULL;
    ldns_rdf_type first = ldns_rr_descriptor_field_type(fields, 0);
    return first == LDNS_RDF_TYPE_UNKNOWN || first == LDNS_RDF_TYPE_NONE ? NULL : fields;
}

bool pq5_type_parse(const char *text, uint16_t *type)
{
    uint32_t number = 0;
    if (strncasecmp(text, "TYPE", 4) == 0) {
        bool parsed = pq5_parse_decimal(text + 4, UINT16_MAX, &number);
        *type = (uint16_t)number;
        return parsed;
    }
    for (size_t i = 0; i < PQ5_COUNT_OF(nsec5_types); i++) {
        if (strcasecmp(text, nsec5_types[i]._name) == 0)
            number = PQ5_TYPE_NSEC5 + (uint32_t)i;
    }
    *type = (uint16_t)(number ? number : ldns_get_rr_type_by_name(text));
    return *type != 0;
}

const char *pq5_type_text(uint16_t type, pq5_syntax syntax, char text[PQ5_TYPE_TEXT_SIZE])
{
    const ldns_rr_descriptor *fields = pq5_type_fields(type);
    if (fields && !(syntax == PQ5_SYNTAX_GENERIC && pq5_type_is_nsec5(type)))
        return fields->_name;
    snprintf(text, PQ5_TYPE_TEXT_SIZE, "TYPE%u", type);
    return text;
}

/* More than rest.size if the field is malformed. `rest` is not empty. */
static size_t field_size(ldns_rdf_type kind, pq5_bytes rest)
{
    switch (kind) {
    case LDNS_RDF_TYPE_INT8:
    case LDNS_RDF_TYPE_ALG:
    case LDNS_RDF_TYPE_CERTIFICATE_USAGE:
    case LDNS_RDF_TYPE_SELECTOR:
    case LDNS_RDF_TYPE_MATCHING_TYPE:
        return 1;
    case LDNS_RDF_TYPE_INT16:
    case LDNS_RDF_TYPE_TYPE:
    case LDNS_RDF_TYPE_CERT_ALG:
        return 2;
    case LDNS_RDF_TYPE_INT32:
    case LDNS_RDF_TYPE_A:
    case LDNS_RDF_TYPE_TIME:
    case LDNS_RDF_TYPE_PERIOD:
        return 4;
    case LDNS_RDF_TYPE_EUI48:
        return 6;
    case LDNS_RDF_TYPE_EUI64:
    case LDNS_RDF_TYPE_ILNP64:
        return 8;
    case LDNS_RDF_TYPE_AAAA:
        return 16;
    case LDNS_RDF_TYPE_STR:
    case LDNS_RDF_TYPE_TAG:
    case LDNS_RDF_TYPE_NSEC3_SALT:
    case LDNS_RDF_TYPE_NSEC3_NEXT_OWNER:
        return 1U + rest.data[0];
    case LDNS_RDF_TYPE_HIP:
        return rest.size < 4 ? SIZE_MAX : 4U + rest.data[0] + pq5_read_u16(rest.data + 2);
    case LDNS_RDF_TYPE_DNAME:
        return pq5_dname_measure(rest) ? pq5_dname_measure(rest) : SIZE_MAX;
    default:
        return rest.size;
    }
}

bool pq5_field_next(pq5_field_walk *walk)
{
    if (walk->rest.size == 0 || walk->count >= ldns_rr_descriptor_maximum(walk->fields))
        return false;
    walk->kind = ldns_rr_descriptor_field_type(walk->fields, walk->count);
    size_t size = field_size(walk->kind, walk->rest);
    if (size > walk->rest.size)
        return false;
    walk->value = pq5_bytes_of(walk->rest.data, size);
    walk->rest = pq5_bytes_from(walk->rest, size);
    walk->count++;
    return true;
}

static bool may_be_empty(ldns_rdf_type kind)
{
    return kind == LDNS_RDF_TYPE_B64 || kind == LDNS_RDF_TYPE_HEX || kind == LDNS_RDF_TYPE_NSEC ||
           kind == LDNS_RDF_TYPE_LONG_STR;
}

/* After the walk: whether the RDATA held all required fields and nothing else. */
static bool is_complete(const pq5_field_walk *walk)
{
    return walk->rest.size == 0 &&
           (walk->count >= ldns_rr_descriptor_minimum(walk->fields) ||
            may_be_empty(ldns_rr_descriptor_field_type(walk->fields, walk->count)));
}

/* RFC 4034 section 6.2 as corrected by RFC 6840 section 5.1. */
static bool has_canonical_names(uint16_t type)
{
    static const uint8_t types[] = {
        LDNS_RR_TYPE_NS,    LDNS_RR_TYPE_MD,    LDNS_RR_TYPE_MF,  LDNS_RR_TYPE_CNAME,
        LDNS_RR_TYPE_SOA,   LDNS_RR_TYPE_MB,    LDNS_RR_TYPE_MG,  LDNS_RR_TYPE_MR,
        LDNS_RR_TYPE_PTR,   LDNS_RR_TYPE_MINFO, LDNS_RR_TYPE_MX,  LDNS_RR_TYPE_RP,
        LDNS_RR_TYPE_AFSDB, LDNS_RR_TYPE_RT,    LDNS_RR_TYPE_SIG, LDNS_RR_TYPE_PX,
        LDNS_RR_TYPE_NXT,   LDNS_RR_TYPE_NAPTR, LDNS_RR_TYPE_KX,  LDNS_RR_TYPE_SRV,
        LDNS_RR_TYPE_DNAME, LDNS_RR_TYPE_RRSIG,
    };
    return type <= UINT8_MAX && memchr(types, type, sizeof types);
}

bool pq5_rdata_make_canonical(uint16_t type, pq5_buffer *rdata)
{
    pq5_field_walk walk = {.fields = pq5_type_fields(type), .rest = pq5_buffer_bytes(rdata)};
    /* Malformed NSEC5 records can be served, to test validators with. Their readers check. */
    if (!walk.fields || pq5_type_is_nsec5(type))
        return true;
    while (pq5_field_next(&walk)) {
        if (walk.kind == LDNS_RDF_TYPE_DNAME && has_canonical_names(type))
            pq5_dname_lower(walk.value, rdata->data + (walk.value.data - rdata->data));
    }
    return is_complete(&walk);
}

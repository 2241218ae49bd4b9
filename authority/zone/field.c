/* Finding the fields of RDATA in wire form. */
#include "authority/zone/type.h"
#include "dns/dname.h"

#define IPV6_SIZE 16

pq5_field pq5_fields_take(const char **fields)
{
    if (**fields == '*')
        return (pq5_field)(*fields)[1];
    *fields += **fields == '?';
    return **fields ? (pq5_field) * (*fields)++ : 0;
}

size_t pq5_field_size(pq5_field kind, pq5_bytes rest)
{
    switch (kind) {
    case PQ5_FIELD_U8:
    case PQ5_FIELD_ALGORITHM:
    case PQ5_FIELD_PROTOCOL:
    case PQ5_FIELD_DIGEST:
    case PQ5_FIELD_SCHEME:
    case PQ5_FIELD_USAGE:
    case PQ5_FIELD_SELECTOR:
    case PQ5_FIELD_MATCHING:
        return 1;
    case PQ5_FIELD_U16:
    case PQ5_FIELD_TYPE:
    case PQ5_FIELD_KEY_FLAGS:
    case PQ5_FIELD_CERTIFICATE:
        return 2;
    case PQ5_FIELD_U32:
    case PQ5_FIELD_DURATION:
    case PQ5_FIELD_TIME:
    case PQ5_FIELD_IPV4:
        return 4;
    case PQ5_FIELD_EUI48:
        return 6;
    case PQ5_FIELD_EUI64:
    case PQ5_FIELD_LOCATOR:
        return 8;
    case PQ5_FIELD_IPV6:
        return IPV6_SIZE;
    case PQ5_FIELD_STRING:
    case PQ5_FIELD_TAG:
    case PQ5_FIELD_SALT:
    case PQ5_FIELD_HASH:
        return 1U + rest.data[0];
    case PQ5_FIELD_HIP:
        return rest.size < 4 ? SIZE_MAX : 4U + rest.data[0] + pq5_read_u16(rest.data + 2);
    case PQ5_FIELD_NAME:
    case PQ5_FIELD_CASED_NAME:
        return pq5_dname_measure(rest) ? pq5_dname_measure(rest) : SIZE_MAX;
    default:
        return rest.size;
    }
}

bool pq5_field_next(pq5_field_walk *walk)
{
    const char *following = walk->fields;
    walk->kind = pq5_fields_take(&following);
    if (walk->rest.size == 0 || !walk->kind)
        return false;
    size_t size = pq5_field_size(walk->kind, walk->rest);
    if (size > walk->rest.size)
        return false;
    walk->fields = following;
    walk->value = pq5_bytes_of(walk->rest.data, size);
    walk->rest = pq5_bytes_from(walk->rest, size);
    return true;
}

static bool may_be_empty(pq5_field kind)
{
    return kind == PQ5_FIELD_BASE64 || kind == PQ5_FIELD_HEX || kind == PQ5_FIELD_TEXT ||
           kind == PQ5_FIELD_OBJECT;
}

/* RFC 2874 section 3.1.1. Empty if there is none. */
static pq5_bytes a6_prefix_name(pq5_bytes a6)
{
    size_t offset = 1U + IPV6_SIZE - a6.data[0] / 8;
    pq5_bytes rest = pq5_bytes_from(a6, offset < a6.size ? offset : a6.size);
    return pq5_bytes_of(rest.data, pq5_dname_measure(rest));
}

bool pq5_rdata_make_canonical(uint16_t type, pq5_buffer *rdata)
{
    pq5_field_walk walk = {.fields = pq5_type_fields(type), .rest = pq5_buffer_bytes(rdata)};
    /* These numbers are for private use, and may mean anything. Readers of NSEC5 check. */
    if (!walk.fields || type >= PQ5_TYPE_NSEC5)
        return true;
    while (pq5_field_next(&walk)) {
        if (walk.kind != PQ5_FIELD_NAME && walk.kind != PQ5_FIELD_A6)
            continue;
        pq5_bytes name = walk.kind == PQ5_FIELD_A6 ? a6_prefix_name(walk.value) : walk.value;
        pq5_dname_lower(name, rdata->data + (name.data - rdata->data));
    }
    return walk.rest.size == 0 && (pq5_fields_may_end(walk.fields) || may_be_empty(walk.kind));
}

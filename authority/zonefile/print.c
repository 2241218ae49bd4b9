#include "authority/zonefile/print.h"

#include "authority/base/memory.h"
#include "authority/base/text.h"
#include "authority/zone/bitmap.h"
#include "authority/zonefile/rdata_parse.h"
#include "crypto/digest.h"

#include <arpa/inet.h>

typedef struct {
    pq5_buffer *out;
    pq5_syntax syntax;
    bool doubtful; /* the text may not read back as the same bytes */
} record_printer;

static void print_string(pq5_buffer *out, pq5_bytes string)
{
    pq5_buffer_add_u8(out, '"');
    for (size_t i = 0; i < string.size; i++) {
        uint8_t character = string.data[i];
        char text[sizeof "\\255"] = {(char)character};
        if (character < ' ' || character > '~')
            snprintf(text, sizeof text, "\\%03u", character);
        else if (character == '"' || character == '\\')
            pq5_buffer_add_u8(out, '\\');
        pq5_buffer_add_text(out, text);
    }
    pq5_buffer_add_u8(out, '"');
}

/* ldns's text is used only if it reads back as the same bytes, and has no character that programs
 * read in different ways. */
static bool print_with_ldns(record_printer *printer, ldns_rdf_type kind, pq5_bytes value)
{
    ldns_rdf *field = pq5_allocated(ldns_rdf_new_frm_data(kind, value.size, value.data));
    char *text = ldns_rdf2str(field);
    bool printed = text && !strpbrk(text, "\\()@$");
    if (printed)
        pq5_buffer_add_text(printer->out, text);
    printer->doubtful = true;
    free(text);
    ldns_rdf_deep_free(field);
    return printed;
}

static void print_number(pq5_buffer *out, pq5_bytes big_endian)
{
    uint32_t number = 0;
    for (size_t i = 0; i < big_endian.size; i++)
        number = number << 8 | big_endian.data[i];
    pq5_buffer_add_decimal(out, number);
}

static bool print_with_grammar(record_printer *printer, pq5_field kind, pq5_bytes value)
{
    static const struct {
        pq5_field ours;
        ldns_rdf_type theirs;
    } kinds[] = {
        {PQ5_FIELD_EUI48, LDNS_RDF_TYPE_EUI48},
        {PQ5_FIELD_EUI64, LDNS_RDF_TYPE_EUI64},
        {PQ5_FIELD_LOCATOR, LDNS_RDF_TYPE_ILNP64},

        {PQ5_FIELD_SERVICE, LDNS_RDF_TYPE_SVCPARAMS},
        {PQ5_FIELD_LOCATION, LDNS_RDF_TYPE_LOC},
        {PQ5_FIELD_PREFIXES, LDNS_RDF_TYPE_APL},
        {PQ5_FIELD_IPSEC_KEY, LDNS_RDF_TYPE_IPSECKEY},
        {PQ5_FIELD_NSAP, LDNS_RDF_TYPE_NSAP},
        {PQ5_FIELD_CERTIFICATE, LDNS_RDF_TYPE_CERT_ALG},
    };
    for (size_t i = 0; i < PQ5_COUNT_OF(kinds); i++) {
        if (kinds[i].ours == kind)
            return print_with_ldns(printer, kinds[i].theirs, value);
    }
    return false;
}

static bool print_field(record_printer *printer, pq5_field kind, pq5_bytes value)
{
    pq5_buffer *out = printer->out;
    char text[PQ5_DNAME_TEXT_SIZE];
    switch (kind) {
    case PQ5_FIELD_NAME:
    case PQ5_FIELD_CASED_NAME:
        pq5_buffer_add_text(out, pq5_dname_text(value, text));
        return true;
    case PQ5_FIELD_U8:
    case PQ5_FIELD_U16:
    case PQ5_FIELD_U32:
    case PQ5_FIELD_DURATION:
    case PQ5_FIELD_ALGORITHM:
    case PQ5_FIELD_KEY_FLAGS:
    case PQ5_FIELD_PROTOCOL:
    case PQ5_FIELD_DIGEST:
    case PQ5_FIELD_USAGE:
    case PQ5_FIELD_SELECTOR:
    case PQ5_FIELD_MATCHING:
        print_number(out, value);
        return true;
    case PQ5_FIELD_TYPE:
        pq5_buffer_add_text(out, pq5_type_text(pq5_read_u16(value.data), printer->syntax, text));
        return true;
    case PQ5_FIELD_TIME:
        pq5_buffer_add_text(out, pq5_time_text(pq5_read_u32(value.data), text));
        return true;
    case PQ5_FIELD_IPV4:
        for (size_t i = 0; i < value.size; i++) {
            pq5_buffer_add_decimal(out, value.data[i]);
            pq5_buffer_add_u8(out, '.');
        }
        out->size--;
        return true;
    case PQ5_FIELD_IPV6:
        pq5_buffer_add_text(out, inet_ntop(AF_INET6, value.data, text, sizeof text));
        return true;
    case PQ5_FIELD_BASE64:
        pq5_print_base64(out, value);
        return true;
    case PQ5_FIELD_HEX:
        pq5_print_hex(out, value);
        return true;
    case PQ5_FIELD_STRING:
        print_string(out, pq5_bytes_from(value, 1));
        return true;
    case PQ5_FIELD_TAG:
        snprintf(text, sizeof text, "%.*s", value.data[0], (const char *)value.data + 1);
        pq5_buffer_add_text(out, text);
        return *text && strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789") == value.data[0];
    case PQ5_FIELD_TEXT:
        print_string(out, value);
        return true;
    case PQ5_FIELD_SALT:
        pq5_buffer_add_text(out, value.size == 1 ? "-" : "");
        pq5_print_hex(out, pq5_bytes_from(value, 1));
        return true;
    case PQ5_FIELD_HASH:
        pq5_print_base32hex(out, pq5_bytes_from(value, 1));
        return value.size - 1 == PQ5_SHA1_SIZE || value.size - 1 == PQ5_VRF_HASH_SIZE;
    case PQ5_FIELD_BITMAP:
        out->size--; /* each type brings its own space */
        return pq5_bitmap_print(out, value, printer->syntax);
    default:
        return print_with_grammar(printer, kind, value);
    }
}

static bool reads_back(pq5_bytes text, const pq5_record *record)
{
    FILE *stream = pq5_allocated(fmemopen((void *)text.data, text.size, "r"));
    pq5_lexer lexer = {.stream = stream};
    pq5_rdata_parser parser = {0};
    pq5_entry entry;
    bool same = pq5_lexer_next(&lexer, &entry);
    parser.tokens = entry.tokens;
    same = same && pq5_rdata_parse(&parser, record->type) &&
           pq5_bytes_equal(pq5_buffer_bytes(&parser.rdata), pq5_record_rdata(record));
    pq5_rdata_parser_free(&parser);
    pq5_buffer_free(&lexer.text);
    fclose(stream);
    return same;
}

/* False if only the generic syntax can hold the very bytes that were signed. */
static bool print_fields(pq5_buffer *out, const pq5_record *record, pq5_syntax syntax)
{
    pq5_field_walk walk = {pq5_type_fields(record->type), .rest = pq5_record_rdata(record)};
    record_printer printer = {out, syntax, .doubtful = false};
    size_t start = out->size;
    if (!walk.fields || !pq5_type_is_named(record->type, syntax))
        return false;
    while (pq5_field_next(&walk)) {
        if (out->size > start)
            pq5_buffer_add_u8(out, ' ');
        if (!print_field(&printer, walk.kind, walk.value))
            return false;
    }
    /* NSD takes no line that leaves out its key or digest. */
    if (walk.kind == PQ5_FIELD_BASE64 || walk.kind == PQ5_FIELD_HEX || walk.rest.size > 0 ||
        out->size == start || !pq5_fields_may_end(walk.fields))
        return false;
    return !printer.doubtful || reads_back(pq5_bytes_from(pq5_buffer_bytes(out), start), record);
}

void pq5_record_print(pq5_buffer *out, const pq5_record *record, pq5_syntax syntax)
{
    char text[PQ5_DNAME_TEXT_SIZE];
    pq5_buffer_add_text(out, pq5_dname_text(pq5_record_owner(record), text));
    pq5_buffer_add_u8(out, '\t');
    pq5_buffer_add_decimal(out, record->ttl);
    pq5_buffer_add_text(out, "\tIN\t");
    pq5_buffer_add_text(out, pq5_type_text(record->type, syntax, text));
    pq5_buffer_add_u8(out, '\t');
    size_t start = out->size;
    if (!print_fields(out, record, syntax)) {
        out->size = start;
        pq5_buffer_add_text(out, "\\# ");
        pq5_buffer_add_decimal(out, record->rdata_size);
        pq5_buffer_add_text(out, record->rdata_size > 0 ? " " : "");
        pq5_print_hex(out, pq5_record_rdata(record));
    }
    pq5_buffer_add_u8(out, '\n');
}

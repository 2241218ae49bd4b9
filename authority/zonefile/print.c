#include "authority/zonefile/print.h"

#include "authority/base/memory.h"
#include "authority/base/text.h"
#include "authority/zone/bitmap.h"
#include "authority/zonefile/rdata_parse.h"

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

static bool print_with_ldns(pq5_buffer *out, ldns_rdf_type kind, pq5_bytes value)
{
    ldns_rdf *field = pq5_allocated(ldns_rdf_new_frm_data(kind, value.size, value.data));
    char *text = ldns_rdf2str(field);
    bool printed = text != NULL;
    if (printed)
        pq5_buffer_add_text(out, text);
    free(text);
    ldns_rdf_deep_free(field);
    return printed;
}

static bool print_field(record_printer *printer, ldns_rdf_type kind, pq5_bytes value)
{
    pq5_buffer *out = printer->out;
    char text[PQ5_DNAME_TEXT_SIZE];
    switch (kind) {
    case LDNS_RDF_TYPE_DNAME:
        pq5_buffer_add_text(out, pq5_dname_text(value, text));
        return true;
    case LDNS_RDF_TYPE_INT8:
    case LDNS_RDF_TYPE_ALG:
        pq5_buffer_add_decimal(out, value.data[0]);
        return true;
    case LDNS_RDF_TYPE_INT16:
        pq5_buffer_add_decimal(out, pq5_read_u16(value.data));
        return true;
    case LDNS_RDF_TYPE_INT32:
    case LDNS_RDF_TYPE_PERIOD:
        pq5_buffer_add_decimal(out, pq5_read_u32(value.data));
        return true;
    case LDNS_RDF_TYPE_TYPE:
        pq5_buffer_add_text(out, pq5_type_text(pq5_read_u16(value.data), printer->syntax, text));
        return true;
    case LDNS_RDF_TYPE_TIME:
        pq5_buffer_add_text(out, pq5_time_text(pq5_read_u32(value.data), text));
        return true;
    case LDNS_RDF_TYPE_A:
    case LDNS_RDF_TYPE_AAAA:
        pq5_buffer_add_text(
            out, inet_ntop(value.size == 4 ? AF_INET : AF_INET6, value.data, text, sizeof text));
        return true;
    case LDNS_RDF_TYPE_B64:
        pq5_print_base64(out, value);
        return true;
    case LDNS_RDF_TYPE_HEX:
        pq5_print_hex(out, value);
        return true;
    case LDNS_RDF_TYPE_STR:
        print_string(out, pq5_bytes_from(value, 1));
        return true;
    case LDNS_RDF_TYPE_LONG_STR:
        print_string(out, value);
        return true;
    case LDNS_RDF_TYPE_NSEC3_SALT:
        pq5_buffer_add_text(out, value.size == 1 ? "-" : "");
        pq5_print_hex(out, pq5_bytes_from(value, 1));
        return true;
    case LDNS_RDF_TYPE_NSEC3_NEXT_OWNER:
        pq5_print_base32hex(out, pq5_bytes_from(value, 1));
        return true;
    case LDNS_RDF_TYPE_NSEC:
        out->size--; /* each type brings its own space */
        return pq5_bitmap_print(out, value, printer->syntax);
    default:
        printer->doubtful = true;
        return print_with_ldns(out, kind, value);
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
    record_printer printer = {out, syntax, .doubtful = record->type == LDNS_RR_TYPE_CSYNC};
    size_t start = out->size;
    if (!walk.fields || (syntax == PQ5_SYNTAX_GENERIC && pq5_type_is_nsec5(record->type)))
        return false;
    while (pq5_field_next(&walk)) {
        pq5_buffer_add_text(out, walk.count > 1 ? " " : "");
        if (!print_field(&printer, walk.kind, walk.value))
            return false;
    }
    if (walk.rest.size > 0 || walk.count == 0 ||
        walk.count < ldns_rr_descriptor_minimum(walk.fields))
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

#include "authority/zonefile/reader.h"

#include "authority/base/text.h"
#include "authority/zone/rules.h"
#include "authority/zonefile/generate.h"
#include "authority/zonefile/rdata_parse.h"

#include <errno.h>
#include <strings.h>
#include <sys/stat.h>

#define MAX_INCLUDE_DEPTH 16
#define MAX_TTL INT32_MAX /* RFC 2181 section 8 */
#define MAX_GENERATED_RECORDS 1000000
#define MAX_GENERATED_MIB 64
#define MAX_WARNINGS 10
#define TABS_OF_SIGNER 4

/* Over all the files of a zone. */
typedef struct {
    size_t generated_records, generated_size, warnings;
} reading_totals;

typedef enum {
    TTL_UNKNOWN,
    TTL_FROM_LAST_RECORD,
    TTL_FROM_DIRECTIVE,
} ttl_source;

/* An included file works on a copy, so that its origin and owner end with it. */
typedef struct {
    pq5_zone *zone;
    pq5_rdata_parser *parser;
    reading_totals *totals;
    pq5_name origin, owner;
    uint32_t ttl;
    ttl_source ttl_source;
    unsigned depth;
    uint16_t file;
    unsigned signer_lines; /* how many of the first three have the columns of pq5-signzone */
    bool from_signer;
    pq5_entry entry;
} zone_reader;

static bool read_file(zone_reader *reader, const char *path);
static bool read_record(zone_reader *reader);

static void warn(const zone_reader *reader, const char *text)
{
    size_t count = reader->totals->warnings++;
    if (count <= MAX_WARNINGS)
        pq5_warn_at(reader->entry.place, "%s",
                    count < MAX_WARNINGS ? text : "more such warnings are left out");
}

static bool parse_name(const zone_reader *reader, const char *text, pq5_name *name)
{
    pq5_name typed;
    const char *problem = pq5_name_parse(&typed, text, pq5_name_bytes(&reader->origin));
    if (problem)
        return pq5_fail_at(reader->entry.place, "bad name '%.80s': %s", text, problem);
    if (!pq5_is_ascii(text))
        warn(reader, "a name is " PQ5_NOT_ASCII);
    pq5_name_set_lower(name, pq5_name_bytes(&typed));
    return true;
}

static bool parse_ttl(const zone_reader *reader, const char *text, uint32_t *ttl)
{
    if (!pq5_parse_duration(text, ttl))
        return pq5_fail_at(reader->entry.place, "'%.60s' is not a TTL from 0 to %d", text, MAX_TTL);
    if (*ttl > MAX_TTL) {
        warn(reader, "a TTL over 2147483647 counts as 0");
        *ttl = 0;
    }
    return true;
}

/* A relative path is looked for beside the including file, then in the working directory. */
static char *locate_include(const zone_reader *reader, const char *name)
{
    const char *including = reader->entry.place.file;
    const char *slash = strrchr(including, '/');
    if (name[0] != '/' && slash) {
        char *beside = pq5_format("%.*s/%s", (int)(slash - including), including, name);
        struct stat found;
        struct stat other;
        if (stat(beside, &found) == 0) {
            if (stat(name, &other) == 0 &&
                (other.st_ino != found.st_ino || other.st_dev != found.st_dev))
                warn(reader, "including the file beside this one; BIND would take that of the same "
                             "name in the working directory");
            return beside;
        }
        free(beside);
    }
    return pq5_format("%s", name);
}

static bool fits_generated(const zone_reader *reader, size_t records, size_t size)
{
    reading_totals *totals = reader->totals;
    totals->generated_records += records;
    totals->generated_size += size;
    return (totals->generated_records <= MAX_GENERATED_RECORDS &&
            totals->generated_size <= (size_t)MAX_GENERATED_MIB << 20) ||
           pq5_fail_at(reader->entry.place,
                       "$GENERATE may make at most %d records and %d MiB in all",
                       MAX_GENERATED_RECORDS, MAX_GENERATED_MIB);
}

/* The record passes on its TTL, but not its owner. */
static bool read_generated(zone_reader *reader, pq5_buffer *line)
{
    zone_reader inner = *reader;
    pq5_place place = reader->entry.place;
    pq5_lexer lexer = {.stream = pq5_allocated(fmemopen(line->data, line->size, "r")),
                       .place = {place.file, place.line - 1}};
    bool ok = pq5_lexer_next(&lexer, &inner.entry)
                  ? read_record(&inner)
                  : !lexer.failed && pq5_fail_at(place, "$GENERATE makes an empty line");
    fclose(lexer.stream);
    pq5_buffer_free(&lexer.text);
    reader->ttl = inner.ttl;
    reader->ttl_source = inner.ttl_source;
    size_t size = inner.owner.size + reader->parser->rdata.size;
    return ok && fits_generated(reader, 0, size > line->size ? size : line->size);
}

static bool generate(zone_reader *reader, const char *range_text)
{
    pq5_generate_range range;
    if (!pq5_generate_range_parse(range_text, &range))
        return pq5_fail_at(reader->entry.place, "'%.60s' is not a range START-STOP[/STEP]",
                           range_text);
    pq5_buffer line = {0};
    bool ok = fits_generated(reader, range.count, 0);
    for (uint32_t i = 0; ok && i < range.count; i++)
        ok = pq5_generate_line(&line, reader->entry.tokens, range.start + i * range.step)
                 ? read_generated(reader, &line)
                 : pq5_fail_at(reader->entry.place,
                               "a ${...} is not ${OFFSET[,WIDTH[,d|o|x|X|n|N]]}");
    pq5_buffer_free(&line);
    return ok;
}

// NOLINTBEGIN(misc-no-recursion): bounded by MAX_INCLUDE_DEPTH

static bool include_file(zone_reader *reader, const char *file, const char *origin)
{
    zone_reader inner = *reader;
    inner.from_signer = false;
    if (++inner.depth > MAX_INCLUDE_DEPTH)
        return pq5_fail_at(reader->entry.place,
                           "$INCLUDE nests deeper than %d; does a file include itself?",
                           MAX_INCLUDE_DEPTH);
    if (origin && !parse_name(reader, origin, &inner.origin))
        return false;
    pq5_buffer name = {0};
    bool ok = pq5_token_decode(file, &name) ||
              pq5_fail_at(reader->entry.place, "bad file name '%.200s'", file);
    char *path = locate_include(reader, pq5_buffer_text(&name));
    ok = ok && read_file(&inner, path);
    reader->ttl = inner.ttl;
    reader->ttl_source = inner.ttl_source;
    free(path);
    pq5_buffer_free(&name);
    return ok;
}

static bool read_directive(zone_reader *reader)
{
    pq5_tokens *tokens = &reader->entry.tokens;
    const char *directive = pq5_token_take(tokens);
    const char *argument = pq5_token_take(tokens);
    if (argument && tokens->count <= 1 && strcasecmp(directive, "$INCLUDE") == 0)
        return include_file(reader, argument, pq5_token_take(tokens));
    if (tokens->count >= 3 && strcasecmp(directive, "$GENERATE") == 0)
        return generate(reader, argument);
    if (argument && tokens->count == 0 && strcasecmp(directive, "$ORIGIN") == 0) {
        /* With nothing to be relative to, a missing final dot has only one meaning. */
        if (reader->origin.size == 0 && strcmp(argument, "@") != 0)
            pq5_name_set_lower(&reader->origin, PQ5_ROOT_NAME);
        return parse_name(reader, argument, &reader->origin);
    }
    if (argument && tokens->count == 0 && strcasecmp(directive, "$TTL") == 0) {
        reader->ttl_source = TTL_FROM_DIRECTIVE;
        return parse_ttl(reader, argument, &reader->ttl);
    }
    return pq5_fail_at(reader->entry.place,
                       "unsupported or malformed %.60s; the directives are $ORIGIN NAME, "
                       "$TTL SECONDS, $INCLUDE FILE [ORIGIN] and $GENERATE RANGE RECORD",
                       directive);
}

static bool read_owner(zone_reader *reader)
{
    /* "# NS records" would make a delegation. */
    const char *first = reader->entry.tokens.next;
    if (strcmp(first, "#") == 0 || strcmp(first, "//") == 0)
        return pq5_fail_at(reader->entry.place, "a comment starts with ';', not '%s'", first);
    if (!reader->entry.indented)
        return parse_name(
            reader,
            pq5_token_unquote(pq5_token_take(&reader->entry.tokens), &reader->parser->field),
            &reader->owner);
    if (reader->owner.size == 0)
        reader->owner = reader->origin;
    return reader->owner.size > 0 ||
           pq5_fail_at(reader->entry.place, "the line is indented, but no owner name precedes it");
}

static bool is_class_in(const char *text)
{
    uint32_t number;
    return strcasecmp(text, "IN") == 0 || (strncasecmp(text, "CLASS", 5) == 0 &&
                                           pq5_parse_decimal(text + 5, 1, &number) && number == 1);
}

static bool refuse_type(const zone_reader *reader, const char *text)
{
    if (ldns_get_rr_class_by_name(text) != 0)
        return pq5_fail_at(reader->entry.place, "class %.60s: only IN is supported", text);
    return pq5_fail_at(reader->entry.place, "'%.60s' is not a record type%s", text,
                       reader->entry.indented ? " (an indented line has no owner name)" : "");
}

/* The TTL and the class are optional, and come in either order. */
static bool read_through_type(zone_reader *reader, pq5_record *record, bool *has_ttl)
{
    for (const char *text; (text = pq5_token_take(&reader->entry.tokens));) {
        if (!*has_ttl && isdigit((unsigned char)*text)) {
            *has_ttl = true;
            if (!parse_ttl(reader, text, &record->ttl))
                return false;
        } else if (!is_class_in(text)) {
            return (pq5_type_parse(text, &record->type) && pq5_type_is_data(record->type)) ||
                   refuse_type(reader, text);
        }
    }
    return pq5_fail_at(reader->entry.place, "the record has no type");
}

/* RFC 2308 section 4, then RFC 1035's last stated TTL. Without either, the SOA's minimum
 * serves as a $TTL, as in BIND. */
static uint32_t choose_ttl(zone_reader *reader, const pq5_record *record, bool has_ttl)
{
    uint32_t ttl = has_ttl ? record->ttl : reader->ttl;
    if (!has_ttl && reader->ttl_source == TTL_UNKNOWN) {
        if (record->type != LDNS_RR_TYPE_SOA)
            return PQ5_DEFAULT_TTL;
        ttl = pq5_soa_get(record, PQ5_SOA_MINIMUM);
        reader->ttl = ttl = ttl <= MAX_TTL ? ttl : 0;
        reader->ttl_source = TTL_FROM_DIRECTIVE;
    }
    if (reader->ttl_source != TTL_FROM_DIRECTIVE) {
        reader->ttl_source = TTL_FROM_LAST_RECORD;
        reader->ttl = ttl;
    }
    return ttl;
}

/* Release 0.1 signed a few spellings otherwise than BIND reads them, and checked less. Its files,
 * like ours, start with the SOA and its RRSIG, and have just a tab after each of four columns. */
static bool is_from_signer(zone_reader *reader)
{
    bool fits = reader->entry.leading_tabs == TABS_OF_SIGNER && !reader->entry.indented;
    const pq5_zone *zone = reader->zone;
    if (reader->depth == 0 && zone->record_count <= 2) {
        const pq5_record *first = zone->records;
        reader->signer_lines += fits && reader->entry.place.line == zone->record_count + 1;
        reader->from_signer = reader->signer_lines == 3 && first->type == LDNS_RR_TYPE_SOA &&
                              first[1].type == LDNS_RR_TYPE_RRSIG &&
                              pq5_record_subject(first + 1) == LDNS_RR_TYPE_SOA &&
                              first[1].owner == first->owner;
    }
    return fits && reader->from_signer;
}

static bool read_record(zone_reader *reader)
{
    pq5_record record = {0};
    bool has_ttl = false;
    bool foreign_owner = !reader->entry.indented && !pq5_is_ascii(reader->entry.tokens.next);
    if (!read_owner(reader) || !read_through_type(reader, &record, &has_ttl))
        return false;
    /* A service may have any name (RFC 6763 section 4.1.1), but not a host. */
    if (foreign_owner && (record.type == LDNS_RR_TYPE_A || record.type == LDNS_RR_TYPE_AAAA ||
                          record.type == LDNS_RR_TYPE_MX))
        return pq5_fail_at(reader->entry.place, "a host's name is " PQ5_NOT_ASCII);
    if (record.type == LDNS_RR_TYPE_SOA && reader->origin.size == 0)
        reader->origin = reader->owner;
    pq5_rdata_parser *parser = reader->parser;
    parser->tokens = reader->entry.tokens;
    parser->origin = pq5_name_bytes(&reader->origin);
    parser->from_signer = is_from_signer(reader);
    if (!pq5_rdata_parse(parser, record.type))
        return pq5_fail_at(reader->entry.place, "bad %s record: %s", PQ5_TYPE_TEXT(record.type),
                           parser->problem);
    if (parser->foreign_name)
        warn(reader, "a name is " PQ5_NOT_ASCII);
    record = pq5_record_of(pq5_name_bytes(&reader->owner), record.type, record.ttl,
                           pq5_buffer_bytes(&parser->rdata));
    record.ttl = choose_ttl(reader, &record, has_ttl);
    record.file = reader->file;
    record.line = reader->entry.place.line;
    return pq5_zone_try_add(reader->zone, record);
}

static bool read_file(zone_reader *reader, const char *path)
{
    pq5_zone *zone = reader->zone;
    if (zone->file_count > UINT16_MAX)
        return pq5_fail_at(reader->entry.place, "more than %d included files", UINT16_MAX);
    pq5_lexer lexer = {.stream = fopen(path, "re")};
    if (!lexer.stream)
        return pq5_fail_at(reader->entry.place, "cannot read %s: %s", path, strerror(errno));
    reader->file = (uint16_t)zone->file_count;
    zone->files = pq5_grow(zone->files, zone->file_count, sizeof *zone->files);
    lexer.place.file = zone->files[zone->file_count++] = pq5_format("%s", path);

    bool ok = true;
    while (ok && pq5_lexer_next(&lexer, &reader->entry))
        ok = reader->entry.tokens.next[0] == '$' ? read_directive(reader) : read_record(reader);
    fclose(lexer.stream);
    pq5_buffer_free(&lexer.text);
    return ok && !lexer.failed;
}

// NOLINTEND(misc-no-recursion)

bool pq5_zone_read(pq5_zone *zone, const char *path, pq5_bytes origin)
{
    pq5_rdata_parser parser = {0};
    zone_reader reader = {.zone = zone, .parser = &parser, .totals = &(reading_totals){0}};
    if (origin.size > 0)
        pq5_name_set_lower(&reader.origin, origin);
    bool ok = read_file(&reader, path);
    pq5_rdata_parser_free(&parser);
    pq5_zone_recognise_nsec5(zone);
    return ok;
}

bool pq5_zone_load(pq5_zone *zone, const char *path, pq5_bytes origin)
{
    return pq5_zone_read(zone, path, origin) && pq5_zone_index(zone) &&
           (origin.size == 0 || pq5_zone_check_apex(zone, origin));
}

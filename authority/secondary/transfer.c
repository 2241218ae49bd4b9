#include "authority/secondary/transfer.h"

#include "authority/net/query.h"

/* Takes the answers of one reply after another. */
typedef struct {
    pq5_exchange exchange;
    pq5_record_cursor cursor;
    pq5_name owner;
    pq5_buffer rdata;
} record_stream;

/* ldns follows the compression pointers. */
static bool expand_name(pq5_bytes message, size_t *offset, pq5_name *name)
{
    ldns_rdf *expanded = NULL;
    if (ldns_wire2dname(&expanded, message.data, message.size, offset) != LDNS_STATUS_OK)
        return false;
    pq5_bytes bytes = pq5_bytes_of(ldns_rdf_data(expanded), ldns_rdf_size(expanded));
    bool ok =
        pq5_dname_measure(bytes) == bytes.size && pq5_name_join(name, pq5_bytes_of("", 0), bytes);
    ldns_rdf_deep_free(expanded);
    return ok;
}

/* Senders compress only names that signing lowers (RFC 3597 section 4). Of the rare types, which
 * must stay as they were signed, they compress none. */
static bool expand_rdata(pq5_bytes message, const pq5_record_view *record, pq5_buffer *out)
{
    bool is_common = pq5_type_is_named(record->type, PQ5_SYNTAX_GENERIC);
    const char *fields = is_common ? pq5_type_fields(record->type) : "";
    size_t at = (size_t)(record->rdata.data - message.data);
    size_t end = at + record->rdata.size;
    for (out->size = 0; at < end;) {
        pq5_field kind = pq5_fields_take(&fields);
        pq5_bytes rest = pq5_bytes_of(message.data + at, end - at);
        pq5_name name;
        if (kind == PQ5_FIELD_NAME) {
            if (!expand_name(message, &at, &name))
                return false;
            pq5_buffer_add(out, pq5_name_bytes(&name));
        } else if (pq5_field_size(kind, rest) <= rest.size) {
            pq5_buffer_add(out, pq5_bytes_of(rest.data, pq5_field_size(kind, rest)));
            at += pq5_field_size(kind, rest);
        } else {
            return false;
        }
    }
    return at == end && out->size <= UINT16_MAX &&
           (!is_common || pq5_rdata_make_canonical(record->type, out));
}

static bool has_answers_left(const record_stream *stream)
{
    const pq5_record_cursor *cursor = &stream->cursor;
    return cursor->message.size > 0 && cursor->index < LDNS_ANCOUNT(cursor->message.data);
}

/* The record lives until the next. */
static bool next_record(record_stream *stream, pq5_record *record)
{
    if (!has_answers_left(stream)) {
        pq5_bytes message = pq5_exchange_receive(&stream->exchange);
        if (message.size == 0)
            return false;
        stream->cursor = pq5_records_past_questions(message);
        if (!has_answers_left(stream))
            return pq5_exchange_fail(&stream->exchange, "a reply has no answer");
    }
    pq5_bytes message = stream->cursor.message;
    size_t offset = stream->cursor.offset;
    pq5_record_view view;
    pq5_name owner;
    pq5_buffer_extend(&stream->rdata, 0);
    if (!pq5_records_next(&stream->cursor, &view) || view.dns_class != LDNS_RR_CLASS_IN ||
        !pq5_type_is_data(view.type) || !expand_name(message, &offset, &owner) ||
        !expand_rdata(message, &view, &stream->rdata))
        return pq5_exchange_fail(&stream->exchange, "a record is malformed");
    pq5_name_set_lower(&stream->owner, pq5_name_bytes(&owner));
    /* RFC 2181 section 8. */
    *record = pq5_record_of(pq5_name_bytes(&stream->owner), view.type,
                            view.ttl <= INT32_MAX ? view.ttl : 0, pq5_buffer_bytes(&stream->rdata));
    return true;
}

static bool open_at_soa(record_stream *stream, const pq5_primary *primary, uint16_t type,
                        pq5_record *soa)
{
    return pq5_exchange_open(&stream->exchange, primary, type) && next_record(stream, soa) &&
           ((soa->type == LDNS_RR_TYPE_SOA &&
             pq5_bytes_equal(pq5_record_owner(soa), pq5_name_bytes(&primary->zone))) ||
            pq5_exchange_fail(&stream->exchange, "the answer does not start with the zone's SOA"));
}

static void close_stream(record_stream *stream)
{
    pq5_exchange_close(&stream->exchange);
    pq5_buffer_free(&stream->rdata);
}

bool pq5_fetch_serial(const pq5_primary *primary, uint32_t *serial)
{
    record_stream stream = {0};
    pq5_record soa = {0};
    bool ok = open_at_soa(&stream, primary, LDNS_RR_TYPE_SOA, &soa) &&
              ((pq5_message_flags(stream.cursor.message) & PQ5_FLAG_AA) ||
               pq5_exchange_fail(&stream.exchange, "the answer is not authoritative"));
    if (ok)
        *serial = pq5_soa_get(&soa, PQ5_SOA_SERIAL);
    close_stream(&stream);
    return ok;
}

static bool read_zone(record_stream *stream, const pq5_primary *primary, pq5_zone *zone)
{
    pq5_record record = {0};
    if (!open_at_soa(stream, primary, LDNS_RR_TYPE_AXFR, &record))
        return false;
    size_t size = 0;
    do {
        size += sizeof record + record.owner_size + record.rdata_size;
        if (size > primary->max_size)
            return pq5_exchange_fail(&stream->exchange,
                                     "the zone is larger than --transfer-memory");
        if (!pq5_zone_try_add(zone, record) || !next_record(stream, &record))
            return false;
    } while (record.type != LDNS_RR_TYPE_SOA);
    if (has_answers_left(stream) ||
        !pq5_bytes_equal(pq5_record_owner(&record), pq5_record_owner(zone->records)) ||
        pq5_record_compare_rdata(&record, zone->records) != 0)
        return pq5_exchange_fail(&stream->exchange,
                                 "it does not end with the SOA that it began with");
    return stream->exchange.tsig.unsigned_messages == 0 ||
           pq5_exchange_fail(&stream->exchange, "the last message lacks its TSIG");
}

bool pq5_fetch_zone(const pq5_primary *primary, pq5_zone *zone)
{
    if (!pq5_has_room(0))
        return false;
    zone->files = pq5_allocate(1, sizeof *zone->files);
    zone->files[zone->file_count++] = pq5_format("%s", primary->label);
    record_stream stream = {0};
    bool ok = read_zone(&stream, primary, zone);
    close_stream(&stream);
    pq5_zone_recognise_nsec5(zone);
    return ok && pq5_zone_index(zone);
}

#include "transport/path/answer_shape.h"

#include "dns/edns.h"

/* A signature counts as the type that it covers. */
static uint16_t subject_type(const pq5_record_view *record)
{
    bool is_signature = record->type == PQ5_TYPE_RRSIG && record->rdata.size >= 2;
    return is_signature ? pq5_read_u16(record->rdata.data) : record->type;
}

static bool is_optional(const pq5_record_view *record, bool has_answer)
{
    if (record->section == PQ5_SECTION_ADDITIONAL)
        return record->type != PQ5_TYPE_OPT;
    return record->section == PQ5_SECTION_AUTHORITY && has_answer &&
           subject_type(record) == PQ5_TYPE_NS;
}

bool pq5_answer_shape_of(pq5_bytes answer, size_t advertised_size, pq5_answer_shape *shape)
{
    *shape = (pq5_answer_shape){
        .size = answer.size, .essential_size = answer.size, .limit = PQ5_PLAIN_UDP_SIZE};
    pq5_edns edns;
    if (pq5_edns_read(answer, &edns))
        shape->limit = edns.udp_size < advertised_size ? edns.udp_size : advertised_size;

    pq5_record_cursor cursor = pq5_records_of(answer);
    pq5_record_view record;
    bool has_answer = false;
    for (size_t start = cursor.offset; pq5_records_next(&cursor, &record); start = cursor.offset) {
        has_answer |= record.section == PQ5_SECTION_ANSWER;
        if (is_optional(&record, has_answer))
            shape->essential_size -= cursor.offset - start;
        /* The key that signs the DNSKEY set may be larger than the one that signs the rest. */
        else if (record.type == PQ5_TYPE_RRSIG && subject_type(&record) != PQ5_TYPE_DNSKEY)
            shape->signature_too_large |= record.rdata.size > shape->limit;
    }
    return !cursor.malformed;
}

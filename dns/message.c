#include "dns/message.h"

#include "dns/dname.h"

pq5_bytes pq5_message_question(pq5_bytes message)
{
    if (message.size < PQ5_HEADER_SIZE || pq5_read_u16(message.data + PQ5_QDCOUNT_OFFSET) != 1)
        return (pq5_bytes){0};
    pq5_bytes rest = pq5_bytes_from(message, PQ5_HEADER_SIZE);
    size_t name_size = pq5_dname_measure(rest);
    if (name_size == 0 || rest.size - name_size < PQ5_TYPE_AND_CLASS_SIZE)
        return (pq5_bytes){0};
    return pq5_bytes_of(rest.data, name_size + PQ5_TYPE_AND_CLASS_SIZE);
}

bool pq5_message_answers(pq5_bytes message, pq5_bytes question)
{
    pq5_bytes echoed = pq5_message_question(message);
    if (echoed.size == 0 || echoed.size != question.size)
        return false;
    pq5_bytes name = pq5_question_name(echoed);
    return (pq5_message_flags(message) & PQ5_FLAG_QR) &&
           pq5_dname_equal(name, pq5_question_name(question)) &&
           pq5_bytes_equal(pq5_bytes_from(echoed, name.size), pq5_bytes_from(question, name.size));
}

pq5_record_cursor pq5_records_of(pq5_bytes message)
{
    size_t question_size = pq5_message_question(message).size;
    return (pq5_record_cursor){.message = message,
                               .offset = PQ5_HEADER_SIZE + question_size,
                               .malformed = question_size == 0};
}

/* The size of a name that may end in a compression pointer, or 0. */
static size_t owner_size(pq5_bytes rest)
{
    size_t at = 0;
    while (at < rest.size && rest.data[at] != 0 && rest.data[at] <= PQ5_LABEL_MAX_SIZE)
        at += 1U + rest.data[at];
    if (at < rest.size && rest.data[at] == 0)
        return at + 1;
    return at + 1 < rest.size && rest.data[at] >= PQ5_POINTER_MARK ? at + 2 : 0;
}

static bool find_section(const pq5_record_cursor *cursor, pq5_section *section)
{
    size_t end = 0;
    for (*section = PQ5_SECTION_ANSWER;; (*section)++) {
        end += pq5_read_u16(cursor->message.data + pq5_count_offset(*section));
        if (cursor->index < end)
            return true;
        if (*section == PQ5_SECTION_ADDITIONAL)
            return false;
    }
}

bool pq5_records_next(pq5_record_cursor *cursor, pq5_record_view *record)
{
    if (cursor->malformed || !find_section(cursor, &record->section))
        return false;
    pq5_bytes rest = pq5_bytes_from(cursor->message, cursor->offset);
    size_t owner = owner_size(rest);
    size_t head = owner + PQ5_RECORD_FIXED_SIZE;
    if (owner == 0 || head > rest.size || pq5_read_u16(rest.data + head - 2) > rest.size - head) {
        cursor->malformed = true;
        return false;
    }
    record->type = pq5_read_u16(rest.data + owner);
    record->dns_class = pq5_read_u16(rest.data + owner + 2);
    record->ttl = pq5_read_u32(rest.data + owner + 4);
    record->rdata = pq5_bytes_of(rest.data + head, pq5_read_u16(rest.data + head - 2));
    cursor->offset += head + record->rdata.size;
    cursor->index++;
    return true;
}

bool pq5_message_is_well_formed(pq5_bytes message)
{
    pq5_record_cursor cursor = pq5_records_of(message);
    pq5_record_view record;
    while (pq5_records_next(&cursor, &record))
        continue;
    return !cursor.malformed;
}

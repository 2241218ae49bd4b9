#include "authority/net/query.h"

#include "authority/zone/type.h"
#include "dns/edns.h"

#define DO_BIT 0x8000
#define VERSION_MASK 0xff0000

static bool options_are_well_formed(pq5_bytes options)
{
    while (options.size >= 4 && pq5_read_u16(options.data + 2) <= options.size - 4)
        options = pq5_bytes_from(options, 4U + pq5_read_u16(options.data + 2));
    return options.size == 0;
}

/* RFC 6891 section 6.1. Even a faulty OPT record earns one in the reply (section 7). */
static bool read_edns(const pq5_record_view *opt, pq5_query *query)
{
    if (query->has_edns || opt->section != PQ5_SECTION_ADDITIONAL)
        return false;
    query->has_edns = true;
    query->udp_size = opt->dns_class > PQ5_PLAIN_UDP_SIZE ? opt->dns_class : PQ5_PLAIN_UDP_SIZE;
    query->dnssec_ok = opt->ttl & DO_BIT;
    if (opt->ttl & VERSION_MASK)
        query->error = PQ5_QUERY_BADVERS;
    else if (options_are_well_formed(opt->rdata))
        query->options = opt->rdata;
    else
        return false;
    return true;
}

pq5_record_cursor pq5_records_past_questions(pq5_bytes message)
{
    size_t at = PQ5_HEADER_SIZE;
    for (size_t left = pq5_read_u16(message.data + PQ5_QDCOUNT_OFFSET);
         left > 0 && at <= message.size; left--) {
        while (at < message.size && message.data[at] > 0 && message.data[at] < PQ5_POINTER_MARK)
            at += 1U + message.data[at];
        at += (at < message.size && message.data[at] > 0 ? 2 : 1) + PQ5_TYPE_AND_CLASS_SIZE;
    }
    return (pq5_record_cursor){.message = message, .offset = at, .malformed = at > message.size};
}

static bool read_sections(pq5_bytes message, pq5_query *query)
{
    pq5_bytes question = pq5_message_question(message);
    bool ok = question.size > 0;
    if (ok) {
        query->name = pq5_question_name(question);
        query->type = pq5_read_u16(question.data + query->name.size);
        query->dns_class = pq5_read_u16(question.data + query->name.size + 2);
    }
    pq5_record_cursor cursor = pq5_records_past_questions(message);
    pq5_record_view record;
    for (size_t owner = cursor.offset; pq5_records_next(&cursor, &record); owner = cursor.offset) {
        if (record.type == PQ5_TYPE_OPT)
            ok &= read_edns(&record, query) && message.data[owner] == 0;
    }
    return ok && !cursor.malformed && cursor.offset == message.size;
}

/* A denial of a meta-type would be a signed statement about data that no zone can hold. */
static unsigned error_for_type(uint16_t type)
{
    switch (type) {
    case LDNS_RR_TYPE_ANY:
    case LDNS_RR_TYPE_AXFR:
    case LDNS_RR_TYPE_IXFR:
        return 0;
    case LDNS_RR_TYPE_MAILA:
    case LDNS_RR_TYPE_MAILB:
    case LDNS_RR_TYPE_TKEY:
        return LDNS_RCODE_NOTIMPL;
    default:
        return pq5_type_is_data(type) ? 0 : LDNS_RCODE_FORMERR;
    }
}

bool pq5_query_parse(pq5_bytes message, pq5_query *query)
{
    if (message.size < PQ5_HEADER_SIZE || (pq5_message_flags(message) & PQ5_FLAG_QR))
        return false;
    *query = (pq5_query){.id = pq5_read_u16(message.data),
                         .flags = pq5_message_flags(message),
                         .udp_size = PQ5_PLAIN_UDP_SIZE};
    if (!read_sections(message, query))
        query->error = LDNS_RCODE_FORMERR;
    else if (!query->error)
        query->error = error_for_type(query->type);
    if (query->flags & PQ5_OPCODE_MASK)
        query->error = LDNS_RCODE_NOTIMPL;
    return true;
}

size_t pq5_query_udp_limit(const pq5_query *query)
{
    return query->udp_size < PQ5_SERVER_UDP_SIZE ? query->udp_size : PQ5_SERVER_UDP_SIZE;
}

void pq5_query_put_opt(pq5_packet *packet, const pq5_query *query, unsigned rcode)
{
    if (query->has_edns)
        pq5_edns_put(packet, &(pq5_edns){.udp_size = PQ5_SERVER_UDP_SIZE,
                                         .extended_rcode = (uint8_t)(rcode >> 4),
                                         .dnssec_ok = query->dnssec_ok});
}

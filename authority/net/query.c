#include "authority/net/query.h"

#include "dns/edns.h"

#include <ldns/ldns.h>

static bool options_are_well_formed(pq5_bytes options)
{
    while (options.size >= 4 && pq5_read_u16(options.data + 2) <= options.size - 4)
        options = pq5_bytes_from(options, 4U + pq5_read_u16(options.data + 2));
    return options.size == 0;
}

/* RFC 6891 section 6.1. */
static bool read_edns(pq5_bytes message, pq5_query *query)
{
    pq5_edns edns;
    if (query->has_edns || !pq5_edns_read(message, &edns))
        return false;
    query->has_edns = true;
    query->udp_size = edns.udp_size;
    query->dnssec_ok = edns.dnssec_ok;
    if (edns.version != 0)
        query->error = PQ5_QUERY_BADVERS;
    else if (options_are_well_formed(edns.options))
        query->options = edns.options;
    else
        return false;
    return true;
}

static bool read_sections(pq5_bytes message, pq5_query *query)
{
    pq5_bytes question = pq5_message_question(message);
    if (question.size == 0)
        return false;
    query->name = pq5_bytes_of(question.data, question.size - 4);
    query->type = pq5_read_u16(question.data + query->name.size);
    query->dns_class = pq5_read_u16(question.data + query->name.size + 2);

    pq5_record_cursor cursor = pq5_records_of(message);
    pq5_record_view record;
    for (size_t owner = cursor.offset; pq5_records_next(&cursor, &record); owner = cursor.offset) {
        if (record.type == PQ5_TYPE_OPT && (record.section != PQ5_SECTION_ADDITIONAL ||
                                            !read_edns(message, query) || message.data[owner] != 0))
            return false;
    }
    return !cursor.malformed && cursor.offset == message.size;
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

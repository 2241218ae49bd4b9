#include "transport/arrf/wire.h"

#include "crypto/digest.h"

#define VERSION 1
#define CLASS_IN 1

#define REQUEST_SIZE (1 + 4 + 2 + PQ5_ARRF_COOKIE_SIZE)
#define STATUS_SIZE (1 + 1 + PQ5_ARRF_COOKIE_SIZE)
#define LAYOUT_SIZE (2 + 2 + PQ5_ARRF_DIGEST_SIZE)
#define OVERHEAD                                                                                   \
    (PQ5_HEADER_SIZE + 1 + PQ5_RECORD_FIXED_SIZE + LAYOUT_SIZE + PQ5_OPT_SIZE +                    \
     PQ5_OPTION_HEADER_SIZE + STATUS_SIZE)

_Static_assert(STATUS_SIZE <= REQUEST_SIZE, "a refusal must not be larger than its query");

bool pq5_arrf_add_request(pq5_packet *query, const pq5_arrf_request *request)
{
    uint8_t value[REQUEST_SIZE] = {VERSION};
    pq5_write_u32(value + 1, request->transfer);
    pq5_write_u16(value + 5, request->index);
    memcpy(value + 7, request->cookie.bytes, PQ5_ARRF_COOKIE_SIZE);
    return pq5_edns_add_option(query, PQ5_ARRF_OPTION, pq5_bytes_of(value, sizeof value));
}

static const uint8_t *find_value(pq5_bytes options, size_t size)
{
    pq5_bytes value;
    bool found = pq5_edns_find_option(options, PQ5_ARRF_OPTION, &value);
    return found && value.size == size && value.data[0] == VERSION ? value.data : NULL;
}

bool pq5_arrf_read_request(pq5_bytes options, pq5_arrf_request *request)
{
    const uint8_t *value = find_value(options, REQUEST_SIZE);
    if (!value)
        return false;
    request->transfer = pq5_read_u32(value + 1);
    request->index = pq5_read_u16(value + 5);
    memcpy(request->cookie.bytes, value + 7, PQ5_ARRF_COOKIE_SIZE);
    return true;
}

static void put_fragment(pq5_packet *packet, const pq5_arrf_reply *reply)
{
    uint8_t layout[LAYOUT_SIZE];
    pq5_write_u16(layout, reply->layout.size);
    pq5_write_u16(layout + 2, reply->layout.stride);
    memcpy(layout + 4, reply->layout.digest, PQ5_ARRF_DIGEST_SIZE);
    pq5_record_view record = {.section = PQ5_SECTION_ANSWER,
                              .type = PQ5_TYPE_RRFRAG,
                              .dns_class = CLASS_IN,
                              .ttl = (uint32_t)reply->index * reply->layout.stride,
                              .rdata = pq5_bytes_of(layout, sizeof layout)};
    pq5_packet_put_root_record(packet, &record);
    size_t data_offset = packet->size;
    pq5_packet_put(packet, reply->data);
    if (!packet->overflow)
        pq5_write_u16(packet->data + data_offset - LAYOUT_SIZE - 2,
                      (uint16_t)(LAYOUT_SIZE + reply->data.size));
}

void pq5_arrf_write_reply(pq5_packet *packet, pq5_bytes query, uint16_t udp_size,
                          const pq5_arrf_reply *reply)
{
    pq5_packet_start_response(packet, query, PQ5_FLAG_TC);
    if (reply->status == PQ5_ARRF_FRAGMENT)
        put_fragment(packet, reply);

    pq5_edns asked;
    bool dnssec_ok = pq5_edns_read(query, &asked) && asked.dnssec_ok;
    pq5_edns_put(packet, &(pq5_edns){.udp_size = udp_size, .dnssec_ok = dnssec_ok});
    uint8_t value[STATUS_SIZE] = {VERSION, (uint8_t)reply->status};
    memcpy(value + 2, reply->cookie.bytes, PQ5_ARRF_COOKIE_SIZE);
    if (!pq5_edns_add_option(packet, PQ5_ARRF_OPTION, pq5_bytes_of(value, sizeof value)))
        packet->overflow = true;
}

static bool find_fragment(pq5_bytes datagram, pq5_record_view *record)
{
    pq5_record_cursor cursor = pq5_records_of(datagram);
    return pq5_records_next(&cursor, record) && record->type == PQ5_TYPE_RRFRAG;
}

static bool read_fragment(pq5_bytes datagram, pq5_arrf_reply *reply)
{
    pq5_record_view record;
    if (!find_fragment(datagram, &record) || record.rdata.size < LAYOUT_SIZE)
        return false;
    pq5_arrf_layout *layout = &reply->layout;
    layout->size = pq5_read_u16(record.rdata.data);
    layout->stride = pq5_read_u16(record.rdata.data + 2);
    memcpy(layout->digest, record.rdata.data + 4, PQ5_ARRF_DIGEST_SIZE);
    if (layout->stride < PQ5_ARRF_MIN_STRIDE || layout->stride >= layout->size ||
        record.ttl >= layout->size || record.ttl % layout->stride != 0)
        return false;
    reply->index = (uint16_t)(record.ttl / layout->stride);
    reply->data = pq5_bytes_from(record.rdata, LAYOUT_SIZE);
    return reply->data.size == pq5_arrf_fragment_size(layout, reply->index);
}

bool pq5_arrf_read_reply(pq5_bytes datagram, pq5_arrf_reply *reply)
{
    pq5_edns edns;
    if (!pq5_edns_read(datagram, &edns) || (pq5_message_flags(datagram) & PQ5_RCODE_MASK))
        return false;
    const uint8_t *value = find_value(edns.options, STATUS_SIZE);
    if (!value || value[1] > PQ5_ARRF_BAD_COOKIE)
        return false;
    *reply = (pq5_arrf_reply){.status = (pq5_arrf_status)value[1]};
    memcpy(reply->cookie.bytes, value + 2, PQ5_ARRF_COOKIE_SIZE);
    return reply->status != PQ5_ARRF_FRAGMENT || read_fragment(datagram, reply);
}

bool pq5_arrf_holds_fragment(pq5_bytes datagram)
{
    static const uint8_t root_and_type[] = {0, PQ5_TYPE_RRFRAG >> 8, PQ5_TYPE_RRFRAG & 0xff};
    pq5_record_cursor cursor = pq5_records_of(datagram);
    return !cursor.malformed && datagram.size - cursor.offset >= sizeof root_and_type &&
           memcmp(datagram.data + cursor.offset, root_and_type, sizeof root_and_type) == 0;
}

uint16_t pq5_arrf_stride(size_t datagram_size, pq5_bytes question)
{
    return (uint16_t)(datagram_size - OVERHEAD - question.size);
}

size_t pq5_arrf_datagram_size(const pq5_arrf_layout *layout, pq5_bytes question)
{
    return layout->stride + OVERHEAD + question.size;
}

size_t pq5_arrf_fragment_count(const pq5_arrf_layout *layout)
{
    return ((size_t)layout->size + layout->stride - 1) / layout->stride;
}

size_t pq5_arrf_fragment_size(const pq5_arrf_layout *layout, size_t index)
{
    size_t rest = layout->size - index * layout->stride;
    return rest < layout->stride ? rest : layout->stride;
}

void pq5_arrf_digest(pq5_bytes answer, uint8_t digest[PQ5_ARRF_DIGEST_SIZE])
{
    uint8_t full[PQ5_SHA256_SIZE];
    pq5_sha256(&answer, 1, full);
    memcpy(digest, full, PQ5_ARRF_DIGEST_SIZE);
}

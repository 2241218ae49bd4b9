#include "dns/packet.h"

void pq5_packet_put(pq5_packet *packet, pq5_bytes bytes)
{
    if (bytes.size > packet->capacity - packet->size)
        packet->overflow = true;
    if (packet->overflow || bytes.size == 0)
        return;
    memcpy(packet->data + packet->size, bytes.data, bytes.size);
    packet->size += bytes.size;
}

void pq5_packet_put_u16(pq5_packet *packet, uint16_t value)
{
    uint8_t big_endian[2];
    pq5_write_u16(big_endian, value);
    pq5_packet_put(packet, pq5_bytes_of(big_endian, sizeof big_endian));
}

void pq5_packet_put_u32(pq5_packet *packet, uint32_t value)
{
    pq5_packet_put_u16(packet, (uint16_t)(value >> 16));
    pq5_packet_put_u16(packet, (uint16_t)value);
}

void pq5_packet_start_response(pq5_packet *packet, pq5_bytes query, uint16_t flags)
{
    pq5_bytes question = pq5_message_question(query);
    uint8_t header[PQ5_HEADER_SIZE] = {query.data[0], query.data[1]};
    uint16_t echoed = pq5_message_flags(query) & (PQ5_FLAG_RD | PQ5_FLAG_CD);
    pq5_write_u16(header + 2, PQ5_FLAG_QR | echoed | flags);
    pq5_write_u16(header + PQ5_QDCOUNT_OFFSET, question.size != 0);
    pq5_packet_put(packet, pq5_bytes_of(header, sizeof header));
    pq5_packet_put(packet, question);
}

void pq5_packet_put_root_record(pq5_packet *packet, const pq5_record_view *record)
{
    pq5_packet_put(packet, pq5_bytes_of("", 1));
    pq5_packet_put_u16(packet, record->type);
    pq5_packet_put_u16(packet, record->dns_class);
    pq5_packet_put_u32(packet, record->ttl);
    pq5_packet_put_u16(packet, (uint16_t)record->rdata.size);
    pq5_packet_put(packet, record->rdata);
    if (packet->overflow)
        return;
    uint8_t *count = packet->data + pq5_count_offset(record->section);
    pq5_write_u16(count, pq5_read_u16(count) + 1);
}

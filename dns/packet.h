/* Writing a DNS message into a buffer of fixed size. */
#ifndef PQ5_DNS_PACKET_H
#define PQ5_DNS_PACKET_H

#include "dns/message.h"

/* A write that does not fit is skipped and sets `overflow`. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
    bool overflow;
} pq5_packet;

static inline pq5_bytes pq5_packet_bytes(const pq5_packet *packet)
{
    return pq5_bytes_of(packet->data, packet->size);
}

void pq5_packet_put(pq5_packet *packet, pq5_bytes bytes);
void pq5_packet_put_u16(pq5_packet *packet, uint16_t value);
void pq5_packet_put_u32(pq5_packet *packet, uint32_t value);

/* Starts a response with the query's ID and question, and no records yet. */
void pq5_packet_start_response(pq5_packet *packet, pq5_bytes query, uint16_t flags);

/* Adds a record owned by the root. Sections are written in order. */
void pq5_packet_put_root_record(pq5_packet *packet, const pq5_record_view *record);

#endif

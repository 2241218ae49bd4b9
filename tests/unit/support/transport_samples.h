/* Queries and answers for the tests and fuzz targets of the transport. */
#ifndef PQ5_TESTS_UNIT_SUPPORT_TRANSPORT_SAMPLES_H
#define PQ5_TESTS_UNIT_SUPPORT_TRANSPORT_SAMPLES_H

#include "transport/arrf/fragmenter.h"

#define SAMPLE_QUESTION pq5_bytes_of("\3www\7example\0\0\1\0\1", 17)
#define SAMPLE_UDP_SIZE 1232

#define SAMPLE_PACKET(name, size)                                                                  \
    uint8_t name##_storage[size];                                                                  \
    pq5_packet name = {.data = name##_storage, .capacity = (size)}

static inline void sample_query(pq5_packet *packet, pq5_bytes question, uint16_t udp_size)
{
    pq5_packet_put(packet, pq5_bytes_of("\0\0\0\0\0\1\0\0\0\0\0\0", PQ5_HEADER_SIZE));
    pq5_packet_put(packet, question);
    pq5_edns_put(packet, &(pq5_edns){.udp_size = udp_size, .dnssec_ok = true});
}

/* A record whose data starts with `covered`, as an RRSIG's does. */
static inline void sample_record(pq5_packet *packet, pq5_section section, uint16_t type,
                                 uint16_t covered, size_t size)
{
    static uint8_t rdata[PQ5_MESSAGE_MAX_SIZE];
    static size_t filled;
    for (; filled < size; filled++)
        rdata[filled] = (uint8_t)(filled + filled / 251);
    pq5_write_u16(rdata, covered);
    pq5_packet_put_root_record(packet, &(pq5_record_view){.section = section,
                                                          .type = type,
                                                          .dns_class = 1,
                                                          .rdata = pq5_bytes_of(rdata, size)});
}

/* An answer of exactly this size. Versions differ in their content. */
static inline void sample_answer(pq5_packet *packet, pq5_bytes query, size_t size, uint16_t version)
{
    pq5_packet_start_response(packet, query, 0);
    sample_record(packet, PQ5_SECTION_ANSWER, 16, version, size - packet->size - 2 * PQ5_OPT_SIZE);
    pq5_edns_put(packet, &(pq5_edns){.udp_size = SAMPLE_UDP_SIZE});
}

#endif

#include "dns/edns.h"

#define DO_BIT 0x8000
#define CLASS_BEFORE_RDATA 8
#define RDLENGTH_BEFORE_RDATA 2

bool pq5_edns_read(pq5_bytes message, pq5_edns *edns)
{
    pq5_record_cursor cursor = pq5_records_of(message);
    pq5_record_view record;
    while (pq5_records_next(&cursor, &record)) {
        if (record.type != PQ5_TYPE_OPT || record.section != PQ5_SECTION_ADDITIONAL)
            continue;
        *edns = (pq5_edns){
            .udp_size =
                record.dns_class > PQ5_PLAIN_UDP_SIZE ? record.dns_class : PQ5_PLAIN_UDP_SIZE,
            .extended_rcode = (uint8_t)(record.ttl >> 24),
            .version = (uint8_t)(record.ttl >> 16),
            .dnssec_ok = record.ttl & DO_BIT,
            .options = record.rdata,
        };
        return true;
    }
    return false;
}

bool pq5_edns_find_option(pq5_bytes options, uint16_t code, pq5_bytes *value)
{
    while (options.size >= PQ5_OPTION_HEADER_SIZE) {
        size_t size = pq5_read_u16(options.data + 2);
        if (size > options.size - PQ5_OPTION_HEADER_SIZE)
            return false;
        if (pq5_read_u16(options.data) == code) {
            *value = pq5_bytes_of(options.data + PQ5_OPTION_HEADER_SIZE, size);
            return true;
        }
        options = pq5_bytes_from(options, PQ5_OPTION_HEADER_SIZE + size);
    }
    return false;
}

void pq5_edns_put(pq5_packet *packet, const pq5_edns *edns)
{
    pq5_record_view record = {
        .section = PQ5_SECTION_ADDITIONAL,
        .type = PQ5_TYPE_OPT,
        .dns_class = edns->udp_size,
        .ttl = (uint32_t)edns->extended_rcode << 24 | (uint32_t)edns->version << 16 |
               (edns->dnssec_ok ? DO_BIT : 0),
        .rdata = edns->options,
    };
    pq5_packet_put_root_record(packet, &record);
}

/* Where the options start, or 0 unless they end the message. */
static size_t final_options_offset(const pq5_packet *packet)
{
    pq5_edns edns;
    if (packet->overflow || !pq5_edns_read(pq5_packet_bytes(packet), &edns))
        return 0;
    size_t offset = (size_t)(edns.options.data - packet->data);
    return offset + edns.options.size == packet->size ? offset : 0;
}

static void update_rdlength(pq5_packet *packet, size_t options_offset)
{
    pq5_write_u16(packet->data + options_offset - RDLENGTH_BEFORE_RDATA,
                  (uint16_t)(packet->size - options_offset));
}

bool pq5_edns_add_option(pq5_packet *packet, uint16_t code, pq5_bytes value)
{
    size_t offset = final_options_offset(packet);
    size_t new_size = packet->size + PQ5_OPTION_HEADER_SIZE + value.size;
    if (offset == 0 || new_size > packet->capacity || new_size > PQ5_MESSAGE_MAX_SIZE)
        return false;
    pq5_packet_put_u16(packet, code);
    pq5_packet_put_u16(packet, (uint16_t)value.size);
    pq5_packet_put(packet, value);
    update_rdlength(packet, offset);
    return true;
}

bool pq5_edns_remove_option(pq5_packet *packet, uint16_t code)
{
    size_t offset = final_options_offset(packet);
    pq5_bytes value;
    if (offset == 0 ||
        !pq5_edns_find_option(pq5_bytes_from(pq5_packet_bytes(packet), offset), code, &value))
        return false;
    size_t removed = PQ5_OPTION_HEADER_SIZE + value.size;
    size_t end = (size_t)(value.data - packet->data) + value.size;
    memmove(packet->data + end - removed, packet->data + end, packet->size - end);
    packet->size -= removed;
    update_rdlength(packet, offset);
    return true;
}

bool pq5_edns_set_udp_size(pq5_packet *packet, uint16_t udp_size)
{
    size_t offset = final_options_offset(packet);
    if (offset != 0)
        pq5_write_u16(packet->data + offset - CLASS_BEFORE_RDATA, udp_size);
    return offset != 0;
}

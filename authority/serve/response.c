#include "authority/serve/response.h"

#include "dns/edns.h"

#define POINTER_MARK 0xc000
#define MAX_POINTER 0x3fff
#define FIRST_COUNT_OFFSET 6

static size_t opt_size(const pq5_query *query)
{
    return query->has_edns ? PQ5_OPT_SIZE : 0;
}

static void add_target(pq5_response *response, pq5_bytes name, size_t offset)
{
    if (offset > MAX_POINTER || response->target_count == PQ5_COMPRESSION_TARGETS)
        return;
    response->targets[response->target_count].name = name;
    response->targets[response->target_count++].offset = (uint16_t)offset;
}

void pq5_response_start(pq5_response *response, pq5_packet room, pq5_bytes message,
                        const pq5_query *query)
{
    memset(response, 0, offsetof(pq5_response, targets));
    response->query = query;
    response->packet = room;
    response->packet.capacity -= opt_size(query);
    pq5_packet_start_response(&response->packet, message, 0);
    for (pq5_bytes name = query->name; name.size > 1; name = pq5_dname_parent(name))
        add_target(response, name, PQ5_HEADER_SIZE + query->name.size - name.size);
}

pq5_bytes pq5_response_finish(pq5_response *response)
{
    pq5_packet *packet = &response->packet;
    pq5_write_u16(packet->data + 2, pq5_read_u16(packet->data + 2) | response->flags);
    for (size_t i = 0; i < PQ5_COUNT_OF(response->counts); i++)
        pq5_write_u16(packet->data + FIRST_COUNT_OFFSET + 2 * i, response->counts[i]);
    packet->capacity += opt_size(response->query);
    pq5_query_put_opt(packet, response->query, 0);
    return pq5_packet_bytes(packet);
}

static bool put_pointer(pq5_response *response, pq5_bytes name)
{
    for (size_t i = 0; i < response->target_count; i++) {
        if (response->targets[i].name.size == name.size &&
            pq5_dname_equal(response->targets[i].name, name)) {
            pq5_packet_put_u16(&response->packet, POINTER_MARK | response->targets[i].offset);
            return true;
        }
    }
    return false;
}

static void put_name(pq5_response *response, pq5_bytes name)
{
    for (; name.size > 1; name = pq5_dname_parent(name)) {
        if (put_pointer(response, name))
            return;
        add_target(response, name, response->packet.size);
        pq5_packet_put(&response->packet, pq5_bytes_of(name.data, 1U + name.data[0]));
    }
    pq5_packet_put(&response->packet, name);
}

/* The common ones of the types that allow it (RFC 3597 section 4). */
static bool compresses_rdata(uint16_t type)
{
    return type == LDNS_RR_TYPE_NS || type == LDNS_RR_TYPE_CNAME || type == LDNS_RR_TYPE_SOA ||
           type == LDNS_RR_TYPE_PTR || type == LDNS_RR_TYPE_MX;
}

static void put_rdata(pq5_response *response, const pq5_record *record)
{
    pq5_field_walk walk = {.rest = pq5_record_rdata(record)};
    if (compresses_rdata(record->type))
        walk.fields = pq5_type_fields(record->type);
    while (walk.fields && pq5_field_next(&walk)) {
        if (walk.kind == PQ5_FIELD_NAME)
            put_name(response, walk.value);
        else
            pq5_packet_put(&response->packet, walk.value);
    }
    pq5_packet_put(&response->packet, walk.rest);
}

void pq5_response_add(pq5_response *response, const pq5_record *record)
{
    pq5_packet *packet = &response->packet;
    put_name(response, pq5_record_owner(record));
    pq5_packet_put_u16(packet, record->type);
    pq5_packet_put_u16(packet, LDNS_RR_CLASS_IN);
    pq5_packet_put_u32(packet, record->ttl);
    pq5_packet_put_u16(packet, 0);
    size_t start = packet->size;
    put_rdata(response, record);
    if (packet->overflow)
        return;
    pq5_write_u16(packet->data + start - 2, (uint16_t)(packet->size - start));
    response->counts[response->section]++;
}

void pq5_response_add_rrset(pq5_response *response, pq5_bytes owner, pq5_rrset rrset,
                            uint32_t max_ttl)
{
    size_t count = rrset.count + (response->query->dnssec_ok ? rrset.signature_count : 0);
    for (size_t i = 0; i < count && !response->packet.overflow; i++) {
        const pq5_record *stored = &rrset.records[i];
        uint32_t ttl = stored->ttl < max_ttl ? stored->ttl : max_ttl;
        pq5_record record = pq5_record_of(owner, stored->type, ttl, pq5_record_rdata(stored));
        pq5_response_add(response, &record);
    }
}

bool pq5_response_offer_rrset(pq5_response *response, pq5_bytes owner, pq5_rrset rrset)
{
    pq5_packet packet = response->packet;
    size_t target_count = response->target_count;
    uint16_t count = response->counts[response->section];
    pq5_response_add_rrset(response, owner, rrset, UINT32_MAX);
    if (!response->packet.overflow)
        return true;
    response->packet = packet;
    response->target_count = target_count;
    response->counts[response->section] = count;
    return false;
}

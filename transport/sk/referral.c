#include "transport/sk/referral.h"

#include "dns/dname.h"
#include "dns/packet.h"
#include "dns/record_type.h"

#define POINTER_MASK 0x3fff

/* The name at this offset, which may be compressed (RFC 1035 section 4.1.4). Empty if malformed. */
static pq5_bytes expand_name(pq5_bytes message, size_t at, pq5_packet name)
{
    for (size_t limit = at; at + 1 < message.size && !name.overflow;) {
        size_t length = message.data[at];
        if (length >= PQ5_POINTER_MARK) {
            at = pq5_read_u16(message.data + at) & POINTER_MASK;
            if (at >= limit)
                break;
            limit = at;
            continue;
        }
        if (length >= message.size - at)
            break;
        pq5_packet_put(&name, pq5_bytes_of(message.data + at, 1 + length));
        if (length == 0)
            return pq5_bytes_of(name.data, pq5_dname_measure(pq5_packet_bytes(&name)));
        at += 1 + length;
    }
    return (pq5_bytes){0};
}

pq5_sk_referral pq5_sk_referral_of(pq5_bytes reply)
{
    pq5_record_cursor cursor = pq5_records_of(reply);
    size_t owner_offset = cursor.offset;
    pq5_record_view first;
    if (!pq5_records_next(&cursor, &first) || first.section != PQ5_SECTION_AUTHORITY ||
        first.type != PQ5_TYPE_NS || (pq5_message_flags(reply) & (PQ5_FLAG_AA | PQ5_RCODE_MASK)))
        return (pq5_sk_referral){0};
    uint8_t storage[PQ5_DNAME_MAX_SIZE];
    pq5_bytes owner =
        expand_name(reply, owner_offset, (pq5_packet){.data = storage, .capacity = sizeof storage});
    pq5_bytes asked = pq5_question_name(pq5_message_question(reply));
    if (owner.size == 0 || !pq5_dname_is_within(asked, owner))
        return (pq5_sk_referral){0};
    return (pq5_sk_referral){pq5_bytes_from(asked, asked.size - owner.size), first.ttl};
}

#include "authority/net/responder.h"

void pq5_reply_empty(const pq5_request *request, pq5_reply reply, uint16_t flags, unsigned rcode)
{
    uint8_t storage[PQ5_PLAIN_UDP_SIZE];
    pq5_packet packet = {.data = storage, .capacity = sizeof storage};
    flags |= (request->query.flags & PQ5_OPCODE_MASK) | (rcode & PQ5_RCODE_MASK);
    pq5_packet_start_response(&packet, request->message, flags);
    pq5_query_put_opt(&packet, &request->query, rcode);
    reply.deliver(reply.context, pq5_packet_bytes(&packet));
}

#include "authority/arrf/whole_answer.h"

#include <ldns/ldns.h>

static void on_answer(void *context, pq5_bytes answer);

static void ask(pq5_whole_answer_fetch *fetch)
{
    if (!pq5_query_parse(fetch->request.message, &fetch->request.query))
        fetch->request.query.error = LDNS_RCODE_FORMERR;
    fetch->source->respond(fetch->source, &fetch->request, (pq5_reply){on_answer, fetch});
}

static void ask_for_largest_datagram(pq5_whole_answer_fetch *fetch)
{
    pq5_packet query = {fetch->query, fetch->request.message.size, sizeof fetch->query, false};
    (void)pq5_edns_set_udp_size(&query, PQ5_MESSAGE_MAX_SIZE);
    fetch->request.over_tcp = false;
    fetch->last_attempt = true;
    ask(fetch);
}

static void on_answer(void *context, pq5_bytes answer)
{
    pq5_whole_answer_fetch *fetch = context;
    bool may_retry = answer.size >= PQ5_HEADER_SIZE && !fetch->last_attempt;
    uint16_t flags = may_retry ? pq5_message_flags(answer) : 0;
    if (!fetch->request.over_tcp && (flags & PQ5_FLAG_TC)) {
        fetch->request.over_tcp = true;
        ask(fetch);
    } else if (fetch->request.over_tcp && (flags & PQ5_RCODE_MASK) == LDNS_RCODE_SERVFAIL) {
        ask_for_largest_datagram(fetch);
    } else {
        fetch->reply.deliver(fetch->reply.context, answer);
    }
}

void pq5_fetch_whole_answer(pq5_whole_answer_fetch *fetch, pq5_responder *source,
                            const pq5_request *request, pq5_reply reply)
{
    *fetch = (pq5_whole_answer_fetch){.source = source, .request = *request, .reply = reply};
    memcpy(fetch->query, request->message.data, request->message.size);
    fetch->request.message.data = fetch->query;
    ask(fetch);
}

/* Sends the server's parser and ARRF responder one query, and then the same with the cookie that
 * it earned. After three bytes of settings, the input is the query or a list of edits to a good
 * one. */
#include <assert.h>
#include <stdlib.h>

#include "authority/arrf/responder.h"
#include "tests/unit/support/transport_samples.h"

#define SETTINGS_SIZE 3
enum {
    EDITS = 1,
    SOURCE_TRUNCATES = 2,
    SOURCE_HAS_NO_TCP = 4,
    SOURCE_IS_SILENT = 8
};

static struct {
    unsigned settings;
    size_t answer_size;
    const pq5_request *request;
    int deliveries;
    bool has_cookie;
    pq5_arrf_cookie cookie;
} run;

static void answer_from_source(pq5_responder *self, const pq5_request *request, pq5_reply reply)
{
    (void)self;
    SAMPLE_PACKET(answer, 8192);
    if (request->query.error) {
        pq5_reply_empty(request, reply, 0, request->query.error);
    } else if ((run.settings & SOURCE_TRUNCATES) && !request->over_tcp) {
        pq5_reply_empty(request, reply, PQ5_FLAG_TC, 0);
    } else if ((run.settings & SOURCE_HAS_NO_TCP) && request->over_tcp) {
        pq5_reply_empty(request, reply, 0, 2);
    } else {
        if (!(run.settings & SOURCE_IS_SILENT))
            sample_answer(&answer, request->message, run.answer_size, 0);
        reply.deliver(reply.context, pq5_packet_bytes(&answer));
    }
}

static void check_reply(void *context, pq5_bytes datagram)
{
    (void)context;
    run.deliveries++;
    assert(datagram.size == 0 || pq5_read_u16(datagram.data) == run.request->query.id);
    pq5_arrf_reply reply;
    if (!pq5_arrf_read_reply(datagram, &reply))
        return;
    assert(datagram.size <= pq5_query_udp_limit(&run.request->query));
    assert(reply.status == PQ5_ARRF_FRAGMENT || datagram.size <= run.request->message.size);
    assert(reply.status != PQ5_ARRF_FRAGMENT || reply.index == 0 || run.has_cookie);
    run.has_cookie = true;
    run.cookie = reply.cookie;
}

static void ask(pq5_responder *responder, pq5_bytes query)
{
    uint8_t *copy = memcpy(malloc(query.size + !query.size), query.data, query.size);
    pq5_request request = {.message = pq5_bytes_of(copy, query.size), .client.ss_family = AF_INET};
    if (pq5_query_parse(request.message, &request.query)) {
        run.request = &request;
        run.deliveries = 0;
        responder->respond(responder, &request, (pq5_reply){check_reply, NULL});
        run.request = NULL;
        assert(run.deliveries == 1);
    }
    free(copy);
}

static void make_query(pq5_packet *query, pq5_bytes input)
{
    if (!(run.settings & EDITS)) {
        pq5_packet_put(query, input);
        return;
    }
    sample_query(query, SAMPLE_QUESTION, SAMPLE_UDP_SIZE);
    (void)pq5_arrf_add_request(query, &(pq5_arrf_request){0});
    for (size_t i = 0; i + 1 < input.size; i += 2)
        query->data[input.data[i] % query->size] = input.data[i + 1];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < SETTINGS_SIZE)
        return 0;
    pq5_responder source = {.respond = answer_from_source};
    pq5_responder *responder = pq5_arrf_responder_create(&source, 1, 4000);
    run.settings = data[0];
    run.answer_size = 300 + pq5_read_u16(data + 1) % 7000;
    run.has_cookie = false;
    SAMPLE_PACKET(query, 4096);
    make_query(&query, pq5_bytes_of(data + SETTINGS_SIZE, size - SETTINGS_SIZE));
    ask(responder, pq5_packet_bytes(&query));

    pq5_edns edns;
    pq5_arrf_request request;
    if (run.has_cookie && pq5_edns_read(pq5_packet_bytes(&query), &edns) &&
        pq5_arrf_read_request(edns.options, &request) &&
        pq5_edns_remove_option(&query, PQ5_ARRF_OPTION)) {
        request.cookie = run.cookie;
        (void)pq5_arrf_add_request(&query, &request);
        ask(responder, pq5_packet_bytes(&query));
    }
    pq5_arrf_responder_destroy(responder);
    return 0;
}

/* The ordinary UDP query: offering ARRF in it, and what follows from its reply. */
#include "config.h"

#include "plugin/transport/exchange.h"
#include "plugin/transport/transfer.h"
#include "util/random.h"
#include "util/regional.h"

static void recall_server(pq5_exchange *exchange)
{
    exchange->arrf.expected_fragments = 1;
    pq5_path *path = pq5_exchange_find_path(exchange);
    if (!path)
        return;
    exchange->arrf.request.cookie = path->arrf.cookie;
    if (pq5_transport_setting(exchange->env, PQ5_ARRF_ONE_TRIP))
        exchange->arrf.expected_fragments = pq5_path_expected_fragments(
            path, pq5_exchange_question(exchange), pq5_exchange_wire_question(exchange));
    pq5_exchange_release_path(exchange);
}

void pq5_exchange_offer_arrf(struct pq5_exchange *exchange, struct sldns_buffer *packet)
{
    if (!exchange)
        return;
    pq5_transfer_end(exchange);
    exchange->arrf.offered = false;
    if (!exchange->arrf.wanted)
        return;
    struct serviced_query *query = exchange->query;
    size_t size = sldns_buffer_limit(packet);
    const void *copy = regional_alloc_init(query->region, sldns_buffer_begin(packet), size);
    if (!copy || size > PQ5_ARRF_MAX_QUERY_SIZE ||
        sldns_buffer_capacity(packet) < PQ5_ARRF_MAX_QUERY_SIZE)
        return;
    exchange->arrf.query = pq5_bytes_of(copy, size);
    exchange->arrf.request =
        (pq5_arrf_request){.transfer = (uint32_t)ub_random(query->outnet->rnd)};
    recall_server(exchange);

    pq5_packet offer = {
        .data = sldns_buffer_begin(packet), .size = size, .capacity = PQ5_ARRF_MAX_QUERY_SIZE};
    exchange->arrf.offered = pq5_arrf_add_request(&offer, &exchange->arrf.request);
    sldns_buffer_set_limit(packet, offer.size);
}

void pq5_exchange_udp_sent(struct pq5_exchange *exchange)
{
    if (exchange && exchange->arrf.offered && exchange->arrf.expected_fragments > 1)
        pq5_transfer_request_expected(exchange);
}

static bool rejects_edns(pq5_bytes reply)
{
    unsigned rcode = pq5_message_flags(reply) & PQ5_RCODE_MASK;
    pq5_edns edns;
    return rcode == LDNS_RCODE_FORMERR || rcode == LDNS_RCODE_NOTIMPL ||
           (pq5_edns_read(reply, &edns) && edns.extended_rcode != 0);
}

/* Unbound would drop EDNS, and DNSSEC with it. The option may be all that the server minds. */
static void withdraw_offer(pq5_exchange *exchange)
{
    pq5_path_arrf_rejected(pq5_exchange_claim_path(exchange), pq5_exchange_now(exchange));
    pq5_exchange_release_path(exchange);
    exchange->arrf.wanted = false;
    pq5_exchange_resend(exchange, PQ5_ROUTE_UDP);
}

static void note_small_answer(pq5_exchange *exchange, pq5_bytes reply)
{
    pq5_path *path = exchange->path_known ? pq5_exchange_find_path(exchange) : NULL;
    if (!path)
        return;
    if (pq5_exchange_is_answered_by(exchange, reply)) {
        pq5_size_history_add_small(&path->sizes, pq5_exchange_question(exchange));
        if (exchange->arrf.offered)
            pq5_path_arrf_worked(path);
    }
    pq5_exchange_release_path(exchange);
}

bool pq5_exchange_udp_reply(struct pq5_exchange *exchange, struct sldns_buffer *packet)
{
    if (!exchange)
        return false;
    pq5_bytes reply = pq5_buffer_bytes(packet);
    if (exchange->arrf.offered && rejects_edns(reply)) {
        withdraw_offer(exchange);
        return true;
    }
    /* A fragment must not pass for an answer, even if its TC bit was lost on the way. */
    if (exchange->arrf.offered && pq5_arrf_holds_fragment(reply))
        LDNS_TC_SET(sldns_buffer_begin(packet));
    note_small_answer(exchange, reply);
    return false;
}

static void note_ignored_offer(pq5_exchange *exchange)
{
    pq5_path *path = pq5_exchange_find_path(exchange);
    if (!path)
        return;
    pq5_path_arrf_ignored(path);
    pq5_exchange_release_path(exchange);
}

bool pq5_exchange_truncated(struct pq5_exchange *exchange, struct comm_point *point,
                            struct comm_reply *reply)
{
    if (!exchange)
        return false;
    if (exchange->arrf.offered && pq5_arrf_holds_fragment(pq5_buffer_bytes(point->buffer))) {
        pq5_transfer_receive_map(exchange, point, reply);
        return true;
    }
    if (exchange->arrf.offered)
        note_ignored_offer(exchange);
    pq5_transfer_end(exchange);
    pq5_transport_count(PQ5_COUNT_TRUNCATED);
    exchange->route = PQ5_ROUTE_TCP;
    return pq5_tcp_refuse_if_futile(exchange);
}

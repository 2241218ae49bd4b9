#include "config.h"

#include "plugin/transport/transfer.h"

#include "transport/arrf/reassembler.h"
#include "util/config_file.h"
#include "util/net_help.h"

#define MAX_RESTARTS 2
#define MAX_SECONDS 15
#define MIN_WAIT_MS 100
#define MAX_WAIT_MS 3000
#define QUEUEING_MS 10 /* for each datagram ahead on a link of 1 Mbit/s */

typedef struct {
    pq5_exchange *exchange;
    struct pending *pending; /* NULL if the slot is free */
    uint16_t index;
} request_slot;

typedef struct pq5_transfer {
    pq5_arrf_reassembler reassembler;
    int64_t deadline;
    _Atomic size_t *server_account;
    size_t charged;
    bool asked_after_map;
    uint16_t in_flight, window;
    request_slot slots[];
} pq5_transfer;

static size_t own_size(uint16_t window)
{
    return sizeof(pq5_transfer) + window * sizeof(request_slot);
}

static size_t left_of(size_t limit, size_t used)
{
    return used < limit ? limit - used : 0;
}

/* One server may take half, so that it cannot keep the others from ARRF. */
static size_t memory_left(const pq5_exchange *exchange, size_t used_by_server)
{
    size_t limit = pq5_transport_setting(exchange->env, PQ5_ARRF_MEMORY);
    size_t in_all = left_of(limit, exchange->shared->arrf_memory);
    size_t for_server = left_of(limit / 2, used_by_server);
    return in_all < for_server ? in_all : for_server;
}

static void set_charge(const pq5_exchange *exchange, size_t size)
{
    pq5_transfer *transfer = exchange->arrf.transfer;
    size_t change = size - transfer->charged; /* wraps around for a refund */
    if (change == 0)
        return;
    exchange->shared->arrf_memory += change;
    *transfer->server_account += change;
    transfer->charged = size;
}

static bool begin(pq5_exchange *exchange)
{
    _Atomic size_t *accounts = exchange->shared->arrf_memory_by_server;
    _Atomic size_t *account =
        &accounts[pq5_exchange_server_hash(exchange) % PQ5_ARRF_SERVER_ACCOUNTS];
    uint16_t window = (uint16_t)pq5_transport_setting(exchange->env, PQ5_ARRF_WINDOW);
    size_t size = own_size(window);
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): the size is never 0 */
    pq5_transfer *transfer = size <= memory_left(exchange, *account) ? calloc(1, size) : NULL;
    if (!transfer)
        return false;
    transfer->reassembler.question = pq5_message_question(exchange->arrf.query);
    transfer->reassembler.cookie = exchange->arrf.request.cookie;
    transfer->reassembler.wanted = exchange->arrf.expected_fragments;
    transfer->deadline = pq5_exchange_now(exchange) + MAX_SECONDS;
    transfer->server_account = account;
    transfer->window = window;
    exchange->arrf.transfer = transfer;
    set_charge(exchange, size);
    return true;
}

void pq5_transfer_end(pq5_exchange *exchange)
{
    pq5_transfer *transfer = exchange->arrf.transfer;
    if (!transfer)
        return;
    /* A request without a callback keeps its port until its reply or its timeout, so the reply is
     * not counted as an attack. When Unbound quits, it frees the requests itself. */
    for (size_t i = 0; i < transfer->window && !exchange->query->outnet->want_to_quit; i++) {
        if (transfer->slots[i].pending)
            transfer->slots[i].pending->cb = NULL;
    }
    set_charge(exchange, 0);
    pq5_arrf_release(&transfer->reassembler);
    free(transfer);
    exchange->arrf.transfer = NULL;
}

/* Requests never queue for a port, and go one at a time once half of the ports are in use. */
static bool may_send(const pq5_exchange *exchange)
{
    const pq5_transfer *transfer = exchange->arrf.transfer;
    const struct outside_network *network = exchange->query->outnet;
    size_t in_flight = transfer->in_flight + !transfer->reassembler.has_map;
    size_t half = (size_t)exchange->env->cfg->outgoing_num_ports / 2;
    return network->unused_fds && in_flight < transfer->window &&
           (in_flight == 0 || network->pending->count < half);
}

static int wait_ms(const pq5_exchange *exchange, unsigned tries)
{
    int timeout = exchange->query->last_rtt > MIN_WAIT_MS ? exchange->query->last_rtt : MIN_WAIT_MS;
    timeout = (timeout << (tries - 1) / 2) + (int)exchange->arrf.transfer->in_flight * QUEUEING_MS;
    return timeout < MAX_WAIT_MS ? timeout : MAX_WAIT_MS;
}

static bool send_request(pq5_exchange *exchange, uint16_t index)
{
    pq5_transfer *transfer = exchange->arrf.transfer;
    uint8_t storage[PQ5_ARRF_MAX_QUERY_SIZE];
    pq5_packet packet = {.data = storage, .capacity = sizeof storage};
    pq5_packet_put(&packet, exchange->arrf.query);
    pq5_arrf_request request = {exchange->arrf.request.transfer, index,
                                transfer->reassembler.cookie};
    if (!pq5_arrf_add_request(&packet, &request))
        return false;
    sldns_buffer buffer;
    sldns_buffer_init_frm_data(&buffer, storage, packet.size);

    request_slot *slot = transfer->slots;
    while (slot->pending)
        slot++;
    unsigned tries = transfer->reassembler.fragments[index].tries;
    *slot = (request_slot){.exchange = exchange, .index = index};
    slot->pending = pending_udp_query(exchange->query, &buffer, wait_ms(exchange, tries),
                                      pq5_arrf_fragment_callback, slot);
    exchange->query->busy = 0; /* a failure leaves it set */
    if (!slot->pending)
        return false;
    transfer->in_flight++;
    transfer->asked_after_map |= transfer->reassembler.has_map;
    pq5_transport_count(PQ5_COUNT_ARRF_REQUEST);
    if (tries > 1)
        pq5_transport_count(PQ5_COUNT_ARRF_RETRY);
    return true;
}

static pq5_arrf_progress send_requests(pq5_exchange *exchange)
{
    pq5_transfer *transfer = exchange->arrf.transfer;
    pq5_arrf_reassembler *reassembler = &transfer->reassembler;
    uint16_t index;
    while (may_send(exchange) && pq5_arrf_next_request(reassembler, &index)) {
        if (!send_request(exchange, index) && pq5_arrf_lose(reassembler, index) == PQ5_ARRF_FAILED)
            return PQ5_ARRF_FAILED;
    }
    if (!reassembler->has_map)
        return PQ5_ARRF_INCOMPLETE;
    if (transfer->in_flight == 0)
        return PQ5_ARRF_OVER_BUDGET;
    return pq5_exchange_now(exchange) > transfer->deadline ? PQ5_ARRF_FAILED : PQ5_ARRF_INCOMPLETE;
}

void pq5_transfer_request_expected(pq5_exchange *exchange)
{
    if (begin(exchange))
        (void)send_requests(exchange);
}

static void note_outcome(pq5_exchange *exchange, pq5_arrf_progress outcome)
{
    const pq5_arrf_reassembler *reassembler = &exchange->arrf.transfer->reassembler;
    size_t datagram_size = pq5_arrf_datagram_size(&reassembler->layout, reassembler->question);
    pq5_answer_shape shape;
    bool complete = outcome == PQ5_ARRF_COMPLETE &&
                    pq5_answer_shape_of(pq5_arrf_answer(reassembler), datagram_size, &shape);
    pq5_path *path = pq5_exchange_claim_path(exchange);
    if (reassembler->has_map)
        pq5_path_arrf_spoken(path, datagram_size, &reassembler->cookie);
    if (complete) {
        pq5_path_arrf_worked(path);
        pq5_size_history_add(&path->sizes, pq5_exchange_question(exchange), &shape, true);
    } else if (outcome == PQ5_ARRF_FAILED) {
        pq5_path_arrf_setback(path, pq5_exchange_now(exchange));
    }
    pq5_exchange_release_path(exchange);
}

static void deliver(pq5_exchange *exchange, struct comm_point *point, struct comm_reply *reply)
{
    const pq5_transfer *transfer = exchange->arrf.transfer;
    pq5_bytes answer = pq5_arrf_answer(&transfer->reassembler);
    sldns_buffer_clear(point->buffer);
    sldns_buffer_write(point->buffer, answer.data, answer.size);
    sldns_buffer_flip(point->buffer);
    if (!transfer->asked_after_map)
        pq5_transport_count(PQ5_COUNT_ARRF_ONE_TRIP);
    pq5_transfer_end(exchange);
    exchange->route = PQ5_ROUTE_REASSEMBLED;
    exchange->network->finish(exchange->query, NETEVENT_NOERROR, point, reply);
}

static void fall_back(pq5_exchange *exchange)
{
    pq5_transport_count(PQ5_COUNT_ARRF_FALLBACK);
    pq5_exchange_resend(exchange, PQ5_ROUTE_TCP);
}

static void proceed(pq5_exchange *exchange, pq5_arrf_progress progress, struct comm_point *point,
                    struct comm_reply *reply)
{
    if (progress == PQ5_ARRF_INCOMPLETE)
        progress = send_requests(exchange);
    if (progress == PQ5_ARRF_INCOMPLETE)
        return;
    if (progress == PQ5_ARRF_INCONSISTENT && exchange->arrf.restarts++ == MAX_RESTARTS)
        progress = PQ5_ARRF_FAILED;
    note_outcome(exchange, progress);
    if (progress == PQ5_ARRF_COMPLETE) {
        deliver(exchange, point, reply);
    } else if (progress == PQ5_ARRF_INCONSISTENT) {
        pq5_transport_count(PQ5_COUNT_ARRF_RESTART);
        pq5_exchange_resend(exchange, PQ5_ROUTE_UDP);
    } else {
        fall_back(exchange);
    }
}

static pq5_arrf_progress receive(pq5_exchange *exchange, uint16_t index, sldns_buffer *datagram)
{
    pq5_transfer *transfer = exchange->arrf.transfer;
    pq5_arrf_reassembler *reassembler = &transfer->reassembler;
    size_t budget =
        memory_left(exchange, *transfer->server_account) + pq5_arrf_answer(reassembler).size;
    /* The answer is handed on in the buffer that its last fragment came in. */
    if (budget > sldns_buffer_capacity(datagram))
        budget = sldns_buffer_capacity(datagram);
    pq5_arrf_progress progress =
        pq5_arrf_receive(reassembler, index, pq5_buffer_bytes(datagram), budget);
    set_charge(exchange, own_size(transfer->window) + pq5_arrf_answer(reassembler).size);
    return progress;
}

void pq5_transfer_receive_map(pq5_exchange *exchange, struct comm_point *point,
                              struct comm_reply *reply)
{
    if (exchange->arrf.transfer || begin(exchange))
        proceed(exchange, receive(exchange, 0, point->buffer), point, reply);
    else
        fall_back(exchange);
}

int pq5_arrf_fragment_callback(struct comm_point *point, void *request, int error,
                               struct comm_reply *reply)
{
    request_slot *slot = request;
    pq5_exchange *exchange = slot->exchange;
    pq5_transfer *transfer = exchange->arrf.transfer;
    slot->pending = NULL;
    transfer->in_flight--;
    proceed(exchange,
            error == NETEVENT_NOERROR ? receive(exchange, slot->index, point->buffer)
                                      : pq5_arrf_lose(&transfer->reassembler, slot->index),
            point, reply);
    return 0;
}

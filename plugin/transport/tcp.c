/* TCP, first or after truncation: how long to wait for it, and what its outcome teaches. */
#include "config.h"

#include "plugin/transport/exchange.h"
#include "services/cache/infra.h"
#include "util/config_file.h"
#include "util/net_help.h"
#include "util/timeval_func.h"

/* A brief attempt is shorter than the last of Unbound's five UDP attempts, which takes 16 of its
 * timeouts, of at least 50 ms each. */
#define BRIEF_MIN_MS 750
#define BRIEF_ROUND_TRIPS 4 /* a handshake, then slow start */
#define DEFAULT_ATTEMPTS 5
#define HANDSHAKE_MIN_MS 376 /* what Unbound gives a server that it does not know */

/* Servers whose TCP has failed share connections as if they all served one zone. */
#define SHARE_OF_FAILED_SERVERS 0

/* An answer that may well fit a datagram is not worth a wait for a connection. */
bool pq5_tcp_has_room(const pq5_exchange *exchange)
{
    const struct outside_network *network = exchange->query->outnet;
    return !network->tcp_wait_first && network->num_tcp_busy < network->num_tcp;
}

static void fail(pq5_exchange *exchange, const char *failure)
{
    exchange->tcp.failure = failure;
    exchange->network->finish(exchange->query, NETEVENT_CLOSED, NULL, NULL);
}

bool pq5_tcp_refuse_if_futile(pq5_exchange *exchange)
{
    exchange->tcp.attempt = PQ5_TCP_FULL;
    pq5_path *path = pq5_exchange_find_path(exchange);
    if (path) {
        if (pq5_transport_setting(exchange->env, PQ5_TCP_FIRST))
            exchange->tcp.attempt = pq5_path_tcp_attempt(path, pq5_exchange_question(exchange),
                                                         pq5_exchange_now(exchange));
        if (path->tcp.failed)
            exchange->query->zone_share = SHARE_OF_FAILED_SERVERS;
        pq5_exchange_release_path(exchange);
    }
    if (exchange->query->outnet->num_tcp == 0) {
        pq5_path_tcp_failed(pq5_exchange_claim_path(exchange));
        pq5_exchange_release_path(exchange);
        fail(exchange, "is turned off");
        return true;
    }
    if (exchange->tcp.attempt != PQ5_TCP_FUTILE)
        return false;
    fail(exchange, "timed out");
    return true;
}

bool pq5_tcp_send(pq5_exchange *exchange)
{
    struct serviced_query *query = exchange->query;
    if (exchange->route == PQ5_ROUTE_TCP_FIRST) {
        pq5_transport_count(PQ5_COUNT_TCP_FIRST);
        exchange->tcp.attempt = PQ5_TCP_GUESS;
    } else if (pq5_tcp_refuse_if_futile(exchange)) {
        return true;
    }
    if (!exchange->network->send_tcp(query, query->outnet->udp_buff) &&
        !pq5_exchange_tcp_done(exchange, NULL, NETEVENT_CLOSED))
        fail(exchange, "failed");
    return true;
}

static long brief_ms(const pq5_exchange *exchange)
{
    long brief = (long)BRIEF_ROUND_TRIPS * exchange->query->last_rtt;
    return brief > BRIEF_MIN_MS ? brief : BRIEF_MIN_MS;
}

static long waited_ms(const pq5_exchange *exchange)
{
    const struct serviced_query *query = exchange->query;
    struct timeval waited;
    timeval_subtract(&waited, query->outnet->now_tv, &query->last_sent_time);
    return waited.tv_sec * 1000 + waited.tv_usec / 1000;
}

int pq5_exchange_tcp_timeout(struct pq5_exchange *exchange, int configured)
{
    if (!exchange)
        return configured;
    bool shorten = exchange->tcp.attempt != PQ5_TCP_FULL && brief_ms(exchange) < configured;
    exchange->tcp.timeout_ms = shorten ? (int)brief_ms(exchange) : configured;
    exchange->tcp.pending = exchange->route != PQ5_ROUTE_TCP_ONLY;
    return exchange->tcp.timeout_ms;
}

static const pq5_exchange *guess_of(const struct waiting_tcp *query)
{
    const pq5_exchange *exchange = query->cb ? ((struct serviced_query *)query->cb_arg)->pq5 : NULL;
    return exchange && exchange->route == PQ5_ROUTE_TCP_FIRST ? exchange : NULL;
}

static void set_timer(struct waiting_tcp *query, long ms)
{
    comm_timer_set(query->timer, &(struct timeval){ms / 1000, ms % 1000 * 1000});
}

/* A dead address must cost a guess no more than it would have cost a datagram. */
void pq5_tcp_connecting(struct waiting_tcp *query)
{
    const pq5_exchange *guess = guess_of(query);
    if (!guess)
        return;
    int rtt = guess->query->last_rtt, ms = rtt > HANDSHAKE_MIN_MS ? rtt : HANDSHAKE_MIN_MS;
    if (ms < query->timeout)
        set_timer(query, ms);
}

void pq5_tcp_written(struct waiting_tcp *query)
{
    if (guess_of(query))
        set_timer(query, query->timeout);
}

static void note_answer(pq5_exchange *exchange, const pq5_answer_shape *shape)
{
    bool was_truncated = exchange->route == PQ5_ROUTE_TCP;
    bool fits = shape->size <= shape->limit, misled = exchange->forecast_large && fits;
    /* Only a surprise renews a path, so what was learned is put to the test when it expires. */
    pq5_path *path = (was_truncated && !fits) || misled ? pq5_exchange_claim_path(exchange)
                                                        : pq5_exchange_find_path(exchange);
    if (!path)
        return;
    path->forecast_misled |= misled;
    pq5_path_tcp_worked(path, waited_ms(exchange) > brief_ms(exchange));
    pq5_size_history_add(&path->sizes, pq5_exchange_question(exchange), shape, was_truncated);
    pq5_exchange_release_path(exchange);
}

/* Unbound times only UDP, and would never learn which server of a zone is near. */
static void note_round_trip(const pq5_exchange *exchange, bool timed_out)
{
    struct serviced_query *query = exchange->query;
    long waited = timed_out ? -1 : waited_ms(exchange);
    if (waited <= exchange->tcp.timeout_ms)
        (void)infra_rtt_update(query->outnet->infra, &query->addr, query->addrlen, query->zone,
                               query->zonelen, query->qtype, (int)waited, query->last_rtt,
                               pq5_exchange_now(exchange));
}

/* One query's timeout closes the connection, and so times out the younger ones too. */
static bool waited_its_time(const pq5_exchange *exchange)
{
    return waited_ms(exchange) >= exchange->tcp.timeout_ms * 9L / 10;
}

static void note_failure(pq5_exchange *exchange, int error)
{
    pq5_transport_count(PQ5_COUNT_TCP_FAILED);
    pq5_path *path = pq5_exchange_claim_path(exchange);
    if (error == NETEVENT_TIMEOUT &&
        (exchange->tcp.attempt == PQ5_TCP_GUESS || waited_its_time(exchange)))
        pq5_path_tcp_timed_out(path, pq5_exchange_question(exchange), exchange->tcp.attempt,
                               pq5_exchange_now(exchange));
    else
        pq5_path_tcp_failed(path);
    pq5_exchange_release_path(exchange);
}

bool pq5_exchange_tcp_done(struct pq5_exchange *exchange, struct comm_point *point, int error)
{
    if (!exchange || exchange->route == PQ5_ROUTE_TCP_ONLY)
        return false;
    exchange->tcp.pending = false;
    bool guessed = exchange->route == PQ5_ROUTE_TCP_FIRST;
    if (error == NETEVENT_NOERROR) {
        pq5_bytes answer = pq5_buffer_bytes(point->buffer);
        pq5_answer_shape shape;
        if (pq5_exchange_is_answered_by(exchange, answer) &&
            pq5_answer_shape_of(answer, EDNS_ADVERTISED_SIZE, &shape)) {
            note_answer(exchange, &shape);
            if (guessed)
                note_round_trip(exchange, false);
            return false;
        }
        if (!guessed)
            return false;
    }
    note_failure(exchange, error);
    if (!guessed) {
        exchange->tcp.failure = error == NETEVENT_TIMEOUT ? "timed out" : "failed";
        return false;
    }
    pq5_transport_count(PQ5_COUNT_TCP_FIRST_FALLBACK);
    if (error == NETEVENT_TIMEOUT)
        note_round_trip(exchange, true);
    /* The wait counts as one of the iterator's attempts, where it has some to spare, so a dead
     * server takes no longer to give up on. The next attempt is over UDP. */
    if (error == NETEVENT_TIMEOUT && exchange->env->cfg->outbound_msg_retry >= DEFAULT_ATTEMPTS)
        return false;
    /* Whatever else went wrong, even an error from the server, UDP may fare better. */
    exchange->arrf.wanted = exchange->shared->arrf;
    pq5_exchange_resend(exchange, PQ5_ROUTE_UDP);
    return true;
}

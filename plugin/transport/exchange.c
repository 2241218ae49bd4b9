/* The life of an exchange, and the choice of its first transport. */
#include "config.h"

#include "plugin/transport/exchange.h"

#include "dns/dname.h"
#include "plugin/transport/transfer.h"
#include "util/config_file.h"
#include "util/net_help.h"
#include "util/regional.h"
#include "util/siphash.h"
#include "validator/core/meter.h"

/* qbuf is a query less its ID. */
#define QBUF_QUESTION_OFFSET (PQ5_HEADER_SIZE - 2)
#define ADDRESS_AND_PORT_MAX_SIZE (sizeof(struct in6_addr) + sizeof(in_port_t))

pq5_bytes pq5_exchange_wire_question(const pq5_exchange *exchange)
{
    const struct serviced_query *query = exchange->query;
    return pq5_bytes_from(pq5_bytes_of(query->qbuf, query->qbuflen), QBUF_QUESTION_OFFSET);
}

static pq5_bytes query_name(const pq5_exchange *exchange)
{
    return pq5_question_name(pq5_exchange_wire_question(exchange));
}

/* Keyed, so that nobody can choose a zone that shares another's path. */
static uint64_t hash_name(const pq5_exchange *exchange, pq5_bytes prefix, pq5_bytes name)
{
    uint8_t input[ADDRESS_AND_PORT_MAX_SIZE + PQ5_DNAME_MAX_SIZE];
    memcpy(input, prefix.data, prefix.size);
    pq5_dname_lower(name, input + prefix.size);
    uint64_t hash;
    siphash(input, prefix.size + name.size, exchange->shared->hash_key, (uint8_t *)&hash,
            sizeof hash);
    return hash;
}

static uint64_t hash_server_and_name(const pq5_exchange *exchange, pq5_bytes name)
{
    struct serviced_query *query = exchange->query;
    uint8_t storage[ADDRESS_AND_PORT_MAX_SIZE];
    pq5_packet server = {.data = storage, .capacity = sizeof storage};
    if (addr_is_ip6(&query->addr, query->addrlen)) {
        const struct sockaddr_in6 *address = (const struct sockaddr_in6 *)&query->addr;
        pq5_packet_put(&server, pq5_bytes_of(&address->sin6_addr, sizeof address->sin6_addr));
        pq5_packet_put_u16(&server, address->sin6_port);
    } else {
        const struct sockaddr_in *address = (const struct sockaddr_in *)&query->addr;
        pq5_packet_put(&server, pq5_bytes_of(&address->sin_addr, sizeof address->sin_addr));
        pq5_packet_put_u16(&server, address->sin_port);
    }
    return hash_name(exchange, pq5_packet_bytes(&server), name);
}

uint64_t pq5_exchange_server_hash(const pq5_exchange *exchange)
{
    return hash_server_and_name(exchange, pq5_bytes_of("", 1));
}

pq5_question pq5_exchange_question(const pq5_exchange *exchange)
{
    uint16_t type = (uint16_t)exchange->query->qtype;
    uint32_t id =
        (uint32_t)hash_name(exchange, pq5_bytes_of(&type, sizeof type), query_name(exchange));
    return (pq5_question){.type = type, .id = id ? id : 1};
}

bool pq5_exchange_is_forwarded(const pq5_exchange *exchange)
{
    return pq5_read_u16(exchange->query->qbuf) & PQ5_FLAG_RD;
}

/* A forwarder answers for many zones, whose cuts we do not see. Names are grouped by their parent
 * instead, or by their ancestor two labels below the forward zone. */
static pq5_bytes zone_of(const pq5_exchange *exchange)
{
    const struct serviced_query *query = exchange->query;
    pq5_bytes zone = pq5_bytes_of(query->zone, query->zonelen);
    pq5_bytes parent = pq5_dname_parent(query_name(exchange));
    if (!pq5_exchange_is_forwarded(exchange) || parent.size <= zone.size)
        return zone;
    return pq5_dname_suffix(parent, pq5_dname_label_count(zone) + 2);
}

struct pq5_exchange *pq5_exchange_create(struct serviced_query *query, struct module_env *env,
                                         const struct pq5_network *network)
{
    pq5_transport_state *shared = pq5_feature_state(env, &pq5_transport_feature);
    pq5_exchange *exchange = shared ? regional_alloc(query->region, sizeof *exchange) : NULL;
    if (!exchange)
        return NULL;
    *exchange = (pq5_exchange){.query = query, .env = env, .network = network, .shared = shared};
    if (!query->outnet->do_udp || query->tcp_upstream || query->ssl_upstream)
        exchange->route = PQ5_ROUTE_TCP_ONLY;
    return exchange;
}

static void end_delivery(void)
{
    pq5_meter_set_reassembled(false);
    pq5_failure_set_current(NULL);
}

void pq5_exchange_delete(struct pq5_exchange *exchange)
{
    if (!exchange)
        return;
    pq5_transfer_end(exchange);
    if (exchange->delivered)
        end_delivery();
}

static uint64_t path_key(pq5_exchange *exchange)
{
    if (exchange->path_key == 0)
        exchange->path_key = hash_server_and_name(exchange, zone_of(exchange));
    return exchange->path_key;
}

pq5_path *pq5_exchange_find_path(pq5_exchange *exchange)
{
    if (pq5_path_table_is_unused(exchange->shared->paths))
        return NULL;
    return pq5_path_table_find(exchange->shared->paths, path_key(exchange),
                               pq5_exchange_now(exchange));
}

pq5_path *pq5_exchange_claim_path(pq5_exchange *exchange)
{
    int64_t now = pq5_exchange_now(exchange);
    return pq5_path_table_claim(exchange->shared->paths, path_key(exchange), now,
                                now + exchange->env->cfg->host_ttl);
}

void pq5_exchange_release_path(const pq5_exchange *exchange)
{
    pq5_path_table_unlock(exchange->shared->paths);
}

bool pq5_exchange_is_answered_by(const pq5_exchange *exchange, pq5_bytes message)
{
    if (!pq5_message_answers(message, pq5_exchange_wire_question(exchange)))
        return false;
    unsigned rcode = pq5_message_flags(message) & PQ5_RCODE_MASK;
    return !(pq5_message_flags(message) & PQ5_FLAG_TC) &&
           (rcode == LDNS_RCODE_NOERROR || rcode == LDNS_RCODE_NXDOMAIN);
}

void pq5_exchange_resend(pq5_exchange *exchange, pq5_route route)
{
    struct serviced_query *query = exchange->query;
    pq5_transfer_end(exchange);
    exchange->route = route;
    query->status = serviced_initial;
    /* A connection that closes sets this, expecting its queries to end. */
    query->to_be_deleted = 0;
    /* Not at once: the caller may be in the midst of sending from the shared buffer. */
    comm_timer_set(query->timer, &(struct timeval){0});
}

static pq5_route choose_route(pq5_exchange *exchange)
{
    bool trusts_forecast = true, guess = false, sure = false;
    exchange->arrf.wanted = exchange->shared->arrf;
    pq5_path *path = pq5_exchange_find_path(exchange);
    exchange->path_known = path != NULL;
    if (path) {
        int64_t now = pq5_exchange_now(exchange);
        pq5_question question = pq5_exchange_question(exchange);
        exchange->arrf.wanted &= pq5_path_offers_arrf(path, now);
        trusts_forecast = pq5_path_trusts_forecast(path, question, now);
        guess = pq5_path_prefers_tcp(path, question, exchange->arrf.wanted, now);
        sure = guess && path->sizes.any_type_size != 0;
        pq5_exchange_release_path(exchange);
    }
    /* A datagram that offers ARRF is not wasted. */
    exchange->forecast_large =
        trusts_forecast && !exchange->arrf.wanted && pq5_forecast_is_large(exchange);
    bool tcp = exchange->forecast_large || sure || (guess && pq5_tcp_has_room(exchange));
    return tcp && exchange->query->outnet->num_tcp > 0 &&
                   pq5_transport_setting(exchange->env, PQ5_TCP_FIRST)
               ? PQ5_ROUTE_TCP_FIRST
               : PQ5_ROUTE_UDP;
}

bool pq5_exchange_start(struct pq5_exchange *exchange)
{
    if (!exchange)
        return false;
    if (exchange->route == PQ5_ROUTE_OPEN)
        exchange->route = choose_route(exchange);
    return (exchange->route == PQ5_ROUTE_TCP_FIRST || exchange->route == PQ5_ROUTE_TCP) &&
           pq5_tcp_send(exchange);
}

static pq5_transport_counter answer_counter(pq5_route route)
{
    if (route == PQ5_ROUTE_REASSEMBLED)
        return PQ5_COUNT_ARRF_ANSWER;
    return route == PQ5_ROUTE_UDP ? PQ5_COUNT_UDP_ANSWER : PQ5_COUNT_TCP_ANSWER;
}

/* Some servers and firewalls drop queries with options that they do not know. */
static void note_unanswered_offer(pq5_exchange *exchange)
{
    pq5_path *path = pq5_exchange_claim_path(exchange);
    if (path->arrf.datagram_size == 0)
        pq5_path_arrf_setback(path, pq5_exchange_now(exchange));
    pq5_exchange_release_path(exchange);
}

void pq5_exchange_deliver(struct pq5_exchange *exchange, int error)
{
    if (!exchange) {
        end_delivery();
        return;
    }
    if (!exchange->delivered && error == NETEVENT_NOERROR)
        pq5_transport_count(answer_counter(exchange->route));
    if (!exchange->delivered && error == NETEVENT_TIMEOUT && exchange->route == PQ5_ROUTE_UDP &&
        exchange->arrf.offered)
        note_unanswered_offer(exchange);
    if (error == NETEVENT_TIMEOUT && exchange->tcp.pending)
        exchange->tcp.failure = "was not tried, as all of outgoing-num-tcp stayed busy";
    exchange->delivered = true;
    pq5_meter_set_reassembled(exchange->route == PQ5_ROUTE_REASSEMBLED);
    pq5_failure_set_current(exchange->tcp.failure ? exchange : NULL);
}

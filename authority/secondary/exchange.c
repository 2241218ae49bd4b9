#include "authority/secondary/exchange.h"

#include "authority/base/report.h"
#include "authority/zone/type.h"

#include <errno.h>
#include <poll.h>
#include <sodium.h>
#include <unistd.h>

#define IDLE_SECONDS 15
#define TOTAL_SECONDS 7200
#define LENGTH_SIZE 2

bool pq5_exchange_fail(const pq5_exchange *exchange, const char *problem)
{
    const pq5_primary *primary = exchange->primary;
    return pq5_fail("%s of %s from %s: %s", PQ5_TYPE_TEXT(exchange->type),
                    PQ5_NAME_TEXT(pq5_name_bytes(&primary->zone)), primary->label, problem);
}

static bool wait_for(const pq5_exchange *exchange, short event)
{
    struct pollfd watched[] = {{exchange->socket, event, 0},
                               {exchange->primary->stop_signal, POLLIN, 0}};
    int ready = poll(watched, PQ5_COUNT_OF(watched), IDLE_SECONDS * 1000);
    if (ready == 0 || time(NULL) > exchange->deadline)
        return pq5_exchange_fail(exchange, "timed out");
    return !watched[1].revents;
}

/* Also learns the fate of a connection that was under way. */
static bool move_bytes(pq5_exchange *exchange, uint8_t *data, size_t size, short direction)
{
    while (size > 0) {
        if (!wait_for(exchange, direction))
            return false;
        ssize_t count = direction == POLLOUT ? send(exchange->socket, data, size, MSG_NOSIGNAL)
                                             : recv(exchange->socket, data, size, 0);
        if (count < 0 && errno == EAGAIN)
            continue;
        if (count <= 0)
            return pq5_exchange_fail(exchange,
                                     count < 0 ? strerror(errno) : "the connection ended early");
        data += count;
        size -= (size_t)count;
    }
    return true;
}

static bool send_query(pq5_exchange *exchange)
{
    pq5_packet query = {.data = exchange->message + LENGTH_SIZE,
                        .capacity = PQ5_MESSAGE_MAX_SIZE - LENGTH_SIZE};
    uint8_t header[PQ5_HEADER_SIZE] = {[PQ5_QDCOUNT_OFFSET + 1] = 1};
    pq5_write_u16(header, exchange->id);
    pq5_packet_put(&query, pq5_bytes_of(header, sizeof header));
    pq5_packet_put(&query, pq5_name_bytes(&exchange->primary->zone));
    pq5_packet_put_u16(&query, exchange->type);
    pq5_packet_put_u16(&query, LDNS_RR_CLASS_IN);
    if (exchange->tsig.key->digest && !pq5_tsig_sign(&exchange->tsig, &query))
        return pq5_exchange_fail(exchange, "cannot sign the query");
    pq5_write_u16(exchange->message, (uint16_t)query.size);
    return move_bytes(exchange, exchange->message, LENGTH_SIZE + query.size, POLLOUT);
}

bool pq5_exchange_open(pq5_exchange *exchange, const pq5_primary *primary, uint16_t type)
{
    *exchange = (pq5_exchange){.primary = primary,
                               .deadline = time(NULL) + TOTAL_SECONDS,
                               .id = (uint16_t)randombytes_random(),
                               .type = type,
                               .tsig.key = &primary->key};
    exchange->socket =
        socket(primary->address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (exchange->socket < 0 ||
        (connect(exchange->socket, (const struct sockaddr *)&primary->address,
                 sizeof primary->address) != 0 &&
         errno != EINPROGRESS))
        return pq5_exchange_fail(exchange, strerror(errno));
    return send_query(exchange);
}

void pq5_exchange_close(pq5_exchange *exchange)
{
    if (exchange->socket >= 0)
        close(exchange->socket);
    pq5_tsig_free(&exchange->tsig);
}

static const char *find_problem(pq5_exchange *exchange, pq5_bytes message)
{
    if (message.size < PQ5_HEADER_SIZE || pq5_read_u16(message.data) != exchange->id ||
        (pq5_message_flags(message) & (PQ5_FLAG_QR | PQ5_FLAG_TC)) != PQ5_FLAG_QR)
        return "a message is not a whole reply to the query";
    int rcode = pq5_message_flags(message) & PQ5_RCODE_MASK;
    if (rcode == LDNS_RCODE_NOTAUTH)
        return "NOTAUTH: the primary lacks the zone, or does not accept the TSIG key or our clock";
    if (rcode != LDNS_RCODE_NOERROR) {
        const ldns_lookup_table *name = ldns_lookup_by_id(ldns_rcodes, rcode);
        return name ? name->name : "an unknown RCODE";
    }
    return exchange->tsig.key->digest ? pq5_tsig_verify(&exchange->tsig, message) : NULL;
}

pq5_bytes pq5_exchange_receive(pq5_exchange *exchange)
{
    uint8_t length[LENGTH_SIZE];
    if (!move_bytes(exchange, length, sizeof length, POLLIN) ||
        !move_bytes(exchange, exchange->message, pq5_read_u16(length), POLLIN))
        return (pq5_bytes){0};
    pq5_bytes message = pq5_bytes_of(exchange->message, pq5_read_u16(length));
    const char *problem = find_problem(exchange, message);
    if (!problem)
        return message;
    pq5_exchange_fail(exchange, problem);
    return (pq5_bytes){0};
}

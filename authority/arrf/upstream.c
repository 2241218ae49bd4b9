#include "authority/arrf/upstream.h"

#include <errno.h>
#include <event2/event.h>
#include <ldns/ldns.h>
#include <netinet/in.h>
#include <sodium.h>
#include <sys/queue.h>
#include <unistd.h>

#include "dns/packet.h"

#define MAX_RELAYS_PER_WORKER 256
#define MAX_IDLE_CONNECTIONS 8
#define TIMEOUT_SECONDS 2
#define LENGTH_SIZE 2

typedef struct relay {
    LIST_ENTRY(relay) of_worker;
    struct worker_state *worker;
    const pq5_request *request;
    pq5_reply reply;
    uint16_t id;
    int socket;
    bool reused;
    struct event *event, *deadline;
    size_t sent, received;
    uint8_t buffer[LENGTH_SIZE + PQ5_MESSAGE_MAX_SIZE]; /* the query, then the answer */
} relay;

typedef struct worker_state {
    const struct sockaddr_storage *server;
    LIST_HEAD(, relay) relays;
    size_t relay_count, idle_count;
    int idle[MAX_IDLE_CONNECTIONS];
} worker_state;

typedef struct {
    pq5_responder interface;
    struct sockaddr_storage server;
    const pq5_name *zones;
    size_t zone_count;
    worker_state workers[];
} upstream;

static void disconnect(relay *self, bool keep)
{
    worker_state *worker = self->worker;
    if (self->event)
        event_free(self->event);
    if (keep && worker->idle_count < MAX_IDLE_CONNECTIONS)
        worker->idle[worker->idle_count++] = self->socket;
    else if (self->socket >= 0)
        close(self->socket);
    self->event = NULL;
    self->socket = -1;
}

static void detach(relay *self, bool keep_connection)
{
    disconnect(self, keep_connection);
    if (self->deadline)
        event_free(self->deadline);
    LIST_REMOVE(self, of_worker);
    self->worker->relay_count--;
}

static void fail(relay *self)
{
    detach(self, false);
    pq5_reply_empty(self->request, self->reply, 0, LDNS_RCODE_SERVFAIL);
    free(self);
}

/* Even without RD, a server that offers us recursion answers from its cache. */
static bool is_from_cache(pq5_bytes answer)
{
    unsigned rcode = LDNS_RCODE_WIRE(answer.data);
    if (!LDNS_RA_WIRE(answer.data) || LDNS_AA_WIRE(answer.data) ||
        (rcode != LDNS_RCODE_NOERROR && rcode != LDNS_RCODE_NXDOMAIN))
        return false;
    pq5_record_cursor cursor = pq5_records_of(answer);
    for (pq5_record_view record; pq5_records_next(&cursor, &record);) {
        if (record.section == PQ5_SECTION_ANSWER || record.type == LDNS_RR_TYPE_SOA)
            return true;
    }
    return rcode == LDNS_RCODE_NXDOMAIN;
}

/* False, and nothing happens, if the buffer does not hold the answer to our query. */
static bool accept_answer(relay *self, size_t size)
{
    uint8_t *data = self->buffer + LENGTH_SIZE;
    pq5_bytes answer = pq5_bytes_of(data, size);
    if (size < PQ5_HEADER_SIZE || pq5_read_u16(data) != self->id)
        return false;
    bool bare_error = LDNS_QR_WIRE(data) && LDNS_QDCOUNT(data) == 0 && LDNS_RCODE_WIRE(data) != 0;
    if (!bare_error && !pq5_message_answers(answer, pq5_message_question(self->request->message)))
        return false;
    detach(self, self->request->over_tcp);
    pq5_write_u16(data, self->request->query.id);
    if (is_from_cache(answer)) {
        pq5_reply_empty(self->request, self->reply, 0, LDNS_RCODE_REFUSED);
    } else {
        LDNS_RA_CLR(data);
        pq5_write_u16(data + 2,
                      pq5_message_flags(answer) | (self->request->query.flags & PQ5_FLAG_RD));
        self->reply.deliver(self->reply.context, answer);
    }
    free(self);
    return true;
}

static void on_socket(evutil_socket_t socket, short what, void *context);

static bool wait_for(relay *self, short what)
{
    if (self->event)
        event_free(self->event);
    self->event =
        event_new(self->request->events, self->socket, (short)(what | EV_PERSIST), on_socket, self);
    return self->event && event_add(self->event, NULL) == 0;
}

static bool open_socket(relay *self)
{
    const struct sockaddr_storage *server = self->worker->server;
    int type = self->request->over_tcp ? SOCK_STREAM : SOCK_DGRAM;
    socklen_t size =
        server->ss_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    self->socket = socket(server->ss_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return self->socket >= 0 &&
           (connect(self->socket, (const struct sockaddr *)server, size) == 0 ||
            errno == EINPROGRESS);
}

static bool start(relay *self, bool may_reuse)
{
    const pq5_request *request = self->request;
    pq5_packet query = {.data = self->buffer + LENGTH_SIZE, .capacity = PQ5_MESSAGE_MAX_SIZE};
    pq5_packet_put(&query, request->message);
    pq5_write_u16(self->buffer, (uint16_t)query.size);
    pq5_write_u16(query.data, self->id);
    LDNS_RD_CLR(query.data);
    self->sent = request->over_tcp ? 0 : LENGTH_SIZE;
    self->received = 0;
    self->reused = may_reuse && request->over_tcp && self->worker->idle_count > 0;
    if (self->reused)
        self->socket = self->worker->idle[--self->worker->idle_count];
    return (self->reused || open_socket(self)) && wait_for(self, EV_WRITE);
}

/* The server may have closed an idle connection. */
static void retry_or_fail(relay *self)
{
    disconnect(self, false);
    if (!self->reused || !start(self, false))
        fail(self);
}

static void send_query(relay *self)
{
    size_t size = LENGTH_SIZE + self->request->message.size;
    ssize_t count = send(self->socket, self->buffer + self->sent, size - self->sent, MSG_NOSIGNAL);
    if (count > 0)
        self->sent += (size_t)count;
    if ((count < 0 && errno != EAGAIN) || (self->sent == size && !wait_for(self, EV_READ)))
        retry_or_fail(self);
}

static void receive_datagram(relay *self)
{
    ssize_t count = recv(self->socket, self->buffer + LENGTH_SIZE, PQ5_MESSAGE_MAX_SIZE, 0);
    if (count >= 0)
        (void)accept_answer(self, (size_t)count);
    else if (errno != EAGAIN)
        fail(self);
}

static void receive_stream(relay *self)
{
    ssize_t count =
        recv(self->socket, self->buffer + self->received, sizeof self->buffer - self->received, 0);
    if (count < 0 && errno == EAGAIN)
        return;
    if (count <= 0) {
        retry_or_fail(self);
        return;
    }
    self->received += (size_t)count;
    size_t size = pq5_read_u16(self->buffer);
    if (self->received >= LENGTH_SIZE + size && !accept_answer(self, size))
        retry_or_fail(self);
}

static void on_socket(evutil_socket_t socket, short what, void *context)
{
    (void)socket;
    relay *self = context;
    if (what & EV_TIMEOUT)
        fail(self);
    else if (what & EV_WRITE)
        send_query(self);
    else if (self->request->over_tcp)
        receive_stream(self);
    else
        receive_datagram(self);
}

static bool is_fronted(const upstream *self, const pq5_query *query)
{
    for (size_t i = 0; i < self->zone_count; i++) {
        if (pq5_dname_is_within(query->name, pq5_name_bytes(&self->zones[i])))
            return query->dns_class == LDNS_RR_CLASS_IN;
    }
    return self->zone_count == 0;
}

/* Updates and notifies count among the errors. */
static unsigned refusal_for(const upstream *self, const pq5_query *query)
{
    if (query->error)
        return query->error;
    bool transfer = query->type == LDNS_RR_TYPE_AXFR || query->type == LDNS_RR_TYPE_IXFR;
    return transfer || !is_fronted(self, query) ? LDNS_RCODE_REFUSED : 0;
}

static void respond(pq5_responder *interface, const pq5_request *request, pq5_reply reply)
{
    worker_state *worker = &((upstream *)interface)->workers[request->worker];
    unsigned refusal = refusal_for((upstream *)interface, &request->query);
    relay *self =
        !refusal && worker->relay_count < MAX_RELAYS_PER_WORKER ? malloc(sizeof *self) : NULL;
    if (!self) {
        pq5_reply_empty(request, reply, 0, refusal ? refusal : LDNS_RCODE_SERVFAIL);
        return;
    }
    memset(self, 0, offsetof(relay, buffer));
    self->worker = worker;
    self->request = request;
    self->reply = reply;
    self->id = (uint16_t)randombytes_random();
    self->socket = -1;
    LIST_INSERT_HEAD(&worker->relays, self, of_worker);
    worker->relay_count++;
    self->deadline = evtimer_new(request->events, on_socket, self);
    if (!self->deadline ||
        evtimer_add(self->deadline, &(struct timeval){.tv_sec = TIMEOUT_SECONDS}) != 0 ||
        !start(self, true))
        fail(self);
}

static void stop_worker(pq5_responder *interface, unsigned index)
{
    worker_state *worker = &((upstream *)interface)->workers[index];
    for (relay *abandoned = LIST_FIRST(&worker->relays), *next; abandoned; abandoned = next) {
        next = LIST_NEXT(abandoned, of_worker);
        detach(abandoned, false);
        abandoned->reply.deliver(abandoned->reply.context, (pq5_bytes){0});
        free(abandoned);
    }
    while (worker->idle_count > 0)
        close(worker->idle[--worker->idle_count]);
}

pq5_responder *pq5_upstream_create(const struct sockaddr_storage *server, const pq5_name *zones,
                                   size_t zone_count, unsigned workers)
{
    upstream *self =
        sodium_init() >= 0 ? calloc(1, sizeof *self + workers * sizeof(worker_state)) : NULL;
    if (!self)
        return NULL;
    self->interface = (pq5_responder){.respond = respond, .stop_worker = stop_worker};
    self->server = *server;
    self->zones = zones;
    self->zone_count = zone_count;
    for (unsigned i = 0; i < workers; i++)
        self->workers[i].server = &self->server;
    return &self->interface;
}

void pq5_upstream_destroy(pq5_responder *responder)
{
    free(responder);
}

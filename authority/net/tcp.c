/* A connection reads one query, waits for its answer and sends it, before it reads the next. So a
 * client that does not read holds one answer's memory, and one that pipelines gets no more turns.
 */
#include "authority/base/buffer.h"
#include "authority/base/memory.h"
#include "authority/net/worker.h"

#include <errno.h>
#include <pthread.h>
#include <sys/queue.h>
#include <unistd.h>

#define LENGTH_SIZE 2

typedef struct connection {
    TAILQ_ENTRY(connection) entry;
    bool evicted; /* these two under the lock */
    const pq5_worker *worker;
    int socket;
    struct event *readable, *writable, *deadline;
    pq5_request request;
    pq5_buffer query, answer; /* each with its length in front */
    size_t sent;
} connection;

struct pq5_connections {
    pthread_mutex_t lock;
    TAILQ_HEAD(, connection) open, evicted; /* the longest idle first */
    unsigned count, limit;
    struct timeval timeout;
};

pq5_connections *pq5_connections_create(unsigned limit, unsigned timeout)
{
    pq5_connections *all = pq5_allocate(1, sizeof *all);
    pthread_mutex_init(&all->lock, NULL);
    TAILQ_INIT(&all->open);
    TAILQ_INIT(&all->evicted);
    all->limit = limit;
    all->timeout.tv_sec = timeout;
    return all;
}

/* The victim may be another thread's, which frees it on seeing its socket shut. */
static void admit(pq5_connections *all, connection *self)
{
    pthread_mutex_lock(&all->lock);
    if (all->count == all->limit) {
        connection *victim = TAILQ_FIRST(&all->open);
        TAILQ_REMOVE(&all->open, victim, entry);
        TAILQ_INSERT_TAIL(&all->evicted, victim, entry);
        victim->evicted = true;
        shutdown(victim->socket, SHUT_RDWR);
    } else {
        all->count++;
    }
    TAILQ_INSERT_TAIL(&all->open, self, entry);
    pthread_mutex_unlock(&all->lock);
}

static void mark_active(connection *self)
{
    pq5_connections *all = self->worker->connections;
    pthread_mutex_lock(&all->lock);
    if (!self->evicted) {
        TAILQ_REMOVE(&all->open, self, entry);
        TAILQ_INSERT_TAIL(&all->open, self, entry);
    }
    pthread_mutex_unlock(&all->lock);
}

static void disconnect(pq5_connections *all, connection *self)
{
    pthread_mutex_lock(&all->lock);
    if (self->evicted) {
        TAILQ_REMOVE(&all->evicted, self, entry);
    } else {
        TAILQ_REMOVE(&all->open, self, entry);
        all->count--;
    }
    pthread_mutex_unlock(&all->lock);
    event_free(self->readable);
    event_free(self->writable);
    event_free(self->deadline);
    close(self->socket);
    pq5_buffer_free(&self->query);
    pq5_buffer_free(&self->answer);
    free(self);
}

void pq5_connections_destroy(pq5_connections *all)
{
    TAILQ_CONCAT(&all->open, &all->evicted, entry);
    for (connection *self = TAILQ_FIRST(&all->open), *next; self; self = next) {
        next = TAILQ_NEXT(self, entry);
        self->evicted = false;
        disconnect(all, self);
    }
    pthread_mutex_destroy(&all->lock);
    free(all);
}

static void restart_deadline(connection *self)
{
    event_add(self->deadline, &self->worker->connections->timeout);
}

static void await_query(connection *self)
{
    self->query.size = 0;
    restart_deadline(self);
    event_add(self->readable, NULL);
}

/* Both give false where the connection must end. */
static bool send_more(connection *self)
{
    ssize_t count = send(self->socket, self->answer.data + self->sent,
                         self->answer.size - self->sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN)
        return false;
    self->sent += count > 0 ? (size_t)count : 0;
    if (self->sent < self->answer.size)
        return event_add(self->writable, NULL) == 0;
    await_query(self);
    return true;
}

static void deliver(void *context, pq5_bytes answer)
{
    connection *self = context;
    self->sent = self->answer.size = 0;
    pq5_buffer_add_u16(&self->answer, (uint16_t)answer.size);
    pq5_buffer_add(&self->answer, answer);
    restart_deadline(self);
    if (answer.size == 0 || !send_more(self))
        disconnect(self->worker->connections, self);
}

static size_t missing_size(const pq5_buffer *query)
{
    return LENGTH_SIZE + (query->size < LENGTH_SIZE ? 0 : pq5_read_u16(query->data)) - query->size;
}

static bool receive_more(connection *self)
{
    for (size_t missing; (missing = missing_size(&self->query)) > 0;) {
        ssize_t count = recv(self->socket, pq5_buffer_extend(&self->query, missing), missing, 0);
        self->query.size -= missing - (count > 0 ? (size_t)count : 0);
        if (count <= 0)
            return count < 0 && errno == EAGAIN;
    }
    self->request.message = pq5_bytes_from(pq5_buffer_bytes(&self->query), LENGTH_SIZE);
    if (!pq5_query_parse(self->request.message, &self->request.query))
        return false;
    /* Nothing may end the connection while the responder has its request. */
    event_del(self->readable);
    event_del(self->deadline);
    mark_active(self);
    pq5_responder *responder = self->worker->responder;
    responder->respond(responder, &self->request, (pq5_reply){deliver, self});
    return true;
}

static void on_event(evutil_socket_t socket, short what, void *context)
{
    (void)socket;
    connection *self = context;
    if ((what & EV_TIMEOUT) || !(what & EV_READ ? receive_more(self) : send_more(self)))
        disconnect(self->worker->connections, self);
}

void pq5_on_connection(evutil_socket_t socket, short what, void *context)
{
    (void)what;
    const pq5_worker *worker = context;
    pq5_request request = {.over_tcp = true, .worker = worker->index, .events = worker->events};
    socklen_t size = sizeof request.client;
    int client =
        accept4(socket, (struct sockaddr *)&request.client, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (client < 0)
        return;
    connection *self = pq5_allocate(1, sizeof *self);
    *self = (connection){.worker = worker, .socket = client, .request = request};
    self->readable =
        pq5_allocated(event_new(worker->events, client, EV_READ | EV_PERSIST, on_event, self));
    self->writable = pq5_allocated(event_new(worker->events, client, EV_WRITE, on_event, self));
    self->deadline = pq5_allocated(evtimer_new(worker->events, on_event, self));
    admit(worker->connections, self);
    await_query(self);
}

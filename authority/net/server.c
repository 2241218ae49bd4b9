#include "authority/net/server.h"

#include "authority/base/memory.h"
#include "authority/net/worker.h"

#include <errno.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

/* Beside its UDP sockets: an event loop's, an evicted connection, and room for the responder. */
#define DESCRIPTORS_PER_WORKER 8
#define SPARE_DESCRIPTORS 32

typedef struct {
    pq5_worker worker;
    pthread_t thread;
    struct event **watches;
    size_t watch_count;
} server_thread;

struct pq5_server {
    const pq5_server_settings *settings;
    pq5_connections *connections;
    int stop_signal; /* readable once the workers are to end */
    unsigned started;
    server_thread threads[];
};

/* Without a descriptor to accept it with, a waiting connection would keep the workers spinning. */
static bool reserve_descriptors(const pq5_server_settings *settings)
{
    rlim_t needed = SPARE_DESCRIPTORS + settings->tcp_connections +
                    (settings->workers + 1) * (DESCRIPTORS_PER_WORKER + settings->listener_count);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    return (limit.rlim_max >= needed && setrlimit(RLIMIT_NOFILE, &limit) == 0) ||
           pq5_fail("%ju open files are needed and %ju allowed; lower --tcp-connections",
                    (uintmax_t)needed, (uintmax_t)limit.rlim_max);
}

static void on_stop(evutil_socket_t socket, short what, void *context)
{
    (void)socket;
    (void)what;
    event_base_loopbreak(((pq5_worker *)context)->events);
}

static void watch(server_thread *thread, int descriptor, event_callback_fn callback)
{
    struct event *event = pq5_allocated(event_new(thread->worker.events, descriptor,
                                                  EV_READ | EV_PERSIST, callback, &thread->worker));
    event_add(event, NULL);
    thread->watches = pq5_grow(thread->watches, thread->watch_count, sizeof(struct event *));
    thread->watches[thread->watch_count++] = event;
}

static void *run(void *argument)
{
    pq5_worker *worker = argument;
    event_base_dispatch(worker->events);
    if (worker->responder->stop_worker)
        worker->responder->stop_worker(worker->responder, worker->index);
    return NULL;
}

static void prepare_thread(pq5_server *server, unsigned index, pq5_responder *responder)
{
    server_thread *thread = &server->threads[index];
    thread->worker =
        (pq5_worker){index, pq5_allocated(event_base_new()), responder, server->connections};
    watch(thread, server->stop_signal, on_stop);
    for (size_t i = 0; i < server->settings->listener_count; i++) {
        watch(thread, server->settings->listeners[i].udp[index], pq5_on_datagrams);
        if (server->settings->with_tcp)
            watch(thread, server->settings->listeners[i].tcp, pq5_on_connection);
    }
}

static bool start_thread(pq5_server *server)
{
    server_thread *thread = &server->threads[server->started];
    int failure = pthread_create(&thread->thread, NULL, run, &thread->worker);
    server->started += !failure;
    return !failure || pq5_fail("cannot start a thread: %s", strerror(failure));
}

pq5_server *pq5_server_start(const pq5_server_settings *settings, pq5_responder *responder)
{
    pq5_server *server =
        pq5_allocate(1, sizeof *server + settings->workers * sizeof(server_thread));
    server->settings = settings;
    server->connections = pq5_connections_create(settings->tcp_connections, settings->tcp_timeout);
    server->stop_signal = eventfd(0, EFD_CLOEXEC);
    bool ok = (server->stop_signal >= 0 || pq5_fail("eventfd: %s", strerror(errno))) &&
              reserve_descriptors(settings);
    for (size_t i = 0; ok && i < settings->listener_count; i++)
        ok = pq5_listener_open(&settings->listeners[i], settings->workers, settings->with_tcp);
    /* All before any starts, so that a server that answers has everything that it needs. */
    for (unsigned i = 0; ok && i < settings->workers; i++)
        prepare_thread(server, i, responder);
    while (ok && server->started < settings->workers)
        ok = start_thread(server);
    if (ok)
        return server;
    pq5_server_stop(server);
    return NULL;
}

void pq5_server_stop(pq5_server *server)
{
    const pq5_server_settings *settings = server->settings;
    eventfd_write(server->stop_signal, 1);
    for (unsigned i = 0; i < server->started; i++)
        pthread_join(server->threads[i].thread, NULL);
    pq5_connections_destroy(server->connections);
    for (unsigned i = 0; i < settings->workers && server->threads[i].worker.events; i++) {
        server_thread *thread = &server->threads[i];
        while (thread->watch_count > 0)
            event_free(thread->watches[--thread->watch_count]);
        free(thread->watches);
        event_base_free(thread->worker.events);
    }
    for (size_t i = 0; i < settings->listener_count; i++)
        pq5_listener_close(&settings->listeners[i]);
    close(server->stop_signal);
    free(server);
}

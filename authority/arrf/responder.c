#include "authority/arrf/responder.h"

#include <sodium.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <time.h>

#include "authority/arrf/answer_cache.h"
#include "authority/arrf/cookie.h"
#include "authority/arrf/whole_answer.h"
#include "crypto/digest.h"

#define MAX_WAITING_PER_WORKER 4096

/* One request for one fragment. */
typedef struct ask {
    const pq5_request *request;
    pq5_reply reply;
    pq5_arrf_request arrf;
    pq5_transfer_key key;
    struct ask *next;
} ask;

/* An answer that the source is working on, and the requests that wait for it. */
typedef struct build {
    struct arrf_responder *owner;
    LIST_ENTRY(build) of_worker;
    ask *first, *last;
    pq5_whole_answer_fetch fetch;
} build;

typedef struct {
    LIST_HEAD(, build) builds;
    size_t waiting;
} worker_state;

typedef struct arrf_responder {
    pq5_responder interface;
    pq5_responder *source;
    pq5_answer_cache *cache;
    pq5_cookie_secret secret;
    uint8_t salt[16];
    uint32_t clock_offset; /* keeps the machine's uptime out of cookies */
    worker_state workers[];
} arrf_responder;

static uint32_t seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)now.tv_sec;
}

static void write_reply(const arrf_responder *self, const pq5_request *request,
                        pq5_arrf_reply reply, pq5_packet *packet)
{
    reply.cookie =
        pq5_cookie_issue(&self->secret, &request->client, seconds_now() + self->clock_offset);
    pq5_arrf_write_reply(packet, request->message, PQ5_SERVER_UDP_SIZE, &reply);
}

/* Replies from the cache, else from `built` if that is not NULL. Two workers may build different
 * answers for one transfer: the cache makes them agree on the first. */
static bool serve(arrf_responder *self, const ask *asked, const pq5_arrf_fragmenter *built)
{
    uint8_t storage[PQ5_SERVER_UDP_SIZE];
    pq5_packet packet = {.data = storage, .capacity = sizeof storage};
    pq5_answer_cache_lock(self->cache);
    const pq5_arrf_fragmenter *cut = pq5_answer_cache_find(self->cache, &asked->key, seconds_now());
    if (!cut)
        cut = built;
    if (cut && cut->fits && asked->arrf.index == 0) {
        pq5_packet_put_u16(&packet, asked->request->query.id);
        pq5_packet_put(&packet, pq5_bytes_from(cut->answer, 2));
    } else if (cut) {
        write_reply(self, asked->request, pq5_arrf_fragment(cut, asked->arrf.index), &packet);
    }
    pq5_answer_cache_unlock(self->cache);
    if (cut)
        asked->reply.deliver(asked->reply.context, pq5_packet_bytes(&packet));
    return cut != NULL;
}

static void on_built(void *context, pq5_bytes answer)
{
    build *built = context;
    arrf_responder *self = built->owner;
    const pq5_request *request = built->first->request;
    worker_state *worker = &self->workers[request->worker];
    LIST_REMOVE(built, of_worker);

    bool usable = answer.size >= PQ5_HEADER_SIZE;
    pq5_arrf_fragmenter cut = pq5_arrf_cut(answer, pq5_message_question(request->message),
                                           pq5_query_udp_limit(&request->query));
    if (usable) {
        pq5_answer_cache_lock(self->cache);
        pq5_answer_cache_add(self->cache, &built->first->key, &cut, seconds_now());
        pq5_answer_cache_unlock(self->cache);
    }
    for (ask *asked = built->first, *next; asked; asked = next) {
        next = asked->next;
        if (usable)
            serve(self, asked, &cut);
        else
            asked->reply.deliver(asked->reply.context, (pq5_bytes){0});
        worker->waiting--;
        free(asked);
    }
    free(built);
}

static build *find_build(const worker_state *worker, const pq5_transfer_key *key)
{
    build *found = LIST_FIRST(&worker->builds);
    while (found && memcmp(&found->first->key, key, sizeof *key) != 0)
        found = LIST_NEXT(found, of_worker);
    return found;
}

/* False if there is no room to wait. */
static bool await_answer(arrf_responder *self, const ask *asked, pq5_bytes plain_query)
{
    worker_state *worker = &self->workers[asked->request->worker];
    ask *waiter = worker->waiting < MAX_WAITING_PER_WORKER ? malloc(sizeof *waiter) : NULL;
    if (!waiter)
        return false;
    *waiter = *asked;
    build *pending = find_build(worker, &asked->key);
    if (pending) {
        worker->waiting++;
        pending->last->next = waiter;
        pending->last = waiter;
        return true;
    }
    pending = malloc(sizeof *pending);
    if (!pending) {
        free(waiter);
        return false;
    }
    worker->waiting++;
    *pending = (build){.owner = self, .first = waiter, .last = waiter};
    LIST_INSERT_HEAD(&worker->builds, pending, of_worker);
    pq5_request plain = *asked->request;
    plain.message = plain_query;
    pq5_fetch_whole_answer(&pending->fetch, self->source, &plain, (pq5_reply){on_built, pending});
    return true;
}

/* Leaves what all requests of a transfer have in common: the query, with neither option nor ID. */
static bool read_ask(const arrf_responder *self, ask *asked, pq5_packet *plain)
{
    const pq5_request *request = asked->request;
    if (request->over_tcp || request->query.error ||
        !pq5_arrf_read_request(request->query.options, &asked->arrf))
        return false;
    pq5_packet_put_u16(plain, 0);
    pq5_packet_put(plain, pq5_bytes_from(request->message, 2));
    if (!pq5_edns_remove_option(plain, PQ5_ARRF_OPTION))
        return false;
    pq5_bytes parts[] = {pq5_bytes_of(self->salt, sizeof self->salt),
                         pq5_bytes_of(&asked->arrf.transfer, sizeof asked->arrf.transfer),
                         pq5_packet_bytes(plain)};
    uint8_t digest[PQ5_SHA256_SIZE];
    pq5_sha256(parts, PQ5_COUNT_OF(parts), digest);
    memcpy(asked->key.bytes, digest, sizeof asked->key.bytes);
    return true;
}

/* The refusal is smaller than the query, so forging a source address gains nothing. */
static void refuse_cookie(const arrf_responder *self, const ask *asked)
{
    uint8_t storage[PQ5_PLAIN_UDP_SIZE];
    pq5_packet packet = {.data = storage, .capacity = sizeof storage};
    write_reply(self, asked->request, (pq5_arrf_reply){.status = PQ5_ARRF_BAD_COOKIE}, &packet);
    asked->reply.deliver(asked->reply.context, pq5_packet_bytes(&packet));
}

static void respond(pq5_responder *interface, const pq5_request *request, pq5_reply reply)
{
    arrf_responder *self = (arrf_responder *)interface;
    uint8_t storage[PQ5_ARRF_MAX_QUERY_SIZE];
    pq5_packet plain = {.data = storage, .capacity = sizeof storage};
    ask asked = {.request = request, .reply = reply};
    if (!read_ask(self, &asked, &plain))
        self->source->respond(self->source, request, reply);
    else if (asked.arrf.index != 0 &&
             !pq5_cookie_is_valid(&self->secret, &request->client,
                                  seconds_now() + self->clock_offset, &asked.arrf.cookie))
        refuse_cookie(self, &asked);
    else if (!serve(self, &asked, NULL) && !await_answer(self, &asked, pq5_packet_bytes(&plain)))
        reply.deliver(reply.context, (pq5_bytes){0});
}

static void stop_worker(pq5_responder *interface, unsigned worker)
{
    pq5_responder *source = ((arrf_responder *)interface)->source;
    if (source->stop_worker)
        source->stop_worker(source, worker);
}

pq5_responder *pq5_arrf_responder_create(pq5_responder *source, unsigned workers,
                                         size_t cache_bytes)
{
    if (sodium_init() < 0)
        return NULL;
    arrf_responder *self = calloc(1, sizeof *self + workers * sizeof(worker_state));
    pq5_answer_cache *cache = self ? pq5_answer_cache_create(cache_bytes) : NULL;
    if (!cache) {
        free(self);
        return NULL;
    }
    self->interface = (pq5_responder){.respond = respond, .stop_worker = stop_worker};
    self->source = source;
    self->cache = cache;
    randombytes_buf(&self->secret, sizeof self->secret);
    randombytes_buf(self->salt, sizeof self->salt);
    self->clock_offset = randombytes_random();
    return &self->interface;
}

void pq5_arrf_responder_destroy(pq5_responder *responder)
{
    if (responder)
        pq5_answer_cache_destroy(((arrf_responder *)responder)->cache);
    free(responder);
}

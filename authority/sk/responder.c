#include "authority/sk/responder.h"

#include "authority/base/memory.h"
#include "authority/sk/master_keys.h"
#include "transport/sk/wire.h"

#include <ldns/ldns.h>
#include <openssl/crypto.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

typedef struct {
    pq5_responder interface;
    pq5_responder *source;
    const pq5_sk_settings *settings;
    pthread_rwlock_t lock; /* guards the keys */
    pq5_sk_master_keys keys;
    atomic_size_t authenticated, issued, rejected;
} sk_responder;

/* A query with a valid ticket, until the source has answered it. */
typedef struct {
    sk_responder *owner;
    pq5_sk_exchange exchange;
    size_t zone_size; /* of the ticket's zone */
    pq5_reply reply;
    pq5_request plain; /* without the option */
    uint8_t message[];
} admitted;

static bool grant_child(const admitted *query, pq5_bytes child, pq5_sk_grant *grant)
{
    sk_responder *self = query->owner;
    uint32_t lifetime = self->settings->lifetime;
    int64_t wanted = time(NULL) + (lifetime ? lifetime : PQ5_SK_DEFAULT_LIFETIME);
    uint32_t latest = pq5_sk_expiry(&query->exchange.credential.ticket);
    pthread_rwlock_rdlock(&self->lock);
    const pq5_sk_master *master = pq5_sk_newest_key(&self->keys, child);
    bool ok = !master || pq5_sk_issue(master, child, wanted < latest ? (uint32_t)wanted : latest,
                                      &grant->credential);
    pthread_rwlock_unlock(&self->lock);
    if (master) {
        grant->zone = child;
        self->issued++;
    }
    return ok;
}

static bool seal(const admitted *query, pq5_packet *answer)
{
    uint8_t storage[PQ5_DNAME_MAX_SIZE];
    pq5_bytes cut = pq5_sk_referral_of(pq5_packet_bytes(answer)).cut;
    pq5_sk_grant grant = {0};
    /* The cut and the ticket's zone are both above the question, so the longer one is below. */
    bool ok =
        cut.size <= query->zone_size || grant_child(query, pq5_dname_lower(cut, storage), &grant);
    ok = ok && pq5_sk_seal_reply(&query->exchange, &grant, answer);
    OPENSSL_cleanse(&grant, sizeof grant);
    return ok;
}

static void on_answer(void *context, pq5_bytes answer)
{
    admitted *query = context;
    uint8_t storage[PQ5_MESSAGE_MAX_SIZE];
    pq5_packet packet = {.data = storage, .capacity = sizeof storage};
    pq5_packet_put(&packet, answer);
    if (answer.size == 0) {
        query->reply.deliver(query->reply.context, answer);
    } else if (seal(query, &packet)) {
        query->owner->authenticated++;
        query->reply.deliver(query->reply.context, pq5_packet_bytes(&packet));
    } else {
        pq5_reply_empty(&query->plain, query->reply, 0, LDNS_RCODE_SERVFAIL);
    }
    OPENSSL_cleanse(&query->exchange, sizeof query->exchange);
    free(query);
}

static bool is_valid(sk_responder *self, const pq5_request *request, const pq5_sk_query *shown,
                     pq5_sk_exchange *exchange)
{
    if (time(NULL) >= pq5_sk_expiry(&shown->ticket) ||
        !pq5_dname_is_within(request->query.name, shown->zone))
        return false;
    pthread_rwlock_rdlock(&self->lock);
    const pq5_sk_master *master =
        pq5_sk_key_by_id(&self->keys, shown->zone, pq5_read_u32(shown->ticket.key_id));
    bool valid = master &&
                 pq5_sk_open_query(shown, master, pq5_message_question(request->message), exchange);
    pthread_rwlock_unlock(&self->lock);
    return valid;
}

/* NULL unless the query shows a valid ticket. */
static admitted *admit(sk_responder *self, const pq5_request *request, pq5_reply reply)
{
    pq5_bytes value;
    if (!pq5_edns_find_option(request->query.options, PQ5_SK_OPTION, &value))
        return NULL;
    admitted *query = pq5_allocate(1, sizeof *query + request->message.size);
    *query = (admitted){.owner = self, .reply = reply, .plain = *request};
    pq5_packet plain = {.data = query->message, .capacity = request->message.size};
    pq5_packet_put(&plain, request->message);
    pq5_sk_query shown;
    if (!pq5_sk_parse_query(value, &shown) || !is_valid(self, request, &shown, &query->exchange) ||
        !pq5_edns_remove_option(&plain, PQ5_SK_OPTION)) {
        self->rejected++;
        free(query);
        return NULL;
    }
    query->zone_size = shown.zone.size;
    query->plain.message = pq5_packet_bytes(&plain);
    if (!pq5_query_parse(query->plain.message, &query->plain.query))
        query->plain.query.error = LDNS_RCODE_FORMERR;
    return query;
}

static void respond(pq5_responder *interface, const pq5_request *request, pq5_reply reply)
{
    sk_responder *self = (sk_responder *)interface;
    unsigned error = request->query.error;
    admitted *query = error ? NULL : admit(self, request, reply);
    if (query)
        self->source->respond(self->source, &query->plain, (pq5_reply){on_answer, query});
    else if (self->settings->required)
        pq5_reply_empty(request, reply, 0, error ? error : LDNS_RCODE_REFUSED);
    else
        self->source->respond(self->source, request, reply);
}

static void stop_worker(pq5_responder *interface, unsigned worker)
{
    pq5_responder *source = ((sk_responder *)interface)->source;
    if (source->stop_worker)
        source->stop_worker(source, worker);
}

static bool load_keys(sk_responder *self)
{
    pq5_sk_master_keys keys = {0};
    bool ok = pq5_sk_master_keys_read(&keys, &self->settings->keys);
    if (ok) {
        pthread_rwlock_wrlock(&self->lock);
        pq5_sk_master_keys old = self->keys;
        self->keys = keys;
        pthread_rwlock_unlock(&self->lock);
        pq5_inform("loaded %zu SK-DNSSEC master keys", keys.count);
        keys = old;
    }
    pq5_sk_master_keys_free(&keys);
    return ok;
}

pq5_responder *pq5_sk_responder_create(pq5_responder *source, const pq5_sk_settings *settings)
{
    sk_responder *self = pq5_allocate(1, sizeof *self);
    self->interface = (pq5_responder){.respond = respond, .stop_worker = stop_worker};
    self->source = source;
    self->settings = settings;
    self->lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    if (load_keys(self))
        return &self->interface;
    pq5_sk_responder_destroy(&self->interface);
    return NULL;
}

void pq5_sk_responder_reload(pq5_responder *responder)
{
    if (!load_keys((sk_responder *)responder))
        pq5_warn("keeping the SK-DNSSEC master keys as they were");
}

void pq5_sk_responder_report(pq5_responder *responder)
{
    const sk_responder *self = (const sk_responder *)responder;
    pq5_inform("sk-authenticated=%zu sk-issued=%zu sk-rejected=%zu", (size_t)self->authenticated,
               (size_t)self->issued, (size_t)self->rejected);
}

void pq5_sk_responder_destroy(pq5_responder *responder)
{
    sk_responder *self = (sk_responder *)responder;
    pq5_sk_master_keys_free(&self->keys);
    pthread_rwlock_destroy(&self->lock);
    free(self);
}

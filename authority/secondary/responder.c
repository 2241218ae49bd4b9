#include "authority/secondary/responder.h"

#include "authority/base/memory.h"

#include <ldns/ldns.h>
#include <netinet/in.h>
#include <sodium.h>

#define OPCODE_NOTIFY (LDNS_PACKET_NOTIFY << 11)

typedef struct {
    pq5_responder interface;
    pq5_responder *source;
    size_t count;
    pq5_follower followers[];
} secondary_responder;

static pq5_bytes host_of(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET6)
        return pq5_bytes_of(&((const struct sockaddr_in6 *)address)->sin6_addr,
                            sizeof(struct in6_addr));
    return pq5_bytes_of(&((const struct sockaddr_in *)address)->sin_addr, sizeof(struct in_addr));
}

static const pq5_follower *find_notified(const secondary_responder *self,
                                         const pq5_request *request)
{
    const pq5_query *query = &request->query;
    if (query->type != LDNS_RR_TYPE_SOA || query->dns_class != LDNS_RR_CLASS_IN)
        return NULL;
    for (const pq5_follower *follower = self->followers; follower < self->followers + self->count;
         follower++) {
        if (pq5_dname_equal(query->name, pq5_name_bytes(&follower->primary.zone)) &&
            pq5_bytes_equal(host_of(&request->client), host_of(&follower->primary.address)))
            return follower;
    }
    return NULL;
}

/* A NOTIFY needs no TSIG, as all that it causes is a question to the primary. */
static void take_notify(const pq5_follower *follower, const pq5_request *request, pq5_reply reply)
{
    pq5_tsig tsig = {.key = &follower->primary.key};
    bool is_signed = tsig.key->digest && pq5_message_has_tsig(request->message);
    uint8_t storage[PQ5_PLAIN_UDP_SIZE + PQ5_TSIG_MAX_SIZE];
    pq5_packet packet = {.data = storage, .capacity = sizeof storage};
    pq5_packet_start_response(&packet, request->message, OPCODE_NOTIFY | PQ5_FLAG_AA);
    pq5_query_put_opt(&packet, &request->query, 0);
    bool accepted = !is_signed || !pq5_tsig_verify(&tsig, request->message);
    if (!accepted)
        pq5_tsig_reject(&tsig, &packet);
    else if (is_signed && !pq5_tsig_sign(&tsig, &packet))
        packet.size = 0;
    pq5_tsig_free(&tsig);
    if (accepted)
        pq5_follower_wake(follower);
    reply.deliver(reply.context, pq5_packet_bytes(&packet));
}

static void respond(pq5_responder *interface, const pq5_request *request, pq5_reply reply)
{
    secondary_responder *self = (secondary_responder *)interface;
    if ((request->query.flags & PQ5_OPCODE_MASK) != OPCODE_NOTIFY) {
        self->source->respond(self->source, request, reply);
        return;
    }
    const pq5_follower *follower = find_notified(self, request);
    if (follower)
        take_notify(follower, request, reply);
    else
        pq5_reply_empty(request, reply, 0, LDNS_RCODE_REFUSED);
}

static void stop_worker(pq5_responder *interface, unsigned worker)
{
    pq5_responder *source = ((secondary_responder *)interface)->source;
    if (source->stop_worker)
        source->stop_worker(source, worker);
}

pq5_responder *pq5_secondary_responder_create(pq5_responder *source, pq5_responder *zones,
                                              const pq5_secondary_settings *settings, size_t count)
{
    secondary_responder *self = pq5_allocate(1, sizeof *self + count * sizeof *self->followers);
    self->interface = (pq5_responder){.respond = respond, .stop_worker = stop_worker};
    self->source = source;
    bool ok = sodium_init() >= 0;
    for (; ok && self->count < count; self->count++)
        ok = pq5_follower_prepare(&self->followers[self->count], &settings[self->count], zones);
    if (ok)
        return &self->interface;
    pq5_secondary_responder_destroy(&self->interface);
    return NULL;
}

bool pq5_secondary_responder_start(pq5_responder *responder)
{
    secondary_responder *self = (secondary_responder *)responder;
    for (size_t i = 0; i < self->count; i++) {
        if (!pq5_follower_start(&self->followers[i]))
            return false;
    }
    return true;
}

void pq5_secondary_responder_refresh(pq5_responder *responder)
{
    secondary_responder *self = (secondary_responder *)responder;
    for (size_t i = 0; i < self->count; i++)
        pq5_follower_wake(&self->followers[i]);
}

void pq5_secondary_responder_destroy(pq5_responder *responder)
{
    secondary_responder *self = (secondary_responder *)responder;
    for (size_t i = 0; i < self->count; i++)
        pq5_follower_free(&self->followers[i]);
    free(self);
}

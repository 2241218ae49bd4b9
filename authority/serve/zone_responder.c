#include "authority/serve/zone_responder.h"

#include "authority/serve/answer.h"
#include "authority/zone/rules.h"
#include "authority/zonefile/reader.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

#define ANY_FLAW (~0U)

typedef struct {
    pq5_name apex;
    const char *path; /* NULL for a zone that is awaited */
    pq5_served_zone *served;
    time_t expiry; /* if it has no path */
} zone_slot;

typedef struct {
    pq5_responder interface;
    const pq5_key_sources *keys;
    pthread_rwlock_t lock;   /* guards each slot's `served` and `expiry` */
    pthread_mutex_t loading; /* one zone at a time takes all the cores */
    atomic_size_t queries, online_proofs;
    size_t count;
    zone_slot *slots; /* in the order of their apexes */
} zone_responder;

static int compare_with_slot(const void *name, const void *slot)
{
    return pq5_name_compare(*(const pq5_bytes *)name,
                            pq5_name_bytes(&((const zone_slot *)slot)->apex));
}

static int compare_slots(const void *a, const void *b)
{
    pq5_bytes apex = pq5_name_bytes(&((const zone_slot *)a)->apex);
    return compare_with_slot(&apex, b);
}

static zone_slot *closest_zone(const zone_responder *self, pq5_bytes name)
{
    for (;; name = pq5_dname_parent(name)) {
        zone_slot *slot = bsearch(&name, self->slots, self->count, sizeof *slot, compare_with_slot);
        if (slot || name.size == 1)
            return slot;
    }
}

/* A DS record lives in the parent zone (RFC 4035 section 3.1.4.1). */
static const zone_slot *choose_zone(const zone_responder *self, const pq5_query *query)
{
    uint8_t storage[PQ5_DNAME_MAX_SIZE];
    pq5_bytes name = pq5_dname_lower(query->name, storage);
    const zone_slot *parent =
        query->type == LDNS_RR_TYPE_DS ? closest_zone(self, pq5_dname_parent(name)) : NULL;
    return parent ? parent : closest_zone(self, name);
}

/* Gives 0, or the RCODE to send instead of the response. */
static unsigned look_up(zone_responder *self, pq5_response *response)
{
    const pq5_query *query = response->query;
    if (query->dns_class != LDNS_RR_CLASS_IN || query->type == LDNS_RR_TYPE_AXFR ||
        query->type == LDNS_RR_TYPE_IXFR)
        return LDNS_RCODE_REFUSED;
    const zone_slot *slot = choose_zone(self, query);
    if (!slot)
        return LDNS_RCODE_REFUSED;
    pthread_rwlock_rdlock(&self->lock);
    bool answered = (slot->path || time(NULL) < slot->expiry) && pq5_answer(response, slot->served);
    pthread_rwlock_unlock(&self->lock);
    self->online_proofs += response->online_proofs;
    return answered ? 0 : LDNS_RCODE_SERVFAIL;
}

static void respond(pq5_responder *interface, const pq5_request *request, pq5_reply reply)
{
    zone_responder *self = (zone_responder *)interface;
    const pq5_query *query = &request->query;
    self->queries++;
    if (query->error) {
        pq5_reply_empty(request, reply, 0, query->error);
        return;
    }
    uint8_t storage[PQ5_MESSAGE_MAX_SIZE];
    size_t limit = request->over_tcp ? sizeof storage : pq5_query_udp_limit(query);
    pq5_response response;
    pq5_response_start(&response, (pq5_packet){.data = storage, .capacity = limit},
                       request->message, query);
    unsigned failure = look_up(self, &response);
    if (failure)
        pq5_reply_empty(request, reply, 0, failure);
    else if (!response.packet.overflow)
        reply.deliver(reply.context, pq5_response_finish(&response));
    else if (request->over_tcp)
        pq5_reply_empty(request, reply, 0, LDNS_RCODE_SERVFAIL);
    else
        pq5_reply_empty(request, reply, response.flags | PQ5_FLAG_TC, 0);
}

static bool install(zone_responder *self, zone_slot *slot, pq5_served_zone *fresh, time_t expiry)
{
    if (!fresh)
        return false;
    pq5_served_zone *old = slot->served;
    pthread_rwlock_wrlock(&self->lock);
    slot->served = fresh;
    slot->expiry = expiry;
    pthread_rwlock_unlock(&self->lock);
    const pq5_zone *zone = &fresh->zone;
    pq5_inform("loaded %s from %s: serial %u, %zu records, %s", PQ5_NAME_TEXT(zone->apex),
               zone->files[0], pq5_zone_serial(zone), zone->record_count,
               fresh->chain.count ? PQ5_TYPE_TEXT(fresh->chain.parameters.type) : "no chain");
    if (old)
        pq5_served_zone_free(old);
    return true;
}

/* A version may have no flaw that the last one lacked. Zones that are broken from the start are
 * served all the same, to test validators with. */
static unsigned tolerated_flaws(const zone_slot *slot)
{
    return slot->served ? slot->served->flaws : ANY_FLAW;
}

/* A reload gets no origin either: the file must mean what it will at the next start. */
static bool load(zone_responder *self, zone_slot *slot, const pq5_nsec5_keys *keys)
{
    pq5_zone zone = {0};
    bool ok = pq5_has_room(0) && pq5_zone_load(&zone, slot->path, (pq5_bytes){0}) &&
              (!slot->served || pq5_zone_check_apex(&zone, pq5_name_bytes(&slot->apex))) &&
              install(self, slot,
                      pq5_served_zone_make(&zone, keys, slot->served, tolerated_flaws(slot)), 0);
    pq5_zone_free(&zone);
    return ok;
}

static zone_slot *add_slot(zone_responder *self, const char *path)
{
    self->slots = pq5_grow(self->slots, self->count, sizeof *self->slots);
    self->slots[self->count] = (zone_slot){.path = path};
    return &self->slots[self->count++];
}

static bool sort_slots(zone_responder *self)
{
    if (self->count > 1)
        qsort(self->slots, self->count, sizeof *self->slots, compare_slots);
    for (size_t i = 1; i < self->count; i++) {
        const zone_slot *a = &self->slots[i - 1];
        const zone_slot *b = &self->slots[i];
        if (compare_slots(a, b) == 0)
            return pq5_fail("%s and %s both hold the zone %s", a->path ? a->path : "--secondary",
                            b->path ? b->path : "--secondary",
                            PQ5_NAME_TEXT(pq5_name_bytes(&a->apex)));
    }
    return true;
}

static bool load_all(zone_responder *self, char *const *paths, size_t count)
{
    pq5_nsec5_keys keys = {0};
    bool ok = pq5_nsec5_keys_read(&keys, self->keys);
    for (size_t i = 0; ok && i < count; i++) {
        zone_slot *slot = add_slot(self, paths[i]);
        ok = load(self, slot, &keys);
        if (ok)
            pq5_name_set_lower(&slot->apex, slot->served->zone.apex);
    }
    pq5_nsec5_keys_free(&keys);
    return ok && sort_slots(self);
}

pq5_responder *pq5_zone_responder_create(char *const *paths, size_t count,
                                         const pq5_key_sources *keys)
{
    zone_responder *self = pq5_allocate(1, sizeof *self);
    self->interface.respond = respond;
    self->keys = keys;
    /* The default kind would starve a reload under load. */
    self->lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    pthread_mutex_init(&self->loading, NULL);
    if (load_all(self, paths, count))
        return &self->interface;
    pq5_zone_responder_destroy(&self->interface);
    return NULL;
}

/* A key that is bad now only holds back the zones that need it. */
static pq5_nsec5_keys start_loading(zone_responder *self)
{
    pthread_mutex_lock(&self->loading);
    pq5_nsec5_keys keys = {0};
    if (pq5_has_room(0))
        pq5_nsec5_keys_read(&keys, self->keys);
    return keys;
}

static void finish_loading(zone_responder *self, pq5_nsec5_keys *keys)
{
    pq5_nsec5_keys_free(keys);
    malloc_trim(0); /* or the old versions' memory stays with the process */
    pthread_mutex_unlock(&self->loading);
}

void pq5_zone_responder_reload(pq5_responder *responder)
{
    zone_responder *self = (zone_responder *)responder;
    pq5_nsec5_keys keys = start_loading(self);
    size_t files = 0;
    size_t loaded = 0;
    for (zone_slot *slot = self->slots; slot < self->slots + self->count; slot++) {
        if (!slot->path)
            continue;
        files++;
        if (load(self, slot, &keys))
            loaded++;
        else
            pq5_warn("keeping serial %u of %s", pq5_zone_serial(&slot->served->zone),
                     PQ5_NAME_TEXT(pq5_name_bytes(&slot->apex)));
    }
    finish_loading(self, &keys);
    pq5_inform("reloaded %zu of %zu zones", loaded, files);
}

bool pq5_zone_responder_await(pq5_responder *responder, pq5_bytes apex)
{
    zone_responder *self = (zone_responder *)responder;
    pq5_name_set_lower(&add_slot(self, NULL)->apex, apex);
    return sort_slots(self);
}

bool pq5_zone_responder_adopt(pq5_responder *responder, pq5_zone *zone, time_t expiry, bool strict)
{
    zone_responder *self = (zone_responder *)responder;
    zone_slot *slot = closest_zone(self, zone->apex);
    pq5_nsec5_keys keys = start_loading(self);
    bool ok =
        install(self, slot,
                pq5_served_zone_make(zone, &keys, slot->served, strict ? 0 : tolerated_flaws(slot)),
                expiry);
    finish_loading(self, &keys);
    return ok;
}

void pq5_zone_responder_set_expiry(pq5_responder *responder, pq5_bytes apex, time_t expiry)
{
    zone_responder *self = (zone_responder *)responder;
    pthread_rwlock_wrlock(&self->lock);
    closest_zone(self, apex)->expiry = expiry;
    pthread_rwlock_unlock(&self->lock);
}

const pq5_zone *pq5_zone_responder_zone(pq5_responder *responder, pq5_bytes apex)
{
    const pq5_served_zone *served = closest_zone((zone_responder *)responder, apex)->served;
    return served ? &served->zone : NULL;
}

void pq5_zone_responder_report(const pq5_responder *responder)
{
    const zone_responder *self = (const zone_responder *)responder;
    pq5_inform("queries=%zu online-proofs=%zu", (size_t)self->queries, (size_t)self->online_proofs);
}

void pq5_zone_responder_destroy(pq5_responder *responder)
{
    zone_responder *self = (zone_responder *)responder;
    for (size_t i = 0; i < self->count; i++) {
        if (self->slots[i].served)
            pq5_served_zone_free(self->slots[i].served);
    }
    free(self->slots);
    pthread_mutex_destroy(&self->loading);
    pthread_rwlock_destroy(&self->lock);
    free(self);
}

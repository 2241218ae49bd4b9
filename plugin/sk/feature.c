#include "config.h"

#include "plugin/sk/feature.h"

#include <openssl/crypto.h>

#include "sldns/str2wire.h"
#include "transport/sk/file.h"
#include "util/config_file.h"
#include "util/log.h"
#include "util/module.h"

enum {
    TICKET,
    CACHE_SIZE
};

typedef struct {
    uint8_t data[PQ5_DNAME_MAX_SIZE];
    size_t size;
} zone_name;

static bool parse_zone(const char *text, size_t length, zone_name *zone)
{
    char name[PQ5_DNAME_TEXT_SIZE];
    zone->size = sizeof zone->data;
    return (size_t)snprintf(name, sizeof name, "%.*s", (int)length, text) < sizeof name &&
           sldns_str2wire_dname_buf(name, zone->data, &zone->size) == 0;
}

static const char *parse_ticket_option(const char *text, void *zone)
{
    size_t length = strcspn(text, " ");
    if (text[length] == '\0' || text[length + 1] == '\0')
        return "expected a zone and a ticket file";
    return parse_zone(text, length, zone) ? NULL : "bad zone name";
}

static const pq5_option options[] = {
    /* What was cached before a zone had a ticket was not authenticated. */
    [TICKET] = {.name = "sk-ticket",
                .type = PQ5_OPTION_LIST,
                .change = PQ5_CHANGE_FLUSHES,
                .two_arguments = true,
                .parse = parse_ticket_option,
                .parsed_size = sizeof(zone_name)},
    [CACHE_SIZE] = {.name = "sk-ticket-cache-size",
                    .type = PQ5_OPTION_MEMORY,
                    .change = PQ5_CHANGE_ON_RELOAD,
                    .fallback = 1 << 20},
};

static pq5_counter counters[] = {
    [PQ5_SK_COUNT_QUERY] = {.name = "num.sk.queries"},
    [PQ5_SK_COUNT_AUTHENTICATED] = {.name = "num.sk.authenticated"},
    [PQ5_SK_COUNT_DROPPED] = {.name = "num.sk.dropped"},
    [PQ5_SK_COUNT_TICKET] = {.name = "num.sk.tickets"},
    [PQ5_SK_COUNT_CHAIN_END] = {.name = "num.sk.chain_ends"},
    [PQ5_SK_COUNT_TO_PARENT] = {.name = "num.sk.to_parent"},
};

void pq5_sk_count(pq5_sk_counter counter)
{
    pq5_count(&counters[counter]);
}

static size_t cache_memory(const void *state)
{
    return state ? pq5_lru_memory(((const pq5_sk_state *)state)->cache) : 0;
}

static const pq5_gauge gauges[] = {{"mem.cache.sk_tickets", cache_memory}};

static pq5_bytes zone_of(const pq5_option_value *value)
{
    const zone_name *zone = (const zone_name *)value->parsed;
    return pq5_bytes_of(zone->data, zone->size);
}

static const char *file_of(const pq5_option_value *value)
{
    return strchr(value->text, ' ') + 1;
}

/* Logs what is wrong. An expired ticket costs its own zone, not the whole resolver. */
static bool read_ticket(const char *path, pq5_bytes zone, pq5_sk_credential *credential)
{
    pq5_sk_file file;
    pq5_sk_file_error error;
    if (!pq5_sk_file_read(path, PQ5_SK_TICKET_FILE, &file, &error)) {
        log_err("sk-ticket: %s", error.text);
        return false;
    }
    pq5_write_u32(credential->ticket.key_id, file.key_id);
    pq5_write_u32(credential->ticket.expiry, (uint32_t)file.time);
    memcpy(credential->ticket.random, file.random, sizeof file.random);
    credential->key = file.secret;
    OPENSSL_cleanse(&file.secret, sizeof file.secret);

    zone_name issued_for;
    char name[PQ5_DNAME_TEXT_SIZE];
    pq5_dname_text(zone, name);
    if (!parse_zone(file.zone, strlen(file.zone), &issued_for) ||
        !pq5_dname_equal(pq5_bytes_of(issued_for.data, issued_for.size), zone)) {
        log_err("sk-ticket: %s is a ticket for %s, not for %s", path, file.zone, name);
        return false;
    }
    if ((int64_t)file.time <= time(NULL))
        log_warn("sk-ticket: %s has expired, so names in %s will not resolve", path, name);
    return true;
}

static bool read_in_chroot(const struct config_file *cfg, const pq5_option_value *value,
                           pq5_sk_credential *credential)
{
    const char *path = file_of(value);
    const char *root = cfg->chrootdir ? cfg->chrootdir : "";
    if (strncmp(path, root, strlen(root)) == 0)
        path += strlen(root);
    return read_ticket(path, zone_of(value), credential);
}

static bool is_repeated(const pq5_option_value *value)
{
    for (const pq5_option_value *later = value->next; later; later = later->next) {
        if (pq5_dname_equal(zone_of(value), zone_of(later))) {
            log_err("sk-ticket: '%s' and '%s' name the same zone", value->text, later->text);
            return true;
        }
    }
    return false;
}

static bool check(struct config_file *cfg)
{
    bool ok = true;
    for (const pq5_option_value *value = pq5_option_values(cfg, &options[TICKET]); ok && value;
         value = value->next) {
        pq5_sk_credential unused;
        char *path = fname_after_chroot(file_of(value), cfg, 1);
        ok = path && !is_repeated(value) && read_ticket(path, zone_of(value), &unused);
        free(path);
    }
    return ok;
}

static void stop(void *stopped)
{
    pq5_sk_state *state = stopped;
    if (!state)
        return;
    pq5_lru_destroy(state->cache);
    pthread_mutex_destroy(&state->lock);
    OPENSSL_cleanse(state->anchors, state->anchor_count * sizeof *state->anchors);
    free(state);
}

static bool start(struct module_env *env, void **result)
{
    const pq5_option_value *first = pq5_option_values(env->cfg, &options[TICKET]);
    size_t count = 0;
    for (const pq5_option_value *value = first; value; value = value->next)
        count++;
    if (count == 0)
        return true;
    pq5_sk_state *state = calloc(1, sizeof *state + count * sizeof *state->anchors);
    if (state) {
        pthread_mutex_init(&state->lock, NULL);
        state->cache =
            pq5_sk_ticket_cache_create(pq5_option_number(env->cfg, &options[CACHE_SIZE]));
    }
    bool ok = state && state->cache;
    if (!ok)
        log_err("cannot set up the cache of SK-DNSSEC tickets");
    for (const pq5_option_value *value = first; ok && value; value = value->next) {
        pq5_sk_anchor *anchor = &state->anchors[state->anchor_count++];
        anchor->zone_size = pq5_dname_lower(zone_of(value), anchor->zone).size;
        ok = !is_repeated(value) && read_in_chroot(env->cfg, value, &anchor->credential);
    }
    if (ok)
        *result = state;
    else
        stop(state);
    return ok;
}

/* The list cannot have changed, but its files may have. A bad one leaves the old ticket. */
static void reconfigure(struct module_env *env, void *running)
{
    pq5_sk_state *state = running;
    const pq5_option_value *value = pq5_option_values(env->cfg, &options[TICKET]);
    for (size_t i = 0; state && value && i < state->anchor_count; i++, value = value->next) {
        pq5_sk_credential fresh;
        if (!read_in_chroot(env->cfg, value, &fresh))
            continue;
        pthread_mutex_lock(&state->lock);
        state->anchors[i].credential = fresh;
        pthread_mutex_unlock(&state->lock);
    }
}

const pq5_feature pq5_sk_feature = {
    PQ5_OPTIONS(options), PQ5_COUNTERS(counters), PQ5_GAUGES(gauges),         .check = check,
    .start = start,       .stop = stop,           .reconfigure = reconfigure,
};

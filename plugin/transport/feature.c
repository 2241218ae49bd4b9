#include "config.h"

#include "plugin/transport/feature.h"

#include <openssl/rand.h>

#include "plugin/transport/hooks.h"
#include "util/log.h"
#include "util/module.h"

static const pq5_option options[] = {
    [PQ5_TCP_FIRST] = {.name = "tcp-first",
                       .type = PQ5_OPTION_BOOLEAN,
                       .change = PQ5_CHANGE_LIVE,
                       .fallback = true},
    [PQ5_ARRF] = {.name = "arrf", .type = PQ5_OPTION_BOOLEAN, .change = PQ5_CHANGE_LIVE},
    [PQ5_ARRF_WINDOW] = {.name = "arrf-window",
                         .type = PQ5_OPTION_NUMBER,
                         .change = PQ5_CHANGE_LIVE,
                         .fallback = 64,
                         .min = 1,
                         .max = PQ5_ARRF_MAX_FRAGMENTS},
    [PQ5_ARRF_ONE_TRIP] = {.name = "arrf-one-trip",
                           .type = PQ5_OPTION_BOOLEAN,
                           .change = PQ5_CHANGE_LIVE,
                           .fallback = true},
    [PQ5_ARRF_MEMORY] = {.name = "arrf-memory",
                         .type = PQ5_OPTION_MEMORY,
                         .change = PQ5_CHANGE_LIVE,
                         .fallback = 16 << 20},
};

static pq5_counter counters[] = {
    [PQ5_COUNT_UDP_ANSWER] = {.name = "num.transport.udp"},
    [PQ5_COUNT_TCP_ANSWER] = {.name = "num.transport.tcp"},
    [PQ5_COUNT_ARRF_ANSWER] = {.name = "num.transport.arrf"},
    [PQ5_COUNT_TRUNCATED] = {.name = "num.transport.truncated"},
    [PQ5_COUNT_TCP_FAILED] = {.name = "num.transport.tcp_failed"},
    [PQ5_COUNT_TCP_FIRST] = {.name = "num.tcp_first.queries"},
    [PQ5_COUNT_TCP_FIRST_FALLBACK] = {.name = "num.tcp_first.fallbacks"},
    [PQ5_COUNT_ARRF_REQUEST] = {.name = "num.arrf.requests"},
    [PQ5_COUNT_ARRF_RETRY] = {.name = "num.arrf.retries"},
    [PQ5_COUNT_ARRF_ONE_TRIP] = {.name = "num.arrf.one_trip"},
    [PQ5_COUNT_ARRF_RESTART] = {.name = "num.arrf.restarts"},
    [PQ5_COUNT_ARRF_FALLBACK] = {.name = "num.arrf.fallbacks"},
};

size_t pq5_transport_setting(const struct module_env *env, pq5_transport_option option)
{
    return (size_t)pq5_option_number(env->cfg, &options[option]);
}

void pq5_transport_count(pq5_transport_counter counter)
{
    pq5_count(&counters[counter]);
}

void pq5_transport_flush(struct module_env *env)
{
    pq5_transport_state *state = pq5_feature_state(env, &pq5_transport_feature);
    if (state)
        pq5_path_table_clear(state->paths);
}

static size_t path_memory(const void *state)
{
    (void)state;
    return pq5_path_table_memory();
}

static size_t arrf_memory(const void *state)
{
    return ((const pq5_transport_state *)state)->arrf_memory;
}

static const pq5_gauge gauges[] = {
    {"mem.cache.transport", path_memory},
    {"mem.arrf", arrf_memory},
};

static void reconfigure(struct module_env *env, void *state)
{
    ((pq5_transport_state *)state)->arrf = pq5_transport_setting(env, PQ5_ARRF);
}

static bool start(struct module_env *env, void **result)
{
    pq5_transport_state *state = calloc(1, sizeof *state);
    if (state && RAND_bytes(state->hash_key, sizeof state->hash_key) == 1)
        state->paths = pq5_path_table_create();
    if (!state || !state->paths) {
        log_err("cannot set up the table of answer sizes");
        free(state);
        return false;
    }
    reconfigure(env, state);
    *result = state;
    return true;
}

static void stop(void *state)
{
    pq5_path_table_destroy(((pq5_transport_state *)state)->paths);
    free(state);
}

const pq5_feature pq5_transport_feature = {
    PQ5_OPTIONS(options), PQ5_COUNTERS(counters), PQ5_GAUGES(gauges),
    .start = start,       .stop = stop,           .reconfigure = reconfigure,
};

/* Builds the algorithm table from the operator's options. */
#include "config.h"

#include "plugin/algorithm/feature.h"

#include <strings.h>

#include "crypto/key_cache.h"
#include "plugin/algorithm/counters.h"
#include "util/log.h"
#include "util/module.h"
#include "validator/core/algorithm_table.h"

typedef struct {
    uint8_t number;
    const pq5_scheme *scheme; /* NULL for "off" */
} row;

static const char *parse_row(const char *text, void *parsed)
{
    row *result = parsed;
    char number[64], scheme[64], surplus;
    if (sscanf(text, "%63s %63s %c", number, scheme, &surplus) != 2)
        return "expected an algorithm number, then a scheme or off";
    if (!pq5_algorithm_parse_number(number, &result->number))
        return "expected an algorithm number from 1 to 255 or an IANA mnemonic";
    if (strcasecmp(scheme, "off") == 0)
        return NULL;
    return pq5_algorithm_parse_scheme(scheme, &result->scheme);
}

static const char *parse_preset(const char *text, void *parsed)
{
    return pq5_algorithm_map_add_preset(parsed, text) ? NULL : "expected pq5, oqs-bind or sidn";
}

enum {
    ALGORITHM,
    PRESET,
    NSEC5,
    KEY_CACHE_SIZE
};

static const pq5_option options[] = {
    [ALGORITHM] = {.name = "val-algorithm",
                   .type = PQ5_OPTION_LIST,
                   .change = PQ5_CHANGE_FLUSHES,
                   .two_arguments = true,
                   .parse = parse_row,
                   .parsed_size = sizeof(row)},
    [PRESET] = {.name = "val-algorithm-preset",
                .type = PQ5_OPTION_LIST,
                .change = PQ5_CHANGE_FLUSHES,
                .parse = parse_preset,
                .parsed_size = sizeof(pq5_algorithm_map)},
    [NSEC5] = {.name = "val-nsec5", .type = PQ5_OPTION_BOOLEAN, .change = PQ5_CHANGE_FLUSHES},
    [KEY_CACHE_SIZE] = {.name = "val-key-cache-size",
                        .type = PQ5_OPTION_MEMORY,
                        .change = PQ5_CHANGE_LIVE,
                        .fallback = PQ5_KEY_CACHE_DEFAULT_LIMIT},
};

static void build_table(const struct config_file *cfg, pq5_algorithm_table *table)
{
    pq5_algorithm_table_init(table);
    table->nsec5 = pq5_option_number(cfg, &options[NSEC5]);
    if (table->nsec5) {
        pq5_algorithm_map aliases = {0};
        pq5_algorithm_map_add_nsec5_aliases(&aliases);
        pq5_algorithm_table_add(table, &aliases);
    }
    for (const pq5_option_value *v = pq5_option_values(cfg, &options[PRESET]); v; v = v->next)
        pq5_algorithm_table_add(table, (const void *)v->parsed);
    for (const pq5_option_value *v = pq5_option_values(cfg, &options[ALGORITHM]); v; v = v->next) {
        const row *given = (const void *)v->parsed;
        pq5_algorithm_table_set(table, given->number, given->scheme);
    }
}

static void log_surprises(const pq5_algorithm_table *table)
{
    pq5_algorithm_map assigned;
    pq5_algorithm_map_init(&assigned);
    for (unsigned number = 0; number <= UINT8_MAX; number++) {
        const pq5_scheme *scheme = table->map.schemes[number];
        const char *mnemonic = pq5_algorithm_mnemonic((uint8_t)number);
        if (table->states[number] == PQ5_ROW_UNAVAILABLE)
            log_info("algorithm %u is unavailable: the linked libraries lack %s", number,
                     scheme->name);
        else if (table->states[number] == PQ5_ROW_ON && mnemonic &&
                 !pq5_scheme_equal(scheme, assigned.schemes[number]))
            log_warn("algorithm %u is set to %s, which overrides IANA's assignment %s: zones "
                     "that use the number as assigned will be bogus",
                     number, scheme->name, mnemonic);
    }
}

static bool install_table(struct config_file *cfg)
{
    pq5_algorithm_table table;
    build_table(cfg, &table);
    if (!pq5_algorithms_acquire(&table)) {
        log_err("val-algorithm, val-algorithm-preset and val-nsec5 must be the same for all "
                "contexts of a process, and another context is in use with other values");
        return false;
    }
    log_surprises(&table);
    return true;
}

static bool only_checking;

bool pq5_only_checking(void)
{
    return only_checking;
}

static bool check(struct config_file *cfg)
{
    only_checking = true;
    return install_table(cfg);
}

static void limit_key_cache(struct module_env *env, void *state)
{
    (void)state;
    pq5_key_cache_set_limit(pq5_option_number(env->cfg, &options[KEY_CACHE_SIZE]));
}

static bool start(struct module_env *env, void **state)
{
    if (!install_table(env->cfg))
        return false;
    limit_key_cache(env, *state);
    return true;
}

static void stop(void *state)
{
    (void)state;
    pq5_key_cache_release();
    pq5_algorithms_release();
}

static size_t key_cache_memory(const void *state)
{
    (void)state;
    return pq5_key_cache_memory();
}

static const pq5_gauge gauges[] = {{"mem.cache.prepared_keys", key_cache_memory}};
static const pq5_control_command commands[] = {{"list_algorithms", pq5_list_algorithms}};

const pq5_feature pq5_algorithm_feature = {
    PQ5_OPTIONS(options), PQ5_COUNTERS(pq5_algorithm_counters),
    PQ5_GAUGES(gauges),   PQ5_COMMANDS(commands),
    .check = check,       .start = start,
    .stop = stop,         .reconfigure = limit_key_cache,
};

/* A feature is a part of the plugin with options, state, counters or commands of its own.
 * Every member of its descriptor is optional. */
#ifndef PQ5_PLUGIN_CORE_FEATURE_H
#define PQ5_PLUGIN_CORE_FEATURE_H

#include "crypto/bytes.h"
#include "plugin/core/hooks.h"
#include "plugin/core/option.h"
#include "validator/core/counters.h"

/* The connection to unbound-control. */
typedef struct {
    pq5_remote_print *print;
    struct remote_stream *stream;
} pq5_output;

/* At most 2 KB a call. False once the client has gone. */
bool pq5_print(const pq5_output *output, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

typedef struct {
    const char *name;
    void (*run)(struct module_env *env, const char *arguments, const pq5_output *output);
} pq5_control_command;

/* A statistic that is read rather than counted, such as mem.cache.NAME. */
typedef struct {
    const char *name;
    size_t (*read)(const void *state);
} pq5_gauge;

typedef struct {
    const pq5_option *options;
    size_t option_count;
    pq5_counter *counters;
    size_t counter_count;
    const pq5_gauge *gauges;
    size_t gauge_count;
    const pq5_control_command *commands;
    size_t command_count;

    /* Runs in unbound-checkconf only, outside the chroot, and logs what is wrong. */
    bool (*check)(struct config_file *cfg);

    /* Once for each daemon run, reload or library context: after the chroot, before the modules
     * and the worker threads. A start that fails logs why and cleans up after itself. */
    bool (*start)(struct module_env *env, void **state);

    /* The workers and the configuration are gone by now. */
    void (*stop)(void *state);

    /* After set_option or fast_reload, while workers may be running. */
    void (*reconfigure)(struct module_env *env, void *state);

    /* Before reload_keep_cache: whether live options that verdicts depend on are to change. */
    bool (*outdated)(const void *state, const struct config_file *wanted);
} pq5_feature;

#define PQ5_OPTIONS(table) .options = (table), .option_count = PQ5_COUNT_OF(table)
#define PQ5_COUNTERS(table) .counters = (table), .counter_count = PQ5_COUNT_OF(table)
#define PQ5_GAUGES(table) .gauges = (table), .gauge_count = PQ5_COUNT_OF(table)
#define PQ5_COMMANDS(table) .commands = (table), .command_count = PQ5_COUNT_OF(table)

extern const pq5_feature pq5_algorithm_feature;
extern const pq5_feature pq5_downgrade_feature;
extern const pq5_feature pq5_nsec5_feature;
extern const pq5_feature pq5_timing_feature;
extern const pq5_feature pq5_traffic_feature;
extern const pq5_feature pq5_budget_feature;
extern const pq5_feature pq5_transport_feature;
extern const pq5_feature pq5_arithmetic_feature;
extern const pq5_feature pq5_totals_feature;
extern const pq5_feature pq5_sk_feature; /* only with --enable-sk-dnssec */

/* In starting order; ends with NULL. */
extern const pq5_feature *const pq5_features[];

/* What the feature's start stored. NULL where nothing was started, as in unbound-checkconf. */
void *pq5_feature_state(const struct module_env *env, const pq5_feature *feature);

/* The name may end in a colon. NULL if no feature has the option. */
const pq5_option *pq5_option_by_name(const char *name);

/* The values of all options that verdicts depend on, as text to compare and free. */
char *pq5_describe_verdict_options(const struct config_file *cfg);

#endif

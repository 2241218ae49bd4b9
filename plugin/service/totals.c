/* The command stats_pq5, which pq5-metrics reads. No reset touches it, so that it does not matter
 * who else asks for statistics. */
#include "config.h"

#include <inttypes.h>

#include "plugin/core/feature.h"

static void print_total(pq5_counter *counter, const pq5_output *output)
{
    for (size_t i = 0, count = pq5_counter_members(counter); i < count; i++)
        pq5_print(output, "%s %s %s %" PRIu64 "\n", counter->nanoseconds ? "nanoseconds" : "count",
                  counter->name, counter->label ? counter->label(i) : "-",
                  pq5_counter_total(counter, i));
}

static void print_totals(struct module_env *env, const char *arguments, const pq5_output *output)
{
    if (arguments[0]) {
        pq5_print(output, "error command stats_pq5 takes no arguments\n");
        return;
    }
    for (const pq5_feature *const *each = pq5_features; *each; each++) {
        const pq5_feature *feature = *each;
        for (size_t i = 0; i < feature->counter_count; i++)
            print_total(&feature->counters[i], output);
        for (size_t i = 0; i < feature->gauge_count; i++)
            pq5_print(output, "gauge %s - %zu\n", feature->gauges[i].name,
                      feature->gauges[i].read(pq5_feature_state(env, feature)));
    }
}

static const pq5_control_command commands[] = {{"stats_pq5", print_totals}};

const pq5_feature pq5_totals_feature = {PQ5_COMMANDS(commands)};

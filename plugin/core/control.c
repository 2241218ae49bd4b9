/* What unbound-control sees of the features: their commands, options and statistics. */
#include "config.h"

#include <inttypes.h>
#include <stdarg.h>

#include "plugin/core/feature.h"
#include "util/config_file.h"
#include "util/module.h"

#define BLANKS " \t\n\v\f\r"
#define NS_PER_SECOND UINT64_C(1000000000)

bool pq5_print(const pq5_output *output, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return output->print(output->stream, text);
}

/* Copies the first word, cut to fit, and returns where the next one starts. */
static const char *take_word(const char *line, char *word, size_t size)
{
    size_t length = strcspn(line, BLANKS);
    snprintf(word, size, "%.*s", (int)length, line);
    return line + length + strspn(line + length, BLANKS);
}

static bool set_option(struct module_env *env, const char *arguments, const pq5_output *output)
{
    char name[64];
    const char *value = take_word(arguments, name, sizeof name);
    const pq5_option *option = pq5_option_by_name(name);
    pq5_option_error error;
    if (!option)
        return false;
    if (option->change != PQ5_CHANGE_LIVE) {
        pq5_print(output, "error %s cannot change while running%s: edit the file and reload\n",
                  option->name,
                  option->change == PQ5_CHANGE_FLUSHES ? ", as cached verdicts depend on it" : "");
    } else if (!pq5_option_set(env->cfg, option, value, &error)) {
        pq5_print(output, "error %s: '%.256s': %s\n", option->name, value, error.text);
    } else {
        pq5_reconfigure(env);
        pq5_print(output, "ok\n");
    }
    return true;
}

bool pq5_control(struct module_env *env, const char *line, pq5_remote_print *print,
                 struct remote_stream *stream)
{
    const pq5_output output = {print, stream};
    char name[64];
    const char *arguments = take_word(line, name, sizeof name);
    if (strcmp(name, "set_option") == 0)
        return set_option(env, arguments, &output);
    for (const pq5_feature *const *feature = pq5_features; *feature; feature++) {
        for (size_t i = 0; i < (*feature)->command_count; i++) {
            if (strcmp(name, (*feature)->commands[i].name) == 0) {
                (*feature)->commands[i].run(env, arguments, &output);
                return true;
            }
        }
    }
    return false;
}

/* Like Unbound's per-type counters, a family leaves out its zeros under statistics-inhibit-zero. */
static void print_counter(pq5_counter *counter, bool reset, bool inhibit_zero,
                          const pq5_output *output)
{
    const char *dot = counter->label ? "." : "";
    for (size_t i = 0, count = pq5_counter_members(counter); i < count; i++) {
        const char *label = counter->label ? counter->label(i) : "";
        uint64_t value = pq5_counter_read(counter, i, reset);
        if (counter->label && inhibit_zero && value == 0)
            continue;
        if (counter->nanoseconds)
            pq5_print(output, "%s%s%s=%" PRIu64 ".%06" PRIu64 "\n", counter->name, dot, label,
                      value / NS_PER_SECOND, value % NS_PER_SECOND / 1000);
        else
            pq5_print(output, "%s%s%s=%" PRIu64 "\n", counter->name, dot, label, value);
    }
}

void pq5_print_stats(struct module_env *env, bool reset, pq5_remote_print *print,
                     struct remote_stream *stream)
{
    const pq5_output output = {print, stream};
    reset = reset && !env->cfg->stat_cumulative;
    if (!env->cfg->stat_extended) {
        if (reset)
            pq5_counters_reset();
        return;
    }
    for (const pq5_feature *const *each = pq5_features; *each; each++) {
        const pq5_feature *feature = *each;
        for (size_t i = 0; i < feature->counter_count; i++)
            print_counter(&feature->counters[i], reset, env->cfg->stat_inhibit_zero, &output);
        for (size_t i = 0; i < feature->gauge_count; i++)
            pq5_print(&output, "%s=%zu\n", feature->gauges[i].name,
                      feature->gauges[i].read(pq5_feature_state(env, feature)));
    }
}

void pq5_reset_stats(int thread_number)
{
    if (thread_number == 0)
        pq5_counters_reset();
}

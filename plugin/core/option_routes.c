/* The ways by which Unbound sets, prints and compares options. */
#include "config.h"

#include <inttypes.h>

#include "plugin/core/feature.h"
#include "util/config_file.h"
#include "util/log.h"

/* Counts through the options of all features; NULL past the last. */
static const pq5_option *option_at(size_t index)
{
    for (const pq5_feature *const *feature = pq5_features; *feature; feature++) {
        if (index < (*feature)->option_count)
            return &(*feature)->options[index];
        index -= (*feature)->option_count;
    }
    return NULL;
}

const pq5_option *pq5_option_by_name(const char *name)
{
    const pq5_option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        size_t length = strlen(option->name);
        if (strncmp(name, option->name, length) == 0 &&
            (name[length] == '\0' || strcmp(name + length, ":") == 0))
            return option;
    }
    return NULL;
}

int pq5_option_arguments(const char *keyword)
{
    const pq5_option *option = pq5_option_by_name(keyword);
    return option ? 1 + option->two_arguments : 0;
}

void pq5_parse_option(struct config_file *cfg, char *keyword, char *first, char *second)
{
    size_t size = first ? strlen(first) + (second ? 1 + strlen(second) : 0) + 1 : 0;
    char *text = keyword && first ? malloc(size) : NULL;
    if (text) {
        pq5_option_error error;
        snprintf(text, size, "%s%s%s", first, second ? " " : "", second ? second : "");
        if (!pq5_option_set(cfg, pq5_option_by_name(keyword), text, &error))
            ub_c_error_msg("%s '%s': %s", keyword, text, error.text);
    } else {
        ub_c_error_msg("out of memory");
    }
    free(text);
    free(keyword);
    free(first);
    free(second);
}

bool pq5_set_option(struct config_file *cfg, const char *name, const char *value)
{
    const pq5_option *option = pq5_option_by_name(name);
    pq5_option_error error;
    if (!option)
        return false;
    if (pq5_option_set(cfg, option, value, &error))
        return true;
    log_err("%s: '%s': %s", option->name, value, error.text);
    return false;
}

static void print_option(const struct config_file *cfg, const pq5_option *option,
                         void (*print)(char *, void *), void *argument)
{
    char number[24];
    switch (option->type) {
    case PQ5_OPTION_BOOLEAN:
        print(pq5_option_number(cfg, option) ? "yes" : "no", argument);
        break;
    case PQ5_OPTION_CHOICE:
        print((char *)option->words[pq5_option_number(cfg, option)], argument);
        break;
    case PQ5_OPTION_NUMBER:
    case PQ5_OPTION_MEMORY:
        snprintf(number, sizeof number, "%" PRIu64, pq5_option_number(cfg, option));
        print(number, argument);
        break;
    case PQ5_OPTION_TEXT:
        print((char *)pq5_option_text(cfg, option), argument);
        break;
    case PQ5_OPTION_LIST:
        for (const pq5_option_value *v = pq5_option_values(cfg, option); v; v = v->next)
            print(v->text, argument);
        break;
    }
}

bool pq5_get_option(const struct config_file *cfg, const char *name, void (*print)(char *, void *),
                    void *print_argument)
{
    const pq5_option *option = pq5_option_by_name(name);
    if (option)
        print_option(cfg, option, print, print_argument);
    return option != NULL;
}

char *pq5_describe_verdict_options(const struct config_file *cfg)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    const pq5_option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        if (option->change == PQ5_CHANGE_FLUSHES) {
            fprintf(stream, "%s:\n", option->name);
            print_option(cfg, option, config_print_func, stream);
        }
    }
    bool failed = ferror(stream);
    if (fclose(stream) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}

static bool same_value(const struct config_file *a, const struct config_file *b,
                       const pq5_option *option)
{
    if (option->type == PQ5_OPTION_TEXT)
        return strcmp(pq5_option_text(a, option), pq5_option_text(b, option)) == 0;
    if (option->type != PQ5_OPTION_LIST)
        return pq5_option_number(a, option) == pq5_option_number(b, option);
    const pq5_option_value *in_a = pq5_option_values(a, option);
    const pq5_option_value *in_b = pq5_option_values(b, option);
    while (in_a && in_b && strcmp(in_a->text, in_b->text) == 0) {
        in_a = in_a->next;
        in_b = in_b->next;
    }
    return !in_a && !in_b;
}

void pq5_list_fixed_changes(const struct config_file *running, const struct config_file *wanted,
                            char *names, size_t size)
{
    const pq5_option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        size_t used = strlen(names);
        if (option->change != PQ5_CHANGE_LIVE && !same_value(running, wanted, option))
            snprintf(names + used, size - used, "%s%s", used ? " " : "", option->name);
    }
}

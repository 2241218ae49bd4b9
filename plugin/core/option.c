#include "config.h"

#include "plugin/core/option.h"

#include <inttypes.h>
#include <strings.h>

#include "plugin/core/hooks.h"
#include "util/config_file.h"

/* One for each option that was given. Readers take no lock, so settings and values are complete
 * before they are linked in, and stay until the configuration is deleted. */
struct pq5_setting {
    struct pq5_setting *next;
    const pq5_option *option;
    _Atomic uint64_t number;
    pq5_option_value *_Atomic first;
    pq5_option_value *_Atomic last;
    pq5_option_value *newest;
};

static struct pq5_setting *find_setting(const struct config_file *cfg, const pq5_option *option)
{
    struct pq5_setting *setting = __atomic_load_n(&cfg->pq5_settings, __ATOMIC_ACQUIRE);
    while (setting && setting->option != option)
        setting = setting->next;
    return setting;
}

static struct pq5_setting *find_or_add_setting(struct config_file *cfg, const pq5_option *option)
{
    struct pq5_setting *setting = find_setting(cfg, option);
    if (setting)
        return setting;
    setting = calloc(1, sizeof *setting);
    if (!setting)
        return NULL;
    setting->next = cfg->pq5_settings;
    setting->option = option;
    setting->number = option->fallback;
    __atomic_store_n(&cfg->pq5_settings, setting, __ATOMIC_RELEASE);
    return setting;
}

uint64_t pq5_option_number(const struct config_file *cfg, const pq5_option *option)
{
    const struct pq5_setting *setting = find_setting(cfg, option);
    return setting ? setting->number : option->fallback;
}

const pq5_option_value *pq5_option_values(const struct config_file *cfg, const pq5_option *option)
{
    const struct pq5_setting *setting = find_setting(cfg, option);
    if (!setting)
        return NULL;
    return option->type == PQ5_OPTION_LIST ? setting->first : setting->last;
}

const char *pq5_option_text(const struct config_file *cfg, const pq5_option *option)
{
    const pq5_option_value *value = pq5_option_values(cfg, option);
    return value ? value->text : "";
}

const char *pq5_option_path(const struct config_file *cfg, const pq5_option *option)
{
    const char *path = pq5_option_text(cfg, option);
    const char *root = cfg->chrootdir ? cfg->chrootdir : "";
    return strncmp(path, root, strlen(root)) == 0 ? path + strlen(root) : path;
}

static bool fail(pq5_option_error *error, const char *text)
{
    snprintf(error->text, sizeof error->text, "%s", text);
    return false;
}

static bool parse_decimal(const pq5_option *option, const char *text, uint64_t *number,
                          pq5_option_error *error)
{
    *number = strtoull(text, NULL, 10);
    bool digits_only = text[0] && !text[strspn(text, "0123456789")];
    if (digits_only && *number >= option->min && *number <= option->max)
        return true;
    snprintf(error->text, sizeof error->text, "expected a number from %" PRIu64 " to %" PRIu64,
             option->min, option->max);
    return false;
}

static bool parse_choice(const char *const *words, const char *text, uint64_t *number,
                         pq5_option_error *error)
{
    for (*number = 0; words[*number]; ++*number)
        if (strcasecmp(text, words[*number]) == 0)
            return true;
    fail(error, "expected");
    for (size_t i = 0; words[i]; i++) {
        size_t used = strlen(error->text);
        const char *separator = words[i + 1] ? "," : " or";
        snprintf(error->text + used, sizeof error->text - used, "%s %s", i ? separator : "",
                 words[i]);
    }
    return false;
}

static bool parse_number(const pq5_option *option, const char *text, uint64_t *number,
                         pq5_option_error *error)
{
    if (option->type == PQ5_OPTION_BOOLEAN) {
        *number = strcasecmp(text, "yes") == 0;
        return *number || strcasecmp(text, "no") == 0 || fail(error, "expected yes or no");
    }
    if (option->type == PQ5_OPTION_CHOICE)
        return parse_choice(option->words, text, number, error);
    if (option->type == PQ5_OPTION_MEMORY) {
        size_t bytes = 0;
        bool valid = text[0] >= '0' && text[0] <= '9' && cfg_parse_memsize(text, &bytes);
        *number = bytes;
        return valid || fail(error, "expected a memory size, such as 16m");
    }
    return parse_decimal(option, text, number, error);
}

static bool append_value(struct pq5_setting *setting, const char *text, pq5_option_error *error)
{
    const pq5_option *option = setting->option;
    size_t text_size = strlen(text) + 1;
    pq5_option_value *value = calloc(1, sizeof *value + option->parsed_size + text_size);
    if (!value)
        return fail(error, "out of memory");
    value->text = memcpy(value->parsed + option->parsed_size, text, text_size);
    const char *problem = option->parse ? option->parse(text, value->parsed) : NULL;
    if (problem) {
        free(value);
        return fail(error, problem);
    }
    pq5_option_value *last = setting->last;
    *(last ? &last->next : &setting->first) = value;
    setting->last = value;
    value->older = setting->newest;
    setting->newest = value;
    return true;
}

bool pq5_option_set(struct config_file *cfg, const pq5_option *option, const char *text,
                    pq5_option_error *error)
{
    struct pq5_setting *setting = find_or_add_setting(cfg, option);
    if (!setting)
        return fail(error, "out of memory");
    if (option->type == PQ5_OPTION_TEXT || option->type == PQ5_OPTION_LIST)
        return append_value(setting, text, error);
    uint64_t number;
    if (!parse_number(option, text, &number, error))
        return false;
    setting->number = number;
    return true;
}

void pq5_option_remove(struct config_file *cfg, const pq5_option *option,
                       const pq5_option_value *value)
{
    struct pq5_setting *setting = find_setting(cfg, option);
    pq5_option_value *before = NULL, *each = setting ? setting->first : NULL;
    for (; each && each != value; each = each->next)
        before = each;
    if (!each)
        return; /* fast_reload has replaced the list */
    *(before ? &before->next : &setting->first) = each->next;
    if (setting->last == each)
        setting->last = before;
}

void pq5_delete_options(struct config_file *cfg)
{
    while (cfg->pq5_settings) {
        struct pq5_setting *setting = cfg->pq5_settings;
        cfg->pq5_settings = setting->next;
        for (pq5_option_value *value = setting->newest, *older; value; value = older) {
            older = value->older;
            free(value);
        }
        free(setting);
    }
}

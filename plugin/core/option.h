/* Options of the server: clause. A feature declares them; values are kept in the config_file.
 * Any thread may read values from env->cfg at any time, without a lock. As with Unbound's own
 * options, pointers into the configuration must not be kept from one event to the next. */
#ifndef PQ5_PLUGIN_CORE_OPTION_H
#define PQ5_PLUGIN_CORE_OPTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct config_file;

typedef enum {
    PQ5_OPTION_BOOLEAN, /* yes or no */
    PQ5_OPTION_CHOICE,  /* one of `words`; its number is the word's index */
    PQ5_OPTION_NUMBER,  /* decimal, from `min` to `max` */
    PQ5_OPTION_MEMORY,  /* bytes, or with k, m or g */
    PQ5_OPTION_TEXT,    /* the last value counts; empty by default */
    PQ5_OPTION_LIST,    /* repeatable */
} pq5_option_type;

typedef enum {
    PQ5_CHANGE_FLUSHES,   /* verdicts depend on it: by reload only, which then empties the caches */
    PQ5_CHANGE_ON_RELOAD, /* by reload or reload_keep_cache */
    PQ5_CHANGE_LIVE,      /* also by set_option and fast_reload */
} pq5_option_change;

typedef struct {
    const char *name; /* without the colon */
    pq5_option_type type;
    pq5_option_change change;
    uint64_t fallback, min, max;
    const char *const *words; /* ends with NULL */

    /* For text and lists. Two arguments reach the parser joined by one space. It fills
     * `parsed_size` zeroed bytes and returns NULL, or what is wrong with the text. */
    bool two_arguments;
    const char *(*parse)(const char *text, void *parsed);
    size_t parsed_size;
} pq5_option;

typedef struct pq5_option_value {
    struct pq5_option_value *_Atomic next;
    struct pq5_option_value *older; /* private: all values, removed ones too */
    char *text;
    _Alignas(max_align_t) unsigned char parsed[];
} pq5_option_value;

/* For booleans, choices, numbers and memory sizes. */
uint64_t pq5_option_number(const struct config_file *cfg, const pq5_option *option);

/* A list's values in the order given, or NULL. */
const pq5_option_value *pq5_option_values(const struct config_file *cfg, const pq5_option *option);

const char *pq5_option_text(const struct config_file *cfg, const pq5_option *option);

/* A text option as a file name to open once the daemon has done its chroot and chdir. */
const char *pq5_option_path(const struct config_file *cfg, const pq5_option *option);

typedef struct {
    char text[128];
} pq5_option_error;

/* Leaves the configuration as it was on failure. One thread at a time. */
bool pq5_option_set(struct config_file *cfg, const pq5_option *option, const char *text,
                    pq5_option_error *error);

/* Takes one of its values out of a list. Readers that have reached it can go on. */
void pq5_option_remove(struct config_file *cfg, const pq5_option *option,
                       const pq5_option_value *value);

#endif

/* Hooks for configuration, start and stop, statistics and remote control. */
#ifndef PQ5_PLUGIN_CORE_HOOKS_H
#define PQ5_PLUGIN_CORE_HOOKS_H

#include <stdbool.h>
#include <stddef.h>

struct config_file;
struct module_env;
struct remote_stream;

/* At the end of config_create, and once the file has been read. The second sizes what the file has
 * left open to the limit on descriptors, which it raises as far as that needs. */
void pq5_set_defaults(struct config_file *cfg);
void pq5_fit_defaults(struct config_file *cfg);

/* How many values the keyword takes; zero if it is not ours. */
int pq5_option_arguments(const char *keyword);

/* For the file parser: reports errors with file and line. Frees the strings; `second` may be NULL.
 */
void pq5_parse_option(struct config_file *cfg, char *keyword, char *first, char *second);

/* Both are false for an option that is not ours; the first also for a bad value. */
bool pq5_set_option(struct config_file *cfg, const char *name, const char *value);
bool pq5_get_option(const struct config_file *cfg, const char *name, void (*print)(char *, void *),
                    void *print_argument);

void pq5_delete_options(struct config_file *cfg);

/* Appends to a list of names the changed options that need a full reload. */
void pq5_list_fixed_changes(const struct config_file *running, const struct config_file *wanted,
                            char *names, size_t size);

/* For unbound-checkconf: starts only what reading trust anchors depends on. */
bool pq5_check_config(struct config_file *cfg);

/* Around the modules' init and deinit. Stopping what has not started does nothing. */
bool pq5_start(struct module_env *env);
void pq5_stop(struct module_env *env);

/* After live options may have changed. */
void pq5_reconfigure(struct module_env *env);

/* Whether verdicts reached since pq5_start could be different under the new configuration. */
bool pq5_verdicts_outdated(const struct module_env *env, const struct config_file *cfg);

/* ssl_print_text, which is passed in because only the daemon links it. */
typedef int pq5_remote_print(struct remote_stream *stream, const char *text);

/* Runs the command line of unbound-control if it is ours. */
bool pq5_control(struct module_env *env, const char *line, pq5_remote_print *print,
                 struct remote_stream *stream);

void pq5_print_stats(struct module_env *env, bool reset, pq5_remote_print *print,
                     struct remote_stream *stream);

/* Called by every worker; the first one resets for all. */
void pq5_reset_stats(int thread_number);

#endif

/* Hooks that say what this program is, and that keep a service from ending on its files. */
#ifndef PQ5_PLUGIN_SERVICE_HOOKS_H
#define PQ5_PLUGIN_SERVICE_HOOKS_H

#include <stdbool.h>

#include "validator/core/folder_owner.h"

struct config_file;

/* In place of Unbound's PACKAGE_BUGREPORT. */
#define PQ5_BUGREPORT "the maintainers of pq5; see pq5(7)"

/* As in "pq5 1.2.3". */
const char *pq5_version(void);

/* For unbound -V: pq5 and the libraries that it adds, a line each. */
void pq5_print_versions(void);

/* Whether the keys and certificates of DNS over TLS load; logs why not. `root` is the chroot that
 * the process is in, or NULL. */
bool pq5_tls_files_load(const struct config_file *cfg, const char *root);

/* For unbound-checkconf: whether the daemon would start and keep running, if the calling user
 * started it. Logs every reason why not, and moves to the daemon's directory. */
bool pq5_rehearse_start(struct config_file *cfg);

#endif

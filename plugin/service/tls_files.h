/* The keys of remote control and of dnstap. Each function logs what does not load. */
#ifndef PQ5_PLUGIN_SERVICE_TLS_FILES_H
#define PQ5_PLUGIN_SERVICE_TLS_FILES_H

#include <stdbool.h>

struct config_file;

bool pq5_control_keys_load(struct config_file *cfg);      /* before the chroot */
bool pq5_dnstap_keys_load(const struct config_file *cfg); /* inside it */

#endif

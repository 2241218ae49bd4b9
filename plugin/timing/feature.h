#ifndef PQ5_PLUGIN_TIMING_FEATURE_H
#define PQ5_PLUGIN_TIMING_FEATURE_H

#include "crypto/bytes.h"

struct module_env;

bool pq5_timing_on(const struct module_env *env);

/* From a worker. The line reaches the file within a tenth of a second. */
void pq5_timing_write(struct module_env *env, pq5_bytes line);

#endif

#ifndef PQ5_PLUGIN_ALGORITHM_FEATURE_H
#define PQ5_PLUGIN_ALGORITHM_FEATURE_H

#include "plugin/core/feature.h"

/* True in unbound-checkconf. */
bool pq5_only_checking(void);

/* The command list_algorithms. */
void pq5_list_algorithms(struct module_env *env, const char *arguments, const pq5_output *output);

#endif

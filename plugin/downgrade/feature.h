/* The operator's controls over the downgrade rule. */
#ifndef PQ5_PLUGIN_DOWNGRADE_FEATURE_H
#define PQ5_PLUGIN_DOWNGRADE_FEATURE_H

#include "plugin/core/feature.h"
#include "plugin/downgrade/report.h"

typedef enum {
    PQ5_RULE_ENFORCED,
    PQ5_RULE_OFF,
    PQ5_RULE_REPORTED,
} pq5_rule_mode;

/* The option harden-pq-downgrade. */
pq5_rule_mode pq5_configured_rule(const struct config_file *cfg);

/* The same, but off for an exempt zone. */
pq5_rule_mode pq5_rule_for(const struct module_env *env, uint8_t *zone);

/* Of the exempt names, in any order. */
uint64_t pq5_exemptions_digest(const struct config_file *cfg);

pq5_log_window *pq5_downgrade_log(const struct module_env *env);

#endif

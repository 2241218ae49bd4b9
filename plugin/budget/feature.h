/* The budgets' options, as the rest of their glue needs them. */
#ifndef PQ5_PLUGIN_BUDGET_FEATURE_H
#define PQ5_PLUGIN_BUDGET_FEATURE_H

#include "plugin/budget/hooks.h"

bool pq5_budgets_auto(const struct module_env *env);
bool pq5_budgets_fixed(const struct module_env *env);
bool pq5_budgets_dry_run(const struct module_env *env);
pq5_budgets pq5_budgets_now(const struct module_env *env);

/* Both give nobody for who is exempt. */
void pq5_client_payer(const struct module_env *env, pq5_budget_request request, pq5_payer *payer);
void pq5_zone_payer(const struct module_env *env, pq5_bytes zone, pq5_payer *payer);

#endif

/* What the fixed budgets and val-budget-auto share of a query that is being validated. */
#ifndef PQ5_PLUGIN_BUDGET_CHARGING_H
#define PQ5_PLUGIN_BUDGET_CHARGING_H

#include "plugin/budget/hooks.h"

/* Empty for a step that verifies nothing. The arguments are those of pq5_budget_step. */
pq5_bytes pq5_zone_in_step(const struct val_qstate *vq, const struct module_qstate *sub);

/* Whether only clients have an interest in the result. */
bool pq5_may_give_up(struct mesh_state *state);

/* The query will end in SERVFAIL at its next step. */
void pq5_give_up(struct mesh_state *state, pq5_budget_kind kind);

#endif

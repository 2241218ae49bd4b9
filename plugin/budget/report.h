/* What operators and clients learn of the budgets. */
#ifndef PQ5_PLUGIN_BUDGET_REPORT_H
#define PQ5_PLUGIN_BUDGET_REPORT_H

#include "plugin/core/feature.h"
#include "validator/budget/account.h"

/* Refusals by kind, then those of a dry run. */
extern pq5_counter pq5_budget_counters[2 * PQ5_BUDGET_KINDS];

/* Marks the account, counts and logs. False in a dry run, where the query goes on. */
bool pq5_budget_refuse(const struct module_env *env, pq5_account *account,
                       const pq5_budgets *budgets, pq5_budget_kind kind);

/* The text of the extended error. */
const char *pq5_budget_explanation(pq5_budget_kind kind);

void pq5_list_budgets(struct module_env *env, const char *arguments, const pq5_output *output);

#endif

/* What operators and clients learn of the budgets. */
#ifndef PQ5_PLUGIN_BUDGET_REPORT_H
#define PQ5_PLUGIN_BUDGET_REPORT_H

#include "plugin/core/feature.h"
#include "validator/budget/account.h"

enum {
    PQ5_BUDGET_COUNT_REFUSED = 0, /* and the next, by kind */
    PQ5_BUDGET_COUNT_DRY_RUN = PQ5_BUDGET_KINDS,
    PQ5_BUDGET_COUNT_OVERLOAD = 2 * PQ5_BUDGET_KINDS,
    PQ5_BUDGET_COUNT_WAITED,
    PQ5_BUDGET_COUNTS
};

extern pq5_counter pq5_budget_counters[PQ5_BUDGET_COUNTS];

/* Marks the account, counts and logs. False in a dry run, where the query goes on. */
bool pq5_budget_refuse(const struct module_env *env, pq5_account *account,
                       const pq5_budgets *budgets, pq5_budget_kind kind);

/* The same for val-budget-auto. It leaves the account to the fixed budgets. */
bool pq5_budget_shed(const struct module_env *env, const pq5_account *account,
                     const pq5_budgets *budgets, pq5_budget_kind kind);

/* The text of the extended error. */
const char *pq5_budget_explanation(pq5_budget_kind kind);

void pq5_list_budgets(struct module_env *env, const char *arguments, const pq5_output *output);

#endif

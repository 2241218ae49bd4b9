#include "config.h"

#include "plugin/budget/report.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "dns/dname.h"
#include "plugin/budget/feature.h"
#include "util/log.h"
#include "validator/budget/client_prefix.h"

#define LOG_INTERVAL_NS UINT64_C(10000000000)

pq5_counter pq5_budget_counters[2 * PQ5_BUDGET_KINDS] = {
    [PQ5_BUDGET_CLIENT] = {.name = "num.budget.refused.client"},
    [PQ5_BUDGET_ZONE] = {.name = "num.budget.refused.zone"},
    [PQ5_BUDGET_KINDS + PQ5_BUDGET_CLIENT] = {.name = "num.budget.dryrun.client"},
    [PQ5_BUDGET_KINDS + PQ5_BUDGET_ZONE] = {.name = "num.budget.dryrun.zone"},
};

static const char *const kind_names[] = {
    [PQ5_BUDGET_CLIENT] = "client", [PQ5_BUDGET_ZONE] = "zone"};

const char *pq5_budget_explanation(pq5_budget_kind kind)
{
    return kind == PQ5_BUDGET_CLIENT ? "validation budget of this client is spent"
                                     : "validation budget of this zone is spent";
}

static const char *payer_text(pq5_budget_kind kind, pq5_bytes key, char text[PQ5_DNAME_TEXT_SIZE])
{
    return kind == PQ5_BUDGET_CLIENT ? pq5_client_text(key, text) : pq5_dname_text(key, text);
}

static bool log_is_due(pq5_budget_kind kind, uint64_t now_ns)
{
    static _Atomic uint64_t quiet_until_ns[PQ5_BUDGET_KINDS];
    uint64_t until_ns = quiet_until_ns[kind];
    return now_ns >= until_ns && atomic_compare_exchange_strong(&quiet_until_ns[kind], &until_ns,
                                                                now_ns + LOG_INTERVAL_NS);
}

bool pq5_budget_refuse(const struct module_env *env, pq5_account *account,
                       const pq5_budgets *budgets, pq5_budget_kind kind)
{
    bool dry_run = pq5_budgets_dry_run(env);
    pq5_bucket bucket = pq5_account_bucket(account, budgets, kind);
    account->refused = true;
    pq5_bucket_note_refusal(bucket);
    pq5_count(&pq5_budget_counters[(dry_run ? PQ5_BUDGET_KINDS : 0) + kind]);
    if (log_is_due(kind, budgets->now_ns)) {
        char text[PQ5_DNAME_TEXT_SIZE];
        log_warn("val-budget-%s: %s has spent its budget of %" PRIu32 " ms a second; %s (logged "
                 "once in 10 seconds, see list_budgets)",
                 kind_names[kind], payer_text(kind, bucket.key, text), bucket.ms_per_second,
                 dry_run ? "dry run, nothing is refused" : "new work is refused");
    }
    return !dry_run;
}

typedef struct {
    const pq5_output *output;
    pq5_budget_kind kind;
    uint32_t limit;
    bool all;
} listing;

static bool print_bucket(const pq5_bucket_status *status, void *context)
{
    const listing *list = context;
    char text[PQ5_DNAME_TEXT_SIZE];
    if (!status->held_back && !list->all)
        return true;
    return pq5_print(list->output,
                     "%s %s spent=%.1f limit=%" PRIu32 " waiting=%" PRIu32 " refused=%" PRIu64 "\n",
                     kind_names[list->kind], payer_text(list->kind, status->key, text),
                     (double)status->spent_ns / 1e6, list->limit, status->in_flight,
                     status->refusals);
}

void pq5_list_budgets(struct module_env *env, const char *arguments, const pq5_output *output)
{
    bool all = strcmp(arguments, "+a") == 0;
    if (!all && arguments[0]) {
        pq5_print(output, "error list_budgets takes +a or nothing\n");
        return;
    }
    pq5_budgets budgets = pq5_budgets_now(env);
    for (pq5_budget_kind kind = 0; kind < PQ5_BUDGET_KINDS; kind++) {
        pq5_bucket table = {.table = budgets.tables[kind],
                            .ms_per_second = budgets.ms_per_second[kind],
                            .now_ns = budgets.now_ns};
        if (table.ms_per_second > 0)
            pq5_buckets_visit(table, print_bucket,
                              &(listing){output, kind, table.ms_per_second, all});
    }
}

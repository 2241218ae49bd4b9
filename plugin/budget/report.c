#include "config.h"

#include "plugin/budget/report.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "dns/dname.h"
#include "plugin/budget/feature.h"
#include "util/log.h"
#include "validator/budget/client_prefix.h"

#define LOG_INTERVAL_NS UINT64_C(10000000000)

pq5_counter pq5_budget_counters[PQ5_BUDGET_COUNTS] = {
    [PQ5_BUDGET_COUNT_REFUSED + PQ5_BUDGET_CLIENT] = {.name = "num.budget.refused.client"},
    [PQ5_BUDGET_COUNT_REFUSED + PQ5_BUDGET_ZONE] = {.name = "num.budget.refused.zone"},
    [PQ5_BUDGET_COUNT_DRY_RUN + PQ5_BUDGET_CLIENT] = {.name = "num.budget.dryrun.client"},
    [PQ5_BUDGET_COUNT_DRY_RUN + PQ5_BUDGET_ZONE] = {.name = "num.budget.dryrun.zone"},
    [PQ5_BUDGET_COUNT_OVERLOAD] = {.name = "num.budget.overload"},
    [PQ5_BUDGET_COUNT_WAITED] = {.name = "num.budget.waited"},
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

static bool log_is_due(_Atomic uint64_t *quiet_until_ns, uint64_t now_ns)
{
    uint64_t until_ns = *quiet_until_ns;
    return now_ns >= until_ns &&
           atomic_compare_exchange_strong(quiet_until_ns, &until_ns, now_ns + LOG_INTERVAL_NS);
}

/* False in a dry run. */
static bool count_refusal(const struct module_env *env, pq5_bucket bucket, pq5_budget_kind kind)
{
    bool dry_run = pq5_budgets_dry_run(env);
    size_t counters = dry_run ? PQ5_BUDGET_COUNT_DRY_RUN : PQ5_BUDGET_COUNT_REFUSED;
    pq5_count(&pq5_budget_counters[counters + kind]);
    if (bucket.key.size > 0)
        pq5_bucket_note_refusal(bucket);
    return !dry_run;
}

static const char *consequence(bool refused)
{
    return refused ? "new work is refused" : "dry run, nothing is refused";
}

bool pq5_budget_refuse(const struct module_env *env, pq5_account *account,
                       const pq5_budgets *budgets, pq5_budget_kind kind)
{
    static _Atomic uint64_t quiet_until_ns[PQ5_BUDGET_KINDS];
    pq5_bucket bucket = pq5_account_bucket(account, budgets, kind);
    account->refused = true;
    bool refused = count_refusal(env, bucket, kind);
    if (log_is_due(&quiet_until_ns[kind], budgets->now_ns)) {
        char text[PQ5_DNAME_TEXT_SIZE];
        log_warn("val-budget-%s: %s has spent its budget of %" PRIu32 " ms a second; %s (logged "
                 "once in 10 seconds, see list_budgets)",
                 kind_names[kind], payer_text(kind, bucket.key, text), bucket.ms_per_second,
                 consequence(refused));
    }
    return refused;
}

bool pq5_budget_shed(const struct module_env *env, const pq5_account *account,
                     const pq5_budgets *budgets, pq5_budget_kind kind)
{
    static _Atomic uint64_t quiet_until_ns;
    pq5_bucket bucket = pq5_account_bucket(account, budgets, kind);
    bool refused = count_refusal(env, bucket, kind);
    pq5_count(&pq5_budget_counters[PQ5_BUDGET_COUNT_OVERLOAD]);
    if (bucket.key.size > 0 && log_is_due(&quiet_until_ns, budgets->now_ns)) {
        char text[PQ5_DNAME_TEXT_SIZE];
        log_warn("val-budget-auto: validation cannot keep up, and %s %s causes the most; %s "
                 "(logged once in 10 seconds, see list_budgets)",
                 kind_names[kind], payer_text(kind, bucket.key, text), consequence(refused));
    }
    return refused;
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
        if (table.ms_per_second > 0 || pq5_budgets_auto(env))
            pq5_buckets_visit(
                table, print_bucket,
                &(listing){output, kind, table.ms_per_second, all && table.ms_per_second > 0});
    }
}

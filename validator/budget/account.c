#include "validator/budget/account.h"

static pq5_bucket bucket_of(const pq5_payer *payer, const pq5_budgets *budgets,
                            pq5_budget_kind kind)
{
    return (pq5_bucket){budgets->tables[kind], pq5_bytes_of(payer->key, payer->size),
                        budgets->ms_per_second[kind], budgets->now_ns};
}

/* Not to nobody, nor to the root, whose name is the only key of one byte. */
static bool applies(pq5_bucket bucket)
{
    return bucket.key.size > 1 && bucket.ms_per_second > 0;
}

pq5_bytes pq5_account_key(const pq5_account *account, pq5_budget_kind kind)
{
    return pq5_bytes_of(account->payers[kind].key, account->payers[kind].size);
}

pq5_bucket pq5_account_bucket(const pq5_account *account, const pq5_budgets *budgets,
                              pq5_budget_kind kind)
{
    return bucket_of(&account->payers[kind], budgets, kind);
}

bool pq5_account_has_room(const pq5_account *account, const pq5_budgets *budgets,
                          pq5_budget_kind kind)
{
    pq5_bucket bucket = pq5_account_bucket(account, budgets, kind);
    return !applies(bucket) || pq5_bucket_has_room(bucket);
}

bool pq5_account_overdrawn(const pq5_account *account, const pq5_budgets *budgets,
                           pq5_budget_kind kind)
{
    pq5_bucket bucket = pq5_account_bucket(account, budgets, kind);
    return applies(bucket) && pq5_bucket_overdrawn(bucket, account->cost_ns);
}

static pq5_bucket reserved_bucket(const pq5_account *account, const pq5_budgets *budgets,
                                  pq5_budget_kind kind)
{
    return bucket_of(kind == PQ5_BUDGET_ZONE ? &account->expected_zone : &account->payers[kind],
                     budgets, kind);
}

void pq5_account_reserve(pq5_account *account, const pq5_budgets *budgets)
{
    account->expected_zone = account->payers[PQ5_BUDGET_ZONE];
    account->reserved_at_ns = budgets->now_ns;
    for (pq5_budget_kind kind = 0; kind < PQ5_BUDGET_KINDS; kind++) {
        pq5_bucket bucket = reserved_bucket(account, budgets, kind);
        if (applies(bucket))
            pq5_bucket_reserve(bucket);
    }
}

void pq5_account_release(pq5_account *account, const pq5_budgets *budgets)
{
    for (pq5_budget_kind kind = 0; account->reserved_at_ns && kind < PQ5_BUDGET_KINDS; kind++) {
        pq5_bucket bucket = reserved_bucket(account, budgets, kind);
        if (applies(bucket))
            pq5_bucket_release(bucket, account->reserved_at_ns,
                               account->refused ? 0 : account->cost_ns);
    }
    account->reserved_at_ns = 0;
}

uint64_t pq5_account_rest(pq5_account *account, const pq5_budgets *budgets)
{
    uint64_t ns = account->working_since_ns ? budgets->now_ns - account->working_since_ns : 0;
    account->working_since_ns = 0;
    if (ns == 0 || account->refused)
        return ns;
    account->cost_ns += ns;
    for (pq5_budget_kind kind = 0; kind < PQ5_BUDGET_KINDS; kind++) {
        pq5_bucket bucket = pq5_account_bucket(account, budgets, kind);
        if (applies(bucket))
            pq5_bucket_charge(bucket, ns);
    }
    return ns;
}

void pq5_account_work(pq5_account *account, const pq5_budgets *budgets)
{
    account->working_since_ns = budgets->now_ns;
}

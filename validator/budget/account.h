/* Who pays for the validation of one query: a client prefix, and the zone whose keys are in use. */
#ifndef PQ5_VALIDATOR_BUDGET_ACCOUNT_H
#define PQ5_VALIDATOR_BUDGET_ACCOUNT_H

#include "validator/budget/backlog.h"
#include "validator/budget/buckets.h"
#include "validator/budget/demand.h"

typedef enum {
    PQ5_BUDGET_CLIENT,
    PQ5_BUDGET_ZONE,
    PQ5_BUDGET_KINDS
} pq5_budget_kind;

/* Both budgets as they stand at one moment. */
typedef struct {
    pq5_buckets *tables[PQ5_BUDGET_KINDS];
    uint32_t ms_per_second[PQ5_BUDGET_KINDS]; /* 0 for off */
    uint64_t now_ns;
} pq5_budgets;

/* A bucket's key. Size 0 stands for nobody, who has no limit. */
typedef struct {
    uint8_t size;
    uint8_t key[PQ5_BUCKET_MAX_KEY_SIZE];
} pq5_payer;

typedef struct pq5_account {
    pq5_payer payers[PQ5_BUDGET_KINDS];
    pq5_payer expected_zone; /* as of the reservation */
    uint64_t reserved_at_ns; /* 0 without a reservation */
    uint64_t working_since_ns;
    uint64_t cost_ns;
    bool for_client; /* a client caused it, though perhaps by a prefetch */
    bool unshared;   /* no other client has an interest in the result */
    bool refused;    /* in a dry run it goes on, uncharged, so that the counts are the real ones */
    bool stopped;    /* refused after its admission */

    /* For val-budget-auto. */
    pq5_place place;
    pq5_cause cause;
    uint64_t prepaid_ns;
    bool is_demand;       /* its present work is added to the demand */
    bool checking_answer; /* in the present stretch, rather than keys */
    bool awaits_keys;     /* its place in the backlog is for a step down the chain of trust */
} pq5_account;

pq5_bytes pq5_account_key(const pq5_account *account, pq5_budget_kind kind);

pq5_bucket pq5_account_bucket(const pq5_account *account, const pq5_budgets *budgets,
                              pq5_budget_kind kind);

/* Whether that payer may start a query, and whether one that was started should be given up. */
bool pq5_account_has_room(const pq5_account *account, const pq5_budgets *budgets,
                          pq5_budget_kind kind);
bool pq5_account_overdrawn(const pq5_account *account, const pq5_budgets *budgets,
                           pq5_budget_kind kind);

/* Sets aside the expected cost until the release. Releasing without a reservation does nothing. */
void pq5_account_reserve(pq5_account *account, const pq5_budgets *budgets);
void pq5_account_release(pq5_account *account, const pq5_budgets *budgets);

/* The time from the first to the second is charged to the payers, and returned. A rest without work
 * does nothing. */
void pq5_account_work(pq5_account *account, const pq5_budgets *budgets);
uint64_t pq5_account_rest(pq5_account *account, const pq5_budgets *budgets);

#endif

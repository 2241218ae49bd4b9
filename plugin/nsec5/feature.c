#include "plugin/nsec5/glue.h"

#include "plugin/core/feature.h"
#include "plugin/nsec5/type_names.h"
#include "validator/core/algorithm_table.h"
#include "validator/nsec5/counters.h"
#include "validator/nsec5/proof_memo.h"

static void stop(void *state)
{
    pq5_nsec5_holddowns *holddowns = state;
    pq5_holddown_free(holddowns->fetches);
    pq5_holddown_free(holddowns->refetches);
    free(holddowns);
}

static bool start(struct module_env *env, void **state)
{
    (void)env;
    pq5_enable_type_names(pq5_nsec5_enabled());
    pq5_nsec5_holddowns *holddowns = malloc(sizeof *holddowns);
    if (holddowns) {
        *holddowns = (pq5_nsec5_holddowns){pq5_holddown_create(), pq5_holddown_create()};
        if (holddowns->fetches && holddowns->refetches) {
            *state = holddowns;
            return true;
        }
        stop(holddowns);
    }
    log_err("out of memory for the NSEC5 state");
    return false;
}

static size_t memo_memory(const void *state)
{
    (void)state;
    return pq5_proof_memo_memory();
}

static size_t holddown_memory(const void *state)
{
    (void)state;
    return 2 * pq5_holddown_memory();
}

static const pq5_gauge gauges[] = {
    {"mem.cache.nsec5_proofs", memo_memory},
    {"mem.cache.nsec5_holddown", holddown_memory},
};

const pq5_feature pq5_nsec5_feature = {
    PQ5_COUNTERS(pq5_nsec5_counters),
    PQ5_GAUGES(gauges),
    .start = start,
    .stop = stop,
};

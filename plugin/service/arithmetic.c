/* The option val-own-arithmetic. */
#include "config.h"

#include "crypto/own_arithmetic.h"
#include "plugin/core/feature.h"
#include "util/log.h"
#include "util/module.h"

static const pq5_option options[] = {{.name = "val-own-arithmetic",
                                      .type = PQ5_OPTION_BOOLEAN,
                                      .change = PQ5_CHANGE_LIVE,
                                      .fallback = true}};

static void set_veto(bool *vetoing, bool wanted)
{
    if (wanted && !*vetoing)
        pq5_own_arithmetic_veto();
    if (!wanted && *vetoing)
        pq5_own_arithmetic_withdraw_veto();
    *vetoing = wanted;
}

static void reconfigure(struct module_env *env, void *vetoing)
{
    set_veto(vetoing, !pq5_option_number(env->cfg, &options[0]));
}

static bool start(struct module_env *env, void **vetoing)
{
    *vetoing = calloc(1, sizeof(bool));
    if (!*vetoing) {
        log_err("out of memory");
        return false;
    }
    reconfigure(env, *vetoing);
    return true;
}

static void stop(void *vetoing)
{
    set_veto(vetoing, false);
    free(vetoing);
}

const pq5_feature pq5_arithmetic_feature = {
    PQ5_OPTIONS(options),
    .start = start,
    .stop = stop,
    .reconfigure = reconfigure,
};

#include "config.h"

#include "plugin/core/feature.h"

#include "util/log.h"
#include "util/module.h"

const pq5_feature *const pq5_features[] = {
    &pq5_algorithm_feature, /* first: Unbound drops trust anchors that the table does not know */
    &pq5_downgrade_feature,
    &pq5_nsec5_feature,
    &pq5_timing_feature,
    &pq5_traffic_feature,
    &pq5_budget_feature,
    &pq5_transport_feature,
    &pq5_arithmetic_feature,
    &pq5_totals_feature,
#ifdef PQ5_SK_DNSSEC
    &pq5_sk_feature,
#endif
    NULL,
};

struct pq5_plugin {
    size_t started;
    void *states[PQ5_COUNT_OF(pq5_features)];
    char *verdict_options;
};

void *pq5_feature_state(const struct module_env *env, const pq5_feature *feature)
{
    for (size_t i = 0; env->pq5 && pq5_features[i]; i++)
        if (pq5_features[i] == feature)
            return env->pq5->states[i];
    return NULL;
}

bool pq5_check_config(struct config_file *cfg)
{
    for (size_t i = 0; pq5_features[i]; i++)
        if (pq5_features[i]->check && !pq5_features[i]->check(cfg))
            return false;
    return true;
}

static bool start_features(struct module_env *env)
{
    for (struct pq5_plugin *plugin = env->pq5; pq5_features[plugin->started]; plugin->started++) {
        const pq5_feature *feature = pq5_features[plugin->started];
        if (feature->start && !feature->start(env, &plugin->states[plugin->started]))
            return false;
    }
    return true;
}

bool pq5_start(struct module_env *env)
{
    pq5_stop(env); /* the library tries again after a start that failed further on */
    env->pq5 = calloc(1, sizeof *env->pq5);
    if (env->pq5)
        env->pq5->verdict_options = pq5_describe_verdict_options(env->cfg);
    if (!env->pq5 || !env->pq5->verdict_options) {
        log_err("out of memory");
    } else if (start_features(env)) {
        pq5_counters_reset();
        return true;
    }
    pq5_stop(env);
    return false;
}

void pq5_stop(struct module_env *env)
{
    struct pq5_plugin *plugin = env ? env->pq5 : NULL;
    if (!plugin)
        return;
    for (size_t i = plugin->started; i-- > 0;)
        if (pq5_features[i]->stop)
            pq5_features[i]->stop(plugin->states[i]);
    free(plugin->verdict_options);
    free(plugin);
    env->pq5 = NULL;
}

void pq5_reconfigure(struct module_env *env)
{
    for (size_t i = 0; pq5_features[i]; i++)
        if (pq5_features[i]->reconfigure)
            pq5_features[i]->reconfigure(env, env->pq5->states[i]);
}

bool pq5_verdicts_outdated(const struct module_env *env, const struct config_file *cfg)
{
    char *wanted = pq5_describe_verdict_options(cfg);
    bool same = wanted && env->pq5 && strcmp(wanted, env->pq5->verdict_options) == 0;
    free(wanted);
    for (size_t i = 0; same && pq5_features[i]; i++)
        same = !pq5_features[i]->outdated || !pq5_features[i]->outdated(env->pq5->states[i], cfg);
    return !same;
}

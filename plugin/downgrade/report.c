#include "config.h"

#include "plugin/downgrade/report.h"

#include "dns/dname.h"
#include "plugin/downgrade/feature.h"
#include "util/config_file.h"
#include "util/data/dname.h"
#include "util/module.h"
#include "validator/core/meter.h"

#define LOG_INTERVAL_NS UINT64_C(10000000000)

pq5_counter pq5_downgrade_counters[PQ5_DOWNGRADE_COUNTERS] = {
    [PQ5_DOWNGRADES_REFUSED] = {.name = "num.downgrade.refused"},
    [PQ5_DOWNGRADES_REPORTED] = {.name = "num.downgrade.reported"},
};

static bool log_is_due(pq5_log_window *window, uint8_t *zone)
{
    uint32_t hash = dname_query_hash(zone, 0);
    uint64_t now_ns = pq5_clock_ns();
    lock_basic_lock(&window->lock);
    if (now_ns >= window->until_ns) {
        window->until_ns = now_ns + LOG_INTERVAL_NS;
        window->count = 0;
    }
    bool due = window->count < PQ5_LOGGED_ZONES;
    for (size_t i = 0; i < window->count; i++)
        due &= window->zone_hashes[i] != hash;
    if (due)
        window->zone_hashes[window->count++] = hash;
    lock_basic_unlock(&window->lock);
    return due;
}

bool pq5_refuse_downgrade(const struct module_env *env, uint8_t *zone, const char *cause)
{
    pq5_rule_mode mode = pq5_rule_for(env, zone);
    if (mode == PQ5_RULE_OFF)
        return false;
    bool refused = mode == PQ5_RULE_ENFORCED;
    pq5_count(&pq5_downgrade_counters[refused ? PQ5_DOWNGRADES_REFUSED : PQ5_DOWNGRADES_REPORTED]);
    /* libunbound squelches failures, whose reasons its caller gets. */
    if (!(refused && env->cfg->val_log_squelch) && log_is_due(pq5_downgrade_log(env), zone)) {
        char name[PQ5_DNAME_TEXT_SIZE];
        log_warn("post-quantum downgrade %s: zone %s: %s (logged once in 10 seconds)",
                 refused ? "refused" : "reported",
                 pq5_dname_text(pq5_bytes_of(zone, dname_valid(zone, PQ5_DNAME_MAX_SIZE)), name),
                 cause);
    }
    return refused;
}

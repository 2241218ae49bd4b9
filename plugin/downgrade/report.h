/* Counts and logs downgrades. Include config.h first. */
#ifndef PQ5_PLUGIN_DOWNGRADE_REPORT_H
#define PQ5_PLUGIN_DOWNGRADE_REPORT_H

#include "util/locks.h"
#include "validator/core/counters.h"

struct module_env;

#define PQ5_DOWNGRADE_TEXT "post-quantum downgrade refused: "

enum {
    PQ5_LOGGED_ZONES = 5
};

/* The zones that have had their line lately, so that a busy one does not hide the others. */
typedef struct {
    lock_basic_type lock;
    uint64_t until_ns;
    size_t count;
    uint32_t zone_hashes[PQ5_LOGGED_ZONES];
} pq5_log_window;

enum {
    PQ5_DOWNGRADES_REFUSED,
    PQ5_DOWNGRADES_REPORTED,
    PQ5_DOWNGRADE_COUNTERS
};

extern pq5_counter pq5_downgrade_counters[PQ5_DOWNGRADE_COUNTERS];

/* For something that only the rule stands against. Counts and logs it as the zone's mode asks, and
 * returns whether it is to be refused. */
bool pq5_refuse_downgrade(const struct module_env *env, uint8_t *zone, const char *cause);

#endif

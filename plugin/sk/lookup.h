/* What SK-DNSSEC keeps for one run of the iterator, which has one query out at a time. */
#ifndef PQ5_PLUGIN_SK_LOOKUP_H
#define PQ5_PLUGIN_SK_LOOKUP_H

#include "iterator/iter_delegpt.h"
#include "iterator/iterator.h"
#include "plugin/sk/chain.h"
#include "plugin/sk/hooks.h"
#include "transport/sk/wire.h"

typedef enum {
    PQ5_SK_EXPECT_ANYTHING,
    PQ5_SK_EXPECT_MAC,
    PQ5_SK_EXPECT_APPROACH, /* above a configured zone: a MAC, or a step towards that zone */
} pq5_sk_expectation;

typedef struct pq5_sk_lookup {
    pq5_sk_expectation expected;
    pq5_bytes zone; /* the ticket's, in the query's region */
    bool ticket_shown;
    pq5_sk_exchange exchange;
    struct edns_option option;
    uint8_t option_value[PQ5_SK_OPTION_MAX_SIZE];

    bool authentic;      /* the last reply */
    const char *failure; /* why it was dropped, or why no query was sent */
    unsigned drops;      /* in a row */
    unsigned restarts;
} pq5_sk_lookup;

static inline pq5_sk_state *pq5_sk_state_of(const struct module_qstate *qstate)
{
    return pq5_feature_state(qstate->env, &pq5_sk_feature);
}

#endif

#include "config.h"

#include "plugin/algorithm/cache_dump_hooks.h"

#include "crypto/digest.h"
#include "plugin/anchor/hooks.h"
#include "plugin/downgrade/feature.h"
#include "util/data/msgreply.h"
#include "util/data/packed_rrset.h"
#include "util/module.h"
#include "validator/core/algorithm_table.h"
#include "validator/val_secalgo.h"

/* The digit changes with what is hashed, and whenever an older release's verdicts may be wrong. */
#define STAMP_PREFIX "pq5v3:"

static char stamp[sizeof STAMP_PREFIX + 2 * sizeof(uint64_t)];

/* Messages have no room for a stamp. They follow the RRsets, and are judged by theirs. */
static bool stamp_matched;

/* Of what is in force, not of the options' text: the same file means more with a newer library. */
static uint64_t policy_digest(const struct module_env *env)
{
    const pq5_algorithm_table *table = pq5_algorithms();
    const uint64_t settings[] = {table->nsec5, pq5_configured_rule(env->cfg),
                                 pq5_exemptions_digest(env->cfg), pq5_anchors_digest(env->anchors)};
    pq5_bytes parts[1 + UINT8_MAX] = {pq5_bytes_of((const uint8_t *)settings, sizeof settings)};
    for (int number = 1; number <= UINT8_MAX; number++) {
        const pq5_scheme *scheme = table->map.schemes[number];
        const char *name = scheme ? scheme->name : "unbound";
        if (!dnskey_algo_id_is_supported(number))
            name = "";
        parts[number] = pq5_bytes_of((const uint8_t *)name, strlen(name) + 1);
    }
    uint8_t digest[PQ5_SHA256_SIZE];
    pq5_sha256(parts, PQ5_COUNT_OF(parts), digest);
    uint64_t prefix = 0;
    for (size_t i = 0; i < sizeof prefix; i++)
        prefix = prefix << 8 | digest[i];
    return prefix;
}

void pq5_begin_cache_transfer(const struct module_env *env)
{
    snprintf(stamp, sizeof stamp, STAMP_PREFIX "%016llx", (unsigned long long)policy_digest(env));
    stamp_matched = false;
}

const char *pq5_dump_stamp(void)
{
    return stamp;
}

void pq5_review_loaded_rrset(const char *header, struct packed_rrset_data *rrset)
{
    stamp_matched = strstr(header, stamp) != NULL;
    if (stamp_matched)
        return;
    rrset->security = sec_status_unchecked;
    if (rrset->trust > rrset_trust_ans_AA)
        rrset->trust = rrset_trust_ans_AA;
}

void pq5_review_loaded_message(struct reply_info *message)
{
    if (stamp_matched)
        return;
    message->security = sec_status_unchecked;
    message->reason_bogus = LDNS_EDE_NONE;
    message->reason_bogus_str = NULL;
}

/* Finding the algorithms of the zone that a query goes to. They only choose the transport, so a DS
 * set counts before it has been validated. */
#include "config.h"

#include "dns/dname.h"
#include "plugin/core/rrset_view.h"
#include "plugin/transport/exchange.h"
#include "services/cache/rrset.h"
#include "transport/path/forecast.h"
#include "util/net_help.h"
#include "validator/core/algorithm_table.h"
#include "validator/val_anchor.h"

#define DS_ALGORITHM_OFFSET 2
#define DNSKEY_ALGORITHM_OFFSET 3

static void add_algorithms(pq5_forecast *forecast, const struct ub_packed_rrset_key *set)
{
    if (!set)
        return;
    size_t offset =
        pq5_rrset_type(set) == LDNS_RR_TYPE_DS ? DS_ALGORITHM_OFFSET : DNSKEY_ALGORITHM_OFFSET;
    for (size_t i = 0; i < pq5_rrset_data(set)->count; i++) {
        pq5_bytes rdata = pq5_rrset_rdata(set, i);
        if (rdata.size <= offset)
            continue;
        uint8_t number = rdata.data[offset];
        pq5_forecast_add(forecast, number, pq5_algorithms()->map.schemes[number]);
    }
}

static bool add_ds(pq5_forecast *forecast, struct module_env *env, pq5_bytes zone)
{
    struct ub_packed_rrset_key *ds =
        rrset_cache_lookup(env->rrset_cache, (uint8_t *)zone.data, zone.size, LDNS_RR_TYPE_DS,
                           LDNS_RR_CLASS_IN, 0, *env->now, 0);
    if (!ds)
        return false;
    add_algorithms(forecast, ds);
    lock_rw_unlock(&ds->entry.lock);
    return true;
}

static bool add_anchor(pq5_forecast *forecast, struct module_env *env, pq5_bytes zone)
{
    struct trust_anchor *anchor = env->anchors ? anchor_find(env->anchors, (uint8_t *)zone.data,
                                                             (int)pq5_dname_label_count(zone) + 1,
                                                             zone.size, LDNS_RR_CLASS_IN)
                                               : NULL;
    if (!anchor)
        return false;
    add_algorithms(forecast, anchor->ds_rrset);
    add_algorithms(forecast, anchor->dnskey_rrset);
    lock_basic_unlock(&anchor->lock);
    return true;
}

static bool add_zone(pq5_forecast *forecast, struct module_env *env, pq5_bytes zone)
{
    return add_ds(forecast, env, zone) || add_anchor(forecast, env, zone);
}

bool pq5_forecast_is_large(const pq5_exchange *exchange)
{
    const struct serviced_query *query = exchange->query;
    if (!(query->dnssec & EDNS_DO))
        return false;
    pq5_bytes question = pq5_exchange_wire_question(exchange), name = pq5_question_name(question);
    pq5_bytes zone = pq5_bytes_of(query->zone, query->zonelen);
    pq5_forecast forecast = {0};
    if (query->qtype == LDNS_RR_TYPE_DNSKEY) {
        add_zone(&forecast, exchange->env, name);
    } else if (!pq5_exchange_is_forwarded(exchange)) {
        add_zone(&forecast, exchange->env, zone);
    } else {
        if (query->qtype == LDNS_RR_TYPE_DS)
            name = pq5_dname_parent(name);
        while (!add_zone(&forecast, exchange->env, name) && name.size > zone.size)
            name = pq5_dname_parent(name);
    }
    return pq5_forecast_size(&forecast, question) > EDNS_ADVERTISED_SIZE;
}

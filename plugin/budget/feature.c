/* The budgets' options and tables. */
#include "config.h"

#include "plugin/budget/feature.h"

#include "dns/dname.h"
#include "plugin/budget/report.h"
#include "sldns/str2wire.h"
#include "util/data/msgparse.h"
#include "util/module.h"
#include "util/net_help.h"
#include "util/netevent.h"
#include "validator/budget/client_prefix.h"
#include "validator/core/meter.h"

enum {
    CLIENT_BUCKETS = 32768,
    ZONE_BUCKETS = 4096,
    MAX_MS = 1000000,
};

typedef struct {
    struct sockaddr_storage address;
    socklen_t size;
    int length;
} netblock;

typedef struct {
    size_t size;
    uint8_t wire[PQ5_DNAME_MAX_SIZE];
} zone_name;

static const char *parse_netblock(const char *text, void *parsed)
{
    netblock *block = parsed;
    return netblockstrtoaddr(text, UNBOUND_DNS_PORT, &block->address, &block->size, &block->length)
               ? NULL
               : "expected an address or a netblock, such as 192.0.2.0/24";
}

static const char *parse_zone_name(const char *text, void *parsed)
{
    zone_name *name = parsed;
    name->size = sizeof name->wire;
    bool valid = text[0] && sldns_str2wire_dname_buf(text, name->wire, &name->size) == 0;
    return valid ? NULL : "expected a domain name";
}

enum {
    CLIENT_LIMIT = PQ5_BUDGET_CLIENT,
    ZONE_LIMIT = PQ5_BUDGET_ZONE,
    IPV4_PREFIX,
    IPV6_PREFIX,
    CLIENT_EXEMPT,
    ZONE_EXEMPT,
    ZONE_EXEMPT_BELOW,
    DRY_RUN,
    AUTO,
};

#define LIVE(option_name, option_type, ...)                                                        \
    {                                                                                              \
        .name = (option_name), .type = (option_type), .change = PQ5_CHANGE_LIVE, __VA_ARGS__       \
    }

static const pq5_option options[] = {
    [CLIENT_LIMIT] = LIVE("val-budget-client", PQ5_OPTION_NUMBER, .max = MAX_MS),
    [ZONE_LIMIT] = LIVE("val-budget-zone", PQ5_OPTION_NUMBER, .max = MAX_MS),
    [IPV4_PREFIX] = LIVE("val-budget-ipv4-prefix", PQ5_OPTION_NUMBER, .fallback = 32, .max = 32),
    [IPV6_PREFIX] = LIVE("val-budget-ipv6-prefix", PQ5_OPTION_NUMBER, .fallback = 56, .max = 128),
    [CLIENT_EXEMPT] = LIVE("val-budget-client-exempt", PQ5_OPTION_LIST, .parse = parse_netblock,
                           .parsed_size = sizeof(netblock)),
    [ZONE_EXEMPT] = LIVE("val-budget-zone-exempt", PQ5_OPTION_LIST, .parse = parse_zone_name,
                         .parsed_size = sizeof(zone_name)),
    [ZONE_EXEMPT_BELOW] = LIVE("val-budget-zone-exempt-below", PQ5_OPTION_LIST,
                               .parse = parse_zone_name, .parsed_size = sizeof(zone_name)),
    [DRY_RUN] = LIVE("val-budget-dry-run", PQ5_OPTION_BOOLEAN, .fallback = false),
    [AUTO] = LIVE("val-budget-auto", PQ5_OPTION_BOOLEAN, .fallback = true),
};

static uint32_t number(const struct module_env *env, size_t option)
{
    return (uint32_t)pq5_option_number(env->cfg, &options[option]);
}

static const pq5_option_value *values(const struct module_env *env, size_t option)
{
    return pq5_option_values(env->cfg, &options[option]);
}

bool pq5_budgets_auto(const struct module_env *env)
{
    return number(env, AUTO);
}

bool pq5_budgets_fixed(const struct module_env *env)
{
    return number(env, CLIENT_LIMIT) || number(env, ZONE_LIMIT);
}

bool pq5_budgets_dry_run(const struct module_env *env)
{
    return number(env, DRY_RUN);
}

pq5_budgets pq5_budgets_now(const struct module_env *env)
{
    pq5_budgets budgets = *(const pq5_budgets *)pq5_feature_state(env, &pq5_budget_feature);
    for (pq5_budget_kind kind = 0; kind < PQ5_BUDGET_KINDS; kind++)
        budgets.ms_per_second[kind] = number(env, kind);
    budgets.now_ns = pq5_clock_ns();
    return budgets;
}

static bool client_is_exempt(const struct module_env *env, struct comm_reply *client)
{
    for (const pq5_option_value *v = values(env, CLIENT_EXEMPT); v; v = v->next) {
        netblock *block = (void *)v->parsed;
        if (block->address.ss_family == client->client_addr.ss_family &&
            addr_in_common(&block->address, block->length, &client->client_addr, block->length,
                           block->size) >= block->length)
            return true;
    }
    return false;
}

void pq5_client_payer(const struct module_env *env, pq5_budget_request request, pq5_payer *payer)
{
    pq5_client_channel channel = request.client->c->type != comm_udp ? PQ5_CLIENT_TCP
                                 : request.edns->cookie_valid        ? PQ5_CLIENT_COOKIE
                                                                     : PQ5_CLIENT_UDP;
    pq5_prefix_lengths lengths = {(uint8_t)number(env, IPV4_PREFIX),
                                  (uint8_t)number(env, IPV6_PREFIX)};
    payer->size = 0;
    if (!client_is_exempt(env, request.client))
        payer->size =
            (uint8_t)pq5_client_key(&request.client->client_addr, channel, lengths, payer->key);
}

static bool is_listed(const pq5_option_value *list, pq5_bytes zone,
                      bool (*matches)(pq5_bytes zone, pq5_bytes listed))
{
    for (const pq5_option_value *v = list; v; v = v->next) {
        const zone_name *name = (const void *)v->parsed;
        if (matches(zone, pq5_bytes_of(name->wire, name->size)))
            return true;
    }
    return false;
}

void pq5_zone_payer(const struct module_env *env, pq5_bytes zone, pq5_payer *payer)
{
    bool exempt = is_listed(values(env, ZONE_EXEMPT), zone, pq5_dname_equal) ||
                  is_listed(values(env, ZONE_EXEMPT_BELOW), zone, pq5_dname_is_within);
    payer->size = exempt ? 0 : (uint8_t)pq5_dname_lower(zone, payer->key).size;
}

static void stop(void *state)
{
    pq5_budgets *budgets = state;
    for (pq5_budget_kind kind = 0; budgets && kind < PQ5_BUDGET_KINDS; kind++)
        pq5_buckets_free(budgets->tables[kind]);
    free(budgets);
}

/* The tables exist even while the budgets are off, which may change at any moment. Their pages are
 * not touched until then. */
static bool start(struct module_env *env, void **state)
{
    (void)env;
    pq5_budgets *budgets = calloc(1, sizeof *budgets);
    if (budgets) {
        pq5_buckets **tables = budgets->tables;
        tables[PQ5_BUDGET_CLIENT] = pq5_buckets_new(CLIENT_BUCKETS, PQ5_CLIENT_KEY_SIZE);
        tables[PQ5_BUDGET_ZONE] = pq5_buckets_new(ZONE_BUCKETS, PQ5_DNAME_MAX_SIZE);
        if (tables[PQ5_BUDGET_CLIENT] && tables[PQ5_BUDGET_ZONE]) {
            *state = budgets;
            return true;
        }
    }
    log_err("cannot set up the validation budgets: %s", strerror(errno));
    stop(budgets);
    return false;
}

static size_t table_memory(const void *state)
{
    const pq5_budgets *budgets = state;
    return pq5_buckets_memory(budgets->tables[PQ5_BUDGET_CLIENT]) +
           pq5_buckets_memory(budgets->tables[PQ5_BUDGET_ZONE]);
}

static const pq5_gauge gauges[] = {{"mem.budgets", table_memory}};
static const pq5_control_command commands[] = {{"list_budgets", pq5_list_budgets}};

const pq5_feature pq5_budget_feature = {
    PQ5_OPTIONS(options), PQ5_COUNTERS(pq5_budget_counters),
    PQ5_GAUGES(gauges),   PQ5_COMMANDS(commands),
    .start = start,       .stop = stop,
};

/* The commands edit the option's own list, so that every reload returns to the file. */
#include "config.h"

#include "plugin/downgrade/feature.h"

#include <stdatomic.h>

#include "crypto/digest.h"
#include "dns/dname.h"
#include "plugin/anchor/hooks.h"
#include "sldns/str2wire.h"
#include "util/data/dname.h"
#include "util/module.h"

typedef struct {
    _Atomic uint64_t exemptions; /* the digest of those that the cached verdicts agree with */
    pq5_log_window log;
} controls;

static const char *parse_name(const char *text, void *wire)
{
    size_t size = PQ5_DNAME_MAX_SIZE;
    if (!text[0] || strpbrk(text, " \t\r\"") || sldns_str2wire_dname_buf(text, wire, &size) != 0)
        return "expected a domain name";
    query_dname_tolower(wire);
    return NULL;
}

static const char *const modes[] = {
    [PQ5_RULE_ENFORCED] = "yes", [PQ5_RULE_OFF] = "no", [PQ5_RULE_REPORTED] = "report", NULL};

enum {
    MODE,
    EXEMPT
};

static const pq5_option options[] = {
    [MODE] = {.name = "harden-pq-downgrade",
              .type = PQ5_OPTION_CHOICE,
              .change = PQ5_CHANGE_FLUSHES,
              .words = modes,
              .fallback = PQ5_RULE_ENFORCED},
    [EXEMPT] = {.name = "domain-pq-exempt",
                .type = PQ5_OPTION_LIST,
                .change = PQ5_CHANGE_LIVE,
                .parse = parse_name,
                .parsed_size = PQ5_DNAME_MAX_SIZE},
};

static const pq5_option_value *exemptions(const struct config_file *cfg)
{
    return pq5_option_values(cfg, &options[EXEMPT]);
}

static pq5_bytes sized(const uint8_t *name)
{
    return pq5_bytes_of(name, pq5_dname_measure(pq5_bytes_of(name, PQ5_DNAME_MAX_SIZE)));
}

static const pq5_option_value *find_exemption(const struct config_file *cfg, const uint8_t *name)
{
    const pq5_option_value *v = exemptions(cfg);
    while (v && query_dname_compare((uint8_t *)v->parsed, (uint8_t *)name) != 0)
        v = v->next;
    return v;
}

pq5_rule_mode pq5_configured_rule(const struct config_file *cfg)
{
    return (pq5_rule_mode)pq5_option_number(cfg, &options[MODE]);
}

pq5_rule_mode pq5_rule_for(const struct module_env *env, uint8_t *zone)
{
    for (const pq5_option_value *v = exemptions(env->cfg); v; v = v->next)
        if (dname_subdomain_c(zone, (uint8_t *)v->parsed))
            return PQ5_RULE_OFF;
    return pq5_configured_rule(env->cfg);
}

uint64_t pq5_exemptions_digest(const struct config_file *cfg)
{
    uint64_t sum = 0, prefix;
    for (const pq5_option_value *v = exemptions(cfg); v; v = v->next) {
        uint8_t digest[PQ5_SHA256_SIZE];
        pq5_bytes name = sized(v->parsed);
        pq5_sha256(&name, 1, digest);
        memcpy(&prefix, digest, sizeof prefix);
        sum += prefix;
    }
    return sum;
}

static controls *controls_of(const struct module_env *env)
{
    return pq5_feature_state(env, &pq5_downgrade_feature);
}

pq5_log_window *pq5_downgrade_log(const struct module_env *env)
{
    return &controls_of(env)->log;
}

static void apply_exemptions(struct module_env *env, uint8_t *changed_below)
{
    uint64_t digest = pq5_exemptions_digest(env->cfg);
    if (atomic_exchange(&controls_of(env)->exemptions, digest) != digest)
        pq5_forget_verdicts(env, changed_below);
}

static bool start(struct module_env *env, void **state)
{
    controls *own = calloc(1, sizeof *own);
    if (!own) {
        log_err("out of memory");
        return false;
    }
    own->exemptions = pq5_exemptions_digest(env->cfg);
    lock_basic_init(&own->log.lock);
    *state = own;
    return true;
}

static void stop(void *state)
{
    lock_basic_destroy(&((controls *)state)->log.lock);
    free(state);
}

static void reconfigure(struct module_env *env, void *state)
{
    (void)state;
    apply_exemptions(env, (uint8_t[]){0});
}

static bool outdated(const void *state, const struct config_file *cfg)
{
    return ((const controls *)state)->exemptions != pq5_exemptions_digest(cfg);
}

static bool read_name(const char *argument, uint8_t *name, const pq5_output *output)
{
    const char *problem = parse_name(argument, name);
    if (problem)
        pq5_print(output, "error '%.256s': %s\n", argument, problem);
    return !problem;
}

static void add_exemption(struct module_env *env, const char *argument, const pq5_output *output)
{
    uint8_t name[PQ5_DNAME_MAX_SIZE];
    pq5_option_error error;
    if (!read_name(argument, name, output))
        return;
    if (!find_exemption(env->cfg, name) &&
        !pq5_option_set(env->cfg, &options[EXEMPT], argument, &error)) {
        pq5_print(output, "error %s\n", error.text);
        return;
    }
    apply_exemptions(env, name);
    pq5_print(output, "ok\n");
}

static void remove_exemption(struct module_env *env, const char *argument, const pq5_output *output)
{
    uint8_t name[PQ5_DNAME_MAX_SIZE];
    if (!read_name(argument, name, output))
        return;
    for (const pq5_option_value *v; (v = find_exemption(env->cfg, name));)
        pq5_option_remove(env->cfg, &options[EXEMPT], v);
    apply_exemptions(env, name);
    pq5_print(output, "ok\n");
}

static void list_exemptions(struct module_env *env, const char *argument, const pq5_output *output)
{
    if (argument[0]) {
        pq5_print(output, "error list_pq_exempt takes no arguments\n");
        return;
    }
    char text[PQ5_DNAME_TEXT_SIZE];
    for (const pq5_option_value *v = exemptions(env->cfg); v; v = v->next)
        if (find_exemption(env->cfg, v->parsed) == v)
            pq5_print(output, "%s\n", pq5_dname_text(sized(v->parsed), text));
}

static const pq5_control_command commands[] = {
    {"pq_exempt_add", add_exemption},
    {"pq_exempt_remove", remove_exemption},
    {"list_pq_exempt", list_exemptions},
};

const pq5_feature pq5_downgrade_feature = {
    PQ5_OPTIONS(options),   PQ5_COUNTERS(pq5_downgrade_counters),
    PQ5_COMMANDS(commands), .start = start,
    .stop = stop,           .reconfigure = reconfigure,
    .outdated = outdated,
};

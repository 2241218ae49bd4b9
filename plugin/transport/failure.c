/* Telling operator and client that a lookup failed for want of TCP. Unbound calls it a timeout. */
#include "config.h"

#include "iterator/iter_delegpt.h"
#include "iterator/iterator.h"
#include "plugin/sk/hooks.h"
#include "plugin/transport/exchange.h"
#include "util/config_file.h"
#include "util/data/dname.h"
#include "util/data/msgreply.h"
#include "util/net_help.h"
#include "util/regional.h"

#define SECONDS_BETWEEN_LOG_LINES 60
#define FAILURE_PREFIX "the answer does not fit UDP, and TCP to "

struct pq5_tcp_failure {
    uint8_t zone[LDNS_MAX_DOMAINLEN];
    char text[160];
};

/* The iterator cannot reach the exchange itself: under replay there is no serviced_query. */
static _Thread_local const pq5_exchange *current;

void pq5_failure_set_current(const pq5_exchange *exchange)
{
    current = exchange;
}

void pq5_transport_note_failure(struct module_qstate *qstate, struct iter_qstate *iq)
{
    if (current && !iq->tcp_failure)
        iq->tcp_failure = regional_alloc(qstate->region, sizeof *iq->tcp_failure);
    if (!current || !iq->tcp_failure)
        return;
    struct serviced_query *query = current->query;
    char address[INET6_ADDRSTRLEN];
    addr_to_str(&query->addr, query->addrlen, address, sizeof address);
    memcpy(iq->tcp_failure->zone, query->zone, query->zonelen);
    snprintf(iq->tcp_failure->text, sizeof iq->tcp_failure->text, FAILURE_PREFIX "%s %s", address,
             current->tcp.failure);
}

static void log_now_and_then(struct module_qstate *qstate, const char *text)
{
    pq5_transport_state *shared = pq5_feature_state(qstate->env, &pq5_transport_feature);
    int64_t now = *qstate->env->now;
    if (now < shared->next_failure_log)
        return;
    shared->next_failure_log = now + SECONDS_BETWEEN_LOG_LINES;
    log_query_info(VERB_OPS, text, &qstate->qinfo);
}

/* Like errinf_ede(), which stores nothing at the default log level. */
void pq5_transport_add_error(struct module_qstate *qstate, const char *text)
{
    struct errinf_strlist **end = &qstate->errinf;
    while (*end)
        end = &(*end)->next;
    struct errinf_strlist error = {.str = (char *)text, .reason_bogus = LDNS_EDE_NETWORK_ERROR};
    *end = regional_alloc_init(qstate->region, &error, sizeof error);
}

void pq5_transport_report_failure(struct module_qstate *qstate, const struct iter_qstate *iq)
{
    /* In another zone, the lookup has got past that server. */
    if (!iq || !iq->tcp_failure || !iq->dp ||
        query_dname_compare(iq->dp->name, iq->tcp_failure->zone) != 0)
        return;
    pq5_transport_add_error(qstate, iq->tcp_failure->text);
    log_now_and_then(qstate, iq->tcp_failure->text);
}

/* The validator uses the same code for a failed DS lookup, and has reported that already. */
static bool is_our_failure(const struct errinf_strlist *error)
{
    if (error->reason_bogus != LDNS_EDE_NETWORK_ERROR)
        return false;
    return pq5_sk_reported(error->str) ||
           strncmp(error->str, FAILURE_PREFIX, strlen(FAILURE_PREFIX)) == 0;
}

void pq5_transport_attach_failure(struct module_qstate *qstate, struct edns_option **options)
{
    const struct errinf_strlist *error = qstate->errinf;
    while (error && !is_our_failure(error))
        error = error->next;
    if (error && qstate->env->cfg->ede)
        (void)edns_opt_list_append_ede(options, qstate->region, error->reason_bogus, error->str);
}

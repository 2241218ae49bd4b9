/* Choosing the ticket for a query, and going back to the parent for want of one. */
#include "config.h"

#include "plugin/sk/lookup.h"
#include "util/config_file.h"
#include "util/net_help.h"
#include "util/regional.h"

#define MAX_RESTARTS 2

/* Then a cached ticket is taken to be under a master key that its zone has withdrawn. */
#define DROPS_BEFORE_NEW_TICKET 2

static pq5_bytes asked_zone(const struct iter_qstate *iq)
{
    return pq5_bytes_of(iq->dp->name, iq->dp->namelen);
}

/* A DS record belongs to the parent. */
static pq5_bytes subject_of(const struct query_info *question)
{
    pq5_bytes name = pq5_bytes_of(question->qname, question->qname_len);
    return question->qtype == LDNS_RR_TYPE_DS ? pq5_dname_parent(name) : name;
}

static bool is_from_ancestor(const pq5_sk_holding *held, const struct iter_qstate *iq)
{
    return held->zone.size != 0 && held->zone.size < iq->dp->namelen;
}

bool pq5_sk_lacks_ticket(struct module_qstate *qstate, const struct iter_qstate *iq)
{
    pq5_sk_state *state = pq5_sk_state_of(qstate);
    if (!state)
        return false;
    pq5_sk_holding held = pq5_sk_closest_ticket(state, asked_zone(iq), *qstate->env->now);
    bool lacks = is_from_ancestor(&held, iq);
    if (lacks)
        pq5_sk_count(PQ5_SK_COUNT_TO_PARENT);
    return lacks;
}

/* A priming query has no parent to go to, and neither has one to a forwarder. */
static bool may_start_over(const struct iter_qstate *iq)
{
    return iq->sk->restarts < MAX_RESTARTS && iq->final_state == FINISHED_STATE &&
           !(iq->chase_flags & BIT_RD);
}

/* As the iterator does after a CNAME. */
static pq5_sk_step start_over(struct module_qstate *qstate, struct iter_qstate *iq)
{
    iq->sk->restarts++;
    iq->sk->drops = 0;
    iq->dp = NULL;
    iq->deleg_msg = NULL;
    iq->refetch_glue = 0;
    iq->sent_count = 0;
    iq->dp_target_count = 0;
    iq->caps_fallback = 0;
    iq->qinfo_out.qname_len = 0;
    if (qstate->env->cfg->qname_minimisation)
        iq->minimisation_state = INIT_MINIMISE_STATE;
    qstate->env->detach_subs(qstate);
    iq->num_target_queries = 0;
    return PQ5_SK_START_OVER;
}

static pq5_sk_step give_up(pq5_sk_lookup *lookup, const char *failure)
{
    lookup->failure = failure;
    return PQ5_SK_GIVE_UP;
}

/* The nonce makes each option unique, so Unbound never merges the query with another. */
static pq5_sk_step show_ticket(struct module_qstate *qstate, const struct iter_qstate *iq,
                               const pq5_sk_holding *held)
{
    pq5_sk_lookup *lookup = iq->sk;
    uint8_t storage[PQ5_DNAME_MAX_SIZE + PQ5_TYPE_AND_CLASS_SIZE];
    pq5_packet question = {.data = storage, .capacity = sizeof storage};
    pq5_packet_put(&question, pq5_bytes_of(iq->qinfo_out.qname, iq->qinfo_out.qname_len));
    pq5_packet_put_u16(&question, iq->qinfo_out.qtype);
    pq5_packet_put_u16(&question, iq->qinfo_out.qclass);
    pq5_packet value = {.data = lookup->option_value, .capacity = sizeof lookup->option_value};
    lookup->exchange.credential = held->credential;
    if (!pq5_sk_write_query(&lookup->exchange, held->zone, pq5_packet_bytes(&question), &value))
        return give_up(lookup, "OpenSSL failed");
    lookup->option = (struct edns_option){.next = qstate->edns_opts_back_out,
                                          .opt_code = PQ5_SK_OPTION,
                                          .opt_len = value.size,
                                          .opt_data = value.data};
    qstate->edns_opts_back_out = &lookup->option;
    lookup->ticket_shown = true;
    pq5_sk_count(PQ5_SK_COUNT_QUERY);
    return PQ5_SK_SEND;
}

pq5_sk_step pq5_sk_before_query(struct module_qstate *qstate, struct iter_qstate *iq)
{
    pq5_sk_state *state = pq5_sk_state_of(qstate);
    if (!state)
        return PQ5_SK_SEND;
    if (!iq->sk)
        iq->sk = regional_alloc_zero(qstate->region, sizeof *iq->sk);
    pq5_sk_lookup *lookup = iq->sk;
    if (!lookup)
        return PQ5_SK_GIVE_UP;

    pq5_sk_holding held = pq5_sk_closest_ticket(state, asked_zone(iq), *qstate->env->now);
    lookup->expected = PQ5_SK_EXPECT_MAC;
    if (held.zone.size == 0) {
        held = pq5_sk_ticket_ahead(state, asked_zone(iq), subject_of(&iq->qchase));
        lookup->expected = held.zone.size ? PQ5_SK_EXPECT_APPROACH : PQ5_SK_EXPECT_ANYTHING;
    }
    lookup->zone = held.zone;
    lookup->ticket_shown = false;
    if (held.zone.size == 0)
        return PQ5_SK_SEND;

    if (*qstate->env->now >= pq5_sk_expiry(&held.credential.ticket))
        return give_up(lookup, "the configured ticket has expired");
    /* Where that does not help, as for a stub zone, the ancestor's ticket is all there is. */
    if (is_from_ancestor(&held, iq) && may_start_over(iq))
        return start_over(qstate, iq);
    if (!held.configured && lookup->drops >= DROPS_BEFORE_NEW_TICKET && lookup->restarts == 0 &&
        may_start_over(iq)) {
        pq5_sk_ticket_cache_put(state->cache, held.zone, &(pq5_sk_link){0});
        return start_over(qstate, iq);
    }
    bool minimised_above =
        lookup->expected == PQ5_SK_EXPECT_APPROACH && iq->qinfo_out.qname_len < held.zone.size;
    return minimised_above ? PQ5_SK_SEND : show_ticket(qstate, iq, &held);
}

void pq5_sk_after_query(struct module_qstate *qstate, const struct iter_qstate *iq)
{
    if (iq->sk && iq->sk->ticket_shown)
        qstate->edns_opts_back_out = iq->sk->option.next;
}

bool pq5_sk_needs_edns(const struct edns_option *options)
{
    while (options && options->opt_code != PQ5_SK_OPTION)
        options = options->next;
    return options != NULL;
}

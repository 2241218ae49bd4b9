/* Checking a reply, and learning the next link of the chain from it. */
#include "config.h"

#include "iterator/iter_resptype.h"
#include "plugin/sk/lookup.h"
#include "plugin/timing/hooks.h"
#include "plugin/transport/hooks.h"
#include "services/cache/dns.h"
#include "sldns/sbuffer.h"
#include "util/net_help.h"
#include "util/netevent.h"
#include "util/regional.h"

/* The end of a chain is remembered for long enough to follow a referral whose TTL is 0. */
#define MIN_CHAIN_END_SECONDS 5
#define FAILURE_PREFIX "SK-DNSSEC for "

static const char *const failures[] = {
    [PQ5_SK_NO_MAC] = "the reply has no MAC",
    [PQ5_SK_BAD_MAC] = "the reply has a bad MAC",
    [PQ5_SK_BAD_GRANT] = "the referral has a bad ticket",
};

static bool drop(struct module_qstate *qstate, pq5_sk_lookup *lookup, const char *failure)
{
    lookup->failure = failure;
    lookup->drops++;
    pq5_sk_count(PQ5_SK_COUNT_DROPPED);
    log_addr(VERB_QUERY, "SK-DNSSEC drops a reply from", &qstate->reply->remote_addr,
             qstate->reply->remote_addrlen);
    return false;
}

static uint32_t chain_end_expiry(const struct module_env *env, const pq5_sk_lookup *lookup,
                                 uint32_t ttl)
{
    int64_t seconds = ttl < MAX_TTL ? ttl : MAX_TTL;
    int64_t wanted =
        *env->now + (seconds > MIN_CHAIN_END_SECONDS ? seconds : MIN_CHAIN_END_SECONDS);
    uint32_t latest = pq5_sk_expiry(&lookup->exchange.credential.ticket);
    return wanted < latest ? (uint32_t)wanted : latest;
}

static void learn_link(struct module_qstate *qstate, const pq5_sk_lookup *lookup, pq5_bytes reply,
                       const pq5_sk_grant *grant)
{
    pq5_sk_referral referral = pq5_sk_referral_of(reply);
    /* A ticket's holder speaks for what is below its zone, and nothing else. */
    if (referral.cut.size <= lookup->zone.size || !pq5_dname_is_within(referral.cut, lookup->zone))
        return;
    pq5_sk_link link = {.has_ticket = grant->zone.size != 0, .credential = grant->credential};
    link.expiry = link.has_ticket ? pq5_sk_expiry(&grant->credential.ticket)
                                  : chain_end_expiry(qstate->env, lookup, referral.ttl);
    pq5_sk_ticket_cache_put(pq5_sk_state_of(qstate)->cache, referral.cut, &link);
    pq5_sk_count(link.has_ticket ? PQ5_SK_COUNT_TICKET : PQ5_SK_COUNT_CHAIN_END);
}

bool pq5_sk_accepts_packet(struct module_qstate *qstate, struct iter_qstate *iq,
                           struct sldns_buffer *packet)
{
    pq5_sk_lookup *lookup = iq->sk;
    if (!lookup)
        return true;
    lookup->authentic = false;
    lookup->failure = NULL;
    if (!lookup->ticket_shown)
        return true;
    pq5_bytes reply = pq5_bytes_of(sldns_buffer_begin(packet), sldns_buffer_limit(packet));
    pq5_sk_grant grant;
    pq5_sk_verdict verdict = pq5_sk_open_reply(&lookup->exchange, reply, &grant);
    if (verdict == PQ5_SK_NO_MAC && lookup->expected == PQ5_SK_EXPECT_APPROACH)
        return true;
    if (verdict != PQ5_SK_AUTHENTIC)
        return drop(qstate, lookup, failures[verdict]);
    if (*qstate->env->now >= pq5_sk_expiry(&lookup->exchange.credential.ticket))
        return drop(qstate, lookup, "the reply came after its ticket had expired");
    lookup->authentic = true;
    lookup->drops = 0;
    pq5_sk_count(PQ5_SK_COUNT_AUTHENTICATED);
    learn_link(qstate, lookup, reply, &grant);
    return true;
}

static bool says_nothing_below(const struct reply_info *reply, pq5_bytes zone)
{
    for (size_t i = 0; i < reply->an_numrrsets + reply->ns_numrrsets; i++) {
        pq5_bytes owner = pq5_bytes_of(reply->rrsets[i]->rk.dname, reply->rrsets[i]->rk.dname_len);
        if (owner.size > zone.size && pq5_dname_is_within(owner, zone))
            return false;
    }
    return true;
}

/* Servers above a configured zone may lead to it, but neither answer for it nor deny it. */
static bool only_leads_on(struct iter_qstate *iq)
{
    const struct reply_info *reply = iq->response->rep;
    if (FLAGS_GET_RCODE(reply->flags) != LDNS_RCODE_NOERROR || (iq->chase_flags & BIT_RD) ||
        !says_nothing_below(reply, iq->sk->zone))
        return false;
    if (!iq->sk->ticket_shown)
        return true;
    return reply->an_numrrsets == 0 &&
           response_type_from_server(iq->chase_to_rd, iq->response, &iq->qinfo_out, iq->dp, NULL,
                                     iq->msg_lame_empty,
                                     iq->msg_lame_referral) == RESPONSE_TYPE_REFERRAL;
}

bool pq5_sk_accepts_response(struct module_qstate *qstate, struct iter_qstate *iq)
{
    pq5_sk_lookup *lookup = iq->sk;
    if (!lookup)
        return true;
    if (lookup->expected != PQ5_SK_EXPECT_ANYTHING && !lookup->authentic && !only_leads_on(iq))
        return drop(qstate, lookup, failures[PQ5_SK_NO_MAC]);
    pq5_timing_note_sk(qstate, lookup->authentic);
    return true;
}

void pq5_sk_report_failure(struct module_qstate *qstate, const struct iter_qstate *iq)
{
    if (!iq || !iq->sk || !iq->sk->failure || iq->sk->zone.size == 0)
        return;
    char zone[PQ5_DNAME_TEXT_SIZE];
    char text[sizeof zone + 100];
    snprintf(text, sizeof text, FAILURE_PREFIX "%s: %s", pq5_dname_text(iq->sk->zone, zone),
             iq->sk->failure);
    const char *kept = regional_strdup(qstate->region, text);
    if (kept)
        pq5_transport_add_error(qstate, kept);
}

bool pq5_sk_reported(const char *text)
{
    return strncmp(text, FAILURE_PREFIX, strlen(FAILURE_PREFIX)) == 0;
}

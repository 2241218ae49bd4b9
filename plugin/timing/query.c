/* Follows one query through the validator and writes its timing record. */
#include "config.h"

#include "iterator/iter_delegpt.h"
#include "plugin/timing/feature.h"
#include "plugin/timing/hooks.h"
#include "plugin/timing/link.h"
#include "services/cache/dns.h"
#include "services/mesh.h"
#include "sldns/sbuffer.h"
#include "sldns/wire2str.h"
#include "util/net_help.h"
#include "util/netevent.h"
#include "util/regional.h"
#include "validator/timing/record.h"
#include "validator/validator.h"

#define TYPE_TEXT_SIZE 16

/* Kept in the mesh state, since the validator clears its own when it tries another server. */
struct pq5_timing {
    pq5_work work;
    uint64_t resumed_ns;

    pq5_link_summary link; /* the last of the least secure links */
    enum sec_status link_status;
    const char *denial; /* of the last link that had one */

    size_t answer_size;
    pq5_transport transport;
    pq5_bytes asked_zone;
    pq5_sk_outcome sk;
    pq5_lookup_traffic lookup;
    bool ended; /* in the validator */
};

/* NULL if the query will have no record. */
static struct pq5_timing *timing_of(struct module_qstate *qstate)
{
    struct mesh_state *state = qstate->mesh_info;
    if (!state->pq5_timing && !qstate->is_valrec && pq5_timing_on(qstate->env))
        state->pq5_timing = regional_alloc_zero(qstate->region, sizeof(struct pq5_timing));
    return state->pq5_timing;
}

/* A lookup of keys or addresses is booked to one of the questions that wait for it, so that sums
 * count it once. The mesh allows no cycles. */
static struct module_qstate *question_behind(struct module_qstate *qstate)
{
    while (qstate->is_valrec && qstate->mesh_info->super_set.count > 0)
        qstate = &((struct mesh_state_ref *)rbtree_first(&qstate->mesh_info->super_set))->s->s;
    return qstate;
}

/* Lookups that ask a server the same share one query, and get its response one after the other. */
static bool is_repeat(struct sldns_buffer *response, const struct timeval *now)
{
    static _Thread_local uint64_t last_mark, last_us;
    uint64_t mark =
        (uint64_t)sldns_buffer_limit(response) << 16 | sldns_buffer_read_u16_at(response, 0);
    uint64_t us = (uint64_t)now->tv_sec * 1000000U + (uint64_t)now->tv_usec;
    bool repeat = mark == last_mark && us == last_us;
    last_mark = mark;
    last_us = us;
    return repeat;
}

void pq5_timing_note_response(struct module_qstate *qstate, const struct delegpt *zone)
{
    struct module_qstate *question = question_behind(qstate);
    struct pq5_timing *timing = timing_of(question);
    if (!timing)
        return;
    const struct comm_point *connection = qstate->reply->c;
    size_t size = sldns_buffer_limit(connection->buffer);
    pq5_transport transport = pq5_meter_reassembled()        ? PQ5_TRANSPORT_ARRF
                              : connection->type == comm_udp ? PQ5_TRANSPORT_UDP
                                                             : PQ5_TRANSPORT_TCP;
    if (!is_repeat(connection->buffer, qstate->env->now_tv)) {
        timing->lookup.bytes += size;
        timing->lookup.responses++;
        timing->lookup.tcp_responses += transport == PQ5_TRANSPORT_TCP;
    }
    if (question != qstate)
        return;
    timing->answer_size = size;
    timing->transport = transport;
    timing->asked_zone = pq5_bytes_of(zone->name, zone->namelen);
}

#ifdef PQ5_SK_DNSSEC
void pq5_timing_note_sk(struct module_qstate *qstate, bool authentic)
{
    struct pq5_timing *timing = timing_of(qstate);
    if (timing)
        timing->sk = (pq5_sk_outcome){timing->sk.replies + authentic, authentic};
}
#endif

void pq5_timing_resume(struct module_qstate *qstate)
{
    struct pq5_timing *timing = timing_of(qstate);
    if (!timing)
        return;
    timing->work.last_valid_scheme = NULL; /* it was that of a DS or DNSKEY set */
    pq5_meter_use(&timing->work);
    timing->resumed_ns = pq5_clock_ns();
}

void pq5_timing_note_link(struct module_qstate *qstate, struct val_qstate *vq)
{
    struct pq5_timing *timing = qstate->mesh_info->pq5_timing;
    if (!timing)
        return;
    pq5_link_summary link = pq5_summarize_link(qstate, vq, &timing->work);
    bool first = vq->rrset_skip == 0;
    if (first || link.denial)
        timing->denial = link.denial;
    if (first || vq->chase_reply->security <= timing->link_status) {
        timing->link = link;
        timing->link_status = vq->chase_reply->security;
    }
    timing->work.last_valid_scheme = NULL;
    timing->work.nsec5_denial = false;
}

static void describe_verdict(struct module_qstate *qstate, const struct reply_info *reply,
                             const struct pq5_timing *timing, pq5_timing_record *record)
{
    /* The link tells what val-permissive-mode hides. A validator that gives up serves nothing. */
    if (reply->security == sec_status_bogus || timing->link_status == sec_status_bogus ||
        qstate->return_rcode != LDNS_RCODE_NOERROR) {
        record->verdict = "bogus";
        record->reason = errinf_to_str_misc(qstate);
    } else if (reply->security > sec_status_insecure) {
        record->verdict = "secure";
        record->algorithm = timing->link.scheme ? timing->link.scheme->name : NULL;
    } else {
        record->verdict = reply->security == sec_status_insecure ? "insecure" : "indeterminate";
        record->reason = reply->reason_bogus_str ? reply->reason_bogus_str : timing->link.reason;
    }
}

/* Unbound's own function prints even known types, which takes a third of a record's time. */
static const char *type_text(uint16_t type, char text[TYPE_TEXT_SIZE])
{
    const sldns_rr_descriptor *known = sldns_rr_descript(type);
    if (known && known->_type == type && known->_name)
        return known->_name;
    sldns_wire2str_type_buf(type, text, TYPE_TEXT_SIZE);
    return text;
}

/* The caller has filled in how the query ended. */
static void write_record(struct module_qstate *qstate, const struct pq5_timing *timing,
                         pq5_timing_record record)
{
    char type[TYPE_TEXT_SIZE];
    record.time = *qstate->env->now_tv;
    record.qname = pq5_bytes_of(qstate->qinfo.qname, qstate->qinfo.qname_len);
    record.qtype = type_text(qstate->qinfo.qtype, type);
    record.zone = timing->link.zone.size ? timing->link.zone : timing->asked_zone;
    record.work = &timing->work;
    record.lookup = timing->lookup;
    record.answer_size = timing->answer_size;
    record.transport = timing->transport;
    record.sk = timing->sk;
    char line[PQ5_TIMING_LINE_SIZE];
    pq5_timing_write(qstate->env, pq5_timing_line(&record, line));
}

static void write_verdict(struct module_qstate *qstate, const struct reply_info *reply,
                          const struct pq5_timing *timing)
{
    pq5_timing_record record = {
        /* Unbound validates no other response codes. */
        .rcode = FLAGS_GET_RCODE(reply->flags) == LDNS_RCODE_NXDOMAIN ? "NXDOMAIN" : "NOERROR",
        .denial = timing->denial,
        .soa_is_answer = !timing->denial && (qstate->qinfo.qtype == LDNS_RR_TYPE_SOA ||
                                             qstate->qinfo.qtype == LDNS_RR_TYPE_ANY),
    };
    describe_verdict(qstate, reply, timing, &record);
    write_record(qstate, timing, record);
}

void pq5_timing_pause(struct module_qstate *qstate, int module)
{
    struct pq5_timing *timing = qstate->mesh_info->pq5_timing;
    if (!timing)
        return;
    timing->work.validate_ns += pq5_clock_ns() - timing->resumed_ns;
    pq5_meter_use(NULL);
    const struct val_qstate *vq = qstate->minfo[module];
    enum module_ext_state state = qstate->ext_state[module];
    timing->ended = state == module_finished || state == module_error;
    /* An error without a message is a query that a budget turned away: it has no verdict. */
    if (state == module_finished || (state == module_error && qstate->return_msg))
        write_verdict(qstate, vq->orig_msg->rep, timing);
}

static bool ends_in_servfail(const struct module_qstate *qstate)
{
    const struct reply_info *reply = qstate->return_msg ? qstate->return_msg->rep : NULL;
    return qstate->return_rcode == LDNS_RCODE_SERVFAIL ||
           (reply && FLAGS_GET_RCODE(reply->flags) == LDNS_RCODE_SERVFAIL);
}

void pq5_timing_close(struct mesh_state *state)
{
    struct module_qstate *qstate = &state->s;
    if (state->replies_sent && !ends_in_servfail(qstate))
        return;
    const struct pq5_timing *timing = timing_of(qstate);
    if (!timing || timing->ended || !pq5_timing_on(qstate->env))
        return;
    pq5_timing_record record = {.verdict = "failed", .reason = "dropped before it was resolved"};
    if (state->replies_sent) {
        record.rcode = "SERVFAIL";
        record.reason = qstate->errinf ? errinf_to_str_misc(qstate)
                                       : "not resolved; log-servfail: yes gives the cause";
    }
    write_record(qstate, timing, record);
}

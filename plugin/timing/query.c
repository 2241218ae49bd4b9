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
};

/* NULL if the query will have no record. */
static struct pq5_timing *timing_of(struct module_qstate *qstate)
{
    struct mesh_state *state = qstate->mesh_info;
    if (!state->pq5_timing && !qstate->is_valrec && pq5_timing_on(qstate->env))
        state->pq5_timing = regional_alloc_zero(qstate->region, sizeof(struct pq5_timing));
    return state->pq5_timing;
}

void pq5_timing_note_response(struct module_qstate *qstate, const struct delegpt *zone)
{
    struct pq5_timing *timing = timing_of(qstate);
    if (!timing)
        return;
    const struct comm_point *connection = qstate->reply->c;
    timing->answer_size = sldns_buffer_limit(connection->buffer);
    timing->transport = pq5_meter_reassembled()        ? PQ5_TRANSPORT_ARRF
                        : connection->type == comm_udp ? PQ5_TRANSPORT_UDP
                                                       : PQ5_TRANSPORT_TCP;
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

static void write_record(struct module_qstate *qstate, const struct reply_info *reply,
                         const struct pq5_timing *timing)
{
    char type[TYPE_TEXT_SIZE];
    pq5_timing_record record = {
        .time = *qstate->env->now_tv,
        .qname = pq5_bytes_of(qstate->qinfo.qname, qstate->qinfo.qname_len),
        .zone = timing->link.zone.size ? timing->link.zone : timing->asked_zone,
        .qtype = type_text(qstate->qinfo.qtype, type),
        /* Unbound validates no other response codes. */
        .rcode = FLAGS_GET_RCODE(reply->flags) == LDNS_RCODE_NXDOMAIN ? "NXDOMAIN" : "NOERROR",
        .denial = timing->denial,
        .work = timing->work,
        .answer_size = timing->answer_size,
        .transport = timing->transport,
        .sk = timing->sk,
    };
    describe_verdict(qstate, reply, timing, &record);
    char line[PQ5_TIMING_LINE_SIZE];
    pq5_timing_write(qstate->env, pq5_timing_line(&record, line));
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
    /* An error without a message is a query that a budget turned away: it has no verdict. */
    if (state == module_finished || (state == module_error && qstate->return_msg))
        write_record(qstate, vq->orig_msg->rep, timing);
}

/* The log may cost 3% of an unsigned answer, which printf alone would use up. */
#include "validator/timing/record.h"

#include "dns/dname.h"
#include "dns/nsec5_record.h"
#include "dns/record_type.h"

#define FORMAT_VERSION "1"

enum {
    MAX_WORD_SIZE = 16,
    MAX_CHECK_SIZE = 2 * PQ5_SCHEME_NAME_SIZE + 80, /* with the end of the line */
};

/* Escaped, a name takes five characters an octet at most, and other text two a character. */
_Static_assert(2 * 5 * PQ5_DNAME_MAX_SIZE +
                       2 * (PQ5_TIMING_REASON_SIZE + 4 * MAX_WORD_SIZE + PQ5_SCHEME_NAME_SIZE) +
                       550 <
                   PQ5_TIMING_LINE_SIZE,
               "the longest record must fit");

#define PUT_LITERAL(out, text) ((char *)memcpy(out, text, sizeof(text) - 1) + sizeof(text) - 1)

static char *put_digits(char *out, uint64_t value, size_t count)
{
    for (size_t i = count; i > 0; i--, value /= 10)
        out[i - 1] = (char)('0' + value % 10);
    return out + count;
}

static char *put_number(char *out, uint64_t value)
{
    size_t count = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        count++;
    return put_digits(out, value, count);
}

static char *put_escaped(char *out, const char *text, size_t limit)
{
    for (size_t i = 0; i < limit && text[i]; i++) {
        char character = text[i];
        if (character == '"' || character == '\\')
            *out++ = '\\';
        else if (character < ' ' || character > '~')
            character = '?';
        *out++ = character;
    }
    return out;
}

static char *put_text(char *out, const char *text, size_t limit)
{
    if (!text)
        return PUT_LITERAL(out, "null");
    *out++ = '"';
    out = put_escaped(out, text, limit);
    *out++ = '"';
    return out;
}

static char *put_name(char *out, pq5_bytes name)
{
    char text[PQ5_DNAME_TEXT_SIZE];
    return put_text(out, name.size ? pq5_dname_text(name, text) : NULL, sizeof(text));
}

static char *put_outcome(char *out, const pq5_timing_record *record)
{
    out = put_name(PUT_LITERAL(out, ",\"qname\":"), record->qname);
    out = put_text(PUT_LITERAL(out, ",\"qtype\":"), record->qtype, MAX_WORD_SIZE);
    out = put_text(PUT_LITERAL(out, ",\"rcode\":"), record->rcode, MAX_WORD_SIZE);
    out = put_name(PUT_LITERAL(out, ",\"zone\":"), record->zone);
    out = put_text(PUT_LITERAL(out, ",\"verdict\":"), record->verdict, MAX_WORD_SIZE);
    out = put_text(PUT_LITERAL(out, ",\"reason\":"), record->reason, PQ5_TIMING_REASON_SIZE);
    out = put_text(PUT_LITERAL(out, ",\"algorithm\":"), record->algorithm, PQ5_SCHEME_NAME_SIZE);
    return put_text(PUT_LITERAL(out, ",\"denial\":"), record->denial, MAX_WORD_SIZE);
}

static char *put_work(char *out, const pq5_work *work)
{
    out = put_number(PUT_LITERAL(out, ",\"sig_checks\":"), work->sig_checks);
    out = put_number(PUT_LITERAL(out, ",\"vrf_checks\":"), work->vrf_checks);
    out = put_number(PUT_LITERAL(out, ",\"sig_ns\":"), work->sig_ns);
    out = put_number(PUT_LITERAL(out, ",\"vrf_ns\":"), work->vrf_ns);
    return put_number(PUT_LITERAL(out, ",\"validate_ns\":"), work->validate_ns);
}

static char *put_role(char *out, const pq5_check *check, bool soa_is_answer)
{
    uint16_t type = check->type;
    if (check->vrf)
        return PUT_LITERAL(out, "vrf");
    if (type == PQ5_TYPE_DS)
        return PUT_LITERAL(out, "ds");
    if (type == PQ5_TYPE_DNSKEY || type == PQ5_TYPE_NSEC5KEY)
        return PUT_LITERAL(out, "dnskey");
    if (type == PQ5_TYPE_NSEC || type == PQ5_TYPE_NSEC3 || type == PQ5_TYPE_NSEC5 ||
        (type == PQ5_TYPE_SOA && !soa_is_answer))
        return PUT_LITERAL(out, "denial");
    return PUT_LITERAL(out, "answer");
}

static char *put_check(char *out, const pq5_check *check, bool soa_is_answer)
{
    static const char *const keys[] = {
        [PQ5_KEY_COLD] = "cold",
        [PQ5_KEY_PREPARED] = "prepared",
        [PQ5_KEY_HOT] = "hot",
    };
    out = put_role(PUT_LITERAL(out, "{\"role\":\""), check, soa_is_answer);
    out = PUT_LITERAL(out, "\",\"scheme\":\"");
    if (check->vrf)
        out = PUT_LITERAL(out, "vrf-");
    out = put_escaped(out, check->scheme, PQ5_SCHEME_NAME_SIZE);
    out = put_number(PUT_LITERAL(out, "\",\"ns\":"), check->ns);
    out = put_text(PUT_LITERAL(out, ",\"key\":"), keys[check->key], MAX_WORD_SIZE);
    return PUT_LITERAL(out, "}");
}

static char *put_checks(char *out, const char *end, const pq5_timing_record *record)
{
    size_t count = (size_t)record->work->sig_checks + record->work->vrf_checks;
    out = PUT_LITERAL(out, ",\"checks\":[");
    for (size_t i = 0; i < count && i < PQ5_MAX_LISTED_CHECKS && end - out >= MAX_CHECK_SIZE; i++) {
        if (i > 0)
            *out++ = ',';
        out = put_check(out, &record->work->checks[i], record->soa_is_answer);
    }
    return PUT_LITERAL(out, "]");
}

static char *put_lookup(char *out, const pq5_lookup_traffic *lookup)
{
    out = put_number(PUT_LITERAL(out, ",\"lookup_bytes\":"), lookup->bytes);
    out = put_number(PUT_LITERAL(out, ",\"lookup_responses\":"), lookup->responses);
    return put_number(PUT_LITERAL(out, ",\"lookup_tcp_responses\":"), lookup->tcp_responses);
}

pq5_bytes pq5_timing_line(const pq5_timing_record *record, char line[PQ5_TIMING_LINE_SIZE])
{
    static const char *const transports[] = {
        [PQ5_TRANSPORT_UDP] = "udp",
        [PQ5_TRANSPORT_TCP] = "tcp",
        [PQ5_TRANSPORT_ARRF] = "arrf",
    };
    char *out = PUT_LITERAL(line, "{\"version\":" FORMAT_VERSION ",\"time\":");
    out = put_number(out, (uint64_t)record->time.tv_sec);
    out = put_digits(PUT_LITERAL(out, "."), (uint64_t)record->time.tv_usec, 6);
    out = put_outcome(out, record);
    out = put_work(out, record->work);
    out = put_number(PUT_LITERAL(out, ",\"bytes\":"), record->answer_size);
    out =
        put_text(PUT_LITERAL(out, ",\"transport\":"), transports[record->transport], MAX_WORD_SIZE);
#ifdef PQ5_SK_DNSSEC
    out = put_number(PUT_LITERAL(out, ",\"sk_replies\":"), record->sk.replies);
    out = PUT_LITERAL(out, ",\"sk_authenticated\":");
    out = record->sk.last_reply ? PUT_LITERAL(out, "true") : PUT_LITERAL(out, "false");
#endif
    out = put_lookup(out, &record->lookup);
    out = put_checks(out, line + PQ5_TIMING_LINE_SIZE, record);
    out = PUT_LITERAL(out, "}\n");
    return pq5_bytes_of(line, (size_t)(out - line));
}

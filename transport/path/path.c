#include "transport/path/path.h"

#include "dns/record_type.h"

#define STALL_SECONDS 5
#define GUESS_PAUSE_SECONDS 60
#define SETBACKS_BEFORE_PAUSE 2
#define SETBACK_PAUSE_SECONDS 30
#define REJECTION_PAUSE_SECONDS 900

/* Names and some signatures vary in length; a request too many is cheaper than one too few. */
#define SIZE_MARGIN 96

static bool may_guess(const pq5_path *path, int64_t now)
{
    return !path->tcp.failed && !path->tcp.slow && now >= path->no_guess_until;
}

bool pq5_path_trusts_forecast(const pq5_path *path, pq5_question question, int64_t now)
{
    /* With split keys, only the DNSKEY set is signed by the algorithms of the DS set. */
    return may_guess(path, now) && (!path->forecast_misled || question.type == PQ5_TYPE_DNSKEY);
}

bool pq5_path_prefers_tcp(const pq5_path *path, pq5_question question, bool arrf, int64_t now)
{
    if (!may_guess(path, now))
        return false;
    if (arrf && path->arrf.datagram_size != 0)
        return false;
    return pq5_size_history_predicts_large(&path->sizes, question);
}

static size_t bit_of(const pq5_path *path, pq5_question question)
{
    return question.id % (8 * sizeof path->tcp.timed_out);
}

pq5_tcp_attempt pq5_path_tcp_attempt(const pq5_path *path, pq5_question question, int64_t now)
{
    if (now >= path->tcp.stalled_until || path->tcp.slow)
        return PQ5_TCP_FULL;
    size_t bit = bit_of(path, question);
    return path->tcp.timed_out[bit / 8] & 1U << bit % 8 ? PQ5_TCP_FUTILE : PQ5_TCP_BRIEF;
}

void pq5_path_tcp_worked(pq5_path *path, bool slow)
{
    memset(&path->tcp, 0, sizeof path->tcp);
    path->tcp.slow = slow;
}

void pq5_path_tcp_failed(pq5_path *path)
{
    path->tcp.failed = true;
    /* ARRF is all that is left, however badly it went before. */
    path->arrf.paused_until = 0;
}

void pq5_path_tcp_timed_out(pq5_path *path, pq5_question question, pq5_tcp_attempt attempt,
                            int64_t now)
{
    pq5_path_tcp_failed(path);
    if (attempt == PQ5_TCP_GUESS) {
        path->no_guess_until = now + GUESS_PAUSE_SECONDS;
    } else if (attempt == PQ5_TCP_FULL) {
        if (now >= path->tcp.stalled_until)
            memset(path->tcp.timed_out, 0, sizeof path->tcp.timed_out);
        path->tcp.stalled_until = now + STALL_SECONDS;
    } else {
        size_t bit = bit_of(path, question);
        path->tcp.timed_out[bit / 8] |= (uint8_t)(1U << bit % 8);
    }
}

bool pq5_path_offers_arrf(const pq5_path *path, int64_t now)
{
    return now >= path->arrf.paused_until;
}

size_t pq5_path_expected_fragments(const pq5_path *path, pq5_question question, pq5_bytes wire)
{
    size_t peak = pq5_size_history_peak(&path->sizes, question);
    if (peak == 0 || path->arrf.datagram_size == 0)
        return 1;
    size_t stride = pq5_arrf_stride(path->arrf.datagram_size, wire);
    return (peak + SIZE_MARGIN + stride - 1) / stride;
}

void pq5_path_arrf_spoken(pq5_path *path, size_t datagram_size, const pq5_arrf_cookie *cookie)
{
    if (datagram_size < PQ5_PLAIN_UDP_SIZE)
        datagram_size = PQ5_PLAIN_UDP_SIZE;
    path->arrf.datagram_size = datagram_size < UINT16_MAX ? (uint16_t)datagram_size : UINT16_MAX;
    path->arrf.cookie = *cookie;
}

void pq5_path_arrf_ignored(pq5_path *path)
{
    memset(&path->arrf, 0, sizeof path->arrf);
}

void pq5_path_arrf_worked(pq5_path *path)
{
    path->arrf.setbacks = 0;
    path->arrf.paused_until = 0;
}

void pq5_path_arrf_setback(pq5_path *path, int64_t now)
{
    if (++path->arrf.setbacks < SETBACKS_BEFORE_PAUSE)
        return;
    path->arrf.setbacks = 0;
    path->arrf.paused_until = now + SETBACK_PAUSE_SECONDS;
}

void pq5_path_arrf_rejected(pq5_path *path, int64_t now)
{
    if (path->arrf.datagram_size != 0)
        pq5_path_arrf_setback(path, now);
    else
        path->arrf.paused_until = now + REJECTION_PAUSE_SECONDS;
}

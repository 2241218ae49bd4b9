/* What is known of the way to one server for one zone, and the choices that follow from it.
 * Times are in seconds. */
#ifndef PQ5_TRANSPORT_PATH_PATH_H
#define PQ5_TRANSPORT_PATH_PATH_H

#include "transport/arrf/wire.h"
#include "transport/path/size_history.h"

/* All zeros is a path of which nothing is known. */
typedef struct {
    pq5_size_history sizes;
    int64_t no_guess_until; /* skipping UDP led to a timeout */
    bool forecast_misled;   /* an answer was smaller than the zone's DS set suggests */
    struct {
        bool failed;           /* at the last attempt */
        bool slow;             /* the last answer took longer than a brief attempt waits */
        int64_t stalled_until; /* an attempt got no reply in the full time */
        uint8_t timed_out[32]; /* a bit, by id, for each question whose brief attempt got none */
    } tcp;
    struct {
        uint16_t datagram_size; /* 0 until the server has sent a map */
        pq5_arrf_cookie cookie;
        uint8_t setbacks; /* in a row */
        int64_t paused_until;
    } arrf;
} pq5_path;

typedef enum {
    PQ5_TCP_FULL,  /* wait as long as the configuration says */
    PQ5_TCP_GUESS, /* in place of UDP; wait a few round trips */
    PQ5_TCP_BRIEF, /* after a stall; wait a few round trips */
    PQ5_TCP_FUTILE,
} pq5_tcp_attempt;

/* Whether to skip UDP. `arrf` says that the query would offer ARRF. */
bool pq5_path_prefers_tcp(const pq5_path *path, pq5_question question, bool arrf, int64_t now);

/* Whether to skip UDP where the zone's algorithms say that the answer cannot fit. */
bool pq5_path_trusts_forecast(const pq5_path *path, pq5_question question, int64_t now);

/* How to follow a truncated answer. Each question gets at least one attempt. */
pq5_tcp_attempt pq5_path_tcp_attempt(const pq5_path *path, pq5_question question, int64_t now);

void pq5_path_tcp_worked(pq5_path *path, bool slow);
void pq5_path_tcp_failed(pq5_path *path);
void pq5_path_tcp_timed_out(pq5_path *path, pq5_question question, pq5_tcp_attempt attempt,
                            int64_t now);

bool pq5_path_offers_arrf(const pq5_path *path, int64_t now);

/* How many fragments to ask for at once, the map included. `wire` is the question as sent. */
size_t pq5_path_expected_fragments(const pq5_path *path, pq5_question question, pq5_bytes wire);

/* The server sent a map. */
void pq5_path_arrf_spoken(pq5_path *path, size_t datagram_size, const pq5_arrf_cookie *cookie);

/* The server met an offer with ordinary truncation. */
void pq5_path_arrf_ignored(pq5_path *path);

/* An offer led to an answer, in one datagram or in many. */
void pq5_path_arrf_worked(pq5_path *path);

/* A transfer failed, or an offer to a server that has never sent a map went unanswered. */
void pq5_path_arrf_setback(pq5_path *path, int64_t now);

/* The server answers the option with an error. */
void pq5_path_arrf_rejected(pq5_path *path, int64_t now);

#endif

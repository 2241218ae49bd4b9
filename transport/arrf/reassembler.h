/* One ARRF transfer as the resolver sees it: what to ask for next, and what a reply means.
 *
 * Only the map, the reply to the ordinary query, says what the answer is. Other fragments merely
 * supply bytes that must match its digest, so asking for many gives a forger no more chances. */
#ifndef PQ5_TRANSPORT_ARRF_REASSEMBLER_H
#define PQ5_TRANSPORT_ARRF_REASSEMBLER_H

#include "transport/arrf/wire.h"

#define PQ5_ARRF_MAX_TRIES 5

typedef enum {
    PQ5_ARRF_INCOMPLETE,
    PQ5_ARRF_COMPLETE,
    PQ5_ARRF_INCONSISTENT, /* the answer changed, or was damaged; a new transfer may succeed */
    PQ5_ARRF_FAILED,       /* a fragment does not come, or the answer is not an answer */
    PQ5_ARRF_OVER_BUDGET,
} pq5_arrf_progress;

typedef struct {
    uint8_t tries;
    bool in_flight, received;
} pq5_arrf_fragment_state;

/* Start with all zeros but for the first three fields. */
typedef struct {
    pq5_bytes question; /* borrowed */
    pq5_arrf_cookie cookie;
    size_t wanted; /* how many fragments to ask for: a guess until the map has come */
    bool has_map;
    pq5_arrf_layout layout;
    uint8_t *answer; /* layout.size bytes, or NULL */
    size_t received;
    pq5_arrf_fragment_state fragments[PQ5_ARRF_MAX_FRAGMENTS];
} pq5_arrf_reassembler;

/* Picks a fragment to ask for, never the map, and counts it as in flight. */
bool pq5_arrf_next_request(pq5_arrf_reassembler *reassembler, uint16_t *index);

/* Takes whatever came in reply to the request for `index`, which is 0 or was picked above.
 * The answer's buffer will not be made larger than `budget`. */
PQ5_MUST_USE pq5_arrf_progress pq5_arrf_receive(pq5_arrf_reassembler *reassembler, uint16_t index,
                                                pq5_bytes datagram, size_t budget);

pq5_arrf_progress pq5_arrf_lose(pq5_arrf_reassembler *reassembler, uint16_t index);

/* The buffer, which holds the whole answer after PQ5_ARRF_COMPLETE. Empty if there is none. */
pq5_bytes pq5_arrf_answer(const pq5_arrf_reassembler *reassembler);

void pq5_arrf_release(pq5_arrf_reassembler *reassembler);

#endif

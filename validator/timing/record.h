/* One line of the timing log. docs/measuring.md describes the fields. */
#ifndef PQ5_VALIDATOR_TIMING_RECORD_H
#define PQ5_VALIDATOR_TIMING_RECORD_H

#include "validator/core/meter.h"

#include <sys/time.h>

/* A write of this size to a pipe is atomic. */
#define PQ5_TIMING_LINE_SIZE 4096
#define PQ5_TIMING_REASON_SIZE 384

/* Written only by builds with SK-DNSSEC. */
typedef struct {
    uint32_t replies; /* that it authenticated */
    bool last_reply;  /* whether the one with the answer was among them */
} pq5_sk_outcome;

/* What the iterator received for a question and for the lookups that it needed. */
typedef struct {
    uint64_t bytes;
    uint32_t responses, tcp_responses;
} pq5_lookup_traffic;

typedef struct {
    struct timeval time;
    pq5_bytes qname;
    pq5_bytes zone; /* empty if unknown */
    const char *qtype, *rcode, *verdict;
    const char *reason, *algorithm, *denial; /* may be NULL */
    bool soa_is_answer;                      /* and not part of a denial */
    const pq5_work *work;
    pq5_lookup_traffic lookup;
    size_t answer_size;
    pq5_transport transport;
    pq5_sk_outcome sk;
} pq5_timing_record;

/* JSON in printable ASCII, with the newline. Overlong texts are cut, and so are the checks. */
pq5_bytes pq5_timing_line(const pq5_timing_record *record, char line[PQ5_TIMING_LINE_SIZE]);

#endif

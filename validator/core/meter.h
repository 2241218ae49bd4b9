/* Measures validation work. Each thread has at most one current record, that of the query it is
 * validating. Without one, which is the case while the timing log is off, reports are only
 * counted. */
#ifndef PQ5_VALIDATOR_CORE_METER_H
#define PQ5_VALIDATOR_CORE_METER_H

#include "crypto/key_cache.h"
#include "crypto/scheme.h"
#include "crypto/vrf.h"

#define PQ5_MAX_LISTED_CHECKS 40

typedef enum {
    PQ5_TRANSPORT_NONE, /* the answer came from a cache or a local zone */
    PQ5_TRANSPORT_UDP,
    PQ5_TRANSPORT_TCP,
    PQ5_TRANSPORT_ARRF,
} pq5_transport;

typedef struct {
    const char *scheme; /* or the VRF's name */
    uint64_t ns;
    uint16_t type; /* that the signature covers */
    bool vrf;
    pq5_key_state key;
} pq5_check;

typedef struct {
    uint64_t validate_ns; /* holds the other two */
    uint64_t sig_ns, vrf_ns;
    uint32_t sig_checks, vrf_checks;
    const pq5_scheme *last_valid_scheme;
    bool nsec5_denial;
    pq5_check checks[PQ5_MAX_LISTED_CHECKS]; /* the first of both kinds */
} pq5_work;

/* Monotonic nanoseconds. */
uint64_t pq5_clock_ns(void);

/* Makes the record current, or none for NULL. */
void pq5_meter_use(pq5_work *work);

/* One call straight after each verification that was really computed, valid or not. */
void pq5_meter_signature(const pq5_scheme *scheme, pq5_bytes signed_data, uint64_t ns,
                         pq5_verify_result result);
void pq5_meter_vrf(const pq5_vrf *vrf, uint64_t ns);

/* A signature was valid, whether computed or remembered. */
void pq5_meter_valid_signature(const pq5_scheme *scheme);

/* The client's answer, not a DS lookup on the way to it, was judged by its NSEC5 records. */
void pq5_meter_nsec5_denial(void);

/* True while this thread hands a message put together from ARRF fragments to the iterator. */
void pq5_meter_set_reassembled(bool reassembled);
bool pq5_meter_reassembled(void);

#endif

/* Why an NSEC5 denial is not secure. */
#ifndef PQ5_VALIDATOR_NSEC5_DENIAL_REASON_H
#define PQ5_VALIDATOR_NSEC5_DENIAL_REASON_H

#include <stdbool.h>

/* Where several readings of a response fail, the reason furthest down is reported. */
typedef enum {
    PQ5_DENIAL_PROVEN,
    PQ5_DENIAL_OPT_OUT,

    PQ5_DENIAL_NO_NSEC5,
    PQ5_DENIAL_NO_PROOF,
    PQ5_DENIAL_NOT_MATCHED,
    PQ5_DENIAL_NOT_COVERED,

    PQ5_DENIAL_OUTSIDE_ZONE,
    PQ5_DENIAL_NOT_OPT_OUT,
    PQ5_DENIAL_KEY_UNKNOWN,
    PQ5_DENIAL_KEY_TAG_SHARED,
    PQ5_DENIAL_KEY_ALGORITHM_UNKNOWN,
    PQ5_DENIAL_KEY_INVALID,
    PQ5_DENIAL_PROOF_INVALID,
    PQ5_DENIAL_NAME_EXISTS,
    PQ5_DENIAL_TYPE_EXISTS,
    PQ5_DENIAL_CNAME_EXISTS,
    PQ5_DENIAL_WILDCARD_EXISTS,
    PQ5_DENIAL_BELOW_DNAME,
    PQ5_DENIAL_PARENT_SIDE,
    PQ5_DENIAL_CHILD_SIDE,
    PQ5_DENIAL_LIBRARY_ERROR,
    PQ5_DENIAL_WORK_LIMIT,
} pq5_denial_reason;

const char *pq5_denial_reason_text(pq5_denial_reason reason);

/* True where a record is absent, false where what came is wrong. */
bool pq5_denial_reason_is_missing_record(pq5_denial_reason reason);

#endif

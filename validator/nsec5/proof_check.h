/* The resolver's proof verifier: the VRF table behind the memo and a limit for each query. */
#ifndef PQ5_VALIDATOR_NSEC5_PROOF_CHECK_H
#define PQ5_VALIDATOR_NSEC5_PROOF_CHECK_H

#include "validator/nsec5/denial.h"

/* The longest CNAME chain that Unbound follows needs 13, which leaves room for DS denials. */
#define PQ5_MAX_PROOF_CHECKS 24
#define PQ5_MAX_FAILED_PROOF_CHECKS 8

/* One query's verifications, retries included. Starts as zero. */
typedef struct {
    unsigned computed, failed;
} pq5_proof_allowance;

/* Its context is a pq5_proof_allowance. */
pq5_proof_verifier pq5_proof_check;

/* Whether another whole denial can be afforded, and so whether asking again is of any use. */
bool pq5_proof_allowance_covers_retry(const pq5_proof_allowance *allowance);

#endif

/* What can be kept of an earlier signing. Without a seal that holds, the file is read as any zone,
 * each signature is verified before it is kept, and NSEC5 hashes are made anew. */
#ifndef PQ5_AUTHORITY_SIGN_PREVIOUS_H
#define PQ5_AUTHORITY_SIGN_PREVIOUS_H

#include "authority/sign/job.h"
#include "authority/zone/rrsig.h"

/* Once the keys are loaded. Reports a failure. */
bool pq5_job_open_previous(pq5_sign_job *job);
void pq5_previous_close(pq5_previous *previous);

uint32_t pq5_previous_serial(const pq5_previous *previous);
bool pq5_previous_hash(const pq5_previous *previous, pq5_bytes name,
                       uint8_t hash[PQ5_VRF_HASH_SIZE]);

/* When a signature that is made now is to expire. */
uint32_t pq5_job_expiration(const pq5_sign_job *job, pq5_rrset rrset);

typedef struct {
    pq5_rrset rrset;
    pq5_bytes lines; /* the RRset, printed */
    const pq5_key *key;
    pq5_rrsig rrsig; /* all but the times and the signature */
    pq5_bytes line;
} pq5_wanted_signature;

/* If there is one to keep, sets its times, and either its line or its signature. Thread-safe. */
bool pq5_job_keep_signature(const pq5_sign_job *job, pq5_wanted_signature *wanted);

#endif

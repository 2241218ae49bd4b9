/* An earlier output whose seal holds. Its form is then certain, so it is searched as text, which
 * takes a fraction of the time of reading it as a zone. */
#ifndef PQ5_AUTHORITY_SIGN_SEALED_TEXT_H
#define PQ5_AUTHORITY_SIGN_SEALED_TEXT_H

#include "authority/sign/job.h"
#include "authority/zone/rrsig.h"

typedef struct pq5_sealed_text pq5_sealed_text;

/* NULL, in silence, for any other file. */
pq5_sealed_text *pq5_sealed_open(const pq5_sign_job *job, const char *path);
void pq5_sealed_close(pq5_sealed_text *sealed);

uint32_t pq5_sealed_serial(const pq5_sealed_text *sealed);

/* Finds the signature over just these lines by the key that `rrsig` names, and sets its times.
 * Gives its line without the end or a comment, or nothing. */
pq5_bytes pq5_sealed_signature(const pq5_sealed_text *sealed, pq5_bytes rrset_lines,
                               pq5_rrsig *rrsig);

bool pq5_sealed_hash(const pq5_sealed_text *sealed, pq5_bytes name,
                     uint8_t hash[PQ5_VRF_HASH_SIZE]);

#endif

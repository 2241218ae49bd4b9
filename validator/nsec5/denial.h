/* What NSEC5 records and proofs must show for each kind of response (docs/wire-formats.md). */
#ifndef PQ5_VALIDATOR_NSEC5_DENIAL_H
#define PQ5_VALIDATOR_NSEC5_DENIAL_H

#include "dns/nsec5_record.h"
#include "validator/nsec5/denial_reason.h"

/* An NSEC5 whose RRSIG has verified. */
typedef struct {
    pq5_bytes owner, rdata;
    uint32_t ttl;
} pq5_signed_nsec5;

/* An NSEC5PROOF as received. The last three fields start as zero and spare a second check. */
typedef struct {
    pq5_bytes owner, rdata;
    pq5_denial_reason failure;
    bool verified;
    uint8_t hash[PQ5_VRF_HASH_SIZE];
} pq5_offered_proof;

/* Verifies one proof for a name in canonical form. PQ5_DENIAL_PROVEN means the hash is written. */
typedef pq5_denial_reason pq5_proof_verifier(void *context, const pq5_nsec5key *key, pq5_bytes name,
                                             pq5_bytes proof, uint8_t hash[PQ5_VRF_HASH_SIZE]);

/* Names are well formed, RDATA need not be. Records of other zones are ignored. */
typedef struct {
    pq5_bytes zone;
    const pq5_bytes *keys; /* the RDATA of the zone's secure NSEC5KEY set */
    size_t key_count;
    const pq5_signed_nsec5 *nsec5s;
    size_t nsec5_count;
    pq5_offered_proof *proofs;
    size_t proof_count;
    pq5_proof_verifier *verify;
    void *verify_context;
} pq5_evidence;

typedef enum {
    PQ5_CLAIM_NXDOMAIN,
    PQ5_CLAIM_NODATA,
    PQ5_CLAIM_WILDCARD_ANSWER,
} pq5_claim_kind;

typedef struct {
    pq5_claim_kind kind;
    pq5_bytes name;
    uint16_t type;        /* for NODATA */
    size_t signed_labels; /* for a wildcard answer: the label count of its RRSIG */
} pq5_claim;

/* Ordered from worst to best. */
typedef enum {
    PQ5_DENIAL_BOGUS,
    PQ5_DENIAL_INSECURE,
    PQ5_DENIAL_SECURE,
} pq5_denial_verdict;

typedef struct {
    const pq5_offered_proof *proof;
    uint32_t ttl; /* of the NSEC5 that it matches or that covers it */
} pq5_used_proof;

typedef struct {
    pq5_denial_verdict verdict;
    pq5_denial_reason reason;
    bool key_unknown; /* an NSEC5 names a key that the set lacks, so the set may be stale */
    bool delegation;  /* the name is a zone cut without DS, or may be one under opt-out */
    pq5_used_proof used[2];
    size_t used_count;
} pq5_denial;

PQ5_MUST_USE pq5_denial pq5_denial_check(const pq5_evidence *evidence, const pq5_claim *claim);

#endif

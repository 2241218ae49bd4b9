/* Builds NSEC5 chains, and responses from any choice of their records and proofs. */
#ifndef PQ5_TESTS_UNIT_SUPPORT_NSEC5_KIT_H
#define PQ5_TESTS_UNIT_SUPPORT_NSEC5_KIT_H

#include "crypto/sign/prover.h"
#include "dns/dname.h"
#include "validator/nsec5/denial.h"

#define KIT_MAX_LINKS 48
#define KIT_MAX_RECORDS (2 * KIT_MAX_LINKS)
#define KIT_MAX_PROOFS 40

/* A VRF that is no more than a hash, where thousands of proofs are needed. */
#define KIT_TOY_ALGORITHM 250

enum {
    A = 1,
    NS = 2,
    CNAME = 5,
    SOA = 6,
    MX = 15,
    TXT = 16,
    DNAME = 39,
    DS = 43,
    ANY = 255
};

/* A set of types below 64. */
#define BIT(type) (UINT64_C(1) << (type))

typedef struct {
    uint8_t data[2 + PQ5_VRF_MAX_PROOF_SIZE + 8];
    size_t size;
} kit_blob;

typedef struct {
    uint8_t hash[PQ5_VRF_HASH_SIZE];
    uint64_t types;
    uint8_t flags;
} kit_link;

typedef struct {
    kit_blob zone, key;
    const pq5_prover *prover; /* NULL for the toy VRF */
    kit_link links[KIT_MAX_LINKS];
    size_t count;
} kit_chain;

typedef struct {
    kit_blob owner, rdata;
} kit_record;

typedef struct {
    kit_blob zone, keys[4];
    kit_record nsec5s[KIT_MAX_RECORDS], proofs[KIT_MAX_PROOFS];
    size_t key_count, nsec5_count, proof_count;
    unsigned verifications; /* calls of the verifier in the last kit_judge */
} kit_response;

pq5_bytes kit_bytes(const kit_blob *blob);
void kit_append(kit_blob *blob, pq5_bytes bytes);

/* From dotted text without escapes. */
kit_blob kit_name(const char *text);

void kit_start_chain(kit_chain *chain, const char *zone, const pq5_vrf *vrf,
                     const pq5_prover *prover);
void kit_start_toy_chain(kit_chain *chain, const char *zone, uint8_t key);
void kit_insert(kit_chain *chain, const char *name, uint64_t types, uint8_t flags);

/* The link that matches the name, or else covers it. */
size_t kit_locate(const kit_chain *chain, const char *name);

/* Starts with the chain's zone and key. */
void kit_start_response(kit_response *response, const kit_chain *chain);
void kit_add_key(kit_response *response, pq5_bytes rdata);
kit_record *kit_add_nsec5(kit_response *response, const kit_chain *chain, size_t link);
kit_record *kit_add_proof(kit_response *response, const kit_chain *chain, const char *name);

/* The name's proof, and the record that matches or covers it. */
void kit_add_evidence(kit_response *response, const kit_chain *chain, const char *name);

/* The used proofs of the result last until the next call. */
pq5_denial kit_judge(kit_response *response, pq5_claim_kind kind, const char *name,
                     unsigned type_or_labels);

#endif

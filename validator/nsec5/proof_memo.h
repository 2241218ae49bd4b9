/* The hashes of recently verified proofs, shared by all threads. An entry states a fact about one
 * key, name and proof, so it never goes stale. */
#ifndef PQ5_VALIDATOR_NSEC5_PROOF_MEMO_H
#define PQ5_VALIDATOR_NSEC5_PROOF_MEMO_H

#include "dns/lru_table.h"
#include "dns/nsec5_record.h"

#define PQ5_PROOF_MEMO_ENTRIES 16384

typedef pq5_lru_key pq5_proof_id;

pq5_proof_id pq5_proof_identify(const pq5_nsec5key *key, pq5_bytes name, pq5_bytes proof);

PQ5_MUST_USE bool pq5_proof_memo_find(const pq5_proof_id *id, uint8_t hash[PQ5_VRF_HASH_SIZE]);
void pq5_proof_memo_add(const pq5_proof_id *id, const uint8_t hash[PQ5_VRF_HASH_SIZE]);

/* Bytes in use. */
size_t pq5_proof_memo_memory(void);

#endif

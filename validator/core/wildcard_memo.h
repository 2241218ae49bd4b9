/* Every expansion of a wildcard has the same signed data, so its signature is verified once for all
 * threads. An entry states a fact about one key, data and signature, and never goes stale: the
 * RRSIG's dates and the proof that the name is missing are the caller's to check, every time. */
#ifndef PQ5_VALIDATOR_CORE_WILDCARD_MEMO_H
#define PQ5_VALIDATOR_CORE_WILDCARD_MEMO_H

#include "crypto/scheme.h"
#include "dns/lru_table.h"

#define PQ5_WILDCARD_MEMO_ENTRIES 8192

/* False, before any hashing, unless the data (RFC 4034, section 3.1.8.1) is that of a wildcard. */
PQ5_MUST_USE bool pq5_wildcard_memo_identify(const pq5_scheme *scheme, pq5_bytes key,
                                             pq5_bytes signed_data, pq5_bytes signature,
                                             pq5_lru_key *id);

PQ5_MUST_USE bool pq5_wildcard_memo_has(const pq5_lru_key *id);

/* Only for a signature that has verified. */
void pq5_wildcard_memo_add(const pq5_lru_key *id);

#endif

/* How the two tables borrow a prepared key from the key cache. */
#ifndef PQ5_CRYPTO_KEY_LEASE_H
#define PQ5_CRYPTO_KEY_LEASE_H

#include "crypto/key_store.h"

typedef struct {
    void *prepared;
    const pq5_key_ops *ops;
    pq5_stored_key *stored; /* NULL if the cache had no room */
} pq5_key_lease;

/* If this gives VALID, the thread must return the key before it calls the cache again. */
PQ5_MUST_USE pq5_verify_result pq5_key_borrow(const pq5_key_id *id, pq5_key_lease *lease);

/* Only a verification that succeeded counts towards tables: a failed one may have been cheap. */
void pq5_key_return(pq5_key_lease *lease, bool verified);

#endif

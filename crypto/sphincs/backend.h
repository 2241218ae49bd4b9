#ifndef PQ5_CRYPTO_SPHINCS_BACKEND_H
#define PQ5_CRYPTO_SPHINCS_BACKEND_H

#include "crypto/backend.h"
#include "crypto/sphincs/blocks.h"

/* SPHINCS+-SHA2-128s-simple and -128f-simple. */
extern const pq5_backend pq5_own_sphincs_backend;

/* The root to which a signature of the right size leads under a key that this back end prepared. */
void pq5_sphincs_root(const void *prepared, pq5_bytes message, const uint8_t *signature,
                      uint8_t root[PQ5_SPHINCS_HASH_SIZE]);

#endif

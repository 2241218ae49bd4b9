/* The comment that ends a signed file. It shows the signer that the file is its own work, under
 * the same keys and unchanged, so that signatures and hashes can be kept without checking each. */
#ifndef PQ5_AUTHORITY_SIGN_SEAL_H
#define PQ5_AUTHORITY_SIGN_SEAL_H

#include "authority/sign/job.h"

#include <openssl/evp.h>

#define PQ5_SEAL_KEY_SIZE 32

/* Of the comment, with the line's end. */
#define PQ5_SEAL_SIZE (sizeof " ; seal " + 32)

typedef struct {
    EVP_MAC_CTX *hash;
    uint8_t key[PQ5_SEAL_KEY_SIZE];
} pq5_seal;

void pq5_seal_start(pq5_seal *seal, const pq5_sign_job *job);
void pq5_seal_add(pq5_seal *seal, pq5_bytes text);

/* Appends the comment, and frees the seal. */
void pq5_seal_finish(pq5_seal *seal, pq5_buffer *out);

#endif

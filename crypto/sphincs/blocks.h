/* SHA-256's compression of many independent blocks, each from the same state. */
#ifndef PQ5_CRYPTO_SPHINCS_BLOCKS_H
#define PQ5_CRYPTO_SPHINCS_BLOCKS_H

#include "crypto/bytes.h"

#define PQ5_SPHINCS_HASH_SIZE 16
#define PQ5_SPHINCS_MAX_BLOCKS 35

/* Reads count blocks of 64 bytes, and writes the first PQ5_SPHINCS_HASH_SIZE bytes of each hash. */
typedef void pq5_block_hasher(const uint32_t state[8], const void *blocks, size_t count,
                              void *hashes);

/* One by one in OpenSSL. With SHA instructions the processor overlaps them. */
pq5_block_hasher pq5_hash_blocks_in_turn;

/* Eight at once. NULL on a processor without AVX2. */
pq5_block_hasher *pq5_lane_block_hasher(void);

pq5_block_hasher *pq5_fastest_block_hasher(void);

#endif

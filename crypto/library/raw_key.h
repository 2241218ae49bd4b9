/* The prepared key of a library that takes the key's bytes with every call. */
#ifndef PQ5_CRYPTO_LIBRARY_RAW_KEY_H
#define PQ5_CRYPTO_LIBRARY_RAW_KEY_H

#include "crypto/backend.h"

typedef struct {
    const char *parameter;
    size_t size;
    uint8_t bytes[];
} pq5_raw_key;

/* Release the result with free. */
PQ5_MUST_USE pq5_verify_result pq5_raw_key_prepare(const char *parameter, pq5_bytes key,
                                                   void **prepared);
size_t pq5_raw_key_memory(const void *prepared);

#endif

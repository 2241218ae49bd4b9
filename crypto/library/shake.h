/* OpenSSL's SHAKE, looked up once. Each hashes the concatenation of count parts. */
#ifndef PQ5_CRYPTO_LIBRARY_SHAKE_H
#define PQ5_CRYPTO_LIBRARY_SHAKE_H

#include "crypto/bytes.h"

PQ5_MUST_USE bool pq5_shake128(const pq5_bytes *parts, size_t count, uint8_t *output, size_t size);
PQ5_MUST_USE bool pq5_shake256(const pq5_bytes *parts, size_t count, uint8_t *output, size_t size);

#endif

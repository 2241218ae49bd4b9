/* A public key on a NIST curve in OpenSSL's form, for ECDSA and ECVRF. */
#ifndef PQ5_CRYPTO_LIBRARY_EC_KEY_H
#define PQ5_CRYPTO_LIBRARY_EC_KEY_H

#include "crypto/backend.h"

#include <openssl/ec.h>

#define PQ5_EC_MAX_KEY_SIZE 96

typedef struct {
    EC_GROUP *group;
    EC_POINT *point;
} pq5_ec_key;

/* The key is x then y (RFC 6605), both reduced and on the curve, such as "P-256". */
PQ5_MUST_USE pq5_verify_result pq5_ec_key_prepare(const char *curve, pq5_bytes bytes,
                                                  void **prepared);
size_t pq5_ec_key_memory(const void *prepared);
void pq5_ec_key_free(void *prepared);

/* Gives VALID, INVALID for an encoding of no point, or ERROR. */
PQ5_MUST_USE pq5_verify_result pq5_ec_decode(const EC_GROUP *group, pq5_bytes sec1, EC_POINT *point,
                                             BN_CTX *scratch);

#endif

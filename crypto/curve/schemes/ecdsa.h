#ifndef PQ5_CRYPTO_CURVE_SCHEMES_ECDSA_H
#define PQ5_CRYPTO_CURVE_SCHEMES_ECDSA_H

#include "crypto/curve/schemes/key.h"

/* The digest is as long as the curve's order. The signature is r and s side by side. */
PQ5_MUST_USE pq5_verify_result pq5_ecdsa_verify_digest(const pq5_curve_key *key,
                                                       const uint8_t *digest, pq5_bytes signature);

#endif

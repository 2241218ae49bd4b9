/* Points as bytes. Decoded points are on the curve and have z = 1. */
#ifndef PQ5_CRYPTO_CURVE_ENCODING_H
#define PQ5_CRYPTO_CURVE_ENCODING_H

#include "crypto/curve/curve.h"

#define PQ5_P256_POINT_SIZE 33
#define PQ5_EDWARDS_POINT_SIZE 32
#define PQ5_MAX_POINT_SIZE PQ5_P256_POINT_SIZE

/* Decodes 1 to PQ5_MAX_LANES canonical encodings, faster than one by one. Bit i of the result is
 * set if encoding i is a point. */
typedef unsigned pq5_point_decoder(const pq5_curve *curve, pq5_point *points,
                                   const uint8_t *const *encodings, size_t count);

/* The point has been made affine. Gives the size. */
typedef size_t pq5_point_encoder(const pq5_curve *curve, uint8_t *encoding, const pq5_point *point);

/* Compressed, as in SEC 1, section 2.3. Infinity is written as one zero byte and never read. */
PQ5_MUST_USE pq5_point_decoder pq5_p256_decode;
pq5_point_encoder pq5_p256_encode;

/* The point is finite and has z = 1. */
void pq5_p256_encode_uncompressed(const pq5_curve *curve, uint8_t *encoding,
                                  const pq5_point *point);

/* x and y side by side, as DNSKEY has them for P-256 and P-384. */
PQ5_MUST_USE bool pq5_weierstrass_decode_xy(const pq5_curve *curve, pq5_point *point,
                                            const uint8_t *xy);

/* RFC 8032, sections 5.1.2 and 5.1.3. */
PQ5_MUST_USE pq5_point_decoder pq5_edwards_decode;
pq5_point_encoder pq5_edwards_encode;

/* Also takes y at or above the prime, and a sign on x = 0, as OpenSSL does for Ed25519 keys. */
PQ5_MUST_USE bool pq5_edwards_decode_lenient(const pq5_curve *curve, pq5_point *point,
                                             const uint8_t *encoding);

#endif

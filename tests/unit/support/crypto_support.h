/* What the tests of the scheme and VRF tables share. Returned memory lives until the test ends. */
#ifndef PQ5_TESTS_UNIT_SUPPORT_CRYPTO_SUPPORT_H
#define PQ5_TESTS_UNIT_SUPPORT_CRYPTO_SUPPORT_H

#include "crypto/backend.h"
#include "tests/unit/support/support.h"

#include <openssl/bn.h>

#define TEXT(literal) pq5_bytes_of(literal, sizeof(literal) - 1)

/* A writable copy with no spare room, cut or padded with zeros. */
uint8_t *resized_copy(pq5_bytes bytes, size_t size);
pq5_bytes resized(pq5_bytes bytes, size_t size);
pq5_bytes joined(pq5_bytes front, pq5_bytes back);
pq5_bytes with_bit_flipped(pq5_bytes bytes, size_t bit);
pq5_bytes bytes_of_number(const BIGNUM *number, size_t size);
BIGNUM *number_of_bytes(pq5_bytes bytes); /* the caller frees it */

/* RFC 3110, with the short form of the length. */
pq5_bytes rsa_key_of(pq5_bytes exponent, pq5_bytes modulus);

/* The verdict of the library, of a cold key and of a hot key, which must all agree. */
pq5_verify_result scheme_verdict(const pq5_scheme *scheme, pq5_bytes key, pq5_bytes message,
                                 pq5_bytes signature);
pq5_verify_result vrf_verdict(const pq5_vrf *vrf, pq5_bytes key, pq5_bytes input, pq5_bytes proof,
                              uint8_t hash[PQ5_VRF_HASH_SIZE]);

/* $PQ5_DIFFERENTIAL_CASES, or else the usual count. */
size_t differential_cases(size_t usual);

/* The same sequence in every run. */
void seeded_fill(uint8_t *bytes, size_t size);
size_t seeded_below(size_t bound);

/* A suite of one case, to which the caller adds its tests. */
TCase *new_suite(const char *name, Suite **suite);

#endif

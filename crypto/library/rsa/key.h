/* An RSA public key ready for use, for signatures and for RSA-FDH-VRF. */
#ifndef PQ5_CRYPTO_LIBRARY_RSA_KEY_H
#define PQ5_CRYPTO_LIBRARY_RSA_KEY_H

#include "crypto/backend.h"

#include <openssl/bn.h>

#define PQ5_RSA_MAX_SIZE 2048

typedef struct {
    pq5_bytes exponent, modulus;
} pq5_rsa_fields;

typedef struct pq5_rsa_key pq5_rsa_key;

/* The arithmetic that raises a signature to the exponent. */
typedef struct {
    bool (*applies)(const pq5_rsa_key *key); /* if not, OpenSSL's is used */
    void *(*set_up)(const pq5_rsa_key *key); /* gives the key's state, or NULL */
    size_t (*memory)(const pq5_rsa_key *key);
    void (*free)(void *state);
    pq5_verify_result (*recover)(const pq5_rsa_key *key, pq5_bytes signature, uint8_t *message);
} pq5_rsa_engine;

struct pq5_rsa_key {
    BIGNUM *exponent, *modulus;
    const pq5_rsa_engine *engine;
    void *state;
    size_t size;           /* of the modulus, without leading zeros */
    const char *parameter; /* of the scheme's row */
};

/* RFC 3110 section 2. Leading zeros and a needless long length pass, as in stock Unbound. */
PQ5_MUST_USE bool pq5_rsa_split(pq5_bytes key, pq5_rsa_fields *fields);

/* Takes the keys with which OpenSSL's RSA would verify. */
PQ5_MUST_USE pq5_verify_result pq5_rsa_key_prepare(const char *parameter, pq5_bytes bytes,
                                                   void **prepared);
PQ5_MUST_USE pq5_verify_result pq5_rsa_key_prepare_on(const pq5_rsa_engine *engine,
                                                      const char *parameter, pq5_bytes bytes,
                                                      void **prepared);
size_t pq5_rsa_key_memory(const void *prepared);
void pq5_rsa_key_free(void *prepared);

/* RSAVP1 of RFC 8017, into key->size bytes. The signature is as long as the modulus, and less. */
PQ5_MUST_USE pq5_verify_result pq5_rsa_recover(const pq5_rsa_key *key, pq5_bytes signature,
                                               uint8_t *message);

/* RSASSA-PKCS1-v1_5, with the digest that the key's parameter names. */
PQ5_MUST_USE pq5_verify_result pq5_rsa_verify(void *prepared, pq5_bytes message,
                                              pq5_bytes signature);

extern const pq5_rsa_engine pq5_openssl_rsa_engine;

#endif

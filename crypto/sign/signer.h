/* Key generation and signing for every row of the scheme table. Never linked into the resolver. */
#ifndef PQ5_CRYPTO_SIGN_SIGNER_H
#define PQ5_CRYPTO_SIGN_SIGNER_H

#include "crypto/scheme.h"

#define PQ5_MLDSA_SEED_SIZE 32

typedef struct pq5_signer pq5_signer;

/* Both give NULL on failure. rsa_bits matters to RSA alone. Loading checks that the halves agree.
 */
pq5_signer *pq5_signer_generate(const pq5_scheme *scheme, unsigned rsa_bits);
pq5_signer *pq5_signer_load(const pq5_scheme *scheme, pq5_bytes public_key, pq5_bytes secret_key);
void pq5_signer_free(pq5_signer *signer);

/* In DNSKEY form. */
pq5_bytes pq5_signer_public_key(const pq5_signer *signer);

/* PKCS #8 DER for the schemes that OpenSSL provides, the seed for liboqs's ML-DSA, else the raw
 * secret key of liboqs. That form of an ML-DSA key loads too. */
pq5_bytes pq5_signer_secret_key(const pq5_signer *signer);

/* Thread-safe. signature holds scheme->signature_size.max bytes. Gives the size, or 0. */
size_t pq5_signer_sign(const pq5_signer *signer, pq5_bytes message, uint8_t *signature);

#endif

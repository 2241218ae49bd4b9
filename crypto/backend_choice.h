/* Which rows have a verifier of our own. NULL leaves a row to its library. */
#ifndef PQ5_CRYPTO_BACKEND_CHOICE_H
#define PQ5_CRYPTO_BACKEND_CHOICE_H

#include "crypto/curve/schemes/backends.h"
#include "crypto/ed448/backend.h"
#include "crypto/falcon/backend.h"
#include "crypto/ifma/backends.h"
#include "crypto/mldsa/backends.h"
#include "crypto/sphincs/backend.h"

#ifdef PQ5_OWN_ARITHMETIC
#define PQ5_OWN(backend) (&(backend))
#else
#define PQ5_OWN(backend) NULL
#endif

#define PQ5_OWN_RSA PQ5_OWN(pq5_own_rsa_backend)
#define PQ5_OWN_RSA_FDH PQ5_OWN(pq5_own_rsa_fdh_backend)

#define PQ5_OWN_P256 PQ5_OWN(pq5_own_p256_backend)
#define PQ5_OWN_P384 PQ5_OWN(pq5_own_p384_backend)
#define PQ5_OWN_ED25519 PQ5_OWN(pq5_own_ed25519_backend)
#define PQ5_OWN_ED448 PQ5_OWN(pq5_own_ed448_backend)
#define PQ5_OWN_ECVRF_P256 PQ5_OWN(pq5_own_ecvrf_p256_backend)
#define PQ5_OWN_ECVRF_ED25519 PQ5_OWN(pq5_own_ecvrf_ed25519_backend)

#define PQ5_OWN_MLDSA44 PQ5_OWN(pq5_own_mldsa44_backend)
#define PQ5_OWN_MLDSA65 PQ5_OWN(pq5_own_mldsa65_backend)
#define PQ5_OWN_MLDSA87 PQ5_OWN(pq5_own_mldsa87_backend)
#define PQ5_OWN_FALCON PQ5_OWN(pq5_own_falcon_backend)
#define PQ5_OWN_SPHINCS PQ5_OWN(pq5_own_sphincs_backend)

#endif

#ifndef PQ5_CRYPTO_MLDSA_BACKENDS_H
#define PQ5_CRYPTO_MLDSA_BACKENDS_H

#include "crypto/backend.h"

/* Each also serves the Dilithium set of its size. They verify with liboqs until a key has earned
 * its expanded form. */
extern const pq5_backend pq5_own_mldsa44_backend, pq5_own_mldsa65_backend, pq5_own_mldsa87_backend;

#endif

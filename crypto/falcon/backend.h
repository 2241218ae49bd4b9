#ifndef PQ5_CRYPTO_FALCON_BACKEND_H
#define PQ5_CRYPTO_FALCON_BACKEND_H

#include "crypto/backend.h"

/* Falcon-512 and Falcon-1024, with compressed or padded signatures. */
extern const pq5_backend pq5_own_falcon_backend;

#endif

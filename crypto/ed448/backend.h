#ifndef PQ5_CRYPTO_ED448_BACKEND_H
#define PQ5_CRYPTO_ED448_BACKEND_H

#include "crypto/backend.h"

extern const pq5_backend pq5_own_ed448_backend;

#endif

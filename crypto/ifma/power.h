/* Modular powers with a short public exponent on AVX-512 IFMA, in variable time. */
#ifndef PQ5_CRYPTO_IFMA_POWER_H
#define PQ5_CRYPTO_IFMA_POWER_H

#include "crypto/ifma/limbs.h"

#include <openssl/bn.h>

typedef struct pq5_ifma_modulus pq5_ifma_modulus;

/* True if the processor has IFMA, the modulus is odd and has 1024 to 4096 bits, and the exponent
 * is odd, above one and has 64 bits at most. */
bool pq5_ifma_applies(const BIGNUM *modulus, const BIGNUM *exponent);

/* For numbers to which IFMA applies. NULL without memory. Release it with free. */
pq5_ifma_modulus *pq5_ifma_prepare(const BIGNUM *modulus, const BIGNUM *exponent);
size_t pq5_ifma_memory(const pq5_ifma_modulus *modulus);

/* Both numbers are big-endian and as long as the modulus. False unless the base is below it. */
PQ5_MUST_USE bool pq5_ifma_power(const pq5_ifma_modulus *modulus, pq5_bytes base, uint8_t *power);

#endif

#include "crypto/curve/kernel/p256.h"

#include "crypto/curve/kernel/limbs_portable.h"

#define HAS_OWN_CLEAR_LOW_LIMB
#include "crypto/curve/kernel/weierstrass.h"

/* p256_adx.c explains why one multiplication is enough. */
INLINE uint64_t clear_low_limb(uint64_t *t)
{
    double_limb top = (double_limb)t[0] * PRIME[3];
    uint64_t carried = limbs_add(t, (const element){0, t[0] << 32, t[0] >> 32, (uint64_t)top});
    return (uint64_t)(top >> PQ5_LIMB_BITS) - carried;
}

const pq5_kernel pq5_p256_portable = KERNEL_OPERATIONS;

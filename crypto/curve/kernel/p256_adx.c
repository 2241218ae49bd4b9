#include "crypto/curve/kernel.h"

#ifdef __x86_64__
#include "crypto/curve/kernel/p256.h"

#include "crypto/curve/kernel/limbs_adx.h"

#define HAS_OWN_CLEAR_LOW_LIMB
#include "crypto/curve/kernel/weierstrass.h"

/* The multiplier is t[0] itself. Times the three low limbs of the prime, 2^96 - 1, it clears t[0]
 * and adds t[0] * 2^96, so only the top limb needs a multiplication. */
INLINE uint64_t clear_low_limb(uint64_t *t)
{
    uint64_t low, shifted, top;
    __asm__("mulx %[t0], %[low], %[top]\n"
            "mov %[t0], %[shifted]\n"
            "shl $32, %[shifted]\n"
            "shr $32, %[t0]\n"
            "add %[shifted], %[t1]\n"
            "adc %[t0], %[t2]\n"
            "adc %[low], %[t3]\n"
            "adc $0, %[top]\n"
            : EACH_LIMB("+&r", t), [low] "=&r"(low), [shifted] "=&r"(shifted), [top] "=&r"(top)
            : "d"(PRIME[3])
            : "cc");
    return top;
}

const pq5_kernel pq5_p256_adx = KERNEL_OPERATIONS;
#endif

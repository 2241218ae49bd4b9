#include "crypto/curve/kernel.h"

#ifdef __x86_64__
#include "crypto/curve/kernel/edwards25519.h"

#include "crypto/curve/kernel/limbs_adx.h"

#include "crypto/curve/kernel/edwards.h"

const pq5_kernel pq5_edwards25519_adx = KERNEL_OPERATIONS;
#endif

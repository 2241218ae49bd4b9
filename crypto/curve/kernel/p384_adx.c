#include "crypto/curve/kernel.h"

#ifdef __x86_64__
#include "crypto/curve/kernel/p384.h"

#include "crypto/curve/kernel/limbs_adx.h"

#include "crypto/curve/kernel/weierstrass.h"

const pq5_kernel pq5_p384_adx = KERNEL_OPERATIONS;
#endif

#include "crypto/curve/kernel/p384.h"

#include "crypto/curve/kernel/limbs_portable.h"

#include "crypto/curve/kernel/weierstrass.h"

const pq5_kernel pq5_p384_portable = KERNEL_OPERATIONS;

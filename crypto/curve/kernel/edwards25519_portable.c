#include "crypto/curve/kernel/edwards25519.h"

#include "crypto/curve/kernel/limbs_portable.h"

#include "crypto/curve/kernel/edwards.h"

const pq5_kernel pq5_edwards25519_portable = KERNEL_OPERATIONS;

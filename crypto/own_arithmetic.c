#include "crypto/own_arithmetic.h"

#include <stdatomic.h>

static atomic_uint vetoes;

bool pq5_own_arithmetic_on(void)
{
    return atomic_load_explicit(&vetoes, memory_order_relaxed) == 0;
}

void pq5_own_arithmetic_veto(void)
{
    vetoes++;
}

void pq5_own_arithmetic_withdraw_veto(void)
{
    vetoes--;
}

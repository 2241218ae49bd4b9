/* Whether this process verifies with arithmetic of our own where it has some. */
#ifndef PQ5_CRYPTO_OWN_ARITHMETIC_H
#define PQ5_CRYPTO_OWN_ARITHMETIC_H

#include <stdbool.h>

/* It can change at any time, so ask once for each verification. */
bool pq5_own_arithmetic_on(void);

/* It is off until every veto is withdrawn: the contexts of libunbound share a process. */
void pq5_own_arithmetic_veto(void);
void pq5_own_arithmetic_withdraw_veto(void);

#endif

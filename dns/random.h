/* The kernel's random numbers, for query IDs and ports. They are fetched 64 at a time, because
 * Debian 12's arc4random makes a system call for each. Without them the process aborts. */
#ifndef PQ5_DNS_RANDOM_H
#define PQ5_DNS_RANDOM_H

#include <stdint.h>

uint32_t pq5_random(void);

/* Uniform. Zero if the bound is. */
uint32_t pq5_random_below(uint32_t bound);

#endif

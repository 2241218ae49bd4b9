/* Statistics that threads add to without contending, and that one reader sums. */
#ifndef PQ5_VALIDATOR_CORE_COUNTERS_H
#define PQ5_VALIDATOR_CORE_COUNTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One counter, or with `label` a family that is printed as NAME.LABEL. Not to be declared const. */
typedef struct {
    const char *name;
    const char *(*label)(size_t index); /* NULL past the last member */
    size_t max_members;                 /* of a family that can grow, else zero */
    bool nanoseconds;                   /* printed as seconds */
    _Atomic size_t first_slot;          /* private; zero until first used */
} pq5_counter;

size_t pq5_counter_members(const pq5_counter *counter);

/* `member` is 0 for a counter without labels. */
void pq5_counter_add(pq5_counter *counter, size_t member, uint64_t amount);

static inline void pq5_count(pq5_counter *counter)
{
    pq5_counter_add(counter, 0, 1);
}

/* The sum over all threads. A reset loses nothing that is added meanwhile. */
uint64_t pq5_counter_read(pq5_counter *counter, size_t member, bool reset);

/* Since the process began, whatever was reset. For the thread that does the resets. */
uint64_t pq5_counter_total(pq5_counter *counter, size_t member);

void pq5_counters_reset(void);

#endif

#include "validator/core/counters.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

/* Threads take shards in turn. More threads than shards share some, which only costs speed. */
enum {
    SHARDS = 64,
    SLOTS = 640,
    CACHE_LINE = 64
};

static _Alignas(CACHE_LINE) _Atomic uint64_t shards[SHARDS][SLOTS];
static _Atomic uint64_t before_reset[SLOTS];
static atomic_size_t threads_seen;

static _Atomic uint64_t *own_shard(void)
{
    static _Thread_local _Atomic uint64_t *shard;
    if (!shard)
        shard = shards[atomic_fetch_add(&threads_seen, 1) % SHARDS];
    return shard;
}

static size_t shards_in_use(void)
{
    size_t threads = threads_seen;
    return threads < SHARDS ? threads : SHARDS;
}

static size_t first_slot(pq5_counter *counter)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static size_t next_free = 1;
    if (counter->first_slot == 0) {
        pthread_mutex_lock(&lock);
        if (counter->first_slot == 0) {
            counter->first_slot = next_free;
            next_free += counter->max_members ? counter->max_members : pq5_counter_members(counter);
            assert(next_free <= SLOTS);
        }
        pthread_mutex_unlock(&lock);
    }
    return counter->first_slot;
}

size_t pq5_counter_members(const pq5_counter *counter)
{
    if (!counter->label)
        return 1;
    size_t count = 0;
    while (counter->label(count))
        count++;
    return count;
}

void pq5_counter_add(pq5_counter *counter, size_t member, uint64_t amount)
{
    atomic_fetch_add_explicit(&own_shard()[first_slot(counter) + member], amount,
                              memory_order_relaxed);
}

static uint64_t read_slot(size_t slot, bool reset)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < shards_in_use(); i++)
        sum += reset ? atomic_exchange(&shards[i][slot], 0) : atomic_load(&shards[i][slot]);
    if (reset)
        before_reset[slot] += sum;
    return sum;
}

uint64_t pq5_counter_read(pq5_counter *counter, size_t member, bool reset)
{
    return read_slot(first_slot(counter) + member, reset);
}

uint64_t pq5_counter_total(pq5_counter *counter, size_t member)
{
    size_t slot = first_slot(counter) + member;
    return before_reset[slot] + read_slot(slot, false);
}

void pq5_counters_reset(void)
{
    for (size_t slot = 0; slot < SLOTS; slot++)
        read_slot(slot, true);
}

#include "dns/random.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define POOL_SIZE 64 /* as much as getentropy gives at once */

static _Thread_local struct {
    uint32_t numbers[POOL_SIZE];
    unsigned left;
} pool;

/* A child has only the thread that forked, and must not repeat its parent's numbers. */
static void empty_pool(void)
{
    pool.left = 0;
}

static void watch_for_forks(void)
{
    if (pthread_atfork(NULL, NULL, empty_pool) != 0)
        abort();
}

uint32_t pq5_random(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (pool.left == 0) {
        pthread_once(&once, watch_for_forks);
        if (getentropy(pool.numbers, sizeof pool.numbers) != 0)
            abort();
        pool.left = POOL_SIZE;
    }
    return pool.numbers[--pool.left];
}

uint32_t pq5_random_below(uint32_t bound)
{
    if (bound < 2)
        return 0;
    uint32_t surplus = -bound % bound, number; /* 2^32 modulo the bound */
    do
        number = pq5_random();
    while (number < surplus);
    return number % bound;
}

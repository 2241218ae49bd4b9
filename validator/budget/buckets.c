#include "validator/budget/buckets.h"

#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

enum {
    WAYS = 8, /* slots in which a key may stand */
    LOCKS = 64,
    FIRST_ESTIMATE_NS = 200000, /* about a DS, a key set and an answer under P-256 */
    ESTIMATE_MEMORY = 8,        /* queries */
};

typedef struct {
    uint64_t updated_ns, spent_ns;
    uint64_t estimate_ns;
    uint64_t refusals, refused_at_ns;
    uint32_t in_flight[2]; /* reserved in the second of updated_ns, and in the one before */
    uint8_t key_size;      /* 0 while the slot is free */
} slot;

struct pq5_buckets {
    pthread_mutex_t locks[LOCKS];
    slot *slots;
    uint8_t *keys;
    size_t count, max_key_size;
    uint8_t secret[crypto_shorthash_KEYBYTES];
};

pq5_buckets *pq5_buckets_new(size_t count, size_t max_key_size)
{
    pq5_buckets *table = sodium_init() < 0 ? NULL : calloc(1, sizeof(*table));
    if (!table)
        return NULL;
    for (size_t i = 0; i < LOCKS; i++)
        pthread_mutex_init(&table->locks[i], NULL);
    table->count = (count + WAYS - 1) / WAYS * WAYS;
    table->max_key_size = max_key_size;
    crypto_shorthash_keygen(table->secret);
    table->slots = calloc(table->count, sizeof(slot));
    table->keys = calloc(table->count, max_key_size);
    if (!table->slots || !table->keys) {
        pq5_buckets_free(table);
        return NULL;
    }
    return table;
}

void pq5_buckets_free(pq5_buckets *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < LOCKS; i++)
        pthread_mutex_destroy(&table->locks[i]);
    free(table->slots);
    free(table->keys);
    free(table);
}

size_t pq5_buckets_memory(const pq5_buckets *table)
{
    return sizeof(*table) + table->count * (sizeof(slot) + table->max_key_size);
}

static uint64_t capacity_ns(pq5_bucket bucket)
{
    return bucket.ms_per_second * NS_PER_MS;
}

static void limit_debt(slot *state, pq5_bucket bucket)
{
    if (state->spent_ns > 2 * capacity_ns(bucket))
        state->spent_ns = 2 * capacity_ns(bucket);
}

static void refill(slot *state, pq5_bucket bucket)
{
    limit_debt(state, bucket); /* the rate may have been lowered */
    /* Another thread may have read the clock later and taken the lock first. */
    if (bucket.now_ns <= state->updated_ns)
        return;
    uint64_t elapsed_ns = bucket.now_ns - state->updated_ns;
    uint64_t refilled_ns =
        elapsed_ns >= 2 * NS_PER_SECOND ? UINT64_MAX : elapsed_ns * bucket.ms_per_second / 1000;
    state->spent_ns -= refilled_ns < state->spent_ns ? refilled_ns : state->spent_ns;

    uint64_t seconds = bucket.now_ns / NS_PER_SECOND - state->updated_ns / NS_PER_SECOND;
    if (seconds > 0) {
        state->in_flight[1] = seconds == 1 ? state->in_flight[0] : 0;
        state->in_flight[0] = 0;
    }
    state->updated_ns = bucket.now_ns;
}

static uint64_t committed_ns(const slot *state)
{
    return state->spent_ns + state->estimate_ns * (state->in_flight[0] + state->in_flight[1]);
}

static uint8_t *key_storage(const pq5_buckets *table, size_t index)
{
    return table->keys + index * table->max_key_size;
}

static pthread_mutex_t *lock_of(pq5_buckets *table, size_t index)
{
    return &table->locks[index / WAYS % LOCKS];
}

static size_t first_way(pq5_bucket bucket)
{
    uint64_t hash;
    crypto_shorthash((uint8_t *)&hash, bucket.key.data, bucket.key.size, bucket.table->secret);
    return hash % (bucket.table->count / WAYS) * WAYS;
}

static slot *replace_least_spent(pq5_bucket bucket, size_t first)
{
    slot *slots = bucket.table->slots;
    size_t least = first;
    for (size_t i = first; i < first + WAYS; i++) {
        if (slots[i].key_size == 0) {
            least = i;
            break;
        }
        refill(&slots[i], bucket);
        if (committed_ns(&slots[i]) < committed_ns(&slots[least]))
            least = i;
    }
    slots[least] = (slot){.updated_ns = bucket.now_ns,
                          .estimate_ns = FIRST_ESTIMATE_NS,
                          .key_size = (uint8_t)bucket.key.size};
    memcpy(key_storage(bucket.table, least), bucket.key.data, bucket.key.size);
    return &slots[least];
}

/* The bucket's slot, up to date and locked. */
static slot *acquire(pq5_bucket bucket)
{
    pq5_buckets *table = bucket.table;
    size_t first = first_way(bucket);
    pthread_mutex_lock(lock_of(table, first));
    for (size_t i = first; i < first + WAYS; i++) {
        slot *state = &table->slots[i];
        if (pq5_bytes_equal(bucket.key, pq5_bytes_of(key_storage(table, i), state->key_size))) {
            refill(state, bucket);
            return state;
        }
    }
    return replace_least_spent(bucket, first);
}

static void unlock(pq5_bucket bucket, const slot *state)
{
    pthread_mutex_unlock(lock_of(bucket.table, (size_t)(state - bucket.table->slots)));
}

bool pq5_bucket_has_room(pq5_bucket bucket)
{
    slot *state = acquire(bucket);
    bool has_room = committed_ns(state) < capacity_ns(bucket);
    unlock(bucket, state);
    return has_room;
}

bool pq5_bucket_overdrawn(pq5_bucket bucket, uint64_t own_ns)
{
    slot *state = acquire(bucket);
    bool overdrawn = state->spent_ns > own_ns + capacity_ns(bucket) + capacity_ns(bucket) / 4;
    unlock(bucket, state);
    return overdrawn;
}

void pq5_bucket_note_refusal(pq5_bucket bucket)
{
    slot *state = acquire(bucket);
    state->refusals++;
    state->refused_at_ns = bucket.now_ns;
    unlock(bucket, state);
}

void pq5_bucket_reserve(pq5_bucket bucket)
{
    slot *state = acquire(bucket);
    state->in_flight[0]++;
    unlock(bucket, state);
}

void pq5_bucket_release(pq5_bucket bucket, uint64_t reserved_at_ns, uint64_t cost_ns)
{
    slot *state = acquire(bucket);
    uint64_t age = state->updated_ns / NS_PER_SECOND - reserved_at_ns / NS_PER_SECOND;
    if (age < PQ5_COUNT_OF(state->in_flight) && state->in_flight[age] > 0)
        state->in_flight[age]--;
    /* Queries that never reached a signature say nothing about what the next ones will cost. */
    if (cost_ns > 0)
        state->estimate_ns =
            (state->estimate_ns * (ESTIMATE_MEMORY - 1) + cost_ns) / ESTIMATE_MEMORY;
    unlock(bucket, state);
}

void pq5_bucket_charge(pq5_bucket bucket, uint64_t ns)
{
    slot *state = acquire(bucket);
    state->spent_ns += ns;
    limit_debt(state, bucket);
    unlock(bucket, state);
}

void pq5_buckets_visit(pq5_bucket all, pq5_bucket_visitor *visit, void *context)
{
    for (size_t i = 0; i < all.table->count; i++) {
        uint8_t key[PQ5_BUCKET_MAX_KEY_SIZE];
        pthread_mutex_lock(lock_of(all.table, i));
        slot state = all.table->slots[i];
        memcpy(key, key_storage(all.table, i), state.key_size);
        pthread_mutex_unlock(lock_of(all.table, i));

        refill(&state, all);
        uint64_t held_until_ns = state.refused_at_ns + PQ5_HELD_BACK_SECONDS * NS_PER_SECOND;
        pq5_bucket_status status = {
            .key = pq5_bytes_of(key, state.key_size),
            .spent_ns = state.spent_ns,
            .refusals = state.refusals,
            .in_flight = state.in_flight[0] + state.in_flight[1],
            .held_back = state.refusals > 0 && all.now_ns < held_until_ns,
        };
        if ((status.held_back || committed_ns(&state) > 0) && !visit(&status, context))
            return;
    }
}

/* Each thread that verifies has its own keys and an equal share of the limit. Its lock is wanted
 * by another thread only when the shares change, so threads do not wait for each other. */
#include "crypto/key_cache.h"

#include "crypto/key_lease.h"
#include "crypto/table_ledger.h"

#include <pthread.h>
#include <sodium.h>
#include <stdatomic.h>

typedef struct thread_cache {
    LIST_ENTRY(thread_cache) link;
    pthread_mutex_t lock;
    bool registered;
    pq5_key_store store;
    size_t memory;
    pq5_table_ledger ledger;
    pq5_key_state last_found;
} thread_cache;

static _Thread_local thread_cache mine = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Taken before any thread's lock, or else only tried. */
static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, thread_cache) registry;
static atomic_size_t thread_count;

static atomic_size_t limit = PQ5_KEY_CACHE_DEFAULT_LIMIT;
static atomic_size_t total_memory;

static pthread_once_t opening = PTHREAD_ONCE_INIT;
static atomic_bool is_open;
static pthread_key_t thread_end;
static uint8_t hash_secret[crypto_shorthash_KEYBYTES];

static size_t share(void)
{
    size_t threads = thread_count;
    return limit / (threads ? threads : 1);
}

static void refund(thread_cache *cache, size_t bytes)
{
    cache->memory -= bytes;
    total_memory -= bytes;
}

static void trim(thread_cache *cache, size_t bytes)
{
    while (cache->memory > bytes)
        refund(cache, pq5_key_store_drop_oldest(&cache->store));
}

static void lock_and_trim(thread_cache *cache, size_t bytes)
{
    pthread_mutex_lock(&cache->lock);
    trim(cache, bytes);
    pthread_mutex_unlock(&cache->lock);
}

/* A thread that filled its share when there were fewer threads may have gone idle since. */
static void trim_other_threads(void)
{
    if (pthread_mutex_trylock(&registry_lock) != 0)
        return;
    for (thread_cache *cache = LIST_FIRST(&registry); cache; cache = LIST_NEXT(cache, link)) {
        if (cache != &mine && pthread_mutex_trylock(&cache->lock) == 0) {
            trim(cache, share());
            pthread_mutex_unlock(&cache->lock);
        }
    }
    pthread_mutex_unlock(&registry_lock);
}

static bool charge(size_t bytes)
{
    size_t total = total_memory;
    do {
        if (total + bytes > limit)
            return false;
    } while (!atomic_compare_exchange_weak(&total_memory, &total, total + bytes));
    mine.memory += bytes;
    return true;
}

/* Evicts the oldest keys to make room, but leaves the newest keep bytes. */
static bool reserve(size_t bytes, size_t keep)
{
    size_t allowed = share();
    if (bytes + keep > allowed)
        return false;
    trim(&mine, allowed - bytes);
    if (charge(bytes))
        return true;
    trim_other_threads();
    return charge(bytes);
}

/* The caller holds the registry's lock and the cache's. */
static void unregister(thread_cache *cache)
{
    if (cache->registered) {
        trim(cache, 0);
        LIST_REMOVE(cache, link);
        cache->registered = false;
        thread_count--;
    }
}

static void lock_registry(void)
{
    pthread_mutex_lock(&registry_lock);
}

static void unlock_registry(void)
{
    pthread_mutex_unlock(&registry_lock);
}

static void end_thread(void *thread)
{
    thread_cache *cache = thread;
    lock_registry();
    pthread_mutex_lock(&cache->lock);
    unregister(cache);
    pthread_mutex_unlock(&cache->lock);
    unlock_registry();
}

/* After a fork the other threads are gone, perhaps in mid-change, and their storage is reused. */
static void forget_other_threads(void)
{
    LIST_INIT(&registry);
    if (mine.registered)
        LIST_INSERT_HEAD(&registry, &mine, link);
    thread_count = mine.registered;
    total_memory = mine.memory;
    unlock_registry();
}

static void open_cache(void)
{
    if (sodium_init() < 0 ||
        pthread_atfork(lock_registry, unlock_registry, forget_other_threads) != 0 ||
        pthread_key_create(&thread_end, end_thread) != 0)
        return;
    crypto_shorthash_keygen(hash_secret);
    is_open = true;
}

/* After dlclose, a thread that ends must not call into code that is no longer mapped.
 * This waits for no lock: liboqs calls exit when memory runs out, while its key is on loan. */
__attribute__((destructor)) static void close_cache(void)
{
    if (atomic_exchange(&is_open, false))
        pthread_key_delete(thread_end);
    if (pthread_mutex_trylock(&registry_lock) != 0)
        return;
    for (thread_cache *cache = LIST_FIRST(&registry), *next; cache; cache = next) {
        next = LIST_NEXT(cache, link);
        if (pthread_mutex_trylock(&cache->lock) == 0) {
            unregister(cache);
            pthread_mutex_unlock(&cache->lock);
        }
    }
    unlock_registry();
}

/* A thread that cannot register still verifies, without keeping keys. */
static void lock_mine(void)
{
    pthread_mutex_lock(&mine.lock);
    if (mine.registered)
        return;
    pthread_mutex_unlock(&mine.lock);

    pthread_once(&opening, open_cache);
    lock_registry();
    pthread_mutex_lock(&mine.lock);
    if (is_open && pthread_setspecific(thread_end, &mine) == 0) {
        LIST_INSERT_HEAD(&registry, &mine, link);
        mine.registered = true;
        thread_count++;
    }
    unlock_registry();
}

static pq5_stored_key *keep_key(const pq5_key_id *id, uint64_t hash, void *prepared)
{
    size_t cost = pq5_key_store_cost(id, prepared);
    if (!mine.registered || !reserve(cost, 0))
        return NULL;
    pq5_stored_key *stored = pq5_key_store_add(&mine.store, id, hash, prepared);
    if (!stored)
        refund(&mine, cost);
    return stored;
}

pq5_verify_result pq5_key_borrow(const pq5_key_id *id, pq5_key_lease *lease)
{
    lock_mine();
    uint64_t hash;
    crypto_shorthash((uint8_t *)&hash, id->bytes.data, id->bytes.size, hash_secret);
    *lease = (pq5_key_lease){.ops = id->ops, .stored = pq5_key_store_find(&mine.store, id, hash)};
    mine.last_found = PQ5_KEY_COLD;
    if (lease->stored) {
        mine.last_found = lease->stored->has_tables ? PQ5_KEY_HOT : PQ5_KEY_PREPARED;
        lease->prepared = lease->stored->prepared;
        return PQ5_VERIFY_VALID;
    }

    pq5_verify_result result = id->ops->prepare(id->parameter, id->bytes, &lease->prepared);
    if (result == PQ5_VERIFY_VALID)
        lease->stored = keep_key(id, hash, lease->prepared);
    else
        pthread_mutex_unlock(&mine.lock);
    return result;
}

static void count_verification(pq5_stored_key *key, const pq5_key_tables *tables)
{
    if (key->has_tables) {
        pq5_ledger_record_saving(&mine.ledger, tables);
        return;
    }
    if (!pq5_ledger_allows_build(&mine.ledger, tables, ++key->verifications) ||
        !reserve(tables->memory, key->memory))
        return;
    pq5_ledger_record_build(&mine.ledger, tables);
    key->has_tables = tables->build(key->prepared);
    if (key->has_tables)
        key->memory += tables->memory;
    else
        refund(&mine, tables->memory);
}

void pq5_key_return(pq5_key_lease *lease, bool verified)
{
    if (!lease->stored)
        lease->ops->free(lease->prepared);
    else if (verified && lease->ops->tables.build)
        count_verification(lease->stored, &lease->ops->tables);
    pthread_mutex_unlock(&mine.lock);
}

void pq5_key_cache_set_limit(size_t bytes)
{
    lock_registry();
    limit = bytes;
    for (thread_cache *cache = LIST_FIRST(&registry); cache; cache = LIST_NEXT(cache, link))
        lock_and_trim(cache, share());
    unlock_registry();
}

size_t pq5_key_cache_memory(void)
{
    return total_memory;
}

pq5_key_state pq5_key_cache_take_state(void)
{
    pq5_key_state state = mine.last_found;
    mine.last_found = PQ5_KEY_COLD;
    return state;
}

void pq5_key_cache_release(void)
{
    end_thread(&mine);
}

#include "dns/lru_table.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "dns/dname.h"

#define WAYS 8

typedef struct {
    pthread_mutex_t lock;
    uint8_t count;
    uint8_t order[WAYS]; /* the ways in use, most recent first */
    pq5_lru_key keys[WAYS];
} entry_set;

_Static_assert(sizeof(entry_set) / WAYS <= PQ5_LRU_ENTRY_OVERHEAD, "callers size tables by it");

struct pq5_lru_table {
    uint64_t salt; /* so that nobody can aim keys at another's set */
    size_t set_count, value_size;
    atomic_size_t count;
    uint8_t *values;
    entry_set sets[];
};

pq5_lru_key pq5_lru_key_of_name(pq5_bytes name)
{
    uint8_t storage[PQ5_DNAME_MAX_SIZE];
    pq5_bytes lower = pq5_dname_lower(name, storage);
    pq5_lru_key key;
    pq5_sha256(&lower, 1, key.digest);
    return key;
}

pq5_lru_table *pq5_lru_create(size_t capacity, size_t value_size)
{
    size_t set_count = capacity > WAYS ? capacity / WAYS : 1;
    uint8_t *values = calloc(set_count, WAYS * value_size);
    pq5_lru_table *table = values ? calloc(1, sizeof *table + set_count * sizeof(entry_set)) : NULL;
    if (!table || RAND_bytes((uint8_t *)&table->salt, sizeof table->salt) != 1) {
        free(values);
        free(table);
        return NULL;
    }
    table->set_count = set_count;
    table->value_size = value_size;
    table->values = values;
    for (size_t i = 0; i < set_count; i++)
        pthread_mutex_init(&table->sets[i].lock, NULL);
    return table;
}

void pq5_lru_destroy(pq5_lru_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->set_count; i++)
        pthread_mutex_destroy(&table->sets[i].lock);
    OPENSSL_cleanse(table->values, table->set_count * WAYS * table->value_size);
    free(table->values);
    free(table);
}

size_t pq5_lru_count(const pq5_lru_table *table)
{
    return atomic_load(&table->count);
}

size_t pq5_lru_memory(const pq5_lru_table *table)
{
    return sizeof *table + table->set_count * (sizeof(entry_set) + WAYS * table->value_size);
}

/* Multiply-shift hashing: the top bits of the product depend on all of the salt. */
static entry_set *lock_set(pq5_lru_table *table, const pq5_lru_key *key)
{
    uint64_t word;
    memcpy(&word, key->digest, sizeof word);
    uint64_t hash = (word * (table->salt | 1)) >> 32;
    entry_set *set = &table->sets[(hash * table->set_count) >> 32];
    pthread_mutex_lock(&set->lock);
    return set;
}

/* The key's place in the order, or the set's count if it is absent. */
static size_t rank_of(const entry_set *set, const pq5_lru_key *key)
{
    size_t rank = 0;
    while (rank < set->count && memcmp(&set->keys[set->order[rank]], key, sizeof *key) != 0)
        rank++;
    return rank;
}

/* Makes the entry the most recent one, and gives its value. */
static void *use(pq5_lru_table *table, entry_set *set, size_t rank)
{
    uint8_t way = set->order[rank];
    memmove(set->order + 1, set->order, rank);
    set->order[0] = way;
    return table->values + ((size_t)(set - table->sets) * WAYS + way) * table->value_size;
}

static void *find_or_add(pq5_lru_table *table, entry_set *set, const pq5_lru_key *key)
{
    size_t rank = rank_of(set, key);
    if (rank < set->count)
        return use(table, set, rank);
    if (rank < WAYS) {
        set->order[rank] = set->count++;
        atomic_fetch_add(&table->count, 1);
    } else {
        rank = WAYS - 1;
    }
    set->keys[set->order[rank]] = *key;
    return memset(use(table, set, rank), 0, table->value_size);
}

bool pq5_lru_get(pq5_lru_table *table, const pq5_lru_key *key, void *value)
{
    entry_set *set = lock_set(table, key);
    size_t rank = rank_of(set, key);
    bool found = rank < set->count;
    if (found)
        memcpy(value, use(table, set, rank), table->value_size);
    pthread_mutex_unlock(&set->lock);
    return found;
}

void pq5_lru_put(pq5_lru_table *table, const pq5_lru_key *key, const void *value)
{
    entry_set *set = lock_set(table, key);
    memcpy(find_or_add(table, set, key), value, table->value_size);
    pthread_mutex_unlock(&set->lock);
}

void pq5_lru_update(pq5_lru_table *table, const pq5_lru_key *key, pq5_lru_change *change,
                    const void *context)
{
    entry_set *set = lock_set(table, key);
    change(find_or_add(table, set, key), context);
    pthread_mutex_unlock(&set->lock);
}

#include "transport/path/table.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct pq5_path_table {
    _Atomic bool used;
    _Atomic uint64_t keys[PQ5_PATH_SETS][PQ5_PATH_WAYS];
    int64_t expiries[PQ5_PATH_SETS][PQ5_PATH_WAYS];
    pq5_path paths[PQ5_PATH_SETS][PQ5_PATH_WAYS];
    pthread_mutex_t lock;
};

pq5_path_table *pq5_path_table_create(void)
{
    pq5_path_table *table = calloc(1, sizeof *table);
    if (table && pthread_mutex_init(&table->lock, NULL) != 0) {
        free(table);
        return NULL;
    }
    return table;
}

void pq5_path_table_destroy(pq5_path_table *table)
{
    pthread_mutex_destroy(&table->lock);
    free(table);
}

size_t pq5_path_table_memory(void)
{
    return sizeof(pq5_path_table);
}

bool pq5_path_table_is_unused(const pq5_path_table *table)
{
    return !table->used;
}

/* A stored key has its lowest bit set, so that 0 marks a free way. */
static uint64_t stored_key(uint64_t key)
{
    return key | 1;
}

static size_t set_of(uint64_t key)
{
    return (key >> 1) % PQ5_PATH_SETS;
}

/* The way that holds the key, or -1. */
static int find_way(pq5_path_table *table, uint64_t key)
{
    for (int way = 0; way < PQ5_PATH_WAYS; way++) {
        if (atomic_load_explicit(&table->keys[set_of(key)][way], memory_order_relaxed) ==
            stored_key(key))
            return way;
    }
    return -1;
}

static void free_way(pq5_path_table *table, size_t set, int way)
{
    atomic_store_explicit(&table->keys[set][way], 0, memory_order_relaxed);
    table->expiries[set][way] = 0;
}

/* With the table locked. */
static int find_live_way(pq5_path_table *table, uint64_t key, int64_t now)
{
    int way = find_way(table, key);
    if (way < 0 || now < table->expiries[set_of(key)][way])
        return way;
    free_way(table, set_of(key), way);
    return -1;
}

pq5_path *pq5_path_table_find(pq5_path_table *table, uint64_t key, int64_t now)
{
    if (find_way(table, key) < 0)
        return NULL;
    pthread_mutex_lock(&table->lock);
    int way = find_live_way(table, key, now);
    if (way >= 0)
        return &table->paths[set_of(key)][way];
    pthread_mutex_unlock(&table->lock);
    return NULL;
}

static int first_to_expire(const int64_t *expiries)
{
    int first = 0;
    for (int way = 1; way < PQ5_PATH_WAYS; way++) {
        if (expiries[way] < expiries[first])
            first = way;
    }
    return first;
}

pq5_path *pq5_path_table_claim(pq5_path_table *table, uint64_t key, int64_t now, int64_t expiry)
{
    size_t set = set_of(key);
    pthread_mutex_lock(&table->lock);
    int way = find_live_way(table, key, now);
    if (way < 0) {
        table->used = true;
        way = first_to_expire(table->expiries[set]);
        memset(&table->paths[set][way], 0, sizeof(pq5_path));
        atomic_store_explicit(&table->keys[set][way], stored_key(key), memory_order_relaxed);
    }
    table->expiries[set][way] = expiry;
    return &table->paths[set][way];
}

void pq5_path_table_unlock(pq5_path_table *table)
{
    pthread_mutex_unlock(&table->lock);
}

void pq5_path_table_clear(pq5_path_table *table)
{
    pthread_mutex_lock(&table->lock);
    for (size_t set = 0; set < PQ5_PATH_SETS; set++) {
        for (int way = 0; way < PQ5_PATH_WAYS; way++)
            free_way(table, set, way);
    }
    pthread_mutex_unlock(&table->lock);
}

#include "validator/core/algorithm_table.h"

#include <pthread.h>

static pq5_algorithm_table in_force;
static size_t users;
static pthread_mutex_t users_lock = PTHREAD_MUTEX_INITIALIZER;

void pq5_algorithm_table_init(pq5_algorithm_table *table)
{
    pq5_algorithm_map assigned;
    pq5_algorithm_map_init(&assigned);
    *table = (pq5_algorithm_table){0};
    pq5_algorithm_table_add(table, &assigned);
    /* Builds of Unbound without SHA-1, or in FIPS mode, must go on refusing what they refused. */
    for (size_t number = 0; number <= UINT8_MAX; number++)
        if (table->states[number] == PQ5_ROW_ON && !assigned.schemes[number]->post_quantum)
            table->states[number] = PQ5_ROW_DEFAULT;
}

void pq5_algorithm_table_set(pq5_algorithm_table *table, uint8_t number, const pq5_scheme *scheme)
{
    if (!scheme) {
        table->states[number] = PQ5_ROW_OFF;
        return;
    }
    table->map.schemes[number] = scheme;
    table->states[number] = pq5_scheme_available(scheme) ? PQ5_ROW_ON : PQ5_ROW_UNAVAILABLE;
}

void pq5_algorithm_table_add(pq5_algorithm_table *table, const pq5_algorithm_map *rows)
{
    for (size_t number = 0; number <= UINT8_MAX; number++)
        if (rows->schemes[number])
            pq5_algorithm_table_set(table, (uint8_t)number, rows->schemes[number]);
}

const pq5_scheme *pq5_algorithm_table_scheme(const pq5_algorithm_table *table, uint8_t number)
{
    pq5_row_state state = table->states[number];
    return state == PQ5_ROW_DEFAULT || state == PQ5_ROW_ON ? table->map.schemes[number] : NULL;
}

static void load_defaults(void)
{
    pq5_algorithm_table_init(&in_force);
}

const pq5_algorithm_table *pq5_algorithms(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_defaults);
    return &in_force;
}

static bool tables_equal(const pq5_algorithm_table *a, const pq5_algorithm_table *b)
{
    for (size_t number = 0; number <= UINT8_MAX; number++)
        if (a->map.schemes[number] != b->map.schemes[number] ||
            a->states[number] != b->states[number])
            return false;
    return a->nsec5 == b->nsec5;
}

bool pq5_algorithms_acquire(const pq5_algorithm_table *table)
{
    pthread_mutex_lock(&users_lock);
    bool same = tables_equal(pq5_algorithms(), table);
    bool acquired = same || users == 0;
    if (acquired && !same)
        in_force = *table;
    users += acquired;
    pthread_mutex_unlock(&users_lock);
    return acquired;
}

void pq5_algorithms_release(void)
{
    pthread_mutex_lock(&users_lock);
    users--;
    pthread_mutex_unlock(&users_lock);
}

bool pq5_nsec5_enabled(void)
{
    return pq5_algorithms()->nsec5;
}

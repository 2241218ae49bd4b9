#include <pthread.h>

#include "dns/lru_table.h"
#include "tests/unit/support/support.h"

enum {
    THREADS = 4,
    ADDITIONS = 20000
};

static pq5_lru_key numbered(uint32_t number)
{
    pq5_lru_key key;
    pq5_sha256(&(pq5_bytes){(const uint8_t *)&number, sizeof number}, 1, key.digest);
    return key;
}

static void put(pq5_lru_table *table, uint32_t number)
{
    pq5_lru_key key = numbered(number);
    pq5_lru_put(table, &key, &number);
}

/* 0 if the key is absent. */
static uint32_t value_of(pq5_lru_table *table, uint32_t number)
{
    pq5_lru_key key = numbered(number);
    uint32_t value;
    return pq5_lru_get(table, &key, &value) ? value : 0;
}

static void add_one(void *value, const void *unused)
{
    (void)unused;
    ++*(uint32_t *)value;
}

static void *count_up(void *table)
{
    pq5_lru_key key = numbered(0);
    for (int i = 0; i < ADDITIONS; i++)
        pq5_lru_update(table, &key, add_one, NULL);
    return NULL;
}

START_TEST(a_full_set_forgets_what_was_used_least_recently)
{
    pq5_lru_table *table = pq5_lru_create(0, sizeof(uint32_t));
    for (uint32_t number = 1; number <= 8; number++)
        put(table, number);
    ck_assert_uint_eq(value_of(table, 1), 1);
    put(table, 2);
    put(table, 9);
    for (uint32_t number = 1; number <= 9; number++)
        ck_assert_uint_eq(value_of(table, number), number == 3 ? 0 : number);
    ck_assert_uint_eq(pq5_lru_count(table), 8);
    pq5_lru_destroy(table);
}
END_TEST

START_TEST(an_update_starts_from_zero_and_loses_nothing_between_threads)
{
    pq5_lru_table *table = pq5_lru_create(0, sizeof(uint32_t));
    pthread_t threads[THREADS];
    for (uint32_t number = 1; number <= 8; number++)
        put(table, number);
    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count_up, table), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_uint_eq(value_of(table, 0), (uint64_t)THREADS * ADDITIONS);
    pq5_lru_destroy(table);
}
END_TEST

START_TEST(two_tables_place_the_same_keys_differently)
{
    pq5_lru_table *a = pq5_lru_create(512, sizeof(uint32_t));
    pq5_lru_table *b = pq5_lru_create(512, sizeof(uint32_t));
    bool differ = false;
    for (uint32_t number = 1; number <= 2000; number++) {
        put(a, number);
        put(b, number);
    }
    for (uint32_t number = 1; number <= 2000; number++)
        differ |= value_of(a, number) != value_of(b, number);
    ck_assert(differ);
    pq5_lru_destroy(a);
    pq5_lru_destroy(b);
}
END_TEST

Suite *pq5_test_suite(void)
{
    Suite *suite = suite_create("lru_table");
    TCase *tests = tcase_create("lru_table");
    tcase_add_test(tests, a_full_set_forgets_what_was_used_least_recently);
    tcase_add_test(tests, an_update_starts_from_zero_and_loses_nothing_between_threads);
    tcase_add_test(tests, two_tables_place_the_same_keys_differently);
    suite_add_tcase(suite, tests);
    return suite;
}

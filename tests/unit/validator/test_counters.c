#include <pthread.h>

#include "tests/unit/support/support.h"
#include "validator/core/counters.h"

enum {
    THREADS = 70, /* more than there are shards */
    ADDITIONS = 2000
};

static const char *colour(size_t index)
{
    static const char *const names[] = {"red", "green", NULL};
    return names[index];
}

static pq5_counter single = {.name = "num.single"};
static pq5_counter family = {.name = "num.family", .label = colour};

START_TEST(counters_and_members_are_apart)
{
    pq5_counter_add(&family, 1, 5);
    pq5_count(&single);
    ck_assert_uint_eq(pq5_counter_members(&family), 2);
    ck_assert_uint_eq(pq5_counter_read(&family, 0, false), 0);
    ck_assert_uint_eq(pq5_counter_read(&family, 1, true), 5);
    ck_assert_uint_eq(pq5_counter_read(&family, 1, false), 0);
    ck_assert_uint_eq(pq5_counter_read(&single, 0, false), 1);
    pq5_counters_reset();
    ck_assert_uint_eq(pq5_counter_read(&single, 0, false), 0);
}
END_TEST

static void *count_up(void *unused)
{
    for (int i = 0; i < ADDITIONS; i++)
        pq5_count(&single);
    return unused;
}

START_TEST(reading_with_reset_loses_nothing_that_threads_add)
{
    pthread_t threads[THREADS];
    uint64_t total = 0;
    for (size_t i = 0; i < THREADS; i++) {
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count_up, NULL), 0);
        total += pq5_counter_read(&single, 0, true);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        total += pq5_counter_read(&single, 0, true);
    }
    ck_assert_uint_eq(total, (uint64_t)THREADS * ADDITIONS);
}
END_TEST

Suite *pq5_test_suite(void)
{
    Suite *suite = suite_create("counters");
    TCase *tests = tcase_create("sums");
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, counters_and_members_are_apart);
    tcase_add_test(tests, reading_with_reset_loses_nothing_that_threads_add);
    suite_add_tcase(suite, tests);
    return suite;
}

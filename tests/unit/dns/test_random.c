/* Each comparison here fails by chance less than once in a billion runs. */
#include "dns/random.h"
#include "tests/unit/support/support.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FEW = 8,
    MANY = 30000
};

static void *draw_few(void *numbers)
{
    for (size_t i = 0; i < FEW; i++)
        ((uint32_t *)numbers)[i] = pq5_random();
    return NULL;
}

static int compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint32_t));
}

START_TEST(numbers_do_not_come_again)
{
    static uint32_t numbers[MANY];
    for (size_t i = 0; i < MANY; i++)
        numbers[i] = pq5_random();
    qsort(numbers, MANY, sizeof *numbers, compare);
    unsigned repeats = 0;
    for (size_t i = 1; i < MANY; i++)
        repeats += numbers[i] == numbers[i - 1];
    ck_assert_uint_lt(repeats, 10);
}

START_TEST(a_child_does_not_repeat_its_parent)
{
    uint32_t ours[FEW], theirs[FEW];
    int ends[2];
    draw_few(ours);
    ck_assert_int_eq(pipe(ends), 0);
    pid_t child = fork();
    draw_few(ours);
    if (child == 0)
        _exit(write(ends[1], ours, sizeof ours) < 0);
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
    ck_assert_int_eq(read(ends[0], theirs, sizeof theirs), sizeof theirs);
    ck_assert_mem_ne(ours, theirs, sizeof ours);
}

START_TEST(threads_have_their_own_numbers)
{
    uint32_t numbers[2][FEW];
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, draw_few, numbers[i]), 0);
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    ck_assert_mem_ne(numbers[0], numbers[1], sizeof *numbers);
}

/* A plain remainder would put half of the numbers in the first third. */
START_TEST(a_bound_favours_no_number)
{
    const uint32_t third = 1U << 30;
    unsigned counts[4] = {0};
    for (size_t i = 0; i < MANY; i++)
        counts[pq5_random_below(3 * third) / third]++;
    for (size_t i = 0; i < 3; i++)
        ck_assert_int_lt(abs((int)counts[i] - MANY / 3), MANY / 30);
    ck_assert_uint_eq(counts[3], 0);
    ck_assert_uint_eq(pq5_random_below(0) | pq5_random_below(1), 0);
}

Suite *pq5_test_suite(void)
{
    Suite *suite = suite_create("random");
    TCase *tests = tcase_create("random");
    tcase_add_test(tests, numbers_do_not_come_again);
    tcase_add_test(tests, a_child_does_not_repeat_its_parent);
    tcase_add_test(tests, threads_have_their_own_numbers);
    tcase_add_test(tests, a_bound_favours_no_number);
    suite_add_tcase(suite, tests);
    return suite;
}

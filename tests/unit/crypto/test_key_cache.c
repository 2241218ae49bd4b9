/* The key cache, through a back end that only counts. */
#include "crypto/key_cache.h"
#include "crypto/key_lease.h"
#include "tests/unit/support/crypto_support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define KEY_SIZE 64
#define KEY_MEMORY 1000
#define TABLE_MEMORY 20000
#define TABLE_COST 200
#define TABLE_SAVING 40
#define BREAK_EVEN (TABLE_COST / TABLE_SAVING)
#define BAD_KEY_NUMBER UINT32_MAX
#define THREADS 4

static atomic_size_t prepared_count, live_count, build_count, table_uses, wrong_count;
static bool builds_fail;

typedef struct {
    uint32_t number;
    bool has_tables;
} counted_key;

static pq5_verify_result prepare(const char *parameter, pq5_bytes bytes, void **prepared)
{
    (void)parameter;
    uint32_t number = pq5_read_u32(bytes.data + KEY_SIZE - 4);
    counted_key *key = number == BAD_KEY_NUMBER ? NULL : malloc(sizeof *key);
    if (!key)
        return PQ5_VERIFY_BAD_KEY;
    *key = (counted_key){.number = number};
    *prepared = key;
    prepared_count++;
    live_count++;
    return PQ5_VERIFY_VALID;
}

static size_t memory(const void *prepared)
{
    (void)prepared;
    return KEY_MEMORY;
}

static void free_key(void *prepared)
{
    free(prepared);
    live_count--;
}

static bool build(void *prepared)
{
    counted_key *key = prepared;
    wrong_count += key->has_tables;
    build_count++;
    return key->has_tables = !builds_fail;
}

/* A signature is the number of its key. */
static pq5_verify_result verify(void *prepared, pq5_bytes message, pq5_bytes signature)
{
    (void)message;
    const counted_key *key = prepared;
    table_uses += key->has_tables;
    return pq5_result_of(pq5_read_u32(signature.data) == key->number);
}

static const pq5_backend backend = {
    .key = {prepare, memory, free_key, {build, TABLE_MEMORY, TABLE_COST, TABLE_SAVING}},
    .verify = verify};
static const pq5_scheme scheme = {
    .key_size = {KEY_SIZE, KEY_SIZE}, .signature_size = {4, 4}, .backend = &backend};

/* Keys differ in their last bytes only. */
static pq5_verify_result verify_with(uint32_t key_number, uint32_t signed_by)
{
    uint8_t key[KEY_SIZE] = {0};
    uint8_t signature[4];
    pq5_write_u32(key + KEY_SIZE - 4, key_number);
    pq5_write_u32(signature, signed_by);
    return pq5_scheme_verify(&scheme, pq5_bytes_of(key, KEY_SIZE), TEXT(""),
                             pq5_bytes_of(signature, sizeof signature));
}

static void use(uint32_t key, size_t times)
{
    while (times--)
        wrong_count += verify_with(key, key) != PQ5_VERIFY_VALID;
}

/* Gives how many verifications it took. */
static size_t use_until_built(uint32_t key)
{
    size_t uses = 0;
    for (size_t before = build_count; build_count == before; uses++)
        use(key, 1);
    return uses;
}

static void limit_to_keys(size_t count)
{
    use(0, 1);
    size_t cost = pq5_key_cache_memory();
    pq5_key_cache_release();
    pq5_key_cache_set_limit(count * cost);
    prepared_count = 0;
}

static void nothing_is_left_or_wrong(void)
{
    pq5_key_cache_release();
    ck_assert_uint_eq(pq5_key_cache_memory(), 0);
    ck_assert_uint_eq(live_count, 0);
    ck_assert_uint_eq(wrong_count, 0);
}

START_TEST(each_key_is_prepared_once)
{
    for (int pass = 0; pass < 3; pass++)
        for (uint32_t key = 0; key < 5000; key++)
            use(key, 1);
    ck_assert_uint_eq(prepared_count, 5000);
    ck_assert_int_eq(verify_with(1, 2), PQ5_VERIFY_INVALID);
}

START_TEST(a_bad_key_is_not_kept)
{
    for (int pass = 0; pass < 2; pass++)
        ck_assert_int_eq(verify_with(BAD_KEY_NUMBER, BAD_KEY_NUMBER), PQ5_VERIFY_BAD_KEY);
    ck_assert_uint_eq(pq5_key_cache_memory(), 0);
}

START_TEST(the_default_cap_is_16_megabytes)
{
    for (uint32_t key = 0; key < 30000; key++)
        use(key, 1);
    ck_assert_uint_le(pq5_key_cache_memory(), 16 << 20);
    ck_assert_uint_ge(pq5_key_cache_memory(), (16 << 20) - 2 * KEY_MEMORY);
}

START_TEST(the_least_recently_used_key_goes_first)
{
    limit_to_keys(3);
    const uint32_t sequence[] = {1, 2, 3, 1, 4, 1, 3, 4};
    for (size_t i = 0; i < PQ5_COUNT_OF(sequence); i++)
        use(sequence[i], 1);
    ck_assert_uint_eq(prepared_count, 4);
    use(2, 1);
    ck_assert_uint_eq(prepared_count, 5);
    ck_assert_uint_eq(live_count, 3);
}

START_TEST(a_lower_cap_takes_effect_at_once_and_zero_still_verifies)
{
    for (uint32_t key = 0; key < 100; key++)
        use(key, 2 * BREAK_EVEN);
    pq5_key_cache_set_limit(3 * TABLE_MEMORY);
    ck_assert_uint_le(pq5_key_cache_memory(), 3 * TABLE_MEMORY);
    ck_assert_uint_eq(live_count, 2);
    pq5_key_cache_set_limit(0);
    use(1, 100);
    ck_assert_uint_eq(live_count, 0);
}

START_TEST(tables_are_earned_and_counted)
{
    use(1, BREAK_EVEN - 1);
    size_t without_tables = pq5_key_cache_memory();
    ck_assert_uint_eq(build_count, 0);
    use(1, 101);
    ck_assert_uint_eq(build_count, 1);
    ck_assert_uint_eq(table_uses, 100);
    ck_assert_uint_eq(pq5_key_cache_memory(), without_tables + TABLE_MEMORY);
}

START_TEST(failed_verifications_earn_nothing)
{
    for (int i = 0; i < 1000; i++)
        verify_with(1, 2);
    ck_assert_uint_eq(build_count, 0);
}

START_TEST(tables_that_cannot_fit_are_not_built)
{
    pq5_key_cache_set_limit(TABLE_MEMORY + KEY_MEMORY);
    use(1, 1000);
    ck_assert_uint_eq(build_count, 0);
    ck_assert_uint_eq(prepared_count, 1);
}

START_TEST(a_failed_build_takes_no_memory_and_is_seldom_retried)
{
    builds_fail = true;
    use(1, BREAK_EVEN << 10);
    ck_assert_uint_eq(build_count, 11);
    ck_assert_uint_lt(pq5_key_cache_memory(), TABLE_MEMORY);
}

START_TEST(a_hot_key_outlives_a_stream_of_keys_seen_once)
{
    limit_to_keys(100);
    for (uint32_t key = 1; key <= 10000; key++) {
        use(key, 1);
        use(0, key % 50 == 1);
    }
    ck_assert_uint_eq(build_count, 1);
    ck_assert_uint_eq(prepared_count, 10001);
}

/* The best attack drops each key the moment its tables are built. */
START_TEST(rotation_wastes_only_a_logarithm_of_its_work)
{
    size_t work = 0;
    for (uint32_t key = 0; key < 15; key++)
        work += use_until_built(key);
    ck_assert_uint_eq(table_uses, 0);
    ck_assert_uint_eq(work, BREAK_EVEN * ((1 << 15) - 1));
}

START_TEST(rotation_at_any_period_costs_no_more_than_tables_save)
{
    size_t period = (size_t)_i;
    for (uint32_t key = 0; key < 2000; key++)
        use(key, period);
    size_t unpaid_builds = 4;
    ck_assert_uint_le(build_count * TABLE_COST,
                      table_uses * TABLE_SAVING + unpaid_builds * TABLE_COST);
    if (period >= 4 * BREAK_EVEN)
        ck_assert_uint_eq(build_count, 2000);
}

START_TEST(savings_of_a_quiet_day_pay_for_a_short_burst_only)
{
    use(0, 100000);
    uint32_t key = 1;
    while (use_until_built(key) == BREAK_EVEN)
        key++;
    ck_assert_uint_le(key * TABLE_COST, 51000);
}

START_TEST(after_an_attack_a_hot_key_restores_the_usual_price)
{
    for (uint32_t key = 0; key < 8; key++)
        use_until_built(key);
    ck_assert_uint_eq(use_until_built(100), BREAK_EVEN << 8);
    use(100, 9 * BREAK_EVEN);
    ck_assert_uint_eq(use_until_built(101), BREAK_EVEN);
}

#define SHARED_LIMIT (THREADS * 5 * TABLE_MEMORY)

static void *churn(void *unused)
{
    /* Tables are in play however the threads are scheduled. */
    while (table_uses == 0)
        use(0, 1);
    for (uint32_t i = 0; i < 20000; i++) {
        use(i % 3 ? i % 7 : i, 1);
        wrong_count += pq5_key_cache_memory() > SHARED_LIMIT;
    }
    return unused;
}

START_TEST(threads_share_one_cap_that_may_change_and_clean_up_as_they_end)
{
    pq5_key_cache_set_limit(SHARED_LIMIT);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, churn, NULL), 0);
    for (size_t i = 0; i < THREADS; i++) {
        for (size_t change = 0; change < 300; change++)
            pq5_key_cache_set_limit(SHARED_LIMIT >> (2 - change % 3));
        pthread_join(threads[i], NULL);
    }
    ck_assert_uint_eq(pq5_key_cache_memory(), 0);
}

static void *use_one_key(void *unused)
{
    use(1000, 3);
    return unused;
}

static void run_thread(void)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, use_one_key, NULL), 0);
    pthread_join(thread, NULL);
}

START_TEST(an_idle_thread_gives_way_to_a_new_one)
{
    limit_to_keys(10);
    for (uint32_t key = 0; key < 10; key++)
        use(key, 1);
    run_thread();
    ck_assert_uint_eq(prepared_count, 11);
    ck_assert_uint_eq(live_count, 5);
}

/* This would never end if one thread's verification held a lock that another's needs. */
START_TEST(a_verification_in_progress_holds_up_no_other_thread)
{
    limit_to_keys(1);
    uint8_t key[KEY_SIZE] = {0};
    pq5_key_lease lease;
    ck_assert_int_eq(pq5_key_borrow(&(pq5_key_id){&backend.key, NULL, {key, KEY_SIZE}}, &lease),
                     PQ5_VERIFY_VALID);
    run_thread();
    ck_assert_uint_eq(live_count, 1);
    pq5_key_return(&lease, true);
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("key cache", &suite);
    tcase_add_checked_fixture(tests, NULL, nothing_is_left_or_wrong);
    tcase_add_test(tests, each_key_is_prepared_once);
    tcase_add_test(tests, a_bad_key_is_not_kept);
    tcase_add_test(tests, the_default_cap_is_16_megabytes);
    tcase_add_test(tests, the_least_recently_used_key_goes_first);
    tcase_add_test(tests, a_lower_cap_takes_effect_at_once_and_zero_still_verifies);
    tcase_add_test(tests, tables_are_earned_and_counted);
    tcase_add_test(tests, failed_verifications_earn_nothing);
    tcase_add_test(tests, tables_that_cannot_fit_are_not_built);
    tcase_add_test(tests, a_failed_build_takes_no_memory_and_is_seldom_retried);
    tcase_add_test(tests, a_hot_key_outlives_a_stream_of_keys_seen_once);
    tcase_add_test(tests, rotation_wastes_only_a_logarithm_of_its_work);
    tcase_add_loop_test(tests, rotation_at_any_period_costs_no_more_than_tables_save, 1,
                        4 * BREAK_EVEN + 2);
    tcase_add_test(tests, savings_of_a_quiet_day_pay_for_a_short_burst_only);
    tcase_add_test(tests, after_an_attack_a_hot_key_restores_the_usual_price);
    tcase_add_test(tests, threads_share_one_cap_that_may_change_and_clean_up_as_they_end);
    tcase_add_test(tests, an_idle_thread_gives_way_to_a_new_one);
    tcase_add_test(tests, a_verification_in_progress_holds_up_no_other_thread);
    return suite;
}

#include "tests/unit/support/support.h"
#include "validator/budget/account.h"
#include "validator/budget/client_prefix.h"

#include <arpa/inet.h>

#define MS UINT64_C(1000000)
#define START (5000 * MS)

static pq5_buckets *table;

static void set_up(void)
{
    table = pq5_buckets_new(64, 8);
}

static void tear_down(void)
{
    pq5_buckets_free(table);
}

/* A bucket of 10 ms a second. */
static pq5_bucket at(const char *key, uint64_t ms)
{
    return (pq5_bucket){table, pq5_bytes_of(key, strlen(key)), 10, START + ms * MS};
}

START_TEST(holds_one_second_however_long_it_was_idle)
{
    pq5_bucket_charge(at("a", 0), 1);
    pq5_bucket_charge(at("a", 60000), 10 * MS - 1);
    ck_assert(pq5_bucket_has_room(at("a", 60000)));
    pq5_bucket_charge(at("a", 60000), 1);
    ck_assert(!pq5_bucket_has_room(at("a", 60000)));
    ck_assert(pq5_bucket_has_room(at("b", 60000)));
}
END_TEST

START_TEST(debt_is_paid_at_the_rate_and_within_a_second)
{
    pq5_bucket_charge(at("a", 0), 15 * MS);
    ck_assert(!pq5_bucket_has_room(at("a", 499)));
    ck_assert(pq5_bucket_has_room(at("a", 501)));
    pq5_bucket_charge(at("b", 0), 9000 * MS);
    ck_assert(!pq5_bucket_has_room(at("b", 999)));
    ck_assert(pq5_bucket_has_room(at("b", 1001)));
}
END_TEST

START_TEST(steady_flood_gets_the_rate)
{
    uint64_t admitted = 0;
    for (uint64_t ms = 0; ms < 10000; ms++) {
        if (pq5_bucket_has_room(at("a", ms))) {
            pq5_bucket_charge(at("a", ms), MS / 2);
            admitted++;
        }
    }
    ck_assert_uint_eq(admitted, 2 * (10 + 100));
}
END_TEST

START_TEST(reservations_learn_the_cost_and_expire)
{
    for (int i = 0; i < 50; i++) {
        pq5_bucket_reserve(at("a", 0));
        pq5_bucket_release(at("a", 0), START, 3 * MS);
    }
    int in_flight = 0;
    for (; pq5_bucket_has_room(at("a", 0)); in_flight++)
        pq5_bucket_reserve(at("a", 0));
    ck_assert_int_eq(in_flight, 4);
    ck_assert(!pq5_bucket_has_room(at("a", 1999)));
    ck_assert(pq5_bucket_has_room(at("a", 2000)));
}
END_TEST

START_TEST(own_cost_never_overdraws)
{
    pq5_bucket_charge(at("a", 0), 19 * MS);
    ck_assert(pq5_bucket_overdrawn(at("a", 0), 0));
    ck_assert(!pq5_bucket_overdrawn(at("a", 0), 19 * MS));
}
END_TEST

static bool count_bucket(const pq5_bucket_status *status, void *count)
{
    (void)status;
    ++*(size_t *)count;
    return true;
}

START_TEST(spray_of_keys_takes_no_memory_and_clears_no_debt)
{
    pq5_bucket_charge(at("debtor", 0), 20 * MS);
    for (unsigned i = 0; i < 100000; i++) {
        char key[8];
        snprintf(key, sizeof key, "%u", i);
        pq5_bucket_charge(at(key, 0), MS);
    }
    ck_assert(!pq5_bucket_has_room(at("debtor", 0)));
    size_t count = 0;
    pq5_buckets_visit(at("", 0), count_bucket, &count);
    ck_assert_uint_eq(count, 64);
}
END_TEST

START_TEST(account_charges_work_but_not_rest_nor_a_refused_query)
{
    pq5_budgets budgets = {{table, table}, {10, 10}, START};
    pq5_account account = {.payers = {{2, "cc"}, {2, "yy"}}};
    pq5_account_work(&account, &budgets);
    budgets.now_ns += 11 * MS;
    pq5_account_rest(&account, &budgets);
    pq5_account_work(&account, &budgets);
    account.payers[PQ5_BUDGET_ZONE] = (pq5_payer){2, "zz"};
    budgets.now_ns += MS;
    pq5_account_rest(&account, &budgets);
    budgets.now_ns += 50 * MS;
    pq5_account_rest(&account, &budgets);
    account.refused = true;
    pq5_account_work(&account, &budgets);
    budgets.now_ns += 20 * MS;
    pq5_account_rest(&account, &budgets);

    ck_assert_uint_eq(account.cost_ns, 12 * MS);
    ck_assert(!pq5_account_has_room(&account, &budgets, PQ5_BUDGET_CLIENT));
    ck_assert(pq5_account_has_room(&account, &budgets, PQ5_BUDGET_ZONE));
    ck_assert(!pq5_bucket_has_room(at("yy", 82)));
}
END_TEST

static const struct {
    const char *address;
    pq5_client_channel channel;
    pq5_prefix_lengths lengths;
    const char *text;
} prefixes[] = {
    {"192.0.2.255", PQ5_CLIENT_UDP, {32, 56}, "192.0.2.255/32 udp"},
    {"192.0.255.255", PQ5_CLIENT_TCP, {21, 56}, "192.0.248.0/21 tcp"},
    {"192.0.2.1", PQ5_CLIENT_UDP, {0, 56}, "0.0.0.0/0 udp"},
    {"::ffff:192.0.2.1", PQ5_CLIENT_UDP, {24, 56}, "192.0.2.0/24 udp"},
    {"2001:db8:1:2ff::1", PQ5_CLIENT_COOKIE, {32, 56}, "2001:db8:1:200::/56 cookie"},
    {"2001:db8::ffff", PQ5_CLIENT_UDP, {32, 127}, "2001:db8::fffe/127 udp"},
};

START_TEST(client_prefix)
{
    struct sockaddr_storage address = {.ss_family = AF_INET};
    if (!inet_pton(AF_INET, prefixes[_i].address, &((struct sockaddr_in *)&address)->sin_addr)) {
        address.ss_family = AF_INET6;
        inet_pton(AF_INET6, prefixes[_i].address, &((struct sockaddr_in6 *)&address)->sin6_addr);
    }
    uint8_t key[PQ5_CLIENT_KEY_SIZE];
    char text[PQ5_CLIENT_TEXT_SIZE];
    size_t size = pq5_client_key(&address, prefixes[_i].channel, prefixes[_i].lengths, key);
    ck_assert_str_eq(pq5_client_text(pq5_bytes_of(key, size), text), prefixes[_i].text);
}
END_TEST

Suite *pq5_test_suite(void)
{
    TCase *tests = tcase_create("buckets");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, holds_one_second_however_long_it_was_idle);
    tcase_add_test(tests, debt_is_paid_at_the_rate_and_within_a_second);
    tcase_add_test(tests, steady_flood_gets_the_rate);
    tcase_add_test(tests, reservations_learn_the_cost_and_expire);
    tcase_add_test(tests, own_cost_never_overdraws);
    tcase_add_test(tests, spray_of_keys_takes_no_memory_and_clears_no_debt);
    tcase_add_test(tests, account_charges_work_but_not_rest_nor_a_refused_query);
    tcase_add_loop_test(tests, client_prefix, 0, PQ5_COUNT_OF(prefixes));
    Suite *suite = suite_create("budgets");
    suite_add_tcase(suite, tests);
    return suite;
}

#include "tests/unit/support/support.h"
#include "validator/budget/backlog.h"
#include "validator/budget/client_prefix.h"
#include "validator/budget/demand.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>

#define MS UINT64_C(1000000)
#define START (5000 * MS)
#define NETWORK(number) (0x0a000001U + ((number) << 8))

static pq5_demand *demand;

static void set_up(void)
{
    demand = pq5_demand_new();
}

static void tear_down(void)
{
    free(demand);
}

static pq5_cause cause_of(uint32_t client, const char *zone)
{
    struct sockaddr_storage address = {.ss_family = AF_INET};
    ((struct sockaddr_in *)&address)->sin_addr.s_addr = htonl(client);
    uint8_t key[PQ5_CLIENT_KEY_SIZE];
    size_t size = pq5_client_key(&address, PQ5_CLIENT_UDP, (pq5_prefix_lengths){32, 56}, key);
    pq5_cause cause;
    pq5_cause_set_client(&cause, demand, pq5_bytes_of(key, size));
    pq5_cause_set_zone(&cause, demand, pq5_bytes_of(zone, strlen(zone)));
    return cause;
}

static void ask(uint32_t client, const char *zone, uint64_t ns)
{
    pq5_demand_add(demand, cause_of(client, zone), ns, START);
}

static unsigned rank(uint32_t client, const char *zone)
{
    return pq5_shares_rank(pq5_demand_shares(demand, cause_of(client, zone)));
}

START_TEST(one_flooder_is_heavier_than_all_who_share_something_with_it)
{
    ask(NETWORK(1), "flooded", 1000 * MS);
    ask(NETWORK(2), "flooded", 10 * MS);
    ask(NETWORK(3), "other", 100 * MS);
    unsigned flood = rank(NETWORK(1), "flooded");
    ck_assert_uint_lt(rank(NETWORK(1) + 1, "flooded"), flood);
    ck_assert_uint_lt(rank(NETWORK(1), "other"), flood);
    ck_assert_uint_lt(rank(NETWORK(2), "flooded"), rank(NETWORK(1) + 1, "flooded"));
    ck_assert_uint_lt(rank(NETWORK(3), "other"), rank(NETWORK(2), "flooded"));
}
END_TEST

START_TEST(each_of_many_sources_in_one_zone_is_heavier_than_a_busy_bystander)
{
    for (uint32_t source = 1; source <= 50000; source++)
        ask(NETWORK(source), "flooded", MS);
    ask(NETWORK(0), "other", 5000 * MS);
    for (uint32_t source = 1; source <= 50000; source++)
        ck_assert_uint_gt(rank(NETWORK(source), "flooded"), rank(NETWORK(0), "other"));
}
END_TEST

START_TEST(hosts_of_one_network_are_heavier_than_their_equal_elsewhere)
{
    for (uint32_t host = 0; host < 250; host++)
        ask(NETWORK(1) + host, "flooded", MS);
    ask(NETWORK(2), "flooded", MS);
    ck_assert_uint_lt(rank(NETWORK(2), "flooded"), rank(NETWORK(1), "flooded"));
}
END_TEST

START_TEST(one_client_in_many_zones_is_heavy)
{
    for (unsigned i = 0; i < 10000; i++) {
        char zone[8];
        snprintf(zone, sizeof zone, "%u", i);
        ask(NETWORK(1), zone, MS);
    }
    ask(NETWORK(2), "other", 1000 * MS);
    ck_assert_uint_lt(rank(NETWORK(2), "other"), rank(NETWORK(1), "new"));
}
END_TEST

START_TEST(demand_fades)
{
    ask(NETWORK(1), "old", 1000 * MS);
    pq5_demand_add(demand, cause_of(NETWORK(2), "new"), 10 * MS, START + 5000 * MS);
    ck_assert_uint_lt(rank(NETWORK(1), "old"), rank(NETWORK(2), "new"));
}
END_TEST

START_TEST(ranks_stay_in_range)
{
    ck_assert_uint_ge(pq5_shares_rank(pq5_demand_shares(demand, (pq5_cause){0})),
                      PQ5_RANK_LIGHTEST);
    ck_assert_uint_lt(pq5_shares_rank(pq5_demand_shares(demand, (pq5_cause){0})), PQ5_RANKS / 8);
    ck_assert_uint_eq(pq5_shares_rank((pq5_shares){1, 1}), PQ5_RANKS - 1);
}
END_TEST

START_TEST(typical_cost_follows_a_zone_but_not_a_stall)
{
    pq5_cause cause = cause_of(NETWORK(1), "zone");
    for (int i = 0; i < 30; i++)
        pq5_demand_note_answer(demand, cause, 2 * MS);
    ck_assert_uint_gt(pq5_demand_expected_ns(demand, cause), 19 * MS / 10);
    pq5_demand_note_answer(demand, cause, 3000 * MS);
    ck_assert_uint_lt(pq5_demand_expected_ns(demand, cause), 4 * MS);
}
END_TEST

START_TEST(backlog_goes_by_rank_then_age_and_leaves_out_the_refused)
{
    static const uint8_t ranks[] = {PQ5_RANK_REFUSED, 9, 3, 3, 9, 9};
    pq5_backlog backlog = {0};
    pq5_place places[PQ5_COUNT_OF(ranks)];
    for (size_t i = 0; i < PQ5_COUNT_OF(ranks); i++) {
        places[i] = (pq5_place){.expected_ns = 10};
        pq5_backlog_add(&backlog, &places[i], ranks[i]);
    }
    ck_assert_uint_eq(backlog.expected_ns, 50);
    ck_assert_ptr_eq(pq5_backlog_oldest(&backlog), &places[1]);
    ck_assert_ptr_eq(pq5_backlog_heaviest(&backlog), &places[5]);
    pq5_backlog_remove(&backlog, &places[4]);
    pq5_backlog_remove(&backlog, &places[4]);

    static const size_t order[] = {2, 3, 1, 5};
    for (size_t i = 0; i < PQ5_COUNT_OF(order); i++) {
        ck_assert_ptr_eq(pq5_backlog_lightest(&backlog), &places[order[i]]);
        pq5_backlog_remove(&backlog, &places[order[i]]);
    }
    ck_assert_ptr_null(pq5_backlog_heaviest(&backlog));
    ck_assert_uint_eq(backlog.count + backlog.expected_ns, 0);
    ck_assert_uint_eq(backlog.refused, 1);
}
END_TEST

Suite *pq5_test_suite(void)
{
    TCase *tests = tcase_create("demand");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, one_flooder_is_heavier_than_all_who_share_something_with_it);
    tcase_add_test(tests, each_of_many_sources_in_one_zone_is_heavier_than_a_busy_bystander);
    tcase_add_test(tests, hosts_of_one_network_are_heavier_than_their_equal_elsewhere);
    tcase_add_test(tests, one_client_in_many_zones_is_heavy);
    tcase_add_test(tests, demand_fades);
    tcase_add_test(tests, ranks_stay_in_range);
    tcase_add_test(tests, typical_cost_follows_a_zone_but_not_a_stall);
    tcase_add_test(tests, backlog_goes_by_rank_then_age_and_leaves_out_the_refused);
    Suite *suite = suite_create("overload");
    suite_add_tcase(suite, tests);
    return suite;
}

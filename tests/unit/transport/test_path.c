/* What the resolver learns about a server and a zone, and the choices that follow. */
#include "tests/unit/support/support.h"
#include "tests/unit/support/transport_samples.h"
#include "transport/path/table.h"

#define A 1
#define NS 2
#define TXT 16
#define RRSIG 46
#define DNSKEY 48
#define NOW 1000

static pq5_path path;
static uint32_t serial;

static void set_up(void)
{
    memset(&path, 0, sizeof path);
}

static pq5_question fresh(uint16_t type)
{
    return (pq5_question){type, ++serial};
}

static void add_large(pq5_question question, size_t size, bool by_signature)
{
    pq5_answer_shape shape = {size, size, SAMPLE_UDP_SIZE, by_signature};
    pq5_size_history_add(&path.sizes, question, &shape, true);
}

static bool guesses_tcp(pq5_question question, int64_t now)
{
    return pq5_path_prefers_tcp(&path, question, false, now);
}

static pq5_answer_shape shape_with(pq5_section section, uint16_t covered)
{
    SAMPLE_PACKET(query, 100);
    SAMPLE_PACKET(answer, 4000);
    sample_query(&query, SAMPLE_QUESTION, SAMPLE_UDP_SIZE);
    pq5_packet_start_response(&answer, pq5_packet_bytes(&query), 0);
    sample_record(&answer, PQ5_SECTION_ANSWER, A, 0, 4);
    sample_record(&answer, section, RRSIG, covered, 2500);
    pq5_edns_put(&answer, &(pq5_edns){.udp_size = 4096});
    pq5_answer_shape shape;
    ck_assert(pq5_answer_shape_of(pq5_packet_bytes(&answer), SAMPLE_UDP_SIZE, &shape));
    ck_assert(shape.size == answer.size && shape.limit == SAMPLE_UDP_SIZE);
    return shape;
}

START_TEST(optional_records_and_the_key_sets_signature_say_little)
{
    ck_assert(shape_with(PQ5_SECTION_ANSWER, A).signature_too_large);
    ck_assert(!shape_with(PQ5_SECTION_ANSWER, DNSKEY).signature_too_large);
    ck_assert_uint_lt(shape_with(PQ5_SECTION_AUTHORITY, NS).essential_size, 100);
    ck_assert_uint_lt(shape_with(PQ5_SECTION_ADDITIONAL, A).essential_size, 100);
}

START_TEST(one_oversized_signature_speaks_for_every_type)
{
    ck_assert(!guesses_tcp(fresh(A), NOW));
    add_large(fresh(A), 2500, true);
    ck_assert(guesses_tcp(fresh(A), NOW) && guesses_tcp(fresh(TXT), NOW));
}

START_TEST(one_large_answer_speaks_only_for_its_question)
{
    pq5_question large = fresh(TXT);
    add_large(large, 1500, false);
    ck_assert(guesses_tcp(large, NOW) && !guesses_tcp(fresh(TXT), NOW));
    add_large(fresh(TXT), 1500, false);
    ck_assert(guesses_tcp(fresh(TXT), NOW) && !guesses_tcp(fresh(A), NOW));
    pq5_size_history_add_small(&path.sizes, large);
    ck_assert(!guesses_tcp(large, NOW));
}

START_TEST(mixed_traffic_soon_stops_sending_small_answers_to_tcp)
{
    int wrong = 0;
    for (int i = 0; i < 100; i++) {
        for (int large = 0; large < 3; large++)
            add_large(fresh(A), 2000, false);
        pq5_question small = fresh(A);
        wrong += guesses_tcp(small, NOW);
        pq5_size_history_add_small(&path.sizes, small);
    }
    ck_assert_int_eq(wrong, 1);
}

START_TEST(failed_or_slow_tcp_is_not_guessed)
{
    add_large(fresh(A), 2500, true);
    pq5_path_tcp_failed(&path);
    ck_assert(!guesses_tcp(fresh(A), NOW));
    pq5_path_tcp_worked(&path, true);
    ck_assert(!guesses_tcp(fresh(A), NOW));
    pq5_path_tcp_worked(&path, false);
    ck_assert(guesses_tcp(fresh(A), NOW));
}

START_TEST(a_guess_that_times_out_is_not_soon_repeated)
{
    add_large(fresh(A), 2500, true);
    pq5_question question = fresh(A);
    pq5_path_tcp_timed_out(&path, question, PQ5_TCP_GUESS, NOW);
    ck_assert_int_eq(pq5_path_tcp_attempt(&path, question, NOW), PQ5_TCP_FULL);
    pq5_path_tcp_worked(&path, false);
    ck_assert(!guesses_tcp(question, NOW + 59) && guesses_tcp(question, NOW + 60));
}

START_TEST(after_a_stall_each_question_gets_one_brief_attempt)
{
    pq5_question question = fresh(A);
    pq5_path_tcp_timed_out(&path, question, PQ5_TCP_FULL, NOW);
    ck_assert_int_eq(pq5_path_tcp_attempt(&path, question, NOW), PQ5_TCP_BRIEF);
    pq5_path_tcp_timed_out(&path, question, PQ5_TCP_BRIEF, NOW + 1);
    ck_assert_int_eq(pq5_path_tcp_attempt(&path, question, NOW + 1), PQ5_TCP_FUTILE);
    ck_assert_int_eq(pq5_path_tcp_attempt(&path, fresh(A), NOW + 1), PQ5_TCP_BRIEF);
    ck_assert_int_eq(pq5_path_tcp_attempt(&path, question, NOW + 5), PQ5_TCP_FULL);
}

START_TEST(a_server_known_to_be_slow_always_gets_its_time)
{
    pq5_path_tcp_worked(&path, true);
    pq5_path_tcp_timed_out(&path, fresh(A), PQ5_TCP_FULL, NOW);
    ck_assert_int_eq(pq5_path_tcp_attempt(&path, fresh(A), NOW), PQ5_TCP_FULL);
}

START_TEST(the_number_of_requests_follows_the_largest_recent_answer)
{
    add_large(fresh(A), 7500, true);
    ck_assert_uint_eq(pq5_path_expected_fragments(&path, fresh(A), SAMPLE_QUESTION), 1);
    pq5_path_arrf_spoken(&path, SAMPLE_UDP_SIZE, &(pq5_arrf_cookie){0});
    ck_assert(!pq5_path_prefers_tcp(&path, fresh(A), true, NOW));
    for (int i = 0; i < 64; i++) {
        ck_assert_uint_eq(pq5_path_expected_fragments(&path, fresh(A), SAMPLE_QUESTION), 7);
        add_large(fresh(A), 2500, true);
    }
    ck_assert_uint_eq(pq5_path_expected_fragments(&path, fresh(A), SAMPLE_QUESTION), 3);
}

START_TEST(arrf_pauses_after_two_setbacks_unless_tcp_fails_too)
{
    pq5_path_arrf_setback(&path, NOW);
    ck_assert(pq5_path_offers_arrf(&path, NOW));
    pq5_path_arrf_setback(&path, NOW);
    ck_assert(!pq5_path_offers_arrf(&path, NOW) && pq5_path_offers_arrf(&path, NOW + 30));
    pq5_path_tcp_failed(&path);
    ck_assert(pq5_path_offers_arrf(&path, NOW));
}

static bool holds(pq5_path_table *table, uint64_t key, int64_t now)
{
    bool found = pq5_path_table_find(table, key, now) != NULL;
    if (found)
        pq5_path_table_unlock(table);
    return found;
}

START_TEST(a_full_set_drops_the_path_that_expires_first)
{
    pq5_path_table *table = pq5_path_table_create();
    uint64_t same_set = 2ULL * PQ5_PATH_SETS;
    for (unsigned i = 0; i <= PQ5_PATH_WAYS; i++) {
        pq5_path *claimed = pq5_path_table_claim(table, i * same_set, NOW, NOW + 10 + i);
        ck_assert(!claimed->tcp.failed);
        pq5_path_tcp_failed(claimed);
        pq5_path_table_unlock(table);
    }
    ck_assert(!holds(table, 0, NOW) && holds(table, same_set, NOW + 10));
    ck_assert(!holds(table, same_set, NOW + 11) && holds(table, 2 * same_set, NOW + 11));
    pq5_path_table_destroy(table);
}

Suite *pq5_test_suite(void)
{
    TCase *cases = tcase_create("path");
    tcase_add_checked_fixture(cases, set_up, NULL);
    tcase_add_test(cases, optional_records_and_the_key_sets_signature_say_little);
    tcase_add_test(cases, one_oversized_signature_speaks_for_every_type);
    tcase_add_test(cases, one_large_answer_speaks_only_for_its_question);
    tcase_add_test(cases, mixed_traffic_soon_stops_sending_small_answers_to_tcp);
    tcase_add_test(cases, failed_or_slow_tcp_is_not_guessed);
    tcase_add_test(cases, a_guess_that_times_out_is_not_soon_repeated);
    tcase_add_test(cases, after_a_stall_each_question_gets_one_brief_attempt);
    tcase_add_test(cases, a_server_known_to_be_slow_always_gets_its_time);
    tcase_add_test(cases, the_number_of_requests_follows_the_largest_recent_answer);
    tcase_add_test(cases, arrf_pauses_after_two_setbacks_unless_tcp_fails_too);
    tcase_add_test(cases, a_full_set_drops_the_path_that_expires_first);
    Suite *suite = suite_create("path");
    suite_add_tcase(suite, cases);
    return suite;
}

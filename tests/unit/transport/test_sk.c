/* SK-DNSSEC's codec and ticket cache. The system tests compare the codec with one in Python. */
#include "tests/unit/support/support.h"
#include "transport/sk/ticket_cache.h"
#include "transport/sk/wire.h"

#define NAME(literal) pq5_bytes_of(literal, sizeof(literal))
#define EXPIRY 2000000000

#define PARENT "\4test"
#define CHILD "\1a" PARENT
#define QUESTION "\3www" CHILD "\0\0\1\0\1"
#define NAME_OFFSET PQ5_HEADER_SIZE

/* a.test. NS ns.a.test., and an OPT record. */
static const char referral[] =
    "\0\0\x80\0\0\1\0\0\0\1\0\1" QUESTION "\xc0\x10\0\2\0\1\0\0\0\x3c\0\5\2ns\xc0\x10"
    "\0\0\x29\4\0\0\0\0\0\0\0";

static const pq5_sk_master master = {.id = 7, .key = {{1, 2, 3}}};
static const pq5_bytes question = {(const uint8_t *)QUESTION, sizeof QUESTION - 1};

static pq5_sk_exchange exchange;
static uint8_t option_storage[PQ5_SK_OPTION_MAX_SIZE], reply_storage[512];
static pq5_packet option;

static void ask(void)
{
    option = (pq5_packet){.data = option_storage, .capacity = sizeof option_storage};
    ck_assert(pq5_sk_issue(&master, NAME(PARENT), EXPIRY, &exchange.credential));
    ck_assert(pq5_sk_write_query(&exchange, NAME(PARENT), question, &option));
}

static bool server_accepts(pq5_bytes asked)
{
    pq5_sk_query query;
    pq5_sk_exchange opened;
    return pq5_sk_parse_query(pq5_packet_bytes(&option), &query) &&
           pq5_sk_open_query(&query, &master, asked, &opened);
}

static pq5_bytes refer(pq5_bytes child, uint32_t expiry, pq5_sk_grant *grant)
{
    pq5_packet reply = {.data = reply_storage, .capacity = sizeof reply_storage};
    pq5_packet_put(&reply, pq5_bytes_of(referral, sizeof referral - 1));
    grant->zone = child;
    ck_assert(pq5_sk_issue(&master, child, expiry, &grant->credential));
    ck_assert(pq5_sk_seal_reply(&exchange, grant, &reply));
    return pq5_packet_bytes(&reply);
}

START_TEST(every_bit_of_a_query_option_counts)
{
    ck_assert(server_accepts(question));
    ck_assert(!server_accepts(NAME("\3ftp" CHILD "\0\0\1\0")));
    for (size_t bit = 0; bit < 8 * option.size; bit++) {
        option.data[bit / 8] ^= 1U << bit % 8;
        ck_assert_msg(!server_accepts(question), "bit %zu", bit);
        option.data[bit / 8] ^= 1U << bit % 8;
    }
}
END_TEST

START_TEST(a_query_option_of_another_size_or_version_is_not_read)
{
    pq5_sk_query query;
    for (size_t size = 0; size <= option.size + 1; size++)
        ck_assert(pq5_sk_parse_query(pq5_bytes_of(option.data, size), &query) ==
                  (size == option.size));
    option.data[0]++;
    ck_assert(!pq5_sk_parse_query(pq5_packet_bytes(&option), &query));
}
END_TEST

START_TEST(every_bit_of_a_reply_counts_but_its_id_and_letter_case)
{
    pq5_sk_grant given;
    pq5_sk_grant taken;
    pq5_bytes reply = refer(NAME(CHILD), EXPIRY, &given);
    ck_assert_int_eq(pq5_sk_open_reply(&exchange, reply, &taken), PQ5_SK_AUTHENTIC);
    ck_assert_mem_eq(&taken.credential, &given.credential, sizeof given.credential);
    for (size_t bit = 0; bit < 8 * reply.size; bit++) {
        size_t at = bit / 8;
        bool is_case = at < NAME_OFFSET + question.size && at > NAME_OFFSET && bit % 8 == 5 &&
                       reply.data[at] >= 'a';
        reply_storage[at] ^= 1U << bit % 8;
        bool accepted = pq5_sk_open_reply(&exchange, reply, &taken) == PQ5_SK_AUTHENTIC;
        ck_assert_msg(accepted == (at < 2 || is_case), "bit %zu", bit);
        reply_storage[at] ^= 1U << bit % 8;
    }
    for (size_t size = 0; size <= reply.size + 1; size++)
        ck_assert((pq5_sk_open_reply(&exchange, pq5_bytes_of(reply.data, size), &taken) ==
                   PQ5_SK_AUTHENTIC) == (size == reply.size));
}
END_TEST

START_TEST(a_grant_is_for_the_cut_and_expires_with_its_parent)
{
    pq5_sk_grant grant;
    pq5_bytes reply = refer(NAME("\1b" PARENT), EXPIRY, &grant);
    ck_assert_int_eq(pq5_sk_open_reply(&exchange, reply, &grant), PQ5_SK_BAD_GRANT);
    reply = refer(NAME(CHILD), EXPIRY + 1, &grant);
    ck_assert_int_eq(pq5_sk_open_reply(&exchange, reply, &grant), PQ5_SK_BAD_GRANT);
}
END_TEST

START_TEST(the_cache_is_bounded_and_forgets_at_expiry)
{
    pq5_sk_ticket_cache *cache = pq5_sk_ticket_cache_create(0);
    pq5_sk_link link = {.expiry = 100};
    pq5_sk_ticket_cache_put(cache, NAME(PARENT), &link);
    for (uint8_t label = 0; label < 60; label++) {
        pq5_sk_ticket_cache_put(cache, pq5_bytes_of((uint8_t[]){1, label, 0}, 3), &link);
        ck_assert(pq5_sk_ticket_cache_get(cache, NAME("\4TEST"), 99, &link));
    }
    ck_assert(!pq5_sk_ticket_cache_get(cache, NAME("\1\1"), 99, &link));
    ck_assert(!pq5_sk_ticket_cache_get(cache, NAME(PARENT), 100, &link));
    ck_assert_uint_lt(pq5_lru_memory(cache), 1024);
    pq5_lru_destroy(cache);
}
END_TEST

Suite *pq5_test_suite(void)
{
    Suite *suite = suite_create("sk");
    TCase *tests = tcase_create("sk");
    tcase_add_checked_fixture(tests, ask, NULL);
    tcase_add_test(tests, every_bit_of_a_query_option_counts);
    tcase_add_test(tests, a_query_option_of_another_size_or_version_is_not_read);
    tcase_add_test(tests, every_bit_of_a_reply_counts_but_its_id_and_letter_case);
    tcase_add_test(tests, a_grant_is_for_the_cut_and_expires_with_its_parent);
    tcase_add_test(tests, the_cache_is_bounded_and_forgets_at_expiry);
    suite_add_tcase(suite, tests);
    return suite;
}

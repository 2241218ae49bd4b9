/* The server's cookies, and the limits of its memory of answers. */
#include <netinet/in.h>

#include "authority/arrf/answer_cache.h"
#include "authority/arrf/cookie.h"
#include "tests/unit/support/support.h"

#define NOW 1000
#define LIMIT 100000

static struct sockaddr_storage client(sa_family_t family, uint8_t host, in_port_t port)
{
    struct sockaddr_storage storage = {0};
    struct sockaddr_in v4 = {AF_INET, port, {host}, {0}};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = port};
    v6.sin6_addr.s6_addr[15] = host;
    if (family == AF_INET)
        memcpy(&storage, &v4, sizeof v4);
    else
        memcpy(&storage, &v6, sizeof v6);
    return storage;
}

START_TEST(a_cookie_is_for_one_address_one_secret_and_one_hour)
{
    sa_family_t family = _i ? AF_INET6 : AF_INET;
    pq5_cookie_secret secret = {{1}}, other_secret = {{2}};
    struct sockaddr_storage first = client(family, 1, 1), other_port = client(family, 1, 2),
                            other_host = client(family, 2, 1);
    pq5_arrf_cookie cookie = pq5_cookie_issue(&secret, &first, NOW);
    ck_assert(pq5_cookie_is_valid(&secret, &other_port, NOW + 3599, &cookie));
    ck_assert(!pq5_cookie_is_valid(&secret, &first, NOW + 3601, &cookie));
    ck_assert(!pq5_cookie_is_valid(&secret, &other_host, NOW, &cookie));
    ck_assert(!pq5_cookie_is_valid(&other_secret, &first, NOW, &cookie));
    for (size_t i = 0; i < sizeof cookie.bytes; i++) {
        pq5_arrf_cookie altered = cookie;
        altered.bytes[i] ^= 1;
        ck_assert(!pq5_cookie_is_valid(&secret, &first, NOW + 1, &altered));
    }
}

static void add(pq5_answer_cache *cache, uint8_t key, size_t size)
{
    static const uint8_t answer[PQ5_MESSAGE_MAX_SIZE];
    pq5_answer_cache_add(cache, &(pq5_transfer_key){{key}},
                         &(pq5_arrf_fragmenter){.answer = pq5_bytes_of(answer, size)}, NOW);
}

static size_t size_of(pq5_answer_cache *cache, uint8_t key, uint32_t now)
{
    const pq5_arrf_fragmenter *found =
        pq5_answer_cache_find(cache, &(pq5_transfer_key){{key}}, now);
    return found ? found->answer.size : 0;
}

START_TEST(the_cache_keeps_its_limit_and_the_transfers_in_progress)
{
    pq5_answer_cache *cache = pq5_answer_cache_create(LIMIT);
    for (int key = 0; key < 200; key++) {
        add(cache, (uint8_t)key, 20000);
        ck_assert_uint_le(pq5_answer_cache_bytes(cache), LIMIT);
        ck_assert_uint_eq(size_of(cache, 0, NOW), 20000);
    }
    ck_assert_uint_eq(size_of(cache, 1, NOW), 0);
    pq5_answer_cache_destroy(cache);
}

START_TEST(the_first_answer_stays_while_it_is_used_but_not_for_ever)
{
    pq5_answer_cache *cache = pq5_answer_cache_create(LIMIT);
    add(cache, 1, 100);
    add(cache, 1, 200);
    add(cache, 2, 100);
    for (uint32_t age = 0; age <= PQ5_ANSWER_MAX_SECONDS; age++)
        ck_assert_uint_eq(size_of(cache, 1, NOW + age), 100);
    ck_assert_uint_eq(size_of(cache, 1, NOW + PQ5_ANSWER_MAX_SECONDS + 1), 0);
    ck_assert_uint_eq(size_of(cache, 2, NOW + PQ5_ANSWER_IDLE_SECONDS + 1), 0);
    ck_assert_uint_eq(pq5_answer_cache_bytes(cache), 0);
    pq5_answer_cache_destroy(cache);
}

Suite *pq5_test_suite(void)
{
    TCase *cases = tcase_create("server");
    tcase_add_loop_test(cases, a_cookie_is_for_one_address_one_secret_and_one_hour, 0, 2);
    tcase_add_test(cases, the_cache_keeps_its_limit_and_the_transfers_in_progress);
    tcase_add_test(cases, the_first_answer_stays_while_it_is_used_but_not_for_ever);
    Suite *suite = suite_create("arrf_server");
    suite_add_tcase(suite, cases);
    return suite;
}

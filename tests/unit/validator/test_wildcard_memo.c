#include "tests/unit/support/support.h"
#include "validator/core/wildcard_memo.h"

#define TEXT(literal) pq5_bytes_of(literal, sizeof(literal) - 1)
#define HEADER "eighteen bytes ..."
#define DATA HEADER "\1a\0\1*\1a\0rest"

static pq5_lru_key identify(const char *scheme, pq5_bytes key, pq5_bytes data, pq5_bytes signature)
{
    pq5_lru_key id;
    ck_assert(pq5_wildcard_memo_identify(pq5_scheme_by_name(scheme), key, data, signature, &id));
    return id;
}

START_TEST(only_the_same_scheme_key_data_and_signature_are_remembered)
{
    pq5_lru_key id = identify("rsasha256", TEXT("key"), TEXT(DATA), TEXT("sig"));
    ck_assert(!pq5_wildcard_memo_has(&id));
    pq5_wildcard_memo_add(&id);
    ck_assert(pq5_wildcard_memo_has(&id));
    const pq5_lru_key others[] = {identify("rsasha512", TEXT("key"), TEXT(DATA), TEXT("sig")),
                                  identify("rsasha256", TEXT("kez"), TEXT(DATA), TEXT("sig")),
                                  identify("rsasha256", TEXT("key"), TEXT(DATA "."), TEXT("sig")),
                                  identify("rsasha256", TEXT("key"), TEXT(DATA), TEXT("sih")),
                                  identify("rsasha256", TEXT("keys"), TEXT(DATA), TEXT("ig"))};
    for (size_t i = 0; i < PQ5_COUNT_OF(others); i++)
        ck_assert(!pq5_wildcard_memo_has(&others[i]));
}

START_TEST(other_data_is_left_alone)
{
    const pq5_bytes others[] = {TEXT(HEADER "\1a\0\1b\1a\0"), TEXT(HEADER "\1a\0\2**\1a\0"),
                                TEXT(HEADER "\1*\0\1b\1*\0"), TEXT(HEADER "\1a\0\1"), TEXT("\1*")};
    pq5_lru_key id;
    for (size_t i = 0; i < PQ5_COUNT_OF(others); i++)
        ck_assert(
            !pq5_wildcard_memo_identify(pq5_scheme_at(0), TEXT(""), others[i], TEXT(""), &id));
}

Suite *pq5_test_suite(void)
{
    TCase *tests = tcase_create("memo");
    tcase_add_test(tests, only_the_same_scheme_key_data_and_signature_are_remembered);
    tcase_add_test(tests, other_data_is_left_alone);
    Suite *suite = suite_create("wildcard memo");
    suite_add_tcase(suite, tests);
    return suite;
}

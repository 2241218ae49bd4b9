/* Names, numbers and bitmaps of zone files, against the examples of the RFCs. */
#include "authority/base/text.h"
#include "authority/chain/chain.h"
#include "authority/zone/bitmap.h"
#include "authority/zonefile/generate.h"
#include "tests/unit/support/support.h"

static pq5_name name_of(const char *text)
{
    pq5_name name;
    pq5_name_from_argument(&name, text);
    return name;
}

START_TEST(names_sort_as_in_rfc_4034_section_6_1)
{
    static const char *const sorted[] = {
        "example",   "a.example",       "yljkjljk.a.example", "Z.a.example",     "zABC.a.EXAMPLE",
        "z.example", "\\001.z.example", "*.z.example",        "\\200.z.example",
    };
    for (size_t i = 0; i < PQ5_COUNT_OF(sorted); i++) {
        for (size_t j = 0; j < PQ5_COUNT_OF(sorted); j++) {
            pq5_name a = name_of(sorted[i]);
            pq5_name b = name_of(sorted[j]);
            int order = pq5_name_compare(pq5_name_bytes(&a), pq5_name_bytes(&b));
            ck_assert_int_eq((order > 0) - (order < 0), (i > j) - (i < j));
        }
    }
}
END_TEST

START_TEST(a_name_has_at_most_255_octets)
{
    char text[256];
    memset(text, 'x', sizeof text);
    text[63] = text[127] = text[191] = '.';
    pq5_name name;
    text[254] = 0;
    ck_assert_ptr_nonnull(pq5_name_parse(&name, text, PQ5_ROOT_NAME));
    text[253] = 0;
    ck_assert_ptr_null(pq5_name_parse(&name, text, PQ5_ROOT_NAME));
    ck_assert_uint_eq(name.size, 255);
    ck_assert(!pq5_name_wildcard(&name, pq5_name_bytes(&name)));
}
END_TEST

START_TEST(bitmap_of_rfc_4034_section_4_3)
{
    uint16_t types[] = {1234, LDNS_RR_TYPE_NSEC, LDNS_RR_TYPE_A, LDNS_RR_TYPE_RRSIG,
                        LDNS_RR_TYPE_MX};
    pq5_buffer bitmap = {0};
    pq5_buffer text = {0};
    pq5_bitmap_write(&bitmap, types, PQ5_COUNT_OF(types));
    ck_assert(
        pq5_bytes_equal(pq5_buffer_bytes(&bitmap),
                        pq5_test_hex("0006400100000003041b000000000000000000000000000000000000"
                                     "000000000000000020")));
    ck_assert(pq5_bitmap_print(&text, pq5_buffer_bytes(&bitmap), PQ5_SYNTAX_NAMED));
    ck_assert_str_eq(pq5_buffer_text(&text), " A MX RRSIG NSEC TYPE1234");
    pq5_buffer_free(&bitmap);
    pq5_buffer_free(&text);
}
END_TEST

START_TEST(nsec3_hash_of_rfc_5155_appendix_a)
{
    pq5_chain_parameters parameters = {
        .type = LDNS_RR_TYPE_NSEC3, .iterations = 12, .salt = pq5_test_hex("aabbccdd")};
    pq5_name apex = name_of("example");
    uint8_t hash[PQ5_VRF_HASH_SIZE];
    pq5_name owner;
    ck_assert(pq5_chain_hash(&parameters, pq5_name_bytes(&apex), hash));
    ck_assert(
        pq5_hashed_owner(&owner, pq5_bytes_of(hash, PQ5_NSEC3_HASH_SIZE), pq5_name_bytes(&apex)));
    char text[PQ5_DNAME_TEXT_SIZE];
    ck_assert_str_eq(pq5_dname_text(pq5_name_bytes(&owner), text),
                     "0p9mhaveqvm6t7vbl5lop2u3t2rp3tom.example.");
}
END_TEST

START_TEST(numbers_and_dates_never_wrap)
{
    uint32_t value;
    ck_assert(pq5_parse_duration("1w2D3h4m5", &value));
    ck_assert_uint_eq(value, 788645);
    ck_assert(pq5_parse_time("21060207062815", &value));
    ck_assert_uint_eq(value, UINT32_MAX);
    static const char *const durations[] = {"", "h", "-1", "1y", "4294967296", "7102w", "1.5h"};
    for (size_t i = 0; i < PQ5_COUNT_OF(durations); i++)
        ck_assert_msg(!pq5_parse_duration(durations[i], &value), "%s", durations[i]);
    static const char *const times[] = {"20230229000000", "21060207062816", "19691231235959",
                                        "2023010100000x"};
    for (size_t i = 0; i < PQ5_COUNT_OF(times); i++)
        ck_assert_msg(!pq5_parse_time(times[i], &value), "%s", times[i]);
}
END_TEST

START_TEST(generate_substitutes_or_refuses)
{
    static const struct {
        const char *token, *line;
    } cases[] = {
        {"a$-$", "a26-26 "},  {"${0,4,X}", "001A "}, {"${+1,0,o}", "33 "}, {"${-26}", "0 "},
        {"$$\\$", "$\\$ "},   {"\"1 $\"", "1 26 "},  {"${-27}", "-1 "},    {"${0,128}", NULL},
        {"${0,1,n}", "a.1 "}, {"${0", NULL},         {"${0,1,", NULL},
    };
    pq5_buffer line = {0};
    for (size_t i = 0; i < PQ5_COUNT_OF(cases); i++) {
        bool made = pq5_generate_line(&line, (pq5_tokens){cases[i].token, 1}, 26);
        ck_assert_pstr_eq(made ? pq5_buffer_text(&line) : NULL, cases[i].line);
    }
    pq5_buffer_free(&line);
}
END_TEST

Suite *pq5_test_suite(void)
{
    Suite *suite = suite_create("zone text");
    TCase *tests = tcase_create("all");
    tcase_add_test(tests, names_sort_as_in_rfc_4034_section_6_1);
    tcase_add_test(tests, a_name_has_at_most_255_octets);
    tcase_add_test(tests, bitmap_of_rfc_4034_section_4_3);
    tcase_add_test(tests, nsec3_hash_of_rfc_5155_appendix_a);
    tcase_add_test(tests, numbers_and_dates_never_wrap);
    tcase_add_test(tests, generate_substitutes_or_refuses);
    suite_add_tcase(suite, tests);
    return suite;
}

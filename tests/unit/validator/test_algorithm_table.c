#include "tests/unit/support/support.h"
#include "validator/core/algorithm_table.h"

/* Such as "17=falcon512 18=dilithium2 ". */
static const char *rows_of(const pq5_algorithm_map *map)
{
    static char text[1024];
    size_t used = 0;
    text[0] = '\0';
    for (unsigned number = 0; number <= UINT8_MAX; number++)
        if (map->schemes[number])
            used += (size_t)snprintf(text + used, sizeof text - used, "%u=%s ", number,
                                     map->schemes[number]->name);
    return text;
}

START_TEST(only_iana_numbers_are_on_by_default)
{
    ck_assert_str_eq(rows_of(&pq5_algorithms()->map),
                     "5=rsasha1 7=rsasha1-nsec3-sha1 8=rsasha256 10=rsasha512 13=ecdsap256sha256 "
                     "14=ecdsap384sha384 15=ed25519 16=ed448 18=mldsa44 ");
    ck_assert_int_eq(pq5_algorithms()->states[13], PQ5_ROW_DEFAULT);
    ck_assert_int_eq(pq5_algorithms()->states[18], PQ5_ROW_ON);
    ck_assert(!pq5_nsec5_enabled());
}
END_TEST

static const struct {
    const char *name, *rows;
} presets[] = {
    {"pq5", "160=falcon512 161=falcon1024 162=dilithium2 163=dilithium3 164=dilithium5 165=mldsa65 "
            "166=mldsa87 167=sphincs-sha2-128s 168=sphincs-sha2-128f 169=sphincs-sha2-192s "
            "170=slhdsa-sha2-128s 171=falcon512 172=falcon1024 173=dilithium2 174=dilithium3 "
            "175=dilithium5 176=mldsa65 "},
    {"OQS-BIND", "17=falcon512 18=dilithium2 19=sphincs-sha2-128s "},
    {"sidn", "251=falcon512 "},
    {"pq", ""},
    {"", ""},
};

START_TEST(presets_have_their_published_numbers)
{
    pq5_algorithm_map map = {0};
    ck_assert_int_eq(pq5_algorithm_map_add_preset(&map, presets[_i].name), *presets[_i].rows != 0);
    ck_assert_str_eq(rows_of(&map), presets[_i].rows);
}
END_TEST

START_TEST(aliases_have_their_published_numbers)
{
    pq5_algorithm_map map = {0};
    pq5_algorithm_map_add_nsec5_aliases(&map);
    ck_assert_str_eq(rows_of(&map),
                     "180=rsasha256 181=ecdsap256sha256 182=ed25519 183=mldsa44 184=falcon512 ");
}
END_TEST

static const struct {
    const char *text;
    uint8_t number; /* zero where the text is refused */
} numbers[] = {
    {"1", 1},   {"255", 255}, {"018", 18}, {"MLDSA44", 18}, {"ed25519", 15},
    {"0", 0},   {"256", 0},   {"274", 0},  {"-18", 0},      {"18446744073709551634", 0},
    {"18x", 0}, {"0x12", 0},  {"", 0},     {"MLDSA", 0},    {"falcon512", 0},
};

START_TEST(numbers_are_decimal_or_mnemonics)
{
    uint8_t number = 0;
    ck_assert_int_eq(pq5_algorithm_parse_number(numbers[_i].text, &number),
                     numbers[_i].number != 0);
    ck_assert_uint_eq(number, numbers[_i].number);
}
END_TEST

START_TEST(a_row_can_be_moved)
{
    const pq5_scheme *p256 = pq5_scheme_by_name("ecdsap256sha256");
    pq5_algorithm_table table;
    pq5_algorithm_table_init(&table);
    pq5_algorithm_table_set(&table, 13, NULL);
    pq5_algorithm_table_set(&table, 200, p256);
    ck_assert_ptr_null(pq5_algorithm_table_scheme(&table, 13));
    ck_assert_ptr_eq(pq5_algorithm_table_scheme(&table, 200), p256);
}
END_TEST

START_TEST(a_table_in_use_is_not_replaced)
{
    pq5_algorithm_table first, second;
    pq5_algorithm_table_init(&first);
    pq5_algorithm_table_set(&first, 18, NULL);
    second = first;
    second.nsec5 = true;

    ck_assert(pq5_algorithms_acquire(&first));
    ck_assert(pq5_algorithms_acquire(&first));
    pq5_algorithms_release();
    ck_assert(!pq5_algorithms_acquire(&second));
    ck_assert(!pq5_nsec5_enabled());
    ck_assert_ptr_null(pq5_algorithm_table_scheme(pq5_algorithms(), 18));

    pq5_algorithms_release();
    ck_assert(pq5_algorithms_acquire(&second));
    ck_assert(pq5_nsec5_enabled());
    pq5_algorithms_release();
}
END_TEST

Suite *pq5_test_suite(void)
{
    Suite *suite = suite_create("algorithm table");
    TCase *tests = tcase_create("rows");
    tcase_add_test(tests, only_iana_numbers_are_on_by_default);
    tcase_add_loop_test(tests, presets_have_their_published_numbers, 0, PQ5_COUNT_OF(presets));
    tcase_add_test(tests, aliases_have_their_published_numbers);
    tcase_add_loop_test(tests, numbers_are_decimal_or_mnemonics, 0, PQ5_COUNT_OF(numbers));
    tcase_add_test(tests, a_row_can_be_moved);
    tcase_add_test(tests, a_table_in_use_is_not_replaced);
    suite_add_tcase(suite, tests);
    return suite;
}

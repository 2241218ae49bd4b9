/* The server's query parser and response writer. */
#include "authority/serve/response.h"
#include "tests/unit/support/support.h"

#define HEADER(additional) "123401000001000000000" additional
#define QUESTION                                                                                   \
    "01570174000001"                                                                               \
    "0001" /* W.t. A IN */
#define OPT "00002904d0000080000000"

static const struct {
    const char *hex;
    unsigned error;
    bool has_edns;
} queries[] = {
    {HEADER("000") QUESTION, 0, false},
    {HEADER("001") QUESTION OPT, 0, true},
    {HEADER("000") QUESTION "00", LDNS_RCODE_FORMERR, false},
    {HEADER("001") QUESTION, LDNS_RCODE_FORMERR, false},
    {HEADER("002") QUESTION OPT OPT, LDNS_RCODE_FORMERR, true},
    {HEADER("001") QUESTION "0178" OPT, LDNS_RCODE_FORMERR, true},
    {HEADER("001") QUESTION "00002904d0000080000004000a0001", LDNS_RCODE_FORMERR, true},
    {HEADER("001") QUESTION "00002904d0000180000000", PQ5_QUERY_BADVERS, true},
    {"123401000001000100000000" QUESTION OPT, LDNS_RCODE_FORMERR, false},
    {"123428000001000000000000" QUESTION, LDNS_RCODE_NOTIMPL, false},
};

START_TEST(query_earns_its_error)
{
    pq5_query query;
    ck_assert(pq5_query_parse(pq5_test_hex(queries[_i].hex), &query));
    ck_assert_uint_eq(query.error, queries[_i].error);
    ck_assert_int_eq(query.has_edns, queries[_i].has_edns);
}
END_TEST

static pq5_query query;
static pq5_response response;
static uint8_t storage[PQ5_MESSAGE_MAX_SIZE];

static void start(size_t capacity)
{
    pq5_bytes message = pq5_test_hex(HEADER("001") QUESTION OPT);
    ck_assert(pq5_query_parse(message, &query));
    pq5_response_start(&response, (pq5_packet){.data = storage, .capacity = capacity}, message,
                       &query);
}

static pq5_record record_of(const char *owner, uint16_t type, const char *rdata)
{
    return pq5_record_of(pq5_test_hex(owner), type, 1, pq5_test_hex(rdata));
}

START_TEST(names_are_compressed_but_not_in_newer_types)
{
    start(512);
    pq5_record cname = record_of("0177017400", LDNS_RR_TYPE_CNAME, "0178017400");
    pq5_record dname = record_of("0178017400", LDNS_RR_TYPE_DNAME, "017400");
    pq5_response_add(&response, &cname);
    pq5_response_add(&response, &dname);
    ck_assert(pq5_bytes_equal(pq5_response_finish(&response),
                              pq5_test_hex("123481000001000200000001" QUESTION
                                           "c00c000500010000000100040178c00e"
                                           "c02100270001000000010003017400" OPT)));
}
END_TEST

START_TEST(names_beyond_a_pointers_reach_are_written_again)
{
    static const uint8_t filler[0x4000];
    start(sizeof storage);
    pq5_record large = pq5_record_of(query.name, 4711, 1, pq5_bytes_of(filler, sizeof filler));
    pq5_record late = record_of("0178017400", 4711, "00");
    pq5_response_add(&response, &large);
    size_t sizes[] = {response.packet.size, 0};
    pq5_response_add(&response, &late);
    sizes[1] = response.packet.size;
    pq5_response_add(&response, &late);
    ck_assert_uint_eq(response.packet.size - sizes[1], sizes[1] - sizes[0]);
}
END_TEST

START_TEST(an_offer_that_does_not_fit_leaves_no_trace)
{
    static const uint8_t filler[470];
    start(512);
    pq5_record small = record_of("0178017400", 4711, "00");
    pq5_record both[] = {small,
                         pq5_record_of(query.name, 4711, 1, pq5_bytes_of(filler, sizeof filler))};
    pq5_bytes owner = pq5_record_owner(&small);
    ck_assert(!pq5_response_offer_rrset(&response, owner, (pq5_rrset){both, .count = 2}));
    ck_assert(pq5_response_offer_rrset(&response, owner, (pq5_rrset){both, .count = 1}));
    ck_assert(pq5_bytes_equal(
        pq5_response_finish(&response),
        pq5_test_hex("123481000001000100000001" QUESTION "0178c00e1267000100000001000100" OPT)));
}
END_TEST

Suite *pq5_test_suite(void)
{
    Suite *suite = suite_create("server message");
    TCase *tests = tcase_create("all");
    tcase_add_loop_test(tests, query_earns_its_error, 0, PQ5_COUNT_OF(queries));
    tcase_add_test(tests, names_are_compressed_but_not_in_newer_types);
    tcase_add_test(tests, names_beyond_a_pointers_reach_are_written_again);
    tcase_add_test(tests, an_offer_that_does_not_fit_leaves_no_trace);
    suite_add_tcase(suite, tests);
    return suite;
}

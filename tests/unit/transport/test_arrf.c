/* ARRF's messages, and reassembly from them. */
#include "tests/unit/support/support.h"
#include "tests/unit/support/transport_samples.h"
#include "transport/arrf/reassembler.h"

#define ANY_BUDGET PQ5_MESSAGE_MAX_SIZE

static uint8_t query_storage[PQ5_ARRF_MAX_QUERY_SIZE], answer_storage[2][PQ5_MESSAGE_MAX_SIZE];
static pq5_packet query;
static pq5_arrf_fragmenter versions[2];
static pq5_arrf_reassembler reassembler;

static void prepare(size_t size, size_t limit)
{
    query = (pq5_packet){.data = query_storage, .capacity = sizeof query_storage};
    sample_query(&query, SAMPLE_QUESTION, (uint16_t)limit);
    for (uint16_t i = 0; i < 2; i++) {
        pq5_packet answer = {.data = answer_storage[i], .capacity = PQ5_MESSAGE_MAX_SIZE};
        sample_answer(&answer, pq5_packet_bytes(&query), size, i);
        versions[i] = pq5_arrf_cut(pq5_packet_bytes(&answer), SAMPLE_QUESTION, limit);
    }
    pq5_arrf_release(&reassembler);
    reassembler = (pq5_arrf_reassembler){.question = SAMPLE_QUESTION, .wanted = 1};
}

static void set_up(void)
{
    prepare(3000, SAMPLE_UDP_SIZE);
}

static void tear_down(void)
{
    pq5_arrf_release(&reassembler);
}

static pq5_bytes encode(pq5_arrf_reply reply)
{
    static uint8_t storage[2 * SAMPLE_UDP_SIZE];
    pq5_packet packet = {.data = storage, .capacity = sizeof storage};
    pq5_arrf_write_reply(&packet, pq5_packet_bytes(&query), SAMPLE_UDP_SIZE, &reply);
    ck_assert(!packet.overflow);
    return pq5_packet_bytes(&packet);
}

static pq5_arrf_progress feed(int version, uint16_t index)
{
    return pq5_arrf_receive(&reassembler, index,
                            encode(pq5_arrf_fragment(&versions[version], index)), ANY_BUDGET);
}

static int next_request(void)
{
    uint16_t index;
    return pq5_arrf_next_request(&reassembler, &index) ? index : -1;
}

START_TEST(a_request_is_as_documented)
{
    size_t plain_size = query.size;
    pq5_arrf_request request = {0x01020304, 0x0506, {{7, [11] = 8}}}, read;
    ck_assert(pq5_arrf_add_request(&query, &request));
    pq5_bytes option = pq5_bytes_from(pq5_packet_bytes(&query), plain_size);
    ck_assert(pq5_bytes_equal(option, pq5_test_hex("fece0013"
                                                   "01010203040506070000000000000000000008")));
    ck_assert(pq5_arrf_read_request(option, &read));
    ck_assert(read.transfer == request.transfer && read.index == request.index);
    option.size--;
    ck_assert(!pq5_arrf_read_request(option, &read));
    ck_assert(pq5_edns_remove_option(&query, PQ5_ARRF_OPTION));
    ck_assert_uint_eq(query.size, plain_size);
    ck_assert(pq5_message_is_well_formed(pq5_packet_bytes(&query)));
}

START_TEST(a_message_that_goes_on_after_opt_is_left_alone)
{
    sample_record(&query, PQ5_SECTION_ADDITIONAL, 250, 0, 20);
    ck_assert(!pq5_arrf_add_request(&query, &(pq5_arrf_request){0}));
    ck_assert(!pq5_edns_set_udp_size(&query, 4096));
}

START_TEST(the_longest_question_leaves_room_in_512_bytes)
{
    ck_assert_uint_ge(pq5_arrf_stride(512, pq5_bytes_of(NULL, 255 + 4)), PQ5_ARRF_MIN_STRIDE);
}

START_TEST(answers_of_every_size_survive)
{
    size_t limit = _i ? SAMPLE_UDP_SIZE : PQ5_PLAIN_UDP_SIZE, stride = limit - 89;
    size_t sizes[] = {limit + 1, 2 * stride - 1, 2 * stride, 2 * stride + 1, PQ5_MESSAGE_MAX_SIZE};
    for (size_t i = 0; i < PQ5_COUNT_OF(sizes); i++) {
        prepare(sizes[i], limit);
        ck_assert_uint_eq(versions[0].layout.stride, stride);
        ck_assert_uint_eq(encode(pq5_arrf_fragment(&versions[0], 0)).size, limit);
        pq5_arrf_progress progress = feed(0, 0);
        while (progress == PQ5_ARRF_INCOMPLETE)
            progress = feed(0, (uint16_t)next_request());
        ck_assert_int_eq(progress, PQ5_ARRF_COMPLETE);
        ck_assert(pq5_bytes_equal(pq5_arrf_answer(&reassembler), versions[0].answer));
    }
    prepare(limit, limit);
    ck_assert(versions[0].fits);
}

START_TEST(a_reply_cut_short_anywhere_is_refused)
{
    pq5_bytes whole = encode(pq5_arrf_fragment(&versions[0], 2));
    pq5_arrf_reply reply;
    for (size_t size = 0; size <= whole.size; size++)
        ck_assert(pq5_arrf_read_reply(pq5_bytes_of(whole.data, size), &reply) ==
                  (size == whole.size));
}

START_TEST(guessed_fragments_may_come_first_and_twice)
{
    reassembler.wanted = 4;
    for (int index = 1; index < 4; index++)
        ck_assert_int_eq(next_request(), index);
    uint16_t arrivals[] = {3, 2, 2, 1};
    for (size_t i = 0; i < PQ5_COUNT_OF(arrivals); i++)
        ck_assert_int_eq(feed(0, arrivals[i]), PQ5_ARRF_INCOMPLETE);
    ck_assert_int_eq(next_request(), -1);
    ck_assert_int_eq(feed(0, 0), PQ5_ARRF_COMPLETE);
}

START_TEST(only_the_map_says_what_the_answer_is)
{
    reassembler.wanted = 3;
    ck_assert_int_eq(feed(1, (uint16_t)next_request()), PQ5_ARRF_INCOMPLETE);
    ck_assert_int_eq(feed(1, (uint16_t)next_request()), PQ5_ARRF_INCOMPLETE);
    ck_assert_int_eq(feed(0, 0), PQ5_ARRF_INCOMPLETE);
    ck_assert_int_eq(feed(0, (uint16_t)next_request()), PQ5_ARRF_INCOMPLETE);
    ck_assert_int_eq(feed(0, (uint16_t)next_request()), PQ5_ARRF_COMPLETE);
    ck_assert(pq5_bytes_equal(pq5_arrf_answer(&reassembler), versions[0].answer));
}

START_TEST(a_changed_answer_is_noticed_at_once)
{
    feed(0, 0);
    ck_assert_int_eq(feed(1, 1), PQ5_ARRF_INCONSISTENT);
}

START_TEST(spliced_bytes_are_noticed_at_the_end)
{
    answer_storage[0][2000] ^= 1;
    feed(0, 0);
    ck_assert_int_eq(feed(0, 1), PQ5_ARRF_INCOMPLETE);
    ck_assert_int_eq(feed(0, 2), PQ5_ARRF_INCONSISTENT);
}

START_TEST(a_fragment_counts_only_for_the_request_that_it_answers)
{
    feed(0, 0);
    pq5_bytes second = encode(pq5_arrf_fragment(&versions[0], 2));
    ck_assert_int_eq(pq5_arrf_receive(&reassembler, 1, second, ANY_BUDGET), PQ5_ARRF_INCOMPLETE);
    query_storage[PQ5_HEADER_SIZE + 1] = 'x';
    ck_assert_int_eq(feed(0, 1), PQ5_ARRF_INCOMPLETE);
    ck_assert_uint_eq(reassembler.received, 1);
}

START_TEST(an_early_fragment_must_fit_the_buffer_of_the_first)
{
    reassembler.wanted = 9;
    feed(0, 1);
    static const uint8_t data[PQ5_PLAIN_UDP_SIZE];
    pq5_arrf_reply beyond = {.layout = {.size = 9000, .stride = sizeof data},
                             .index = 8,
                             .data = pq5_bytes_of(data, sizeof data)};
    memcpy(beyond.layout.digest, versions[0].layout.digest, PQ5_ARRF_DIGEST_SIZE);
    ck_assert_int_eq(pq5_arrf_receive(&reassembler, 8, encode(beyond), ANY_BUDGET),
                     PQ5_ARRF_INCOMPLETE);
    ck_assert_uint_eq(reassembler.received, 1);
    ck_assert_uint_eq(pq5_arrf_answer(&reassembler).size, 3000);
}

/* Only the first is sound. */
static const struct {
    uint16_t size, stride, index, data_size;
} fragments[] = {
    {3000, 1000, 2, 1000}, {3000, 1000, 2, 1001},
    {3000, 1000, 2, 999},  {3000, 1000, 4, 1000},
    {1000, 1000, 0, 1000}, {65535, PQ5_ARRF_MIN_STRIDE - 1, 513, PQ5_ARRF_MIN_STRIDE - 1},
};

START_TEST(a_fragment_must_lie_within_its_layout)
{
    pq5_arrf_reply reply = {.layout = {.size = fragments[_i].size, .stride = fragments[_i].stride},
                            .index = fragments[_i].index,
                            .data = pq5_bytes_of(answer_storage[0], fragments[_i].data_size)};
    ck_assert(pq5_arrf_read_reply(encode(reply), &reply) == (_i == 0));
}

/* Another name, TC, more records than there are, and a fragment in place of the answer. */
static const struct {
    size_t offset;
    uint8_t bytes[2];
} spoilers[] = {
    {PQ5_HEADER_SIZE + 1, {'x', 'x'}},
    {2, {0x82, 0}},
    {10, {0, 2}},
    {PQ5_HEADER_SIZE + 17 + 1, {PQ5_TYPE_RRFRAG >> 8, PQ5_TYPE_RRFRAG & 0xff}},
};

START_TEST(the_digest_alone_does_not_make_an_answer)
{
    memcpy(answer_storage[0] + spoilers[_i].offset, spoilers[_i].bytes, 2);
    versions[0] = pq5_arrf_cut(versions[0].answer, SAMPLE_QUESTION, SAMPLE_UDP_SIZE);
    feed(0, 0);
    feed(0, 1);
    ck_assert_int_eq(feed(0, 2), PQ5_ARRF_FAILED);
}

START_TEST(a_lost_fragment_is_asked_for_a_few_times)
{
    feed(0, 0);
    for (int tries = 1; tries <= PQ5_ARRF_MAX_TRIES; tries++) {
        ck_assert_int_eq(next_request(), 1);
        ck_assert_int_eq(pq5_arrf_lose(&reassembler, 1),
                         tries < PQ5_ARRF_MAX_TRIES ? PQ5_ARRF_INCOMPLETE : PQ5_ARRF_FAILED);
    }
}

START_TEST(a_refusal_brings_a_new_cookie)
{
    feed(0, 0);
    pq5_arrf_reply refusal = {.status = PQ5_ARRF_BAD_COOKIE, .cookie = {{42}}};
    ck_assert_int_eq(next_request(), 1);
    ck_assert_int_eq(pq5_arrf_receive(&reassembler, 1, encode(refusal), 0), PQ5_ARRF_INCOMPLETE);
    ck_assert_int_eq(reassembler.cookie.bytes[0], 42);
    ck_assert_int_eq(next_request(), 1);
}

START_TEST(nothing_is_allocated_past_the_budget)
{
    pq5_bytes map = encode(pq5_arrf_fragment(&versions[0], 0));
    ck_assert_int_eq(pq5_arrf_receive(&reassembler, 0, map, 2999), PQ5_ARRF_OVER_BUDGET);
    ck_assert_uint_eq(pq5_arrf_answer(&reassembler).size, 0);
}

Suite *pq5_test_suite(void)
{
    TCase *cases = tcase_create("arrf");
    tcase_add_checked_fixture(cases, set_up, tear_down);
    tcase_add_test(cases, a_request_is_as_documented);
    tcase_add_test(cases, a_message_that_goes_on_after_opt_is_left_alone);
    tcase_add_test(cases, the_longest_question_leaves_room_in_512_bytes);
    tcase_add_loop_test(cases, answers_of_every_size_survive, 0, 2);
    tcase_add_test(cases, a_reply_cut_short_anywhere_is_refused);
    tcase_add_test(cases, guessed_fragments_may_come_first_and_twice);
    tcase_add_test(cases, only_the_map_says_what_the_answer_is);
    tcase_add_test(cases, a_changed_answer_is_noticed_at_once);
    tcase_add_test(cases, spliced_bytes_are_noticed_at_the_end);
    tcase_add_test(cases, a_fragment_counts_only_for_the_request_that_it_answers);
    tcase_add_test(cases, an_early_fragment_must_fit_the_buffer_of_the_first);
    tcase_add_loop_test(cases, a_fragment_must_lie_within_its_layout, 0, PQ5_COUNT_OF(fragments));
    tcase_add_loop_test(cases, the_digest_alone_does_not_make_an_answer, 0, PQ5_COUNT_OF(spoilers));
    tcase_add_test(cases, a_lost_fragment_is_asked_for_a_few_times);
    tcase_add_test(cases, a_refusal_brings_a_new_cookie);
    tcase_add_test(cases, nothing_is_allocated_past_the_budget);
    Suite *suite = suite_create("arrf");
    suite_add_tcase(suite, cases);
    return suite;
}

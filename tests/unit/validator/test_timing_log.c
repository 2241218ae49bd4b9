#include "tests/unit/support/support.h"
#include "validator/timing/line_file.h"
#include "validator/timing/line_writer.h"
#include "validator/timing/record.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

START_TEST(longest_record_is_json_and_fits)
{
    uint8_t name[255];
    memset(name, 0xff, sizeof name);
    name[0] = name[64] = name[128] = 63;
    name[192] = 61;
    name[254] = 0;
    char reason[2000] = "\n\x80";
    memset(reason + 2, '"', sizeof reason - 3);
    pq5_work work = {INT64_MAX, INT64_MAX, INT64_MAX, UINT32_MAX, UINT32_MAX, .nsec5_denial = true};
    for (size_t i = 0; i < PQ5_MAX_LISTED_CHECKS; i++)
        work.checks[i] = (pq5_check){reason, INT64_MAX, .vrf = true, .key = PQ5_KEY_PREPARED};
    pq5_timing_record record = {
        .time = {1700000000, 5},
        .qname = {name, sizeof name},
        .zone = {name, sizeof name},
        .qtype = reason,
        .rcode = reason,
        .verdict = reason,
        .reason = reason,
        .algorithm = reason,
        .denial = reason,
        .work = &work,
        .lookup = {INT64_MAX, UINT32_MAX, UINT32_MAX},
    };
    char line[PQ5_TIMING_LINE_SIZE];
    pq5_bytes text = pq5_timing_line(&record, line);
    ck_assert_uint_eq(pq5_line_count(text), 1);
    json_t *object = json_loadb(line, text.size, 0, NULL);
    ck_assert_ptr_nonnull(object);
    ck_assert_uint_eq(strlen(pq5_test_json_text(object, "qname")), 250 * 4 + 4);
    ck_assert_uint_eq(strlen(pq5_test_json_text(object, "reason")), PQ5_TIMING_REASON_SIZE);
    ck_assert(json_integer_value(json_object_get(object, "validate_ns")) == INT64_MAX);
    ck_assert(json_is_null(json_object_get(object, "transport")));
    ck_assert_ptr_nonnull(memmem(line, text.size, "1700000000.000005,", 18));
    json_decref(object);

    record.qname = record.zone = pq5_bytes_of("", 1);
    text = pq5_timing_line(&record, line);
    ck_assert_uint_le(text.size, sizeof line);
    object = json_loadb(line, text.size, 0, NULL);
    size_t listed = json_array_size(json_object_get(object, "checks"));
    ck_assert(listed > 10 && listed < PQ5_MAX_LISTED_CHECKS);
    json_decref(object);
}
END_TEST

enum {
    THREADS = 4,
    LINES_EACH = 20000,
    LINE_SIZE = 100
};

static char path[] = "/tmp/pq5-lines-XXXXXX";
static _Atomic size_t dropped;
static pq5_line_writer *writer;

static void count_dropped(size_t lines)
{
    dropped += lines;
}

static void ignore_failure(const char *name, int error)
{
    (void)name;
    (void)error;
}

static void set_up(void)
{
    strcpy(path, "/tmp/pq5-lines-XXXXXX");
    close(mkstemp(path));
    dropped = 0;
    writer = pq5_line_writer_new(path, (pq5_line_writer_events){count_dropped, ignore_failure});
}

static void tear_down(void)
{
    unlink(path);
}

static void add_line(char letter)
{
    char line[LINE_SIZE];
    memset(line, letter, sizeof line);
    line[LINE_SIZE - 1] = '\n';
    pq5_line_writer_add(writer, pq5_bytes_of(line, sizeof line));
}

static void *add_lines(void *letter)
{
    for (int i = 0; i < LINES_EACH; i++)
        add_line(*(char *)letter);
    return NULL;
}

static void add_lines_from_threads(void)
{
    static char letters[THREADS] = {'a', 'b', 'c', 'd'};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, add_lines, &letters[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static size_t count_whole_lines(FILE *file)
{
    size_t count = 0;
    size_t broken = 0;
    for (char line[2 * LINE_SIZE]; fgets(line, sizeof line, file); count++)
        broken += strspn(line, (char[]){line[0], 0}) != LINE_SIZE - 1;
    fclose(file);
    ck_assert_uint_eq(broken, 0);
    return count;
}

START_TEST(every_line_is_written_whole_or_counted)
{
    pq5_line_writer_open(writer);
    add_lines_from_threads();
    pq5_line_writer_free(writer);
    ck_assert_uint_eq(count_whole_lines(fopen(path, "r")) + dropped, THREADS * LINES_EACH);
}
END_TEST

START_TEST(blocked_pipe_blocks_nobody)
{
    ck_assert(unlink(path) == 0 && mkfifo(path, 0600) == 0);
    FILE *reader = fdopen(open(path, O_RDONLY | O_NONBLOCK), "r");
    pq5_line_writer_open(writer);
    add_lines_from_threads();
    pq5_line_writer_free(writer);
    ck_assert_uint_gt(dropped, 0);
    ck_assert_uint_eq(count_whole_lines(reader) + dropped, THREADS * LINES_EACH);
}
END_TEST

START_TEST(slow_reader_loses_nothing_and_may_leave)
{
    ck_assert(unlink(path) == 0 && mkfifo(path, 0600) == 0);
    int reader = open(path, O_RDONLY | O_NONBLOCK);
    pq5_line_writer_open(writer);
    for (int i = 0; i < 1000; i++)
        add_line('s');
    ck_assert(!pq5_line_writer_flush(writer));
    static char text[1000 * LINE_SIZE];
    ssize_t size = read(reader, text, sizeof text);
    ck_assert(pq5_line_writer_flush(writer));
    ck_assert_int_eq(size + read(reader, text, sizeof text), sizeof text);

    close(reader);
    add_line('s');
    pq5_line_writer_free(writer);
    ck_assert_uint_eq(dropped, 1);
}
END_TEST

static _Atomic bool writer_is_gone;

/* Often enough never to count as stalled. A megabyte takes it longer than the test may run. */
static void *read_a_trickle(void *reader)
{
    char page[PIPE_BUF];
    while (!writer_is_gone && read(*(int *)reader, page, sizeof page) != 0)
        usleep(300000);
    return NULL;
}

START_TEST(trickling_reader_does_not_hold_up_the_end)
{
    ck_assert(unlink(path) == 0 && mkfifo(path, 0600) == 0);
    int reader = open(path, O_RDONLY | O_NONBLOCK);
    pq5_line_writer_open(writer);
    for (int i = 0; i < (1 << 20) / LINE_SIZE; i++)
        add_line('t');
    pthread_t thread;
    pthread_create(&thread, NULL, read_a_trickle, &reader);
    pq5_line_writer_free(writer);
    writer_is_gone = true;
    pthread_join(thread, NULL);
    close(reader);
    ck_assert_uint_gt(dropped, (1 << 19) / LINE_SIZE);
}
END_TEST

Suite *pq5_test_suite(void)
{
    TCase *record = tcase_create("record");
    tcase_add_test(record, longest_record_is_json_and_fits);
    TCase *lines = tcase_create("writer");
    tcase_set_timeout(lines, 60);
    tcase_add_checked_fixture(lines, set_up, tear_down);
    tcase_add_test(lines, every_line_is_written_whole_or_counted);
    tcase_add_test(lines, blocked_pipe_blocks_nobody);
    tcase_add_test(lines, slow_reader_loses_nothing_and_may_leave);
    tcase_add_test(lines, trickling_reader_does_not_hold_up_the_end);
    Suite *suite = suite_create("timing log");
    suite_add_tcase(suite, record);
    suite_add_tcase(suite, lines);
    return suite;
}

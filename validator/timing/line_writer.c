#include "validator/timing/line_writer.h"

#include "validator/core/meter.h"
#include "validator/timing/line_file.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BATCH_SIZE = 48 << 10, /* less than a pipe holds */
    BACKLOG_SIZE = 1 << 20,
    PATIENCE_NS = 500000000,
    DRAIN_NS = 1000000000,
    DRAIN_PAUSE_US = 1000,
};

struct pq5_line_writer {
    char *path;
    pq5_line_writer_events events;

    pthread_mutex_t lock; /* guards the rest */
    int descriptor;
    bool failing;
    uint64_t stalled_since_ns; /* 0 unless the pipe took nothing at the last try */
    size_t size, added_since_write;
    uint8_t backlog[BACKLOG_SIZE];
};

static void report_failure(pq5_line_writer *writer, int error)
{
    if (!writer->failing)
        writer->events.failed(writer->path, error);
    writer->failing = true;
}

static bool reader_may_catch_up(pq5_line_writer *writer)
{
    uint64_t now_ns = pq5_clock_ns();
    if (!writer->stalled_since_ns)
        writer->stalled_since_ns = now_ns;
    return now_ns - writer->stalled_since_ns < PATIENCE_NS;
}

static bool write_backlog(pq5_line_writer *writer)
{
    if (writer->size == 0)
        return true;
    if (writer->descriptor < 0)
        writer->descriptor = pq5_line_file_open(writer->path);
    pq5_bytes lines = pq5_bytes_of(writer->backlog, writer->size);
    size_t written = writer->descriptor < 0 ? 0 : pq5_line_file_write(writer->descriptor, lines);
    int error = errno;
    pq5_bytes rest = pq5_bytes_from(lines, written);
    writer->size = writer->added_since_write = 0;
    if (written > 0)
        writer->stalled_since_ns = 0;

    if (rest.size == 0) {
        writer->failing = false;
    } else if (error == EAGAIN && reader_may_catch_up(writer)) {
        memmove(writer->backlog, rest.data, rest.size);
        writer->size = rest.size;
    } else {
        report_failure(writer, error);
        writer->events.dropped(pq5_line_count(rest));
    }
    return writer->size == 0;
}

pq5_line_writer *pq5_line_writer_new(const char *path, pq5_line_writer_events events)
{
    pq5_line_writer *writer = calloc(1, sizeof *writer);
    char *copy = strdup(path);
    if (!writer || !copy) {
        free(writer);
        free(copy);
        return NULL;
    }
    writer->path = copy;
    writer->events = events;
    writer->descriptor = -1;
    pthread_mutex_init(&writer->lock, NULL);
    return writer;
}

void pq5_line_writer_open(pq5_line_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    write_backlog(writer);
    /* The old one is closed last, or a pipe's reader would see its end. */
    int old = writer->descriptor;
    writer->descriptor = pq5_line_file_open(writer->path);
    writer->failing = false;
    if (writer->descriptor < 0)
        report_failure(writer, errno);
    if (old >= 0)
        close(old);
    pthread_mutex_unlock(&writer->lock);
}

void pq5_line_writer_add(pq5_line_writer *writer, pq5_bytes line)
{
    pthread_mutex_lock(&writer->lock);
    if (writer->size + line.size <= BACKLOG_SIZE) {
        memcpy(writer->backlog + writer->size, line.data, line.size);
        writer->size += line.size;
    } else {
        report_failure(writer, EAGAIN);
        writer->events.dropped(1);
    }
    writer->added_since_write += line.size;
    if (writer->added_since_write >= BATCH_SIZE)
        write_backlog(writer);
    pthread_mutex_unlock(&writer->lock);
}

bool pq5_line_writer_flush(pq5_line_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    bool done = write_backlog(writer);
    pthread_mutex_unlock(&writer->lock);
    return done;
}

void pq5_line_writer_free(pq5_line_writer *writer)
{
    if (!writer)
        return;
    uint64_t deadline_ns = pq5_clock_ns() + DRAIN_NS;
    while (!pq5_line_writer_flush(writer) && pq5_clock_ns() < deadline_ns)
        usleep(DRAIN_PAUSE_US);
    if (writer->size > 0) {
        report_failure(writer, EAGAIN);
        writer->events.dropped(pq5_line_count(pq5_bytes_of(writer->backlog, writer->size)));
    }
    if (writer->descriptor >= 0)
        close(writer->descriptor);
    pthread_mutex_destroy(&writer->lock);
    free(writer->path);
    free(writer);
}

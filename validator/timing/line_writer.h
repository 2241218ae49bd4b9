/* Gathers lines from many threads and appends them to one file in batches. It never waits for a
 * reader or for space: what cannot be written is dropped and reported.
 *
 * It has no thread of its own. In a process with one worker, a second thread alone makes the C
 * library and the kernel lock more, which costs as much as all the rest of the log. */
#ifndef PQ5_VALIDATOR_TIMING_LINE_WRITER_H
#define PQ5_VALIDATOR_TIMING_LINE_WRITER_H

#include "crypto/bytes.h"

typedef struct pq5_line_writer pq5_line_writer;

/* Called from any thread, with the writer locked. */
typedef struct {
    void (*dropped)(size_t lines);
    void (*failed)(const char *path, int error); /* once, until writing has worked again */
} pq5_line_writer_events;

/* Touches no file yet. NULL if memory ran out. */
pq5_line_writer *pq5_line_writer_new(const char *path, pq5_line_writer_events events);

/* Opens the path anew; lines added earlier still go to the old file. If opening fails, it is tried
 * again whenever there is something to write. */
void pq5_line_writer_open(pq5_line_writer *writer);

/* The line ends in a newline. It is written when a batch is full, or by the next flush. */
void pq5_line_writer_add(pq5_line_writer *writer, pq5_bytes line);

/* False if lines are left for a later flush, because a pipe is full for the moment. */
bool pq5_line_writer_flush(pq5_line_writer *writer);

/* Writes what is left. Only this waits for a pipe, and for a second at most. */
void pq5_line_writer_free(pq5_line_writer *writer);

#endif

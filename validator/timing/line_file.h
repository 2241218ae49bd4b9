/* Appends whole lines to a file or a pipe, and never leaves half of one. */
#ifndef PQ5_VALIDATOR_TIMING_LINE_FILE_H
#define PQ5_VALIDATOR_TIMING_LINE_FILE_H

#include "crypto/bytes.h"

/* A descriptor, or -1 and errno. Does not wait for a FIFO to get a reader. */
int pq5_line_file_open(const char *path);

/* The number of bytes written; errno says why if that is not all. Never waits for a pipe. No
 * line may be longer than PIPE_BUF. */
size_t pq5_line_file_write(int descriptor, pq5_bytes lines);

size_t pq5_line_count(pq5_bytes lines);

#endif

/* Writing files whole or not at all. Failures are reported here. */
#ifndef PQ5_AUTHORITY_BASE_OUTPUT_FILE_H
#define PQ5_AUTHORITY_BASE_OUTPUT_FILE_H

#include <stdio.h>
#include <sys/types.h>

#include "crypto/bytes.h"

/* Creates a file that must not exist yet. */
bool pq5_create_file(const char *path, pq5_bytes content, mode_t mode);

/* Replaces a file in one step when closed, keeping its owner and mode. A process has one such file
 * at a time. The path "-" is standard output, and devices and pipes are written in place. */
typedef struct {
    const char *path;
    char *target, *temporary;
    FILE *stream;
    bool nameless;
} pq5_output_file;

bool pq5_output_open(pq5_output_file *output, const char *path);
bool pq5_output_write(pq5_output_file *output, pq5_bytes bytes);

/* True if the new content was to be kept and now is in place. */
bool pq5_output_close(pq5_output_file *output, bool keep);

#endif

/* Messages on standard error, each led by the program's name. */
#ifndef PQ5_AUTHORITY_BASE_REPORT_H
#define PQ5_AUTHORITY_BASE_REPORT_H

#include <stdbool.h>

#define PQ5_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Exit statuses. */
enum {
    PQ5_EXIT_OK,
    PQ5_EXIT_FAILURE,
    PQ5_EXIT_USAGE,
};

/* A line of an input file. */
typedef struct {
    const char *file;
    unsigned line; /* 0 for the file as a whole */
} pq5_place;

/* Both give false, to end a function that has failed. */
PQ5_PRINTF(1) bool pq5_fail(const char *format, ...);
PQ5_PRINTF(2) bool pq5_fail_at(pq5_place place, const char *format, ...);

PQ5_PRINTF(1) void pq5_warn(const char *format, ...);
PQ5_PRINTF(2) void pq5_warn_at(pq5_place place, const char *format, ...);
PQ5_PRINTF(1) void pq5_inform(const char *format, ...);

/* On a terminal, a line that the next message replaces. Elsewhere, an ordinary message. */
PQ5_PRINTF(1) void pq5_show_status(const char *format, ...);
void pq5_clear_status(void);

/* For fuzzers, whose every input would print a line. */
void pq5_mute_reports(void);

#endif

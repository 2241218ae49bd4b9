/* Spreading a long job over the processors, and telling the user how far it is. */
#ifndef PQ5_AUTHORITY_BASE_PARALLEL_H
#define PQ5_AUTHORITY_BASE_PARALLEL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#define PQ5_MAX_THREADS 1024

/* Settings of the whole process. By default: one thread per usable processor, and no progress. */
unsigned pq5_thread_count(void);
void pq5_set_thread_count(unsigned count);
void pq5_enable_progress(void);

typedef struct {
    const char *activity;
    size_t total;
    long long start_ms;
    atomic_size_t done;
    atomic_llong next_report_ms;
} pq5_progress;

void pq5_progress_start(pq5_progress *progress, const char *activity, size_t total);

typedef bool (*pq5_task)(void *context, size_t index);

/* Runs the task for each index below `count`, in any order. Stops early if one fails. */
bool pq5_parallel_for(size_t count, pq5_task task, void *context, pq5_progress *progress);

#endif

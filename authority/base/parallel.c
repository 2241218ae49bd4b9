#include "authority/base/parallel.h"

#include "authority/base/report.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>

#define FIRST_REPORT_MS 500
#define REPORT_INTERVAL_MS 2000

typedef struct {
    size_t count;
    pq5_task task;
    void *context;
    pq5_progress *progress;
    atomic_size_t next;
    atomic_bool failed;
} parallel_job;

static unsigned chosen_thread_count;
static bool progress_enabled;

unsigned pq5_thread_count(void)
{
    cpu_set_t usable;
    if (chosen_thread_count)
        return chosen_thread_count;
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? (unsigned)CPU_COUNT(&usable) : 1;
}

void pq5_set_thread_count(unsigned count)
{
    chosen_thread_count = count;
}

void pq5_enable_progress(void)
{
    progress_enabled = true;
}

static long long now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

void pq5_progress_start(pq5_progress *progress, const char *activity, size_t total)
{
    *progress = (pq5_progress){activity, total, now_ms(), 0, now_ms() + FIRST_REPORT_MS};
}

static void count_step(pq5_progress *progress)
{
    size_t done = ++progress->done;
    long long now = now_ms();
    long long due = progress->next_report_ms;
    if (now >= due &&
        atomic_compare_exchange_strong(&progress->next_report_ms, &due, now + REPORT_INTERVAL_MS))
        pq5_show_status("%s: %zu%% (%zu of %zu names), %lld s left", progress->activity,
                        100 * done / progress->total, done, progress->total,
                        (now - progress->start_ms) * (long long)(progress->total - done) /
                            (long long)done / 1000);
}

static void *work(void *argument)
{
    parallel_job *job = argument;
    for (size_t index = job->next++; index < job->count && !job->failed; index = job->next++) {
        if (!job->task(job->context, index))
            job->failed = true;
        if (progress_enabled)
            count_step(job->progress);
    }
    return NULL;
}

bool pq5_parallel_for(size_t count, pq5_task task, void *context, pq5_progress *progress)
{
    parallel_job job = {.count = count, .task = task, .context = context, .progress = progress};
    pthread_t helpers[PQ5_MAX_THREADS];
    size_t threads = pq5_thread_count() < count ? pq5_thread_count() : count;
    size_t started = 0;
    while (started + 1 < threads && pthread_create(&helpers[started], NULL, work, &job) == 0)
        started++;
    work(&job);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    if (progress->done == progress->total)
        pq5_clear_status();
    return !job.failed;
}

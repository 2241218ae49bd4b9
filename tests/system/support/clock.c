/* Preloaded into a resolver, it adds to the time of day the seconds in the file PQ5_TEST_CLOCK. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static const volatile int64_t *offset;

__attribute__((constructor)) static void map_offset(void)
{
    const char *path = getenv("PQ5_TEST_CLOCK");
    int file = path ? open(path, O_RDONLY) : -1;
    offset = mmap(NULL, sizeof *offset, PROT_READ, MAP_SHARED, file, 0);
    if (offset == MAP_FAILED)
        abort();
    close(file);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
    (void)zone;
    struct timespec real;
    clock_gettime(CLOCK_REALTIME, &real);
    *now = (struct timeval){real.tv_sec + (offset ? *offset : 0), real.tv_nsec / 1000};
    return 0;
}

time_t time(time_t *result)
{
    struct timeval now;
    gettimeofday(&now, NULL);
    if (result)
        *result = now.tv_sec;
    return now.tv_sec;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#include "validator/timing/line_file.h"

#include "validator/core/folder_owner.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

int pq5_line_file_open(const char *path)
{
    const mode_t mode = 0640; /* not for all to read: the log tells which names were asked */
    pq5_create_as_folder_owner(path, mode);
    return open(path, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC | O_NOCTTY, mode);
}

size_t pq5_line_count(pq5_bytes lines)
{
    size_t count = 0;
    for (const uint8_t *end; (end = memchr(lines.data, '\n', lines.size)); count++)
        lines = pq5_bytes_from(lines, (size_t)(end - lines.data) + 1);
    return count;
}

/* The size of the whole lines among the first bytes. */
static size_t whole_lines(pq5_bytes lines, size_t limit)
{
    size_t size = lines.size < limit ? lines.size : limit;
    while (size > 0 && lines.data[size - 1] != '\n')
        size--;
    return size;
}

/* A disk that fills up takes part of a line, to which the next one would be glued. */
static size_t take_back_partial_line(int descriptor, pq5_bytes lines, size_t written)
{
    int error = errno;
    size_t kept = whole_lines(lines, written);
    if (kept < written &&
        ftruncate(descriptor, lseek(descriptor, 0, SEEK_CUR) - (off_t)(written - kept)) != 0)
        error = errno;
    errno = error;
    return kept;
}

static size_t write_whole_lines(int descriptor, pq5_bytes lines)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return 0;
    /* A pipe takes up to PIPE_BUF bytes whole or not at all. */
    size_t limit = S_ISFIFO(status.st_mode) ? PIPE_BUF : SIZE_MAX;
    size_t written = 0;
    while (written < lines.size) {
        pq5_bytes rest = pq5_bytes_from(lines, written);
        ssize_t taken = write(descriptor, rest.data, whole_lines(rest, limit));
        if (taken <= 0)
            return take_back_partial_line(descriptor, lines, written);
        written += (size_t)taken;
    }
    return written;
}

/* A reader that has left, or a limit on the file's size, also raises a fatal signal. */
size_t pq5_line_file_write(int descriptor, pq5_bytes lines)
{
    sigset_t fatal;
    sigset_t before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    size_t written = write_whole_lines(descriptor, lines);
    int error = errno;
    if (written < lines.size)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return written;
}

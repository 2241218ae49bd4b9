#include "authority/base/output_file.h"

#include "authority/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <sodium.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char *volatile unfinished_path;

static bool cannot_write(const char *path)
{
    return pq5_fail("cannot write %s: %s", path, strerror(errno));
}

bool pq5_create_file(const char *path, pq5_bytes content, mode_t mode)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        return cannot_write(path);
    errno = ENOSPC; /* what a short write means */
    bool written = write(descriptor, content.data, content.size) == (ssize_t)content.size &&
                   fsync(descriptor) == 0;
    if (close(descriptor) == 0 && written)
        return true;
    cannot_write(path);
    unlink(path);
    return false;
}

static void remove_unfinished(void)
{
    if (unfinished_path)
        unlink(unfinished_path);
}

static void end_by_signal(int number)
{
    remove_unfinished();
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_on_early_end(const char *path)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
    static bool prepared;
    unfinished_path = path;
    if (prepared)
        return;
    prepared = true;
    atexit(remove_unfinished);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < PQ5_COUNT_OF(signals); i++) {
        if (signal(signals[i], end_by_signal) == SIG_IGN)
            signal(signals[i], SIG_IGN);
    }
}

/* Even SIGKILL leaves nothing of a file without a name. Not every file system has them. */
static int open_nameless(const char *target, mode_t mode)
{
    char *copy = pq5_format("%s", target);
    int descriptor = open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    free(copy);
    return descriptor;
}

/* Whoever could read the old file, such as a server's user, must be able to read the new one. */
static void inherit_access(const pq5_output_file *output, int descriptor, const struct stat *old)
{
    static const char acl_name[] = "system.posix_acl_access";
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0) {
        bool kept_group = fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
        pq5_warn("%s cannot keep its %s", output->path,
                 kept_group                 ? "owner"
                 : old->st_uid == geteuid() ? "group"
                                            : "owner and group");
    }
    fchmod(descriptor, old->st_mode & 0777);
    char acl[1024];
    ssize_t size = getxattr(output->target, acl_name, acl, sizeof acl);
    if (size > 0)
        fsetxattr(descriptor, acl_name, acl, (size_t)size, 0);
}

/* `old` is NULL for a new file. */
static FILE *open_temporary(pq5_output_file *output, const struct stat *old)
{
    /* Follow a symbolic link rather than replace it. */
    output->target = realpath(output->path, NULL);
    if (!output->target)
        output->target = pq5_format("%s", output->path);
    output->temporary = pq5_format("%s.%08x", output->target, randombytes_random());
    mode_t mode = old ? 0600 : 0666;
    int descriptor = access("/proc/self/fd", F_OK) == 0 ? open_nameless(output->target, mode) : -1;
    output->nameless = descriptor >= 0;
    if (!output->nameless)
        descriptor = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        return NULL;
    remove_on_early_end(output->temporary);
    if (old)
        inherit_access(output, descriptor, old);
    return pq5_allocated(fdopen(descriptor, "w"));
}

bool pq5_output_open(pq5_output_file *output, const char *path)
{
    *output = (pq5_output_file){.path = path};
    struct stat old;
    if (strcmp(path, "-") == 0)
        output->stream = fdopen(dup(STDOUT_FILENO), "w");
    else if (stat(path, &old) != 0)
        output->stream = open_temporary(output, NULL);
    else if (S_ISREG(old.st_mode))
        output->stream = open_temporary(output, &old);
    else
        output->stream = fopen(path, "w");
    if (output->stream)
        return true;
    cannot_write(path);
    return pq5_output_close(output, false);
}

bool pq5_output_write(pq5_output_file *output, pq5_bytes bytes)
{
    return bytes.size == 0 || fwrite(bytes.data, bytes.size, 1, output->stream) == 1 ||
           cannot_write(output->path);
}

/* A link cannot replace a file, so the new one has a temporary name for an instant. */
static bool give_name(const pq5_output_file *output)
{
    char *link = pq5_format("/proc/self/fd/%d", fileno(output->stream));
    bool linked = linkat(AT_FDCWD, link, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0;
    free(link);
    return linked;
}

static bool commit(const pq5_output_file *output)
{
    if (fflush(output->stream) != 0)
        return false;
    return !output->temporary ||
           (fsync(fileno(output->stream)) == 0 && (!output->nameless || give_name(output)) &&
            rename(output->temporary, output->target) == 0);
}

bool pq5_output_close(pq5_output_file *output, bool keep)
{
    bool kept = keep && (commit(output) || cannot_write(output->path));
    if (output->stream)
        fclose(output->stream);
    if (!kept)
        remove_unfinished();
    unfinished_path = NULL;
    free(output->temporary);
    free(output->target);
    return kept;
}

#include "validator/core/folder_owner.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

void pq5_create_as_folder_owner(const char *path, unsigned mode)
{
    char copy[PATH_MAX];
    struct stat folder;
    if (geteuid() != 0 || snprintf(copy, sizeof copy, "%s", path) >= PATH_MAX ||
        stat(dirname(copy), &folder) != 0 || folder.st_uid == 0)
        return;
    /* Not chown, which a link in that folder could redirect. These ids are the thread's own. */
    int group = setfsgid(folder.st_gid);
    int user = setfsuid(folder.st_uid);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    setfsuid((uid_t)user);
    setfsgid((gid_t)group);
    if (descriptor >= 0)
        close(descriptor);
}

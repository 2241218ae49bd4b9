#include "authority/keys/paths.h"

#include "authority/base/memory.h"
#include "dns/dname.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>

char *pq5_key_path_stem(const char *directory, pq5_bytes zone)
{
    char text[PQ5_DNAME_TEXT_SIZE];
    pq5_dname_text(zone, text);
    /* Reverse zones may hold a slash (RFC 2317), and a file name has at most 255 bytes. */
    for (char *at = text; (at = strpbrk(at, "/\\"));)
        *at = '_';
    return pq5_format("%s%sK%.220s", directory ? directory : "", directory ? "/" : "", text);
}

static bool read_directory(const char *path, const char *pattern, pq5_key_reader *reader,
                           void *context)
{
    DIR *directory = opendir(path);
    if (!directory)
        return pq5_fail("cannot read %s: %s", path, strerror(errno));
    bool ok = true;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (fnmatch(pattern, entry->d_name, FNM_PERIOD) != 0)
            continue;
        char *file = pq5_format("%s/%s", path, entry->d_name);
        ok &= reader(context, file);
        free(file);
    }
    closedir(directory);
    return ok;
}

bool pq5_key_sources_read(const pq5_key_sources *sources, const char *pattern,
                          pq5_key_reader *reader, void *context)
{
    bool ok = !sources->directory || read_directory(sources->directory, pattern, reader, context);
    for (size_t i = 0; i < sources->count; i++)
        ok &= reader(context, sources->paths[i]);
    return ok;
}

#ifndef PQ5_PLUGIN_SERVICE_PATH_H
#define PQ5_PLUGIN_SERVICE_PATH_H

#include <stdbool.h>
#include <string.h>

/* Unbound leaves a text option either NULL or empty. */
static inline bool pq5_is_set(const char *text)
{
    return text && text[0];
}

/* A configured path as the daemon opens it inside the chroot `root`. Either may be NULL. */
static inline char *pq5_path_inside(const char *root, char *path)
{
    return root && path && strncmp(path, root, strlen(root)) == 0 ? path + strlen(root) : path;
}

#endif

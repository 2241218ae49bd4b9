/* Takes the daemon's first steps in a child process, so that the kernel answers for the user, its
 * capabilities and its sandbox. Nothing is created, and no port is opened. */
#include "config.h"

#include <fcntl.h>
#include <grp.h>
#include <libgen.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "plugin/core/feature.h"
#include "plugin/service/hooks.h"
#include "plugin/service/path.h"
#include "plugin/service/tls_files.h"
#include "util/config_file.h"
#include "util/log.h"

/* Gives `works`. If it is false, logs what failed and errno. */
static bool require(bool works, const char *option, const char *action, const char *object)
{
    if (!works)
        log_err("%s: cannot %s %s as user id %u: %s", option, action, object, geteuid(),
                strerror(errno));
    return works;
}

/* For what the daemon would go on without. */
static void advise(bool works, const char *option, const char *path)
{
    if (!works)
        log_warn("%s: cannot write %s as user id %u: %s", option, path, geteuid(), strerror(errno));
}

static bool may(int access_mode, const char *path)
{
    return faccessat(AT_FDCWD, path, access_mode, AT_EACCESS) == 0;
}

static bool may_replace(const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return may(W_OK | X_OK, dirname(copy));
}

static bool may_append(const char *path)
{
    return may(W_OK, path) || (errno == ENOENT && may_replace(path));
}

static bool control_sockets_open(const struct config_file *cfg)
{
    bool ok = true;
    if (!cfg->remote_control_enable || cfg->use_systemd)
        return true;
    for (const struct config_strlist *at = cfg->control_ifs.first; at; at = at->next)
        if (at->str[0] == '/')
            ok &= require(may_replace(at->str), "control-interface", "create", at->str);
    return ok;
}

static bool enter_folders(const struct config_file *cfg)
{
    const char *root = cfg->chrootdir;
    const char *directory = pq5_path_inside(root, cfg->directory);
    return (!pq5_is_set(root) ||
            require(chroot(root) == 0 && chdir("/") == 0, "chroot", "change the root to", root)) &&
           (!pq5_is_set(directory) ||
            require(chdir(directory) == 0, "directory", "enter", directory));
}

static bool become(const struct passwd *user)
{
    (void)initgroups(user->pw_name, user->pw_gid); /* the daemon goes on without them too */
    return require(setresgid(user->pw_gid, user->pw_gid, user->pw_gid) == 0 &&
                       setresuid(user->pw_uid, user->pw_uid, user->pw_uid) == 0,
                   "username", "switch to", user->pw_name);
}

static bool anchors_update(const struct config_file *cfg)
{
    bool ok = true;
    const char *option = "auto-trust-anchor-file";
    for (const struct config_strlist *at = cfg->auto_trust_anchor_file_list; at; at = at->next) {
        const char *path = pq5_path_inside(cfg->chrootdir, at->str);
        ok &= !path[0] || (require(may(R_OK, path), option, "read", path) &&
                           require(may_replace(path), option, "replace", path));
    }
    return ok;
}

/* The daemon starts without a missing file, and then answers for the names that it would block. */
static bool zones_load(const struct config_file *cfg)
{
    bool ok = true;
    for (const struct config_auth *zone = cfg->auths; zone; zone = zone->next) {
        const char *path = pq5_path_inside(cfg->chrootdir, zone->zonefile);
        if (!pq5_is_set(path))
            continue;
        if (zone->masters || zone->urls)
            advise(may_replace(path), "zonefile", path);
        else
            ok &= require(may(R_OK, path), "zonefile", "read", path);
    }
    return ok;
}

static bool cookie_secrets_load(const struct config_file *cfg)
{
    const char *path = cfg->cookie_secret_file;
    return !pq5_is_set(path) || require(may(R_OK, path), "cookie-secret-file", "read", path);
}

static void advise_on_logs(const struct config_file *cfg)
{
    const char *log = pq5_path_inside(cfg->chrootdir, cfg->logfile);
    const char *timing = pq5_option_path(cfg, pq5_option_by_name("val-timing-log"));
    const char *dnstap = pq5_path_inside(cfg->chrootdir, cfg->dnstap_socket_path);
    if (pq5_is_set(log) && !cfg->use_syslog)
        advise(may_append(log), "logfile", log);
    if (pq5_is_set(timing))
        advise(may_append(timing), "val-timing-log", timing);
    if (cfg->dnstap && pq5_is_set(dnstap) && !pq5_is_set(cfg->dnstap_ip))
        advise(may(W_OK, dnstap), "dnstap-socket-path", dnstap);
}

static bool rehearse(struct config_file *cfg)
{
    /* A user that does not exist is for Unbound's own check to name. */
    const struct passwd *user = pq5_is_set(cfg->username) ? getpwnam(cfg->username) : NULL;
    bool ok = control_sockets_open(cfg);
    ok &= pq5_control_keys_load(cfg);
    ok &= pq5_tls_files_load(cfg, NULL);
    bool entered = enter_folders(cfg);
    ok &= !user || become(user);
    if (!entered)
        return false;
    ok &= anchors_update(cfg);
    ok &= zones_load(cfg);
    ok &= cookie_secrets_load(cfg);
    ok &= pq5_dnstap_keys_load(cfg);
    advise_on_logs(cfg);
    return ok;
}

/* Unbound's checks would look for a relative zone file in the caller's directory. */
static bool enter_directory(struct config_file *cfg)
{
    if (!cfg->directory || cfg->directory[0] != '/')
        return true;
    char *directory = fname_after_chroot(cfg->directory, cfg, 0);
    bool entered = directory && require(chdir(directory) == 0, "directory", "enter", directory);
    free(directory);
    return entered;
}

bool pq5_rehearse_start(struct config_file *cfg)
{
    if (!enter_directory(cfg))
        return false;
    pid_t child = fork();
    if (child == 0)
        _exit(rehearse(cfg) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status;
    return require(child > 0 && waitpid(child, &status, 0) == child, "check", "run", "a child") &&
           WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS;
}

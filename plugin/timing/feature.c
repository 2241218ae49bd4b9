/* The option val-timing-log and its file. */
#include "config.h"

#include "plugin/timing/feature.h"

#include <libgen.h>

#include "plugin/core/feature.h"
#include "plugin/timing/hooks.h"
#include "services/mesh.h"
#include "util/config_file.h"
#include "util/log.h"
#include "util/netevent.h"
#include "validator/timing/line_writer.h"

#define FLUSH_DELAY_US 100000

static const pq5_option options[] = {
    {.name = "val-timing-log", .type = PQ5_OPTION_TEXT, .change = PQ5_CHANGE_ON_RELOAD},
};
static pq5_counter counters[] = {{.name = "num.timing.dropped"}};

static void count_dropped(size_t lines)
{
    pq5_counter_add(&counters[0], 0, lines);
}

static void log_failure(const char *path, int error)
{
    log_err("val-timing-log: cannot write %s: %s; records are dropped meanwhile", path,
            error == EAGAIN  ? "its reader does not keep up"
            : error == ENXIO ? "the pipe has no reader"
                             : strerror(error));
}

static bool check(struct config_file *cfg)
{
    const char *given = pq5_option_text(cfg, &options[0]);
    if (!given[0])
        return true;
    char *path = fname_after_chroot(given, cfg, 1);
    bool usable = path && access(dirname(path), F_OK) == 0;
    if (!usable)
        log_err("val-timing-log: the directory of %s does not exist%s", given,
                cfg->chrootdir && cfg->chrootdir[0] ? " inside the chroot" : "");
    free(path);
    return usable;
}

static bool start(struct module_env *env, void **state)
{
    const char *path = pq5_option_path(env->cfg, &options[0]);
    if (!path[0])
        return true;
    *state = pq5_line_writer_new(path, (pq5_line_writer_events){count_dropped, log_failure});
    if (!*state) {
        log_err("val-timing-log: out of memory");
        return false;
    }
    pq5_line_writer_open(*state);
    return true;
}

static void stop(void *state)
{
    pq5_line_writer_free(state);
}

static pq5_line_writer *writer_of(const struct module_env *env)
{
    return pq5_feature_state(env, &pq5_timing_feature);
}

bool pq5_timing_on(const struct module_env *env)
{
    return writer_of(env) != NULL;
}

static void flush_soon(struct module_env *env)
{
    struct mesh_area *mesh = env->mesh;
    if (!mesh->pq5_flush_timer)
        mesh->pq5_flush_timer = comm_timer_create(env->worker_base, pq5_timing_flush, env);
    if (mesh->pq5_flush_timer && !comm_timer_is_set(mesh->pq5_flush_timer))
        comm_timer_set(mesh->pq5_flush_timer, &(struct timeval){.tv_usec = FLUSH_DELAY_US});
}

void pq5_timing_write(struct module_env *env, pq5_bytes line)
{
    pq5_line_writer_add(writer_of(env), line);
    flush_soon(env);
}

void pq5_timing_flush(void *env)
{
    if (!pq5_line_writer_flush(writer_of(env)))
        flush_soon(env);
}

void pq5_timing_worker_done(struct mesh_area *mesh)
{
    if (!mesh->pq5_flush_timer)
        return;
    comm_timer_delete(mesh->pq5_flush_timer);
    pq5_line_writer_flush(writer_of(mesh->env));
}

void pq5_timing_reopen(const struct module_env *env)
{
    if (pq5_timing_on(env))
        pq5_line_writer_open(writer_of(env));
}

const pq5_feature pq5_timing_feature = {
    PQ5_OPTIONS(options), PQ5_COUNTERS(counters), .check = check, .start = start, .stop = stop,
};

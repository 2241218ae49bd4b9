/* Defaults of Unbound's own options, sized for answers that are eight times as large and come over
 * TCP. Connections and cache cost memory only once they are used. */
#include "config.h"

#include <sys/resource.h>

#include "plugin/core/hooks.h"
#include "util/config_file.h"

#define UNSET SIZE_MAX
#define UNSET_PORTS (-1)

/* For each thread, and the first also for each interface. */
#define INCOMING_TCP 1024
#define OUTGOING_TCP 2048
#define FEWEST_SOCKETS 10
#ifdef USE_MINI_EVENT
#define UDP_PORTS 960
#define MOST_DESCRIPTORS 1024 /* for select() */
#else
#define UDP_PORTS 4096
#define MOST_DESCRIPTORS SIZE_MAX
#endif

/* Unbound's own count in checkrlimits(), and room for control, logs and zone transfers. */
#define DESCRIPTORS_PER_THREAD 8
#define DESCRIPTORS_PER_INTERFACE 2
#define DESCRIPTORS_PER_PROCESS 48

void pq5_set_defaults(struct config_file *cfg)
{
    cfg->rrset_cache_size = 64 << 20;
    cfg->key_cache_size = 32 << 20;
    cfg->stream_wait_size = 16 << 20;
    cfg->incoming_num_tcp = cfg->outgoing_num_tcp = UNSET;
    cfg->outgoing_num_ports = UNSET_PORTS;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t most(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t less(size_t whole, size_t part)
{
    return whole - least(whole, part);
}

static size_t shrunk(size_t sockets, size_t left, size_t wanted)
{
    return most(sockets * left / most(wanted, 1), FEWEST_SOCKETS);
}

/* Gives the limit then in force. The hard limit is never lowered: a reload may need more. */
static size_t raise_descriptor_limit(size_t wanted)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return 0;
    if (limit.rlim_cur >= wanted ||
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){wanted, most(wanted, limit.rlim_max)}) == 0)
        return wanted;
    struct rlimit all = {limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &all) == 0 ? limit.rlim_max : limit.rlim_cur;
}

/* An interface may be the name of a device, which stands for all its addresses. */
static size_t interface_count(const struct config_file *cfg)
{
    return 2 * most((size_t)cfg->num_ifs, 1);
}

void pq5_fit_defaults(struct config_file *cfg)
{
    size_t threads = most((size_t)cfg->num_threads, 1), interfaces = interface_count(cfg);
    bool fit_in = cfg->incoming_num_tcp == UNSET, fit_out = cfg->outgoing_num_tcp == UNSET;
    bool fit_ports = cfg->outgoing_num_ports == UNSET_PORTS;
    size_t ports = fit_ports ? UDP_PORTS : (size_t)cfg->outgoing_num_ports;
    size_t given = DESCRIPTORS_PER_THREAD + interfaces * DESCRIPTORS_PER_INTERFACE +
                   (fit_in ? 0 : interfaces * cfg->incoming_num_tcp) +
                   (fit_out ? 0 : cfg->outgoing_num_tcp);
    size_t wanted = (fit_in ? interfaces * INCOMING_TCP : 0) + (fit_out ? OUTGOING_TCP : 0) + ports;
    size_t limit = raise_descriptor_limit(
        least(threads * (given + wanted) + DESCRIPTORS_PER_PROCESS, MOST_DESCRIPTORS));
    size_t left = least(less(less(limit, DESCRIPTORS_PER_PROCESS) / threads, given), wanted);
    /* An outgoing-range that fits is kept whole. Unbound cuts down one that does not. */
    if (!fit_ports && ports < left) {
        left -= ports;
        wanted -= ports;
    }

    /* What the operator has left open shrinks in proportion. */
    if (fit_in)
        cfg->incoming_num_tcp = shrunk(INCOMING_TCP, left, wanted);
    if (fit_out)
        cfg->outgoing_num_tcp = shrunk(OUTGOING_TCP, left, wanted);
    if (fit_ports)
        cfg->outgoing_num_ports = (int)shrunk(UDP_PORTS, left, wanted);
}

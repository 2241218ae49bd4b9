/* Defaults of Unbound's own options, sized for answers that are eight times as large and come over
 * TCP. Connections and cache cost memory only once they are used. */
#include "config.h"

#include <sys/resource.h>
#include <sys/socket.h>

#include "plugin/core/hooks.h"
#include "util/config_file.h"

#define UNSET SIZE_MAX
#define UNSET_PORTS (-1)

/* For each thread, and the first also for each interface. */
#define INCOMING_TCP 1024
#define OUTGOING_TCP 2048
#define RECEIVE_BUFFER (4 << 20)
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
    cfg->incoming_num_tcp = cfg->outgoing_num_tcp = cfg->so_rcvbuf = UNSET;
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

static size_t receive_buffer_of(int descriptor)
{
    int doubled = 0;
    getsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, &doubled, &(socklen_t){sizeof doubled});
    return (size_t)doubled / 2;
}

/* The system's usual buffer drops queries at random after a few milliseconds of a flood. This asks
 * for no more than is granted, as Unbound would warn, and gives 0 if that is no gain. */
static size_t granted_receive_buffer(void)
{
    int probe = socket(AF_INET, SOCK_DGRAM, 0), wanted = RECEIVE_BUFFER;
    if (probe < 0)
        return 0;
    size_t usual = receive_buffer_of(probe);
    if (setsockopt(probe, SOL_SOCKET, SO_RCVBUFFORCE, &wanted, sizeof wanted) != 0)
        setsockopt(probe, SOL_SOCKET, SO_RCVBUF, &wanted, sizeof wanted);
    size_t granted = receive_buffer_of(probe);
    close(probe);
    return granted > usual ? granted : 0;
}

static void fit_receive_buffer(struct config_file *cfg)
{
    static size_t granted = UNSET; /* kept for reloads, which have lost their privileges */
    if (granted == UNSET)
        granted = granted_receive_buffer();
    if (cfg->so_rcvbuf == UNSET)
        cfg->so_rcvbuf = granted;
}

void pq5_fit_defaults(struct config_file *cfg)
{
    fit_receive_buffer(cfg);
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

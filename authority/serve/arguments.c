#include "authority/serve/arguments.h"

#include "authority/arrf/responder.h"
#include "authority/base/memory.h"
#include "authority/base/options.h"
#include "authority/base/parallel.h"

#include <netinet/in.h>

#define DEFAULT_TCP_CONNECTIONS 256
#define MAX_TCP_CONNECTIONS 1000000
#define DEFAULT_TCP_TIMEOUT 10
#define MAX_TCP_TIMEOUT 3600
#define MAX_ARRF_MEGABYTES 4095
#define DEFAULT_TRANSFER_MEGABYTES 2048
#define MAX_TRANSFER_MEGABYTES 1000000

enum {
    OPTION_NSEC5_KEY = PQ5_FIRST_LONG_OPTION,
    OPTION_NSEC5_KEY_DIR,
    OPTION_ARRF,
    OPTION_ARRF_MEMORY,
    OPTION_UPSTREAM,
    OPTION_ZONE,
    OPTION_SECONDARY,
    OPTION_PRIMARY,
    OPTION_TSIG_KEY,
    OPTION_COPY,
    OPTION_TRANSFER_MEMORY,
    OPTION_NO_TCP,
    OPTION_TCP_CONNECTIONS,
    OPTION_TCP_TIMEOUT,
};

static const pq5_command command = {
    .help =
        "Usage: pq5-serve --listen ADDR@PORT [--nsec5-key BASE]... [OPTION]... ZONEFILE...\n"
        "       pq5-serve --listen ADDR@PORT --secondary ZONE --primary ADDR@PORT [OPTION]...\n"
        "       pq5-serve --listen ADDR@PORT --arrf --upstream ADDR@PORT --zone NAME...\n"
        "Serve zones over UDP and TCP, in the foreground. SIGHUP reloads them.\n\n"
        "  -l, --listen ADDR@PORT     repeatable; port 0 takes a free one\n"
        "      --nsec5-key BASE       a zone's NSEC5 key; repeatable\n"
        "      --nsec5-key-dir DIR    use the NSEC5 keys there too, as found at each reload\n"
        "      --secondary ZONE       transfer this zone from a primary; repeatable\n"
        "      --primary ADDR@PORT    once for all secondary zones, or once for each in turn\n"
        "      --tsig-key FILE        the TSIG key for transfers, from tsig-keygen; likewise\n"
        "      --copy FILE            keep a copy of the zone for a restart; once for each\n"
        "      --transfer-memory MB   the largest zone to take (default 2048)\n"
        "      --arrf                 send large answers as fragments, where asked to\n"
        "      --arrf-memory MB       for the answers being fragmented (default 32)\n"
        "      --upstream ADDR@PORT   take the answers from this server, not from zone files\n"
        "      --zone NAME            relay only this zone; repeatable; needed beyond loopback\n"
        "      --no-tcp               listen on UDP only, for experiments\n"
        "      --tcp-connections N    one more closes the longest idle (default 256)\n"
        "      --tcp-timeout SECONDS  time for each query and each answer (default 10)\n"
        "  -j, --threads COUNT        default: one per processor\n" PQ5_SK_SERVE_HELP,
    .short_options = "l:j:hV",
    .long_options =
        (const struct option[]){
            {"listen", required_argument, NULL, 'l'},
            {"nsec5-key", required_argument, NULL, OPTION_NSEC5_KEY},
            {"nsec5-key-dir", required_argument, NULL, OPTION_NSEC5_KEY_DIR},
            {"arrf", no_argument, NULL, OPTION_ARRF},
            {"arrf-memory", required_argument, NULL, OPTION_ARRF_MEMORY},
            {"no-tcp", no_argument, NULL, OPTION_NO_TCP},
            {"upstream", required_argument, NULL, OPTION_UPSTREAM},
            {"zone", required_argument, NULL, OPTION_ZONE},
            {"secondary", required_argument, NULL, OPTION_SECONDARY},
            {"primary", required_argument, NULL, OPTION_PRIMARY},
            {"tsig-key", required_argument, NULL, OPTION_TSIG_KEY},
            {"copy", required_argument, NULL, OPTION_COPY},
            {"transfer-memory", required_argument, NULL, OPTION_TRANSFER_MEMORY},
            {"tcp-connections", required_argument, NULL, OPTION_TCP_CONNECTIONS},
            {"tcp-timeout", required_argument, NULL, OPTION_TCP_TIMEOUT},
            {"threads", required_argument, NULL, 'j'},
#ifdef PQ5_SK_DNSSEC
            PQ5_SK_SERVE_OPTIONS,
#endif
            PQ5_LAST_OPTIONS},
};

static struct sockaddr_storage address_option(const char *name)
{
    struct sockaddr_storage address;
    if (!pq5_address_parse(optarg, &address))
        pq5_usage_error("%s takes ADDR@PORT, such as 127.0.0.1@5353, not '%s'", name, optarg);
    return address;
}

/* How often each option of the secondary zones has come. The nth belongs to the nth zone. */
typedef struct {
    size_t primaries, keys, copies;
    size_t megabytes;
} secondary_options;

static bool take_secondary_option(pq5_serve_arguments *arguments, secondary_options *seen,
                                  int option)
{
    pq5_secondary_settings *all = arguments->secondaries;
    if (option == OPTION_SECONDARY)
        pq5_name_from_argument(&all[arguments->secondary_count++].zone, optarg);
    else if (option == OPTION_PRIMARY)
        all[seen->primaries++].primary = address_option("--primary");
    else if (option == OPTION_TSIG_KEY)
        all[seen->keys++].key_path = pq5_path_option("--tsig-key", NULL);
    else if (option == OPTION_COPY)
        all[seen->copies++].copy_path = pq5_path_option("--copy", NULL);
    else if (option == OPTION_TRANSFER_MEMORY)
        seen->megabytes = pq5_number_option("--transfer-memory", 1, MAX_TRANSFER_MEGABYTES);
    else
        return false;
    return true;
}

static void settle_secondaries(pq5_serve_arguments *arguments, const secondary_options *seen)
{
    size_t count = arguments->secondary_count;
    if (count == 0 && seen->primaries + seen->keys + seen->copies + seen->megabytes > 0)
        pq5_usage_error(
            "--primary, --tsig-key, --copy and --transfer-memory need --secondary ZONE");
    if (seen->primaries != 1 && seen->primaries != count)
        pq5_usage_error("give --primary once, or once for each --secondary");
    if (seen->keys > 1 && seen->keys != count)
        pq5_usage_error("give --tsig-key once, or once for each --secondary");
    if (seen->copies > 0 && seen->copies != count)
        pq5_usage_error("give --copy once for each --secondary");
    pq5_secondary_settings *all = arguments->secondaries;
    for (size_t i = 0; i < count; i++) {
        all[i].primary = all[seen->primaries > 1 ? i : 0].primary;
        all[i].key_path = all[seen->keys > 1 ? i : 0].key_path;
        all[i].max_size = (seen->megabytes ? seen->megabytes : DEFAULT_TRANSFER_MEGABYTES) << 20;
        for (size_t j = 0; j < i && seen->copies > 0; j++) {
            if (strcmp(all[i].copy_path, all[j].copy_path) == 0)
                pq5_usage_error("two zones cannot share the copy %s", all[i].copy_path);
        }
    }
}

static void take_option(pq5_serve_arguments *arguments, int option)
{
#ifdef PQ5_SK_DNSSEC
    if (pq5_sk_take_option(&arguments->sk, option))
        return;
#endif
    pq5_server_settings *server = &arguments->server;
    switch (option) {
    case 'l':
        server->listeners[server->listener_count++].address = address_option("--listen");
        break;
    case 'j':
        pq5_set_thread_count(pq5_number_option("--threads", 1, PQ5_MAX_THREADS));
        break;
    case OPTION_NSEC5_KEY:
        arguments->keys.paths[arguments->keys.count++] = optarg;
        break;
    case OPTION_NSEC5_KEY_DIR:
        arguments->keys.directory = pq5_path_option("--nsec5-key-dir", arguments->keys.directory);
        break;
    case OPTION_ARRF:
        arguments->arrf = true;
        break;
    case OPTION_ARRF_MEMORY:
        arguments->arrf_memory = (size_t)pq5_number_option("--arrf-memory", 1, MAX_ARRF_MEGABYTES)
                                 << 20;
        break;
    case OPTION_NO_TCP:
        server->with_tcp = false;
        break;
    case OPTION_UPSTREAM:
        if (arguments->upstream.ss_family != AF_UNSPEC)
            pq5_usage_error("give --upstream once");
        arguments->upstream = address_option("--upstream");
        break;
    case OPTION_ZONE:
        pq5_name_from_argument(&arguments->fronted_zones[arguments->fronted_count++], optarg);
        break;
    case OPTION_TCP_CONNECTIONS:
        server->tcp_connections = pq5_number_option("--tcp-connections", 1, MAX_TCP_CONNECTIONS);
        break;
    default:
        server->tcp_timeout = pq5_number_option("--tcp-timeout", 1, MAX_TCP_TIMEOUT);
    }
}

static bool is_loopback(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT ==
           IN_LOOPBACKNET;
}

static void check_source(const pq5_serve_arguments *arguments)
{
    bool has_upstream = arguments->upstream.ss_family != AF_UNSPEC;
    if (has_upstream == (arguments->zone_count + arguments->secondary_count > 0))
        pq5_usage_error("give either zone files or --upstream; --secondary counts as a zone file");
    if (!has_upstream && arguments->fronted_count > 0)
        pq5_usage_error("--zone goes with --upstream");
    if (has_upstream && (arguments->keys.count > 0 || arguments->keys.directory))
        pq5_usage_error("NSEC5 keys go with zone files, not with --upstream");
    for (size_t i = 0; i < arguments->server.listener_count; i++) {
        if (memcmp(&arguments->server.listeners[i].address, &arguments->upstream,
                   sizeof arguments->upstream) == 0)
            pq5_usage_error("--upstream names this server's own address");
        if (has_upstream && arguments->fronted_count == 0 &&
            !is_loopback(&arguments->server.listeners[i].address))
            pq5_usage_error("beyond loopback, --upstream needs --zone NAME for each zone to relay");
    }
}

void pq5_serve_arguments_parse(pq5_serve_arguments *arguments, int argc, char **argv)
{
    *arguments = (pq5_serve_arguments){
        .server = {.listeners = pq5_allocate((size_t)argc, sizeof(pq5_listener)),
                   .tcp_connections = DEFAULT_TCP_CONNECTIONS,
                   .tcp_timeout = DEFAULT_TCP_TIMEOUT,
                   .with_tcp = true},
        .fronted_zones = pq5_allocate((size_t)argc, sizeof(pq5_name)),
        .secondaries = pq5_allocate((size_t)argc, sizeof(pq5_secondary_settings)),
        .arrf_memory = PQ5_ARRF_CACHE_BYTES,
        .keys.paths = pq5_allocate((size_t)argc, sizeof(char *)),
    };
    secondary_options seen = {0};
    for (int option; (option = pq5_next_option(&command, argc, argv)) != -1;) {
        if (!take_secondary_option(arguments, &seen, option))
            take_option(arguments, option);
    }
    settle_secondaries(arguments, &seen);
    arguments->server.workers = pq5_thread_count();
    arguments->zone_files = argv + optind;
    arguments->zone_count = (size_t)(argc - optind);
    if (arguments->server.listener_count == 0)
        pq5_usage_error("give at least one --listen ADDR@PORT");
    check_source(arguments);
#ifdef PQ5_SK_DNSSEC
    pq5_sk_check_settings(&arguments->sk);
#endif
}

void pq5_serve_arguments_free(pq5_serve_arguments *arguments)
{
    free(arguments->server.listeners);
    free(arguments->fronted_zones);
    free(arguments->secondaries);
    free(arguments->keys.paths);
    free(arguments->sk.keys.paths);
}

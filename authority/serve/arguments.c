#include "authority/serve/arguments.h"

#include "authority/arrf/responder.h"
#include "authority/base/memory.h"
#include "authority/base/options.h"
#include "authority/base/parallel.h"

#define DEFAULT_TCP_CONNECTIONS 256
#define MAX_TCP_CONNECTIONS 1000000
#define DEFAULT_TCP_TIMEOUT 10
#define MAX_TCP_TIMEOUT 3600
#define MAX_ARRF_MEGABYTES 4095

enum {
    OPTION_NSEC5_KEY = PQ5_FIRST_LONG_OPTION,
    OPTION_NSEC5_KEY_DIR,
    OPTION_ARRF,
    OPTION_ARRF_MEMORY,
    OPTION_UPSTREAM,
    OPTION_NO_TCP,
    OPTION_TCP_CONNECTIONS,
    OPTION_TCP_TIMEOUT,
};

static const pq5_command command = {
    .help = "Usage: pq5-serve --listen ADDR@PORT [--nsec5-key BASE]... [OPTION]... ZONEFILE...\n"
            "       pq5-serve --listen ADDR@PORT --arrf --upstream ADDR@PORT [OPTION]...\n"
            "Serve zones over UDP and TCP, in the foreground. SIGHUP reloads them.\n\n"
            "  -l, --listen ADDR@PORT     repeatable; port 0 takes a free one\n"
            "      --nsec5-key BASE       a zone's NSEC5 key; repeatable\n"
            "      --nsec5-key-dir DIR    use the NSEC5 keys there too, as found at each reload\n"
            "      --arrf                 send large answers as fragments, where asked to\n"
            "      --arrf-memory MB       for the answers being fragmented (default 32)\n"
            "      --upstream ADDR@PORT   take the answers from this server, not from zone files\n"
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
    case OPTION_TCP_CONNECTIONS:
        server->tcp_connections = pq5_number_option("--tcp-connections", 1, MAX_TCP_CONNECTIONS);
        break;
    default:
        server->tcp_timeout = pq5_number_option("--tcp-timeout", 1, MAX_TCP_TIMEOUT);
    }
}

static void check_source(const pq5_serve_arguments *arguments)
{
    bool has_upstream = arguments->upstream.ss_family != AF_UNSPEC;
    if (has_upstream == (arguments->zone_count > 0))
        pq5_usage_error("give either zone files or --upstream");
    if (has_upstream && (arguments->keys.count > 0 || arguments->keys.directory))
        pq5_usage_error("NSEC5 keys go with zone files, not with --upstream");
    for (size_t i = 0; i < arguments->server.listener_count; i++) {
        if (memcmp(&arguments->server.listeners[i].address, &arguments->upstream,
                   sizeof arguments->upstream) == 0)
            pq5_usage_error("--upstream names this server's own address");
    }
}

void pq5_serve_arguments_parse(pq5_serve_arguments *arguments, int argc, char **argv)
{
    *arguments = (pq5_serve_arguments){
        .server = {.listeners = pq5_allocate((size_t)argc, sizeof(pq5_listener)),
                   .tcp_connections = DEFAULT_TCP_CONNECTIONS,
                   .tcp_timeout = DEFAULT_TCP_TIMEOUT,
                   .with_tcp = true},
        .arrf_memory = PQ5_ARRF_CACHE_BYTES,
        .keys.paths = pq5_allocate((size_t)argc, sizeof(char *)),
    };
    for (int option; (option = pq5_next_option(&command, argc, argv)) != -1;)
        take_option(arguments, option);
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
    free(arguments->keys.paths);
    free(arguments->sk.keys.paths);
}

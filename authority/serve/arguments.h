/* The command line of pq5-serve. */
#ifndef PQ5_AUTHORITY_SERVE_ARGUMENTS_H
#define PQ5_AUTHORITY_SERVE_ARGUMENTS_H

#include "authority/keys/paths.h"
#include "authority/net/server.h"
#include "authority/secondary/follower.h"
#include "authority/sk/arguments.h"

typedef struct {
    pq5_server_settings server;
    char *const *zone_files; /* none with an upstream server */
    size_t zone_count;
    pq5_key_sources keys;
    struct sockaddr_storage upstream;
    pq5_name *fronted_zones;
    size_t fronted_count;
    pq5_secondary_settings *secondaries;
    size_t secondary_count;
    bool arrf;
    size_t arrf_memory;
    pq5_sk_settings sk;
} pq5_serve_arguments;

/* Ends the process on a usage error. */
void pq5_serve_arguments_parse(pq5_serve_arguments *arguments, int argc, char **argv);
void pq5_serve_arguments_free(pq5_serve_arguments *arguments);

#endif

/* The options, counters and shared state of TCP first and ARRF. */
#ifndef PQ5_PLUGIN_TRANSPORT_FEATURE_H
#define PQ5_PLUGIN_TRANSPORT_FEATURE_H

#include "plugin/core/feature.h"
#include "transport/path/table.h"

#define PQ5_ARRF_SERVER_ACCOUNTS 256

typedef struct {
    pq5_path_table *paths;
    uint8_t hash_key[16];
    _Atomic bool arrf; /* the option, which every query reads */
    /* Bytes held for reassembly: in all, and by a hash of the server's address. */
    _Atomic size_t arrf_memory, arrf_memory_by_server[PQ5_ARRF_SERVER_ACCOUNTS];
    _Atomic int64_t next_failure_log;
} pq5_transport_state;

typedef enum {
    PQ5_TCP_FIRST,
    PQ5_ARRF,
    PQ5_ARRF_WINDOW,
    PQ5_ARRF_ONE_TRIP,
    PQ5_ARRF_MEMORY,
} pq5_transport_option;

size_t pq5_transport_setting(const struct module_env *env, pq5_transport_option option);

typedef enum {
    PQ5_COUNT_UDP_ANSWER,
    PQ5_COUNT_TCP_ANSWER,
    PQ5_COUNT_ARRF_ANSWER,
    PQ5_COUNT_TRUNCATED,
    PQ5_COUNT_TCP_FAILED,
    PQ5_COUNT_TCP_FIRST,
    PQ5_COUNT_TCP_FIRST_FALLBACK,
    PQ5_COUNT_ARRF_REQUEST,
    PQ5_COUNT_ARRF_RETRY,
    PQ5_COUNT_ARRF_ONE_TRIP,
    PQ5_COUNT_ARRF_RESTART,
    PQ5_COUNT_ARRF_FALLBACK,
} pq5_transport_counter;

void pq5_transport_count(pq5_transport_counter counter);

#endif

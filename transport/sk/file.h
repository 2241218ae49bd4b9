/* The files that hold an SK-DNSSEC master key or a resolver's first ticket. */
#ifndef PQ5_TRANSPORT_SK_FILE_H
#define PQ5_TRANSPORT_SK_FILE_H

#include "dns/dname.h"
#include "transport/sk/ticket.h"

#define PQ5_SK_FILE_MAX_SIZE 4096

typedef enum {
    PQ5_SK_MASTER_FILE,
    PQ5_SK_TICKET_FILE,
} pq5_sk_file_kind;

typedef struct {
    char zone[PQ5_DNAME_TEXT_SIZE]; /* as text, for the caller to parse */
    uint32_t key_id;
    uint64_t time; /* a master key's creation in microseconds, a ticket's expiry in seconds */
    uint8_t random[PQ5_SK_RANDOM_SIZE]; /* of a ticket */
    pq5_sk_key secret;
} pq5_sk_file;

/* Names the file, the cause and, where there is one, the line. */
typedef struct {
    char text[512];
} pq5_sk_file_error;

PQ5_MUST_USE bool pq5_sk_file_read(const char *path, pq5_sk_file_kind kind, pq5_sk_file *file,
                                   pq5_sk_file_error *error);

/* Gives the text, which is in `storage`. */
pq5_bytes pq5_sk_file_print(pq5_sk_file_kind kind, const pq5_sk_file *file,
                            char storage[PQ5_SK_FILE_MAX_SIZE]);

#endif

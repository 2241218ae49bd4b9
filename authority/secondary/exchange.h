/* One question to a primary over TCP, and its replies. Each failure is reported. */
#ifndef PQ5_AUTHORITY_SECONDARY_EXCHANGE_H
#define PQ5_AUTHORITY_SECONDARY_EXCHANGE_H

#include "authority/secondary/tsig.h"

#include <sys/socket.h>
#include <time.h>

typedef struct {
    pq5_name zone;
    struct sockaddr_storage address;
    pq5_tsig_key key;
    char *label;     /* for messages */
    size_t max_size; /* of a zone's records */
    int stop_signal; /* once it is readable, everything fails in silence */
} pq5_primary;

typedef struct {
    const pq5_primary *primary;
    int socket;
    time_t deadline;
    uint16_t id, type;
    pq5_tsig tsig;
    uint8_t message[PQ5_MESSAGE_MAX_SIZE];
} pq5_exchange;

/* The exchange must be closed, whatever the outcome. */
PQ5_MUST_USE bool pq5_exchange_open(pq5_exchange *exchange, const pq5_primary *primary,
                                    uint16_t type);
void pq5_exchange_close(pq5_exchange *exchange);

/* The next reply, which lives until the one after it. Empty after a failure. */
pq5_bytes pq5_exchange_receive(pq5_exchange *exchange);

/* Gives false. */
bool pq5_exchange_fail(const pq5_exchange *exchange, const char *problem);

#endif

/* The key under which a client's validation work is counted. */
#ifndef PQ5_VALIDATOR_BUDGET_CLIENT_PREFIX_H
#define PQ5_VALIDATOR_BUDGET_CLIENT_PREFIX_H

#include "crypto/bytes.h"

#include <sys/socket.h>

#define PQ5_CLIENT_KEY_SIZE 18
#define PQ5_CLIENT_TEXT_SIZE 64

/* Anyone can send plain UDP in another's name, so each has a bucket of its own. */
typedef enum {
    PQ5_CLIENT_UDP,
    PQ5_CLIENT_COOKIE,
    PQ5_CLIENT_TCP,
} pq5_client_channel;

typedef struct {
    uint8_t ipv4, ipv6;
} pq5_prefix_lengths;

/* Returns the key's size. The address is IPv4 or IPv6; a mapped IPv4 address counts as IPv4. */
size_t pq5_client_key(const struct sockaddr_storage *address, pq5_client_channel channel,
                      pq5_prefix_lengths lengths, uint8_t key[PQ5_CLIENT_KEY_SIZE]);

/* The key of the network around a client, which is never a longer prefix than the client's. */
pq5_bytes pq5_client_widen(pq5_bytes key, pq5_prefix_lengths lengths,
                           uint8_t wider[PQ5_CLIENT_KEY_SIZE]);

/* Such as "192.0.2.0/24 udp". */
const char *pq5_client_text(pq5_bytes key, char text[PQ5_CLIENT_TEXT_SIZE]);

#endif

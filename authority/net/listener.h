/* Addresses written as ADDR@PORT, and the sockets that listen on one. */
#ifndef PQ5_AUTHORITY_NET_LISTENER_H
#define PQ5_AUTHORITY_NET_LISTENER_H

#include "crypto/bytes.h"

#include <sys/socket.h>

/* The port defaults to 53. */
PQ5_MUST_USE bool pq5_address_parse(const char *text, struct sockaddr_storage *address);

/* The caller frees the text. */
char *pq5_address_text(const struct sockaddr_storage *address);

/* Starts zeroed but for the address. */
typedef struct {
    struct sockaddr_storage address;
    int tcp;  /* shared by all workers; -1 for none */
    int *udp; /* one for each worker; NULL while closed */
    unsigned udp_count;
} pq5_listener;

/* Replaces port 0 with a free one. Reports a failure. */
bool pq5_listener_open(pq5_listener *listener, unsigned workers, bool with_tcp);
void pq5_listener_close(pq5_listener *listener);

#endif

/* Proof that a client receives datagrams at its address, made as in RFC 9018 section 4. */
#ifndef PQ5_AUTHORITY_ARRF_COOKIE_H
#define PQ5_AUTHORITY_ARRF_COOKIE_H

#include <sys/socket.h>

#include "transport/arrf/wire.h"

#define PQ5_COOKIE_LIFETIME_SECONDS 3600

typedef struct {
    uint8_t bytes[16];
} pq5_cookie_secret;

pq5_arrf_cookie pq5_cookie_issue(const pq5_cookie_secret *secret,
                                 const struct sockaddr_storage *client, uint32_t now);

PQ5_MUST_USE bool pq5_cookie_is_valid(const pq5_cookie_secret *secret,
                                      const struct sockaddr_storage *client, uint32_t now,
                                      const pq5_arrf_cookie *cookie);

#endif

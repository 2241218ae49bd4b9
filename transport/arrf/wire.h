/* ARRF's messages, version 1. docs/wire-formats.md describes the format, which is experimental. */
#ifndef PQ5_TRANSPORT_ARRF_WIRE_H
#define PQ5_TRANSPORT_ARRF_WIRE_H

#include "dns/edns.h"

#define PQ5_ARRF_OPTION 65230
#define PQ5_TYPE_RRFRAG 65330
#define PQ5_ARRF_COOKIE_SIZE 12
#define PQ5_ARRF_DIGEST_SIZE 16

/* The longest question leaves more than this in 512 bytes, so no honest stride is shorter. */
#define PQ5_ARRF_MIN_STRIDE 128
#define PQ5_ARRF_MAX_FRAGMENTS 512

/* A longer query takes no part in ARRF. */
#define PQ5_ARRF_MAX_QUERY_SIZE 512

/* Opaque to the resolver, which sends zeros until it has one. */
typedef struct {
    uint8_t bytes[PQ5_ARRF_COOKIE_SIZE];
} pq5_arrf_cookie;

typedef struct {
    uint32_t transfer; /* the same in all requests for one answer */
    uint16_t index;    /* 0 asks for the map, or for the answer itself if it fits */
    pq5_arrf_cookie cookie;
} pq5_arrf_request;

/* Fragment i holds the answer's bytes from i * stride on. */
typedef struct {
    uint16_t size, stride;
    uint8_t digest[PQ5_ARRF_DIGEST_SIZE];
} pq5_arrf_layout;

typedef enum {
    PQ5_ARRF_FRAGMENT = 0,
    PQ5_ARRF_PAST_END = 1,
    PQ5_ARRF_BAD_COOKIE = 2,
} pq5_arrf_status;

typedef struct {
    pq5_arrf_status status;
    pq5_arrf_cookie cookie;
    /* With PQ5_ARRF_FRAGMENT: */
    pq5_arrf_layout layout;
    uint16_t index;
    pq5_bytes data;
} pq5_arrf_reply;

bool pq5_arrf_add_request(pq5_packet *query, const pq5_arrf_request *request);

/* False if the options hold no request of this version. */
PQ5_MUST_USE bool pq5_arrf_read_request(pq5_bytes options, pq5_arrf_request *request);

/* Writes the reply to a query with EDNS. `udp_size` is what the server advertises. */
void pq5_arrf_write_reply(pq5_packet *packet, pq5_bytes query, uint16_t udp_size,
                          const pq5_arrf_reply *reply);

/* True only for a well-formed reply whose data is exactly one fragment of its layout. */
PQ5_MUST_USE bool pq5_arrf_read_reply(pq5_bytes datagram, pq5_arrf_reply *reply);

/* Whether the datagram starts with an RRFRAG record, well-formed or not. */
bool pq5_arrf_holds_fragment(pq5_bytes datagram);

/* How much of an answer a datagram of this size, at least 512, has room for. */
uint16_t pq5_arrf_stride(size_t datagram_size, pq5_bytes question);

/* The size of a datagram that carries a full stride. */
size_t pq5_arrf_datagram_size(const pq5_arrf_layout *layout, pq5_bytes question);

size_t pq5_arrf_fragment_count(const pq5_arrf_layout *layout);

/* For an index below the count. */
size_t pq5_arrf_fragment_size(const pq5_arrf_layout *layout, size_t index);

void pq5_arrf_digest(pq5_bytes answer, uint8_t digest[PQ5_ARRF_DIGEST_SIZE]);

#endif

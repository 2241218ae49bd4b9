/* SK-DNSSEC's tickets, and the keys that go with them. A false result is a failure of OpenSSL or,
 * where something is checked, a mismatch. docs/sk-dnssec.md has the construction. */
#ifndef PQ5_TRANSPORT_SK_TICKET_H
#define PQ5_TRANSPORT_SK_TICKET_H

#include "crypto/bytes.h"

#define PQ5_SK_KEY_SIZE 32
#define PQ5_SK_MAC_SIZE 32
#define PQ5_SK_RANDOM_SIZE 16

typedef struct {
    uint8_t bytes[PQ5_SK_KEY_SIZE];
} pq5_sk_key;

/* As on the wire. It is public. */
typedef struct {
    uint8_t key_id[4], expiry[4], random[PQ5_SK_RANDOM_SIZE];
} pq5_sk_ticket;

/* What its holder keeps. */
typedef struct {
    pq5_sk_ticket ticket;
    pq5_sk_key key;
} pq5_sk_credential;

typedef struct {
    uint32_t id;
    pq5_sk_key key;
} pq5_sk_master;

typedef struct {
    uint8_t iv[12], encrypted[PQ5_SK_KEY_SIZE], tag[16];
} pq5_sk_wrapped_key;

/* The first Unix second in which the ticket is dead. */
static inline uint32_t pq5_sk_expiry(const pq5_sk_ticket *ticket)
{
    return pq5_read_u32(ticket->expiry);
}

/* Zones are in wire form and lower case. */
bool pq5_sk_ticket_key(const pq5_sk_master *master, pq5_bytes zone, const pq5_sk_ticket *ticket,
                       pq5_sk_key *key);
bool pq5_sk_issue(const pq5_sk_master *master, pq5_bytes zone, uint32_t expiry,
                  pq5_sk_credential *issued);

typedef enum {
    PQ5_SK_FOR_QUERIES,
    PQ5_SK_FOR_REPLIES,
    PQ5_SK_FOR_WRAPPING,
} pq5_sk_use;

/* These take a ticket's key, and work with the subkey for their use. */
PQ5_MUST_USE bool pq5_sk_mac(const pq5_sk_key *key, pq5_sk_use use, const pq5_bytes *parts,
                             size_t count, uint8_t mac[PQ5_SK_MAC_SIZE]);
bool pq5_sk_wrap(const pq5_sk_key *key, pq5_bytes context, const pq5_sk_key *secret,
                 pq5_sk_wrapped_key *wrapped);
PQ5_MUST_USE bool pq5_sk_unwrap(const pq5_sk_key *key, pq5_bytes context,
                                const pq5_sk_wrapped_key *wrapped, pq5_sk_key *secret);

#endif

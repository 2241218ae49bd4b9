/* TSIG (RFC 8945). ldns's transfer client signs its query, but checks no reply. */
#ifndef PQ5_AUTHORITY_SECONDARY_TSIG_H
#define PQ5_AUTHORITY_SECONDARY_TSIG_H

#include "authority/base/buffer.h"
#include "authority/zone/name.h"
#include "dns/packet.h"

#include <openssl/evp.h>

/* The most that signing adds to a message. */
#define PQ5_TSIG_MAX_SIZE 384

/* Starts zeroed. */
typedef struct {
    pq5_name name, algorithm;
    const char *digest; /* NULL for no key */
    pq5_buffer secret;
} pq5_tsig_key;

/* Reads a key as BIND or NSD configure one, or ALGORITHM:NAME:SECRET. Reports a failure. */
PQ5_MUST_USE bool pq5_tsig_key_read(pq5_tsig_key *key, const char *path);

/* One query and its replies, each signed or verified in turn. Starts zeroed but for the key. */
typedef struct {
    const pq5_tsig_key *key;
    EVP_MAC_CTX *mac;
    size_t signed_messages;
    size_t unsigned_messages; /* since the last signed one; a transfer must end with none */
} pq5_tsig;

bool pq5_message_has_tsig(pq5_bytes message);
PQ5_MUST_USE bool pq5_tsig_sign(pq5_tsig *tsig, pq5_packet *packet);

/* Ends the reply to a query that did not verify. */
void pq5_tsig_reject(pq5_tsig *tsig, pq5_packet *packet);

/* Gives NULL, or what is wrong. */
PQ5_MUST_USE const char *pq5_tsig_verify(pq5_tsig *tsig, pq5_bytes message);
void pq5_tsig_free(pq5_tsig *tsig);

#endif

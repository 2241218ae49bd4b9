/* The private key files of BIND, which ldns, PowerDNS and Knot's importer read too. */
#ifndef PQ5_AUTHORITY_KEYS_BIND_FORMAT_H
#define PQ5_AUTHORITY_KEYS_BIND_FORMAT_H

#include "authority/keys/key.h"

/* The format names a scheme by its number, so it holds just the keys on IANA's. */
bool pq5_bind_format_holds(const pq5_key *key);

/* For a new key. False if OpenSSL fails. */
PQ5_MUST_USE bool pq5_bind_format_print(pq5_buffer *out, const pq5_key *key);

/* Appends a classical key as PKCS #8. `lines` has no comments, and a space after each number. */
PQ5_MUST_USE bool pq5_bind_format_to_pkcs8(pq5_bytes lines, pq5_buffer *out);

#endif

/* A DNSSEC or NSEC5 key pair, and its files BASE.key and BASE.private (docs/signing.md). */
#ifndef PQ5_AUTHORITY_KEYS_KEY_H
#define PQ5_AUTHORITY_KEYS_KEY_H

#include "authority/zone/record.h"
#include "crypto/sign/prover.h"
#include "crypto/sign/signer.h"

/* Starts zeroed. It has a scheme and a signer, or a VRF and a prover. */
typedef struct {
    pq5_name zone;
    pq5_buffer rdata; /* of its DNSKEY or NSEC5KEY record */
    const pq5_scheme *scheme;
    pq5_signer *signer;
    const pq5_vrf *vrf;
    pq5_prover *prover;
    uint16_t type;
} pq5_key;

static inline uint16_t pq5_key_tag_of(const pq5_key *key)
{
    return pq5_key_tag(pq5_buffer_bytes(&key->rdata));
}

pq5_record pq5_key_record(const pq5_key *key, uint32_t ttl);
void pq5_key_free(pq5_key *key);

/* `base` may be the path of one of the files. Both report a failure, after which the key must still
 * be freed. The first reads only BASE.key, of either type. */
PQ5_MUST_USE bool pq5_key_read_public(pq5_key *key, const char *base);
PQ5_MUST_USE bool pq5_key_read(pq5_key *key, const char *base, uint16_t type);

/* Writes all of the files or none, and never replaces one. A key-signing key gets BASE.ds too. */
bool pq5_key_write(const pq5_key *key, const char *base);
bool pq5_key_files_exist(const char *base);

/* Whether the path leads to one of the key's files. */
bool pq5_key_has_file(const char *base, const char *path);

#endif

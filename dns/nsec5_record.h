/* The RDATA of NSEC5, NSEC5KEY and NSEC5PROOF (docs/wire-formats.md). Parsed records borrow their
 * input. */
#ifndef PQ5_DNS_NSEC5_RECORD_H
#define PQ5_DNS_NSEC5_RECORD_H

#include "crypto/vrf.h"

#define PQ5_TYPE_NSEC5 65280
#define PQ5_TYPE_NSEC5KEY 65281
#define PQ5_TYPE_NSEC5PROOF 65282

#define PQ5_NSEC5_OPT_OUT 0x01
#define PQ5_NSEC5_WILDCARD 0x02

/* A hash in unpadded base32hex, and the longest zone name that leaves room for that label. */
#define PQ5_NSEC5_LABEL_SIZE 52
#define PQ5_NSEC5_MAX_ZONE_SIZE 202

typedef struct {
    uint16_t key_tag;
    uint8_t flags;
    const uint8_t *next_hash; /* PQ5_VRF_HASH_SIZE bytes */
    pq5_bytes type_bitmap;
} pq5_nsec5;

typedef struct {
    uint16_t key_tag;
    uint8_t algorithm;
    pq5_bytes public_key;
} pq5_nsec5key;

typedef struct {
    uint16_t key_tag;
    pq5_bytes proof;
} pq5_nsec5proof;

/* Refuses unknown flags, other hash lengths and malformed bitmaps. */
PQ5_MUST_USE bool pq5_nsec5_parse(pq5_bytes rdata, pq5_nsec5 *record);
PQ5_MUST_USE bool pq5_nsec5key_parse(pq5_bytes rdata, pq5_nsec5key *record);
PQ5_MUST_USE bool pq5_nsec5proof_parse(pq5_bytes rdata, pq5_nsec5proof *record);

bool pq5_nsec5_has_type(const pq5_nsec5 *record, uint16_t type);

/* The checksum of RFC 4034 appendix B, over DNSKEY or NSEC5KEY RDATA. */
uint16_t pq5_key_tag(pq5_bytes rdata);

/* Reads the hash in a well-formed owner name's first label, in either letter case. */
PQ5_MUST_USE bool pq5_nsec5_owner_hash(pq5_bytes owner, uint8_t hash[PQ5_VRF_HASH_SIZE]);

#endif

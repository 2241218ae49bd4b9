/* The RRSIG, DNSKEY and DS formats of RFC 4034. The zone reader has checked their lengths. */
#ifndef PQ5_AUTHORITY_ZONE_RRSIG_H
#define PQ5_AUTHORITY_ZONE_RRSIG_H

#include "authority/zone/zone.h"
#include "crypto/digest.h"
#include "crypto/scheme.h"

/* What precedes the signer's name. */
#define PQ5_RRSIG_FIXED_SIZE 18

typedef struct {
    uint16_t type_covered, key_tag;
    uint8_t algorithm, labels;
    uint32_t original_ttl, expiration, inception;
    pq5_bytes signer, signature;
} pq5_rrsig;

pq5_rrsig pq5_rrsig_parse(pq5_bytes rdata);
void pq5_rrsig_write(pq5_buffer *out, const pq5_rrsig *rrsig);

/* The label count of an RRSIG at this owner. */
uint8_t pq5_rrsig_labels(pq5_bytes owner);

/* Replaces `out` with the data that the signature is over (section 3.1.8.1). */
void pq5_rrsig_signed_data(pq5_buffer *out, const pq5_rrsig *rrsig, pq5_rrset rrset);

/* The arithmetic alone. */
PQ5_MUST_USE pq5_verify_result pq5_rrsig_verify(const pq5_rrsig *rrsig, pq5_rrset rrset,
                                                const pq5_scheme *scheme, pq5_bytes public_key);

typedef struct {
    uint16_t flags, key_tag;
    uint8_t protocol, algorithm;
    pq5_bytes public_key;
} pq5_dnskey;

pq5_dnskey pq5_dnskey_parse(pq5_bytes rdata);

/* Whether validators use it for a zone's data. */
static inline bool pq5_dnskey_is_zone_key(const pq5_dnskey *key)
{
    return (key->flags & LDNS_KEY_ZONE_KEY) && key->protocol == LDNS_DNSSEC_KEYPROTO;
}

#define PQ5_DS_FIXED_SIZE 4
#define PQ5_DS_MAX_SIZE (PQ5_DS_FIXED_SIZE + PQ5_SHA384_SIZE)

/* The RDATA of a DNSKEY record's DS. Empty for a digest other than SHA-1, SHA-256 and SHA-384. */
pq5_bytes pq5_ds_of(const pq5_record *dnskey, uint8_t digest_type,
                    uint8_t storage[PQ5_DS_MAX_SIZE]);

#endif

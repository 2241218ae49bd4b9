/* DS, DNSKEY and RRSIG records, seen only as the key that they name. */
#ifndef PQ5_PLUGIN_ALGORITHM_KEY_RECORDS_H
#define PQ5_PLUGIN_ALGORITHM_KEY_RECORDS_H

#include "crypto/bytes.h"

struct regional;
struct ub_packed_rrset_key;

typedef struct {
    uint8_t algorithm; /* zero for a record that is cut short */
    uint16_t tag;
} pq5_key_name;

/* Such as "algorithm 18 mldsa44, key tag 12345". */
typedef struct {
    char text[80];
} pq5_key_text;

pq5_key_text pq5_describe_key(pq5_key_name key);

/* `record` is RDATA after its two length bytes, as Unbound stores it. */
pq5_key_name pq5_record_key(uint16_t type, pq5_bytes record);

/* A NULL set is empty. Indexes from the count on are the set's signatures. */
size_t pq5_record_count(const struct ub_packed_rrset_key *set);
pq5_key_name pq5_key_at(const struct ub_packed_rrset_key *set, size_t index);

/* Whether the number stands for a post-quantum scheme and is enabled. */
bool pq5_is_post_quantum(int algorithm);

/* Whether a zero-terminated list of algorithms, as in a key entry, has such a number. */
bool pq5_needs_post_quantum(const uint8_t *needs);

/* Whether the set has an RRSIG, valid or not, under an enabled number of that kind. */
bool pq5_offers_post_quantum_signature(const struct ub_packed_rrset_key *set);
bool pq5_offers_classical_signature(const struct ub_packed_rrset_key *set);

/* The post-quantum key to name when its signature is missing: a ZSK if there is one. */
pq5_key_name pq5_likely_post_quantum_signer(struct ub_packed_rrset_key *keys);

/* Both take DS or DNSKEY sets. A DS counts only if its digest type is supported. */
size_t pq5_count_post_quantum(struct ub_packed_rrset_key *set);

/* A copy with just those records, or just the others, and no signatures; NULL without memory. */
struct ub_packed_rrset_key *pq5_select_keys(struct ub_packed_rrset_key *set, bool post_quantum,
                                            struct regional *region);

#endif

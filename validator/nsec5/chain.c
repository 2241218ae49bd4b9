#include "validator/nsec5/chain.h"

#include "dns/dname.h"

typedef struct {
    uint8_t owner_hash[PQ5_VRF_HASH_SIZE];
    pq5_nsec5 record;
} span;

typedef bool span_test(const span *candidate, const uint8_t *hash);

static bool read_span(const pq5_evidence *evidence, size_t index, span *result)
{
    const pq5_signed_nsec5 *nsec5 = &evidence->nsec5s[index];
    return pq5_nsec5_owner_hash(nsec5->owner, result->owner_hash) &&
           pq5_dname_equal(pq5_dname_parent(nsec5->owner), evidence->zone) &&
           pq5_nsec5_parse(nsec5->rdata, &result->record);
}

static bool span_matches(const span *candidate, const uint8_t *hash)
{
    return memcmp(candidate->owner_hash, hash, PQ5_VRF_HASH_SIZE) == 0;
}

static bool span_covers(const span *candidate, const uint8_t *hash)
{
    const uint8_t *owner = candidate->owner_hash, *next = candidate->record.next_hash;
    bool after_owner = memcmp(hash, owner, PQ5_VRF_HASH_SIZE) > 0;
    bool before_next = memcmp(hash, next, PQ5_VRF_HASH_SIZE) < 0;
    bool wraps = memcmp(owner, next, PQ5_VRF_HASH_SIZE) >= 0;
    return wraps ? after_owner || before_next : after_owner && before_next;
}

size_t pq5_chain_tags(const pq5_evidence *evidence, uint16_t tags[PQ5_MAX_CHAINS])
{
    size_t count = 0;
    for (size_t i = 0; i < evidence->nsec5_count && count < PQ5_MAX_CHAINS; i++) {
        span candidate;
        if (!read_span(evidence, i, &candidate))
            continue;
        size_t slot = 0;
        while (slot < count && tags[slot] != candidate.record.key_tag)
            slot++;
        if (slot == count)
            tags[count++] = candidate.record.key_tag;
    }
    return count;
}

pq5_denial_reason pq5_chain_open(pq5_nsec5_chain *chain, const pq5_evidence *evidence, uint16_t tag)
{
    const pq5_bytes *found = NULL;
    chain->evidence = evidence;
    for (size_t i = 0; i < evidence->key_count; i++) {
        pq5_nsec5key key;
        if (!pq5_nsec5key_parse(evidence->keys[i], &key) || key.key_tag != tag)
            continue;
        /* The tag is all that ties a chain to its key. */
        if (found && !pq5_bytes_equal(*found, evidence->keys[i]))
            return PQ5_DENIAL_KEY_TAG_SHARED;
        found = &evidence->keys[i];
        chain->key = key;
    }
    return found ? PQ5_DENIAL_PROVEN : PQ5_DENIAL_KEY_UNKNOWN;
}

static bool is_proof_for(const pq5_nsec5_chain *chain, const pq5_offered_proof *offer,
                         pq5_bytes name, pq5_nsec5proof *parsed)
{
    return pq5_nsec5proof_parse(offer->rdata, parsed) && parsed->key_tag == chain->key.key_tag &&
           pq5_dname_equal(offer->owner, name);
}

bool pq5_chain_offers_proof(const pq5_nsec5_chain *chain, pq5_bytes name)
{
    pq5_nsec5proof parsed;
    for (size_t i = 0; i < chain->evidence->proof_count; i++) {
        if (is_proof_for(chain, &chain->evidence->proofs[i], name, &parsed))
            return true;
    }
    return false;
}

/* One failure is not fatal: a child's proof for its apex has the same owner as its parent's. */
static pq5_denial_reason find_verified_proof(const pq5_nsec5_chain *chain, pq5_bytes name,
                                             const pq5_offered_proof **found)
{
    const pq5_evidence *evidence = chain->evidence;
    uint8_t storage[PQ5_DNAME_MAX_SIZE];
    pq5_bytes canonical = pq5_dname_lower(name, storage);
    pq5_denial_reason reason = PQ5_DENIAL_NO_PROOF;
    for (size_t i = 0; i < evidence->proof_count; i++) {
        pq5_offered_proof *offer = &evidence->proofs[i];
        pq5_nsec5proof parsed;
        if (!is_proof_for(chain, offer, name, &parsed))
            continue;
        if (!offer->verified && offer->failure == PQ5_DENIAL_PROVEN) {
            offer->failure = evidence->verify(evidence->verify_context, &chain->key, canonical,
                                              parsed.proof, offer->hash);
            offer->verified = offer->failure == PQ5_DENIAL_PROVEN;
        }
        if (offer->verified) {
            *found = offer;
            return PQ5_DENIAL_PROVEN;
        }
        if (offer->failure > reason)
            reason = offer->failure;
    }
    return reason;
}

static bool find_span(const pq5_nsec5_chain *chain, span_test *test, pq5_chain_link *link)
{
    for (size_t i = 0; i < chain->evidence->nsec5_count; i++) {
        span candidate;
        if (read_span(chain->evidence, i, &candidate) &&
            candidate.record.key_tag == chain->key.key_tag &&
            test(&candidate, link->used.proof->hash)) {
            link->record = candidate.record;
            link->used.ttl = chain->evidence->nsec5s[i].ttl;
            return true;
        }
    }
    return false;
}

pq5_denial_reason pq5_chain_match(const pq5_nsec5_chain *chain, pq5_bytes name,
                                  pq5_chain_link *link)
{
    pq5_denial_reason failure = find_verified_proof(chain, name, &link->used.proof);
    if (failure != PQ5_DENIAL_PROVEN)
        return failure;
    return find_span(chain, span_matches, link) ? PQ5_DENIAL_PROVEN : PQ5_DENIAL_NOT_MATCHED;
}

pq5_denial_reason pq5_chain_cover(const pq5_nsec5_chain *chain, pq5_bytes name,
                                  pq5_chain_link *link)
{
    pq5_denial_reason failure = find_verified_proof(chain, name, &link->used.proof);
    if (failure != PQ5_DENIAL_PROVEN)
        return failure;
    if (find_span(chain, span_matches, link))
        return PQ5_DENIAL_NAME_EXISTS;
    return find_span(chain, span_covers, link) ? PQ5_DENIAL_PROVEN : PQ5_DENIAL_NOT_COVERED;
}

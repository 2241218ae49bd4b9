#include "authority/sign/previous.h"

#include "authority/base/text.h"
#include "authority/sign/sealed_text.h"
#include "authority/zonefile/reader.h"

#include <sodium.h>

/* As shares of a new signature's remaining life. */
#define EXPIRATION_JITTER 0.10
#define RENEWAL_POINT 0.25
#define RENEWAL_JITTER 0.15

struct pq5_previous {
    pq5_sealed_text *sealed;
    pq5_zone zone; /* in its place */
};

/* Text cannot tell their signatures apart. */
static bool has_twin_keys(const pq5_job_keys *keys)
{
    for (const pq5_job_key *a = keys->items; a < keys->items + keys->count; a++) {
        for (const pq5_job_key *b = keys->items; b < a && (a->signs_keys || a->signs_data); b++) {
            if (a->tag == b->tag)
                return true;
        }
    }
    return false;
}

bool pq5_job_open_previous(pq5_sign_job *job)
{
    if (!job->previous_path)
        return true;
    pq5_previous *previous = job->previous = pq5_allocate(1, sizeof *previous);
    if (!has_twin_keys(&job->signing))
        previous->sealed = pq5_sealed_open(job, job->previous_path);
    return previous->sealed ||
           pq5_zone_load(&previous->zone, job->previous_path, pq5_name_bytes(&job->origin));
}

void pq5_previous_close(pq5_previous *previous)
{
    if (previous->sealed)
        pq5_sealed_close(previous->sealed);
    pq5_zone_free(&previous->zone);
    free(previous);
}

uint32_t pq5_previous_serial(const pq5_previous *previous)
{
    return previous->sealed ? pq5_sealed_serial(previous->sealed)
                            : pq5_zone_serial(&previous->zone);
}

bool pq5_previous_hash(const pq5_previous *previous, pq5_bytes name,
                       uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    return previous->sealed && pq5_sealed_hash(previous->sealed, name, hash);
}

/* From 0 to 1, and the same at each run, or frequent runs would all but remove the jitter. */
static double jitter_of(pq5_rrset rrset)
{
    uint8_t key[crypto_shorthash_KEYBYTES] = {0};
    uint8_t hash[crypto_shorthash_BYTES];
    pq5_write_u16(key, rrset.type);
    crypto_shorthash(hash, rrset.records->owner, rrset.records->owner_size, key);
    return pq5_read_u32(hash) / (double)UINT32_MAX;
}

static uint32_t first_use(const pq5_sign_job *job)
{
    return pq5_time_is_before(job->now, job->inception) ? job->inception : job->now;
}

static int32_t life_until(const pq5_sign_job *job, uint32_t expiration)
{
    return (int32_t)(expiration - first_use(job));
}

uint32_t pq5_job_expiration(const pq5_sign_job *job, pq5_rrset rrset)
{
    int32_t life = life_until(job, job->expiration);
    if (!job->spreads_expiration || life <= 0)
        return job->expiration;
    return job->expiration - (uint32_t)(life * EXPIRATION_JITTER * jitter_of(rrset));
}

static bool is_timely(const pq5_sign_job *job, const pq5_rrsig *rrsig, pq5_rrset rrset)
{
    int32_t full = life_until(job, job->expiration);
    int32_t left = life_until(job, rrsig->expiration);
    return !pq5_time_is_before(first_use(job), rrsig->inception) &&
           left > (int32_t)rrsig->original_ttl &&
           left > full * (RENEWAL_POINT + RENEWAL_JITTER * jitter_of(rrset)) &&
           (left <= full || !job->has_expiration);
}

/* Verifying over the new records and fields shows at once that nothing has changed. */
static bool keep_verified(const pq5_sign_job *job, pq5_wanted_signature *wanted)
{
    const pq5_zone *zone = &job->previous->zone;
    pq5_rrset rrset = wanted->rrset;
    pq5_bytes owner = pq5_record_owner(rrset.records);
    bool hashed = rrset.type == job->chain.type && rrset.type != LDNS_RR_TYPE_NSEC;
    const pq5_node *node = hashed ? pq5_zone_find_hashed(zone, owner) : pq5_zone_find(zone, owner);
    pq5_rrset old = node ? pq5_node_rrset(node, rrset.type) : (pq5_rrset){0};
    pq5_rrsig *rrsig = &wanted->rrsig;
    for (size_t i = 0; i < old.signature_count; i++) {
        pq5_rrsig found = pq5_rrsig_parse(pq5_record_rdata(&old.records[old.count + i]));
        rrsig->inception = found.inception;
        rrsig->expiration = found.expiration;
        rrsig->signature = found.signature;
        if (found.key_tag == rrsig->key_tag && found.algorithm == rrsig->algorithm &&
            is_timely(job, rrsig, rrset) &&
            pq5_rrsig_verify(rrsig, rrset, wanted->key->scheme,
                             pq5_signer_public_key(wanted->key->signer)) == PQ5_VERIFY_VALID)
            return true;
    }
    return false;
}

bool pq5_job_keep_signature(const pq5_sign_job *job, pq5_wanted_signature *wanted)
{
    if (!job->previous)
        return false;
    if (!job->previous->sealed)
        return keep_verified(job, wanted);
    wanted->line = pq5_sealed_signature(job->previous->sealed, wanted->lines, &wanted->rrsig);
    return wanted->line.size > 0 && is_timely(job, &wanted->rrsig, wanted->rrset);
}

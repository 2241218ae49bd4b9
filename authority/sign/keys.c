#include "authority/keys/algorithms.h"
#include "authority/sign/job.h"
#include "authority/zone/rrsig.h"

static pq5_dnskey dnskey_of(const pq5_job_key *key)
{
    return pq5_dnskey_parse(pq5_buffer_bytes(&key->key.rdata));
}

static bool check_key(pq5_sign_job *job, const pq5_job_key *key)
{
    if (pq5_key_has_file(key->base, job->output))
        return pq5_fail("the output, %s, would replace a file of the key %s", job->output,
                        key->base);
    /* The first key names the zone, unless -o did. */
    if (job->origin.size == 0)
        job->origin = key->key.zone;
    pq5_bytes zone = pq5_name_bytes(&key->key.zone);
    pq5_bytes origin = pq5_name_bytes(&job->origin);
    return pq5_bytes_equal(zone, origin) ||
           pq5_fail("the key %s is for the zone %s, not %s", key->base, PQ5_NAME_TEXT(zone),
                    PQ5_NAME_TEXT(origin));
}

static bool load_signing_key(pq5_sign_job *job, pq5_job_key *key)
{
    if (!pq5_key_read(&key->key, key->base, LDNS_RR_TYPE_DNSKEY) || !check_key(job, key))
        return false;
    pq5_dnskey dnskey = dnskey_of(key);
    key->tag = dnskey.key_tag;
    if (!pq5_dnskey_is_zone_key(&dnskey))
        return pq5_fail("%s is not a zone key: its flags or protocol are wrong", key->base);
    for (const pq5_job_key *other = job->signing.items; other < key; other++) {
        if (dnskey_of(other).algorithm == dnskey.algorithm &&
            !pq5_scheme_equal(other->key.scheme, key->key.scheme))
            return pq5_fail("%s and %s give algorithm %u to different schemes", other->base,
                            key->base, dnskey.algorithm);
    }
    return true;
}

static bool load_nsec5_key(pq5_sign_job *job)
{
    pq5_job_key *key = &job->nsec5;
    if (job->origin.size > PQ5_NSEC5_MAX_ZONE_SIZE)
        return pq5_fail("the name of an NSEC5 zone has at most %d octets; this one has %u",
                        PQ5_NSEC5_MAX_ZONE_SIZE, job->origin.size);
    if (!pq5_key_read(&key->key, key->base, PQ5_TYPE_NSEC5KEY) || !check_key(job, key))
        return false;
    job->chain.prover = key->key.prover;
    job->chain.key_tag = pq5_key_tag_of(&key->key);
    return true;
}

/* Each algorithm must sign everything (RFC 4035 section 2.2), so a key whose algorithm has no key
 * of the other kind takes both roles. A revoked key only signs for itself (RFC 5011). */
static void assign_role(const pq5_job_keys *keys, pq5_job_key *key)
{
    pq5_dnskey own = dnskey_of(key);
    bool has_partner = false;
    for (const pq5_job_key *other = keys->items; other < keys->items + keys->count; other++) {
        if (other < key &&
            pq5_bytes_equal(pq5_buffer_bytes(&other->key.rdata), pq5_buffer_bytes(&key->key.rdata)))
            return; /* named twice */
        pq5_dnskey dnskey = dnskey_of(other);
        has_partner |= dnskey.algorithm == own.algorithm && !(dnskey.flags & LDNS_KEY_REVOKE_KEY) &&
                       ((dnskey.flags ^ own.flags) & LDNS_KEY_SEP_KEY);
    }
    bool revoked = own.flags & LDNS_KEY_REVOKE_KEY;
    bool key_signing = own.flags & LDNS_KEY_SEP_KEY;
    key->signs_keys = revoked || key_signing || !has_partner;
    key->signs_data = !revoked && (!key_signing || !has_partner);
}

static void warn_about_numbers(const pq5_sign_job *job)
{
    bool warned[UINT8_MAX + 1] = {false};
    for (size_t i = 0; i < job->signing.count; i++) {
        uint8_t number = dnskey_of(&job->signing.items[i]).algorithm;
        bool alias = pq5_algorithm_is_nsec5_alias(number);
        if (warned[number])
            continue;
        warned[number] = true;
        if (pq5_algorithm_troubles_bind(number))
            pq5_warn("BIND resolvers give SERVFAIL for a zone on algorithm %u; new keys get "
                     "numbers that they find insecure",
                     number);
        if (job->chain.type == PQ5_TYPE_NSEC5 && !alias)
            pq5_warn("algorithm %u is not an NSEC5 alias (180 to 184): resolvers that know it but "
                     "not NSEC5 will find this zone's denials bogus",
                     number);
        if (job->chain.type == LDNS_RR_TYPE_NSEC3 && number == LDNS_RSASHA1)
            pq5_warn("algorithm 5 is not meant for NSEC3; algorithm 7 is");
    }
}

bool pq5_job_load_keys(pq5_sign_job *job)
{
    for (size_t i = 0; i < job->signing.count; i++) {
        if (!load_signing_key(job, &job->signing.items[i]))
            return false;
    }
    for (size_t i = 0; i < job->published.count; i++) {
        pq5_job_key *key = &job->published.items[i];
        if (!pq5_key_read_public(&key->key, key->base) || !check_key(job, key))
            return false;
    }
    if (job->nsec5.base && !load_nsec5_key(job))
        return false;
    bool signs_data = false;
    for (size_t i = 0; i < job->signing.count; i++) {
        assign_role(&job->signing, &job->signing.items[i]);
        signs_data |= job->signing.items[i].signs_data;
    }
    warn_about_numbers(job);
    return signs_data || pq5_fail("all the signing keys are revoked");
}

bool pq5_job_key_signs(const pq5_job_key *key, const pq5_node *node, uint16_t type)
{
    if (!pq5_node_signs(node, type))
        return false;
    bool at_apex = pq5_bytes_equal(node->name, pq5_name_bytes(&key->key.zone));
    if (at_apex && type == LDNS_RR_TYPE_DNSKEY)
        return key->signs_keys;
    /* The parent checks these against its DS set (RFC 7344 section 4.1). */
    if (at_apex && (type == LDNS_RR_TYPE_CDS || type == LDNS_RR_TYPE_CDNSKEY))
        return key->signs_keys || key->signs_data;
    return key->signs_data;
}

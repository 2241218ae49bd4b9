/* Estimates of the largest answers, made before the slow work of signing. */
#include "authority/sign/job.h"
#include "authority/zone/rrsig.h"
#include "dns/edns.h"

#define POINTER_SIZE 2
#define RECORD_OVERHEAD (POINTER_SIZE + PQ5_RECORD_FIXED_SIZE)
#define MAX_WARNINGS 10

static size_t envelope_size(pq5_bytes question)
{
    return PQ5_HEADER_SIZE + question.size + 4 + PQ5_OPT_SIZE;
}

static size_t signature_size(const pq5_key *key)
{
    /* An RSA signature is about as long as its key. */
    size_t size = key->scheme->signature_size.max;
    bool follows_key = key->scheme->key_size.min != key->scheme->key_size.max;
    return follows_key && key->rdata.size < size ? key->rdata.size : size;
}

static size_t signed_size(const pq5_sign_job *job, const pq5_node *node, pq5_rrset rrset)
{
    size_t size = 0;
    for (size_t i = 0; i < rrset.count; i++)
        size += RECORD_OVERHEAD + rrset.records[i].rdata_size;
    for (size_t i = 0; i < job->signing.count; i++) {
        const pq5_job_key *key = &job->signing.items[i];
        if (pq5_job_key_signs(key, node, rrset.type))
            size += RECORD_OVERHEAD + PQ5_RRSIG_FIXED_SIZE + job->zone.apex.size +
                    signature_size(&key->key);
    }
    return size;
}

static size_t proof_size(const pq5_sign_job *job)
{
    pq5_vrf_proof proof;
    if (!job->chain.prover || !pq5_prover_prove(job->chain.prover, job->zone.apex, &proof))
        return 0;
    return RECORD_OVERHEAD + 2 + proof.size;
}

/* `link` is the size of the largest signed record of the chain. */
static size_t denial_size(const pq5_sign_job *job, size_t link)
{
    const pq5_node *apex = job->zone.nodes;
    size_t links = job->chain.type == LDNS_RR_TYPE_NSEC3 ? 3 : 2;
    size_t size = envelope_size(apex->name) + links * (link + proof_size(job)) +
                  signed_size(job, apex, pq5_node_rrset(apex, LDNS_RR_TYPE_SOA));
    if (size > UINT16_MAX)
        pq5_warn("denials take up to %zu bytes, and will not fit a DNS message (65535)", size);
    return size;
}

size_t pq5_job_check_answer_sizes(const pq5_sign_job *job)
{
    const pq5_zone *zone = &job->zone;
    size_t largest = 0;
    size_t largest_link = 0;
    size_t warnings = 0;
    for (const pq5_node *node = zone->nodes; node < zone->nodes + zone->node_count; node++) {
        for (pq5_rrset rrset = {0}; pq5_node_next_rrset(node, &rrset);) {
            size_t size = signed_size(job, node, rrset) + node->name.size;
            if (rrset.type == job->chain.type && size > largest_link)
                largest_link = size;
            size += envelope_size(node->name) - node->name.size;
            largest = size > largest ? size : largest;
            if (size > UINT16_MAX && warnings++ < MAX_WARNINGS)
                pq5_warn("%s %s takes %zu bytes, and will not fit a DNS message (65535)",
                         PQ5_NAME_TEXT(node->name), PQ5_TYPE_TEXT(rrset.type), size);
        }
    }
    if (warnings > MAX_WARNINGS)
        pq5_warn("%zu more answers will not fit", warnings - MAX_WARNINGS);
    size_t denial = denial_size(job, largest_link);
    return denial > largest ? denial : largest;
}

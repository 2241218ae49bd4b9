#include "authority/serve/served_zone.h"

#include "authority/base/parallel.h"
#include "authority/serve/flaws.h"
#include "authority/zone/rules.h"

typedef struct {
    pq5_served_zone *served;
    const pq5_served_zone *lender; /* NULL, or an earlier version with the same key */
} proving_job;

static uint8_t *proof_slot(const pq5_served_zone *served, const pq5_node *node)
{
    size_t index = (size_t)(node - served->zone.nodes);
    return served->proofs + index * (PQ5_VRF_HASH_SIZE + served->proof_size);
}

void pq5_served_zone_proof(const pq5_served_zone *served, const pq5_node *node,
                           pq5_vrf_proof *proof)
{
    const uint8_t *slot = proof_slot(served, node);
    memcpy(proof->hash, slot, PQ5_VRF_HASH_SIZE);
    memcpy(proof->data, slot + PQ5_VRF_HASH_SIZE, served->proof_size);
    proof->size = served->proof_size;
}

static bool prove_name(void *context, size_t index)
{
    const proving_job *job = context;
    const pq5_node *node = &job->served->zone.nodes[index];
    if (node->kind == PQ5_NODE_OCCLUDED)
        return true;
    const pq5_node *known = job->lender ? pq5_zone_find(&job->lender->zone, node->name) : NULL;
    pq5_vrf_proof proof;
    if (known && known->kind != PQ5_NODE_OCCLUDED)
        pq5_served_zone_proof(job->lender, known, &proof);
    else if (!pq5_prover_prove(job->served->prover, node->name, &proof))
        return pq5_fail("cannot make the proof of %s", PQ5_NAME_TEXT(node->name));
    uint8_t *slot = proof_slot(job->served, node);
    memcpy(slot, proof.hash, PQ5_VRF_HASH_SIZE);
    memcpy(slot + PQ5_VRF_HASH_SIZE, proof.data, job->served->proof_size);
    return true;
}

static bool prove_names(pq5_served_zone *served, const pq5_served_zone *previous)
{
    pq5_vrf_proof sample;
    if (!pq5_prover_prove(served->prover, served->zone.apex, &sample))
        return pq5_fail("cannot make proofs for %s", PQ5_NAME_TEXT(served->zone.apex));
    served->proof_size = sample.size;
    if (!pq5_has_room(served->zone.name_count * (PQ5_VRF_HASH_SIZE + sample.size)))
        return false;
    served->proofs = pq5_allocate(served->zone.name_count, PQ5_VRF_HASH_SIZE + sample.size);
    bool same_key = previous && previous->prover &&
                    pq5_bytes_equal(pq5_prover_public_key(previous->prover),
                                    pq5_prover_public_key(served->prover));
    proving_job job = {served, same_key ? previous : NULL};
    pq5_progress progress;
    pq5_progress_start(&progress, "proving", served->zone.name_count);
    return pq5_parallel_for(served->zone.name_count, prove_name, &job, &progress);
}

/* A key that the zone does not publish under its tag would give proofs that nobody can verify. */
static bool is_contradicted(const pq5_zone *zone, const pq5_key *key)
{
    pq5_rrset published = pq5_node_rrset(zone->nodes, PQ5_TYPE_NSEC5KEY);
    bool tag_taken = false;
    for (size_t i = 0; i < published.count; i++) {
        pq5_bytes rdata = pq5_record_rdata(&published.records[i]);
        if (pq5_bytes_equal(rdata, pq5_buffer_bytes(&key->rdata)))
            return false;
        tag_taken |= pq5_key_tag(rdata) == pq5_key_tag_of(key);
    }
    return tag_taken;
}

/* The zone gets a prover of its own, as it may outlive the keys. */
static bool choose_nsec5_chain(pq5_served_zone *served, const pq5_nsec5_keys *keys)
{
    for (size_t i = 0; i < keys->count; i++) {
        const pq5_key *key = &keys->keys[i];
        if (!pq5_bytes_equal(pq5_name_bytes(&key->zone), served->zone.apex) ||
            is_contradicted(&served->zone, key))
            continue;
        pq5_chain_parameters wanted = {.type = PQ5_TYPE_NSEC5, .key_tag = pq5_key_tag_of(key)};
        served->chain = pq5_chain_collect(&served->zone, wanted);
        if (served->chain.count > 0) {
            served->prover =
                pq5_allocated(pq5_prover_load(key->vrf, pq5_prover_secret_key(key->prover)));
            return true;
        }
    }
    return false;
}

static bool choose_chain(pq5_served_zone *served, const pq5_nsec5_keys *keys, pq5_place file)
{
    pq5_chain_parameters parameters = pq5_zone_chain_parameters(&served->zone);
    if (parameters.type == PQ5_TYPE_NSEC5)
        return choose_nsec5_chain(served, keys) ||
               pq5_fail_at(file, "%s needs its NSEC5 key with tag %u; name it with --nsec5-key",
                           PQ5_NAME_TEXT(served->zone.apex), parameters.key_tag);
    served->chain = pq5_chain_collect(&served->zone, parameters);
    return true;
}

static bool check_whole(pq5_served_zone *served, const pq5_served_zone *previous,
                        unsigned tolerated)
{
    served->flaws = pq5_zone_find_flaws(&served->zone, &served->chain, tolerated);
    if (served->flaws & ~tolerated)
        return false;
    if (previous && previous->chain.count > 0 && served->chain.count == 0)
        pq5_warn("%s is no longer signed", PQ5_NAME_TEXT(served->zone.apex));
    return true;
}

pq5_served_zone *pq5_served_zone_make(pq5_zone *zone, const pq5_nsec5_keys *keys,
                                      const pq5_served_zone *previous, unsigned tolerated_flaws)
{
    pq5_served_zone *served = pq5_allocate(1, sizeof *served);
    served->zone = *zone;
    *zone = (pq5_zone){0};
    size_t chain_size = 2 * served->zone.node_count * sizeof(const pq5_node *);
    if (pq5_zone_check_rules(&served->zone) == 0 && pq5_has_room(chain_size) &&
        choose_chain(served, keys, (pq5_place){served->zone.files[0], 0}) &&
        check_whole(served, previous, tolerated_flaws) &&
        (!served->prover || prove_names(served, previous)))
        return served;
    pq5_served_zone_free(served);
    return NULL;
}

void pq5_served_zone_free(pq5_served_zone *served)
{
    if (served->prover)
        pq5_prover_free(served->prover);
    free(served->proofs);
    free(served->chain.nodes);
    pq5_zone_free(&served->zone);
    free(served);
}

#include "tests/unit/support/nsec5_kit.h"

#include <assert.h>
#include <stdlib.h>

#include "crypto/digest.h"
#include "validator/nsec5/proof_check.h"

pq5_bytes kit_bytes(const kit_blob *blob)
{
    return pq5_bytes_of(blob->data, blob->size);
}

void kit_append(kit_blob *blob, pq5_bytes bytes)
{
    assert(bytes.size <= sizeof blob->data - blob->size);
    memcpy(blob->data + blob->size, bytes.data, bytes.size);
    blob->size += bytes.size;
}

static void append_octet(kit_blob *blob, size_t octet)
{
    kit_append(blob, pq5_bytes_of(&(uint8_t){(uint8_t)octet}, 1));
}

static void append_key_tag(kit_blob *blob, const kit_chain *chain)
{
    uint16_t tag = pq5_key_tag(kit_bytes(&chain->key));
    append_octet(blob, tag >> 8);
    append_octet(blob, tag);
}

kit_blob kit_name(const char *text)
{
    kit_blob name = {0};
    for (size_t size; (size = strcspn(text, ".")) > 0; text += size + (text[size] == '.')) {
        append_octet(&name, size);
        kit_append(&name, pq5_bytes_of(text, size));
    }
    append_octet(&name, 0);
    return name;
}

void kit_start_chain(kit_chain *chain, const char *zone, const pq5_vrf *vrf,
                     const pq5_prover *prover)
{
    *chain = (kit_chain){.zone = kit_name(zone), .key = {{vrf->algorithm}, 1}, .prover = prover};
    kit_append(&chain->key, pq5_prover_public_key(prover));
}

void kit_start_toy_chain(kit_chain *chain, const char *zone, uint8_t key)
{
    *chain = (kit_chain){.zone = kit_name(zone), .key = {{KIT_TOY_ALGORITHM, key}, 2}};
}

static void toy_hash(pq5_bytes public_key, pq5_bytes name, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    pq5_sha256((pq5_bytes[]){public_key, name}, 2, hash);
}

static pq5_vrf_proof prove(const kit_chain *chain, const char *text)
{
    uint8_t storage[PQ5_DNAME_MAX_SIZE];
    kit_blob written = kit_name(text);
    pq5_bytes name = pq5_dname_lower(kit_bytes(&written), storage);
    pq5_vrf_proof proof = {.size = PQ5_VRF_HASH_SIZE};
    if (!chain->prover) {
        toy_hash(pq5_bytes_from(kit_bytes(&chain->key), 1), name, proof.hash);
        memcpy(proof.data, proof.hash, proof.size);
    } else if (!pq5_prover_prove(chain->prover, name, &proof)) {
        abort();
    }
    return proof;
}

void kit_insert(kit_chain *chain, const char *name, uint64_t types, uint8_t flags)
{
    assert(chain->count < KIT_MAX_LINKS);
    kit_link link = {.types = types, .flags = flags};
    pq5_vrf_proof proof = prove(chain, name);
    memcpy(link.hash, proof.hash, sizeof link.hash);
    size_t at = chain->count++;
    for (; at > 0 && memcmp(chain->links[at - 1].hash, link.hash, sizeof link.hash) > 0; at--)
        chain->links[at] = chain->links[at - 1];
    chain->links[at] = link;
}

size_t kit_locate(const kit_chain *chain, const char *name)
{
    pq5_vrf_proof proof = prove(chain, name);
    size_t found = chain->count - 1;
    for (size_t i = 0; i < chain->count; i++) {
        if (memcmp(chain->links[i].hash, proof.hash, sizeof proof.hash) <= 0)
            found = i;
    }
    return found;
}

void kit_start_response(kit_response *response, const kit_chain *chain)
{
    response->zone = chain->zone;
    response->key_count = response->nsec5_count = response->proof_count = 0;
    kit_add_key(response, kit_bytes(&chain->key));
}

void kit_add_key(kit_response *response, pq5_bytes rdata)
{
    assert(response->key_count < PQ5_COUNT_OF(response->keys));
    kit_blob *key = &response->keys[response->key_count++];
    key->size = 0;
    kit_append(key, rdata);
}

static kit_blob hashed_owner(const kit_chain *chain, const uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    kit_blob owner = {{PQ5_NSEC5_LABEL_SIZE}, 1};
    for (size_t digit = 0; digit < PQ5_NSEC5_LABEL_SIZE; digit++) {
        unsigned value = 0;
        for (size_t bit = 5 * digit; bit < 5 * digit + 5; bit++)
            value = value << 1 | (bit / 8 < PQ5_VRF_HASH_SIZE && hash[bit / 8] & 0x80 >> bit % 8);
        append_octet(&owner, (size_t) "0123456789abcdefghijklmnopqrstuv"[value]);
    }
    kit_append(&owner, kit_bytes(&chain->zone));
    return owner;
}

static void append_bitmap(kit_blob *rdata, uint64_t types)
{
    uint8_t window[2 + 8] = {0};
    for (unsigned type = 0; type < 64; type++) {
        if (types & BIT(type)) {
            window[2 + type / 8] |= 0x80 >> type % 8;
            window[1] = (uint8_t)(type / 8 + 1);
        }
    }
    kit_append(rdata, pq5_bytes_of(window, types ? 2U + window[1] : 0));
}

kit_record *kit_add_nsec5(kit_response *response, const kit_chain *chain, size_t link)
{
    assert(response->nsec5_count < KIT_MAX_RECORDS);
    kit_record *record = &response->nsec5s[response->nsec5_count++];
    *record = (kit_record){.owner = hashed_owner(chain, chain->links[link].hash)};
    append_key_tag(&record->rdata, chain);
    append_octet(&record->rdata, chain->links[link].flags);
    append_octet(&record->rdata, PQ5_VRF_HASH_SIZE);
    kit_append(&record->rdata,
               pq5_bytes_of(chain->links[(link + 1) % chain->count].hash, PQ5_VRF_HASH_SIZE));
    append_bitmap(&record->rdata, chain->links[link].types);
    return record;
}

kit_record *kit_add_proof(kit_response *response, const kit_chain *chain, const char *name)
{
    assert(response->proof_count < KIT_MAX_PROOFS);
    kit_record *record = &response->proofs[response->proof_count++];
    pq5_vrf_proof proof = prove(chain, name);
    *record = (kit_record){.owner = kit_name(name)};
    append_key_tag(&record->rdata, chain);
    kit_append(&record->rdata, pq5_bytes_of(proof.data, proof.size));
    return record;
}

void kit_add_evidence(kit_response *response, const kit_chain *chain, const char *name)
{
    kit_add_nsec5(response, chain, kit_locate(chain, name));
    kit_add_proof(response, chain, name);
}

static pq5_denial_reason verify(void *context, const pq5_nsec5key *key, pq5_bytes name,
                                pq5_bytes proof, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    ((kit_response *)context)->verifications++;
    if (key->algorithm != KIT_TOY_ALGORITHM)
        return pq5_proof_check(&(pq5_proof_allowance){0}, key, name, proof, hash);
    toy_hash(key->public_key, name, hash);
    return pq5_bytes_equal(proof, pq5_bytes_of(hash, PQ5_VRF_HASH_SIZE)) ? PQ5_DENIAL_PROVEN
                                                                         : PQ5_DENIAL_PROOF_INVALID;
}

pq5_denial kit_judge(kit_response *response, pq5_claim_kind kind, const char *name,
                     unsigned type_or_labels)
{
    static pq5_offered_proof proofs[KIT_MAX_PROOFS];
    pq5_signed_nsec5 nsec5s[KIT_MAX_RECORDS];
    pq5_bytes keys[PQ5_COUNT_OF(response->keys)];
    for (size_t i = 0; i < response->key_count; i++)
        keys[i] = kit_bytes(&response->keys[i]);
    for (size_t i = 0; i < response->nsec5_count; i++) {
        const kit_record *record = &response->nsec5s[i];
        nsec5s[i] = (pq5_signed_nsec5){kit_bytes(&record->owner), kit_bytes(&record->rdata),
                                       .ttl = 100 + (uint32_t)i};
    }
    for (size_t i = 0; i < response->proof_count; i++) {
        proofs[i] = (pq5_offered_proof){.owner = kit_bytes(&response->proofs[i].owner),
                                        .rdata = kit_bytes(&response->proofs[i].rdata)};
    }
    pq5_evidence evidence = {kit_bytes(&response->zone),
                             keys,
                             response->key_count,
                             nsec5s,
                             response->nsec5_count,
                             proofs,
                             response->proof_count,
                             verify,
                             response};
    kit_blob wire = kit_name(name);
    pq5_claim claim = {kind, kit_bytes(&wire), (uint16_t)type_or_labels, type_or_labels};
    response->verifications = 0;
    return pq5_denial_check(&evidence, &claim);
}

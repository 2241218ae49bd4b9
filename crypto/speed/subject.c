#include "crypto/speed/subject.h"

#include "crypto/key_cache.h"
#include "crypto/speed/stock.h"

#include <stdlib.h>

/* About the signed data of one address record, and a name in wire form. */
#define MESSAGE_SIZE 80
#define VRF_INPUT_SIZE 24

static size_t signature_room(const pq5_subject *subject)
{
    return subject->scheme ? subject->scheme->signature_size.max : PQ5_VRF_MAX_PROOF_SIZE;
}

bool pq5_subject_open(pq5_subject *subject)
{
    if (subject->scheme && (subject->signer = pq5_signer_generate(subject->scheme, 0)))
        subject->key = pq5_signer_public_key(subject->signer);
    if (subject->vrf && (subject->prover = pq5_prover_generate(subject->vrf, 0)))
        subject->key = pq5_prover_public_key(subject->prover);
    subject->signatures = calloc(PQ5_SPEED_MESSAGES, signature_room(subject));
    return subject->key.data && subject->signatures;
}

void pq5_subject_close(pq5_subject *subject)
{
    pq5_key_cache_release();
    pq5_signer_free(subject->signer);
    pq5_prover_free(subject->prover);
    free(subject->signatures);
}

const pq5_key_ops *pq5_subject_key_ops(const pq5_subject *subject)
{
    return subject->scheme ? &pq5_scheme_verifier(subject->scheme)->key
                           : &pq5_vrf_verifier(subject->vrf)->key;
}

bool pq5_subject_has(const pq5_subject *subject, pq5_speed_operation operation)
{
    if (operation == PQ5_SPEED_STOCK)
        return subject->scheme && pq5_stock_supports(subject->scheme);
    return operation != PQ5_SPEED_TABLE || pq5_subject_key_ops(subject)->tables.build;
}

static pq5_bytes message_at(const pq5_subject *subject, size_t index, uint8_t buffer[MESSAGE_SIZE])
{
    memset(buffer, (int)index, MESSAGE_SIZE);
    return pq5_bytes_of(buffer, subject->scheme ? MESSAGE_SIZE : VRF_INPUT_SIZE);
}

static bool sign(pq5_subject *subject, size_t index)
{
    uint8_t buffer[MESSAGE_SIZE];
    pq5_bytes message = message_at(subject, index, buffer);
    uint8_t *signature = subject->signatures + index * signature_room(subject);
    size_t size = 0;
    pq5_vrf_proof proof;
    if (subject->scheme)
        size = pq5_signer_sign(subject->signer, message, signature);
    else if (pq5_prover_prove(subject->prover, message, &proof))
        memcpy(signature, proof.data, size = proof.size);
    subject->signature_sizes[index] = size;
    if (index == subject->signed_count)
        subject->signed_count++;
    return size != 0;
}

static bool verify(const pq5_subject *subject, size_t index, bool as_stock)
{
    uint8_t buffer[MESSAGE_SIZE];
    pq5_bytes message = message_at(subject, index, buffer);
    pq5_bytes signature = {subject->signatures + index * signature_room(subject),
                           subject->signature_sizes[index]};
    if (as_stock)
        return pq5_stock_verify(subject->scheme, subject->key, message, signature);
    if (subject->scheme) {
        pq5_scheme row = *subject->scheme;
        row.backend = &subject->backend;
        row.own_backend = NULL;
        return pq5_scheme_verify(&row, subject->key, message, signature) == PQ5_VERIFY_VALID;
    }
    pq5_vrf row = {.backend = &subject->vrf_backend};
    uint8_t hash[PQ5_VRF_HASH_SIZE];
    return pq5_vrf_verify(&row, subject->key, message, signature, hash) == PQ5_VERIFY_VALID;
}

static bool build_tables(const pq5_subject *subject)
{
    const pq5_key_ops *ops = pq5_subject_key_ops(subject);
    const char *parameter = subject->scheme ? subject->scheme->parameter : NULL;
    void *prepared;
    if (ops->prepare(parameter, subject->key, &prepared) != PQ5_VERIFY_VALID)
        return false;
    bool built = ops->tables.build(prepared);
    ops->free(prepared);
    return built;
}

static void evict_keys(void)
{
    pq5_key_cache_set_limit(0);
    pq5_key_cache_set_limit(PQ5_KEY_CACHE_DEFAULT_LIMIT);
}

bool pq5_subject_begin(pq5_subject *subject, pq5_speed_operation operation)
{
    evict_keys();
    bool library = operation == PQ5_SPEED_LIBRARY;
    pq5_key_tables *tables;
    if (subject->scheme) {
        const pq5_scheme *row = subject->scheme;
        subject->backend = *(library ? row->backend : pq5_scheme_verifier(row));
        tables = &subject->backend.key.tables;
    } else {
        const pq5_vrf *row = subject->vrf;
        subject->vrf_backend = *(library ? row->backend : pq5_vrf_verifier(row));
        tables = &subject->vrf_backend.key.tables;
    }

    /* Tables that cost nothing are earned by the first verification. */
    if (operation == PQ5_SPEED_HOT)
        tables->cost_us = 0;
    else
        tables->build = NULL;
    return operation == PQ5_SPEED_SIGN || pq5_subject_run(subject, operation, 0);
}

bool pq5_subject_run(pq5_subject *subject, pq5_speed_operation operation, size_t iteration)
{
    if (operation == PQ5_SPEED_SIGN)
        return sign(subject, iteration % PQ5_SPEED_MESSAGES);
    if (operation == PQ5_SPEED_TABLE)
        return build_tables(subject);
    if (operation == PQ5_SPEED_COLD)
        evict_keys();
    return verify(subject, iteration % subject->signed_count, operation == PQ5_SPEED_STOCK);
}

/* Poly1305 hashes the file, which for large signatures is long. Its tag would give away its key,
 * so the seal is a BLAKE2b MAC of the tag. Both keys derive from the job's secret keys. */
#include "authority/sign/seal.h"

#include "authority/base/text.h"
#include "crypto/digest.h"

#include <sodium.h>

#define TAG_SIZE 16

/* The order of the keys does not matter. */
static void mix_in(uint8_t keys[2 * PQ5_SEAL_KEY_SIZE], const pq5_key *key, pq5_bytes secret)
{
    const char *scheme = key->scheme ? key->scheme->name : "";
    const pq5_bytes parts[] = {pq5_bytes_of("pq5 seal 1", strlen("pq5 seal 1")),
                               pq5_bytes_of(scheme, strlen(scheme) + 1), pq5_name_bytes(&key->zone),
                               pq5_buffer_bytes(&key->rdata), secret};
    uint8_t share[PQ5_SHA512_SIZE];
    pq5_sha512(parts, PQ5_COUNT_OF(parts), share);
    sodium_add(keys, share, sizeof share);
    sodium_memzero(share, sizeof share);
}

static void require(bool done)
{
    if (done)
        return;
    pq5_fail("cannot compute the file's seal");
    exit(PQ5_EXIT_FAILURE);
}

void pq5_seal_start(pq5_seal *seal, const pq5_sign_job *job)
{
    uint8_t keys[2 * PQ5_SEAL_KEY_SIZE] = {0};
    for (size_t i = 0; i < job->signing.count; i++) {
        const pq5_job_key *key = &job->signing.items[i];
        if (key->signs_keys || key->signs_data)
            mix_in(keys, &key->key, pq5_signer_secret_key(key->key.signer));
    }
    if (job->chain.prover)
        mix_in(keys, &job->nsec5.key, pq5_prover_secret_key(job->chain.prover));
    EVP_MAC *poly1305 = EVP_MAC_fetch(NULL, "POLY1305", NULL);
    seal->hash = poly1305 ? EVP_MAC_CTX_new(poly1305) : NULL;
    EVP_MAC_free(poly1305);
    require(seal->hash && EVP_MAC_init(seal->hash, keys, PQ5_SEAL_KEY_SIZE, NULL));
    memcpy(seal->key, keys + PQ5_SEAL_KEY_SIZE, sizeof seal->key);
    sodium_memzero(keys, sizeof keys);
}

void pq5_seal_add(pq5_seal *seal, pq5_bytes text)
{
    require(EVP_MAC_update(seal->hash, text.data, text.size));
}

void pq5_seal_finish(pq5_seal *seal, pq5_buffer *out)
{
    uint8_t tag[TAG_SIZE];
    uint8_t mac[TAG_SIZE];
    require(EVP_MAC_final(seal->hash, tag, &(size_t){0}, sizeof tag) &&
            crypto_generichash(mac, sizeof mac, tag, sizeof tag, seal->key, sizeof seal->key) == 0);
    EVP_MAC_CTX_free(seal->hash);
    sodium_memzero(seal, sizeof *seal);
    pq5_buffer_add_text(out, " ; seal ");
    pq5_print_hex(out, pq5_bytes_of(mac, sizeof mac));
    pq5_buffer_add_u8(out, '\n');
}

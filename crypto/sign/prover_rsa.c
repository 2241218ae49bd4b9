/* RSAFDHVRF_prove, RFC 9381 section 4.1. */
#include "crypto/library/rsa/fdh.h"
#include "crypto/library/rsa/key.h"
#include "crypto/sign/prover_family.h"

#include <openssl/rsa.h>

/* The state is a context ready to sign, which each proof copies. */
static bool adopt(pq5_prover *prover, EVP_PKEY *key)
{
    EVP_PKEY_CTX *context = prover->state = key ? EVP_PKEY_CTX_new(key, NULL) : NULL;
    bool done = context && EVP_PKEY_get_size(key) <= PQ5_VRF_MAX_PROOF_SIZE &&
                pq5_key_pair_export(&prover->pair, key) && EVP_PKEY_sign_init(context) == 1 &&
                EVP_PKEY_CTX_set_rsa_padding(context, RSA_NO_PADDING) == 1;
    EVP_PKEY_free(key);
    return done;
}

static bool generate(pq5_prover *prover, unsigned rsa_bits)
{
    return adopt(prover, pq5_generate_rsa(rsa_bits));
}

static bool load(pq5_prover *prover, pq5_bytes secret_key)
{
    return adopt(prover, pq5_read_pkcs8(secret_key, "RSA"));
}

static void close_prover(void *state)
{
    EVP_PKEY_CTX_free(state);
}

static bool prove(const pq5_prover *prover, pq5_bytes input, bool hash_only, pq5_vrf_proof *proof)
{
    (void)hash_only;
    pq5_rsa_fields key;
    if (!pq5_rsa_split(prover->pair.public_key, &key))
        return false;
    uint8_t encoded[PQ5_VRF_MAX_PROOF_SIZE];
    pq5_rsa_fdh_encode(key.modulus, input, encoded);

    EVP_PKEY_CTX *context = EVP_PKEY_CTX_dup(prover->state);
    proof->size = sizeof proof->data;
    bool done = context &&
                EVP_PKEY_sign(context, proof->data, &proof->size, encoded, key.modulus.size) == 1;
    EVP_PKEY_CTX_free(context);
    if (done)
        pq5_rsa_fdh_hash(pq5_bytes_of(proof->data, proof->size), proof->hash);
    return done;
}

const pq5_prover_family pq5_rsa_provers = {generate, load, close_prover, prove};

/* Signers of liboqs. A secret is stored as other software stores it, else as liboqs has it. */
#include "crypto/library/backends.h"
#include "crypto/library/oqs.h"
#include "crypto/sign/signer_family.h"

#include <openssl/rand.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct {
    OQS_SIG *algorithm;
    uint8_t *secret; /* in liboqs's form */
} oqs_signer;

/* The row of SLH-DSA is OpenSSL's in other builds, so its keys are PKCS #8 here too (RFC 9909). */
static const uint8_t slhdsa_header[] = {0x30, 0x52, 2,    1,    0, 0x30, 11, 6,  9, 0x60,
                                        0x86, 0x48, 0x01, 0x65, 3, 4,    3,  20, 4, 0x40};

static pq5_bytes header_of(const pq5_scheme *scheme)
{
    bool wrapped = strcmp(scheme->name, "slhdsa-sha2-128s") == 0;
    return pq5_bytes_of(slhdsa_header, wrapped ? sizeof slhdsa_header : 0);
}

static bool has_seed(const pq5_scheme *scheme)
{
    return strncmp(scheme->parameter, "ML-DSA-", strlen("ML-DSA-")) == 0;
}

/* liboqs has no call that takes a seed, but the seed is all the randomness that ML-DSA's key
 * generation draws (FIPS 204, algorithm 1). Other threads may be signing meanwhile. */
static _Thread_local const uint8_t *pending_seed;

static void draw_random(uint8_t *out, size_t size)
{
    if (pending_seed && size == PQ5_MLDSA_SEED_SIZE) {
        memcpy(out, pending_seed, size);
        pending_seed = NULL;
    } else if (RAND_priv_bytes_ex(NULL, out, size, 0) != 1) {
        abort(); /* liboqs cannot be told */
    }
}

static void install_random(void)
{
    OQS_randombytes_custom_algorithm(draw_random);
}

static OQS_SIG *open_algorithm(const pq5_scheme *scheme)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_random);
    return pq5_oqs_open(scheme->parameter);
}

/* Either half may be NULL, if it is not wanted. */
static bool expand_seed(const OQS_SIG *algorithm, const uint8_t *seed, uint8_t *public_key,
                        uint8_t *secret_key)
{
    size_t spare_size = algorithm->length_public_key + algorithm->length_secret_key;
    uint8_t *spare = OPENSSL_malloc(spare_size);
    if (!spare)
        return false;
    pending_seed = seed;
    OQS_STATUS status =
        OQS_SIG_keypair(algorithm, public_key ? public_key : spare,
                        secret_key ? secret_key : spare + algorithm->length_public_key);
    bool drawn = !pending_seed;
    pending_seed = NULL;
    OPENSSL_clear_free(spare, spare_size);
    return status == OQS_SUCCESS && drawn;
}

static bool generate(const pq5_scheme *scheme, unsigned rsa_bits, pq5_key_pair *pair)
{
    (void)rsa_bits;
    OQS_SIG *algorithm = open_algorithm(scheme);
    if (!algorithm)
        return false;
    pq5_bytes header = header_of(scheme);
    size_t size =
        has_seed(scheme) ? PQ5_MLDSA_SEED_SIZE : header.size + algorithm->length_secret_key;
    uint8_t *public_key = OPENSSL_malloc(algorithm->length_public_key);
    uint8_t *secret = OPENSSL_malloc(size);
    *pair = (pq5_key_pair){{public_key, algorithm->length_public_key}, {secret, size}};
    bool done = public_key && secret;
    if (done && has_seed(scheme)) {
        draw_random(secret, size);
        done = expand_seed(algorithm, secret, public_key, NULL);
    } else if (done) {
        memcpy(secret, header.data, header.size);
        done = OQS_SIG_keypair(algorithm, public_key, secret + header.size) == OQS_SUCCESS;
    }
    OQS_SIG_free(algorithm);
    return done;
}

static bool open_signer(pq5_signer *signer)
{
    oqs_signer *state = signer->state = calloc(1, sizeof *state);
    if (!state || !(state->algorithm = open_algorithm(signer->scheme)))
        return false;
    size_t size = state->algorithm->length_secret_key;
    if (!(state->secret = OPENSSL_malloc(size)))
        return false;
    pq5_bytes stored = signer->pair.secret_key;
    if (has_seed(signer->scheme) && stored.size == PQ5_MLDSA_SEED_SIZE)
        return expand_seed(state->algorithm, stored.data, NULL, state->secret);
    pq5_bytes header = header_of(signer->scheme);
    if (stored.size != header.size + size || memcmp(stored.data, header.data, header.size) != 0)
        return false;
    memcpy(state->secret, stored.data + header.size, size);
    return true;
}

static void close_signer(void *opened)
{
    oqs_signer *state = opened;
    if (state && state->algorithm) {
        OPENSSL_clear_free(state->secret, state->algorithm->length_secret_key);
        OQS_SIG_free(state->algorithm);
    }
    free(state);
}

static size_t sign(const pq5_signer *signer, pq5_bytes message, uint8_t *signature)
{
    const oqs_signer *state = signer->state;
    size_t size = 0;
    OQS_STATUS status =
        OQS_SIG_sign(state->algorithm, signature, &size, message.data, message.size, state->secret);
    return status == OQS_SUCCESS ? size : 0;
}

const pq5_signer_family pq5_oqs_signers = {&pq5_oqs_backend, generate, open_signer, close_signer,
                                           sign};

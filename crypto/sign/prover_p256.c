/* ECVRF_prove for P-256, RFC 9381 section 5.1. OpenSSL multiplies one point by one scalar in
 * constant time, and s is formed with the Montgomery calls that its own ECDSA relies on. */
#include "crypto/library/ecvrf_p256.h"
#include "crypto/sign/prover_family.h"

#include <openssl/obj_mac.h>
#include <openssl/rand.h>
#include <sodium.h>
#include <stdlib.h>

#define SCALAR_SIZE 32

typedef struct {
    pq5_ec_key public_key;
    BIGNUM *x;
    BN_MONT_CTX *modulo_order;
} p256_secret;

static bool is_scalar(const BIGNUM *number, const EC_GROUP *group)
{
    return !BN_is_zero(number) && BN_ucmp(number, EC_GROUP_get0_order(group)) < 0;
}

static bool derive_public_key(pq5_prover *prover, pq5_bytes secret_key, BN_CTX *scratch)
{
    p256_secret *secret = prover->state;
    const EC_GROUP *group = secret->public_key.group;
    EC_POINT *y = secret->public_key.point = EC_POINT_new(group);
    uint8_t sec1[1 + 2 * SCALAR_SIZE];
    BN_set_flags(secret->x, BN_FLG_CONSTTIME);
    return y && BN_bin2bn(secret_key.data, SCALAR_SIZE, secret->x) && is_scalar(secret->x, group) &&
           BN_MONT_CTX_set(secret->modulo_order, EC_GROUP_get0_order(group), scratch) &&
           EC_POINT_mul(group, y, secret->x, NULL, NULL, scratch) &&
           EC_POINT_point2oct(group, y, POINT_CONVERSION_UNCOMPRESSED, sec1, sizeof sec1,
                              scratch) &&
           pq5_key_pair_copy(&prover->pair, pq5_bytes_of(sec1 + 1, sizeof sec1 - 1), secret_key);
}

static bool load(pq5_prover *prover, pq5_bytes secret_key)
{
    p256_secret *secret = prover->state = calloc(1, sizeof *secret);
    if (!secret || secret_key.size != SCALAR_SIZE || sodium_init() < 0)
        return false;
    secret->public_key.group = EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1);
    secret->x = BN_new();
    secret->modulo_order = BN_MONT_CTX_new();
    BN_CTX *scratch = BN_CTX_new();
    bool done = secret->public_key.group && secret->x && secret->modulo_order && scratch &&
                derive_public_key(prover, secret_key, scratch);
    BN_CTX_free(scratch);
    return done;
}

/* Fails once in 2^32, when the random bytes are not below the order. */
static bool generate(pq5_prover *prover, unsigned rsa_bits)
{
    (void)rsa_bits;
    uint8_t x[SCALAR_SIZE];
    bool done = RAND_priv_bytes(x, sizeof x) == 1 && load(prover, pq5_bytes_of(x, sizeof x));
    OPENSSL_cleanse(x, sizeof x);
    return done;
}

static void close_prover(void *state)
{
    p256_secret *secret = state;
    if (!secret)
        return;
    EC_POINT_free(secret->public_key.point);
    EC_GROUP_free(secret->public_key.group);
    BN_clear_free(secret->x);
    BN_MONT_CTX_free(secret->modulo_order);
    free(secret);
}

/* The generator of RFC 6979 section 3.2, laid out as HMAC reads it. */
typedef struct {
    uint8_t v[SCALAR_SIZE], separator, x[SCALAR_SIZE], h1[SCALAR_SIZE];
    uint8_t key[SCALAR_SIZE];
} nonce_generator;

static void advance(nonce_generator *generator)
{
    crypto_auth_hmacsha256(generator->v, generator->v, SCALAR_SIZE, generator->key);
}

static void rekey(nonce_generator *generator, uint8_t separator, size_t size)
{
    generator->separator = separator;
    crypto_auth_hmacsha256(generator->key, (const uint8_t *)generator, size, generator->key);
    advance(generator);
}

static bool derive_nonce(const pq5_prover *prover, pq5_p256_transcript *transcript, BIGNUM *k)
{
    nonce_generator generator = {0};
    pq5_bytes h = pq5_bytes_of(transcript->encoded[PQ5_ECVRF_H], PQ5_P256_POINT_SIZE);
    pq5_sha256(&h, 1, generator.h1);
    if (!BN_bin2bn(generator.h1, SCALAR_SIZE, k) ||
        !BN_nnmod(k, k, EC_GROUP_get0_order(transcript->group), transcript->scratch) ||
        BN_bn2binpad(k, generator.h1, SCALAR_SIZE) < 0)
        return false;

    memset(generator.v, 1, SCALAR_SIZE);
    memcpy(generator.x, prover->pair.secret_key.data, SCALAR_SIZE);
    rekey(&generator, 0, offsetof(nonce_generator, key));
    rekey(&generator, 1, offsetof(nonce_generator, key));
    BN_set_flags(k, BN_FLG_CONSTTIME);
    bool done;
    for (;;) {
        advance(&generator);
        done = BN_bin2bn(generator.v, SCALAR_SIZE, k) != NULL;
        if (!done || is_scalar(k, transcript->group))
            break;
        rekey(&generator, 0, offsetof(nonce_generator, x));
    }
    sodium_memzero(&generator, sizeof generator);
    return done;
}

/* Multiplies H, or with NULL the generator. */
static bool set_multiple(pq5_p256_transcript *transcript, pq5_ecvrf_point which,
                         const BIGNUM *scalar, const EC_POINT *h)
{
    return EC_POINT_mul(transcript->group, transcript->product, h ? NULL : scalar, h,
                        h ? scalar : NULL, transcript->scratch) &&
           pq5_p256_transcript_set(transcript, which, transcript->product);
}

/* Given Y, H and Gamma, writes c and s = k + cx. Freeing the transcript wipes the numbers. */
static bool respond(const pq5_prover *prover, pq5_p256_transcript *transcript, uint8_t *c_and_s)
{
    const p256_secret *secret = prover->state;
    BN_CTX *scratch = transcript->scratch;
    BIGNUM *k = BN_CTX_get(scratch);
    BIGNUM *s = BN_CTX_get(scratch);
    if (!s || !derive_nonce(prover, transcript, k) ||
        !set_multiple(transcript, PQ5_ECVRF_U, k, NULL) ||
        !set_multiple(transcript, PQ5_ECVRF_V, k, transcript->h))
        return false;
    pq5_p256_transcript_challenge(transcript, c_and_s);
    return BN_bin2bn(c_and_s, PQ5_ECVRF_C_SIZE, s) &&
           BN_to_montgomery(s, s, secret->modulo_order, scratch) &&
           BN_mod_mul_montgomery(s, s, secret->x, secret->modulo_order, scratch) &&
           BN_mod_add_quick(s, s, k, EC_GROUP_get0_order(transcript->group)) &&
           BN_bn2binpad(s, c_and_s + PQ5_ECVRF_C_SIZE, PQ5_ECVRF_S_SIZE) >= 0;
}

static void set_encoding(pq5_p256_transcript *transcript, pq5_ecvrf_point which, const uint8_t *xy)
{
    transcript->encoded[which][0] = POINT_CONVERSION_COMPRESSED | (xy[2 * SCALAR_SIZE - 1] & 1);
    memcpy(transcript->encoded[which] + 1, xy, SCALAR_SIZE);
}

/* Sets Y and H. OpenSSL checks that H is on the curve before any secret multiplies it. */
static bool begin(const pq5_prover *prover, pq5_bytes input, pq5_p256_transcript *transcript)
{
    const p256_secret *secret = prover->state;
    if (!prover->hasher)
        return pq5_p256_transcript_begin(transcript, &secret->public_key, input);
    uint8_t h[1 + 2 * SCALAR_SIZE];
    if (!pq5_p256_transcript_open(transcript, secret->public_key.group) ||
        !prover->hasher->hash_to_curve(prover->hasher_key, input, h))
        return false;
    set_encoding(transcript, PQ5_ECVRF_Y, prover->pair.public_key.data);
    set_encoding(transcript, PQ5_ECVRF_H, h + 1);
    return pq5_ec_decode(transcript->group, pq5_bytes_of(h, sizeof h), transcript->h,
                         transcript->scratch) == PQ5_VERIFY_VALID;
}

static bool prove(const pq5_prover *prover, pq5_bytes input, bool hash_only, pq5_vrf_proof *proof)
{
    const p256_secret *secret = prover->state;
    pq5_p256_transcript transcript;
    bool done = begin(prover, input, &transcript) &&
                set_multiple(&transcript, PQ5_ECVRF_GAMMA, secret->x, transcript.h) &&
                (hash_only || respond(prover, &transcript, proof->data + PQ5_P256_POINT_SIZE));
    if (done) {
        memcpy(proof->data, transcript.encoded[PQ5_ECVRF_GAMMA], PQ5_P256_POINT_SIZE);
        proof->size = PQ5_P256_PROOF_SIZE;
        pq5_p256_transcript_hash(&transcript, proof->hash);
    }
    pq5_p256_transcript_end(&transcript);
    return done;
}

const pq5_prover_family pq5_p256_provers = {generate, load, close_prover, prove};

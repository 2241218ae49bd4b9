/* ECVRF_prove for edwards25519, RFC 9381 section 5.1. Scalars are libsodium's, and points are
 * those of the fastest library at hand. All their calls take constant time. */
#include "crypto/sign/edwards.h"
#include "crypto/sign/prover_family.h"

#include <sodium.h>

typedef struct {
    uint8_t x[PQ5_ED25519_SIZE];
    uint8_t nonce_key[PQ5_ED25519_SIZE];
    pq5_sodium_point y;
    const pq5_edwards_library *library;
} ed25519_secret;

/* RFC 8032 section 5.1.5 */
static void expand(ed25519_secret *secret, pq5_bytes seed)
{
    uint8_t digest[PQ5_SHA512_SIZE];
    crypto_hash_sha512(digest, seed.data, seed.size);
    memcpy(secret->nonce_key, digest + PQ5_ED25519_SIZE, PQ5_ED25519_SIZE);
    memset(digest + PQ5_ED25519_SIZE, 0, PQ5_ED25519_SIZE);
    digest[0] &= 0xf8;
    digest[31] = (digest[31] & 0x7f) | 0x40;
    crypto_core_ed25519_scalar_reduce(secret->x, digest);
    sodium_memzero(digest, sizeof digest);
}

static bool load(pq5_prover *prover, pq5_bytes seed)
{
    ed25519_secret *secret = prover->state = OPENSSL_malloc(sizeof *secret);
    if (!secret || seed.size != PQ5_ED25519_SIZE || sodium_init() < 0)
        return false;
    const pq5_edwards_library *s2n = pq5_s2n_edwards();
    secret->library = s2n ? s2n : &pq5_sodium_edwards;
    expand(secret, seed);
    return crypto_scalarmult_ed25519_base_noclamp(secret->y.bytes, secret->x) == 0 &&
           pq5_key_pair_copy(&prover->pair, pq5_bytes_of(secret->y.bytes, PQ5_ED25519_SIZE), seed);
}

static bool generate(pq5_prover *prover, unsigned rsa_bits)
{
    (void)rsa_bits;
    if (sodium_init() < 0)
        return false;
    uint8_t seed[PQ5_ED25519_SIZE];
    randombytes_buf(seed, sizeof seed);
    bool done = load(prover, pq5_bytes_of(seed, sizeof seed));
    sodium_memzero(seed, sizeof seed);
    return done;
}

static void close_prover(void *state)
{
    OPENSSL_clear_free(state, sizeof(ed25519_secret));
}

/* Section 5.4.2.2 */
static void derive_nonce(const ed25519_secret *secret, const pq5_sodium_point *h, uint8_t *k)
{
    uint8_t digest[PQ5_SHA512_SIZE];
    crypto_hash_sha512_state state;
    crypto_hash_sha512_init(&state);
    crypto_hash_sha512_update(&state, secret->nonce_key, sizeof secret->nonce_key);
    crypto_hash_sha512_update(&state, h->bytes, sizeof h->bytes);
    crypto_hash_sha512_final(&state, digest);
    crypto_core_ed25519_scalar_reduce(k, digest);
    sodium_memzero(digest, sizeof digest);
}

/* Writes c and s = k + cx. */
static bool respond(const ed25519_secret *secret, const pq5_edwards_point *h,
                    const pq5_edwards_point *gamma, uint8_t *c_and_s)
{
    uint8_t k[PQ5_ED25519_SIZE];
    pq5_edwards_point u, v;
    derive_nonce(secret, &h->encoded, k);
    bool done = secret->library->multiply(&u, k, NULL) && secret->library->multiply(&v, k, h);
    if (done) {
        const pq5_sodium_point points[] = {secret->y, h->encoded, gamma->encoded, u.encoded,
                                           v.encoded};
        uint8_t c[PQ5_ED25519_SIZE] = {0};
        uint8_t cx[PQ5_ED25519_SIZE];
        pq5_ecvrf_ed25519_challenge(points, c);
        memcpy(c_and_s, c, PQ5_ECVRF_C_SIZE);
        crypto_core_ed25519_scalar_mul(cx, c, secret->x);
        crypto_core_ed25519_scalar_add(c_and_s + PQ5_ECVRF_C_SIZE, cx, k);
        sodium_memzero(cx, sizeof cx);
    }
    sodium_memzero(k, sizeof k);
    return done;
}

static bool prove(const pq5_prover *prover, pq5_bytes input, bool hash_only, pq5_vrf_proof *proof)
{
    const ed25519_secret *secret = prover->state;
    const pq5_edwards_library *library = secret->library;
    pq5_edwards_point h, gamma;
    if (!library->hash_to_curve(prover, input, &h) || !library->multiply(&gamma, secret->x, &h) ||
        !library->hash_gamma(&gamma, proof->hash))
        return false;
    memcpy(proof->data, gamma.encoded.bytes, PQ5_ED25519_SIZE);
    proof->size = PQ5_ED25519_PROOF_SIZE;
    return hash_only || respond(secret, &h, &gamma, proof->data + PQ5_ED25519_SIZE);
}

const pq5_prover_family pq5_ed25519_provers = {generate, load, close_prover, prove};

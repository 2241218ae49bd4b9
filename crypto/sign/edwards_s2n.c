/* s2n-bignum multiplies whatever it is given. So H comes from its own decoder and doublings, which
 * keep a secret away from points off the curve or of mixed order. */
#include "crypto/sign/edwards.h"

#ifdef PQ5_S2N_BIGNUM
#include "crypto/library/cpu.h"
#include "crypto/sign/prover_family.h"

#include <s2n-bignum.h>
#include <sodium.h>

enum {
    LIMBS = 4,
    COFACTOR_BITS = 3
};

static const uint64_t zero[LIMBS];

static bool is_neutral(const pq5_edwards_point *in_subgroup)
{
    return memcmp(in_subgroup->xy, zero, sizeof zero) == 0;
}

static void clear_cofactor(pq5_edwards_point *point)
{
    uint64_t doubled[COFACTOR_BITS + 1][3 * LIMBS] = {{[2 * LIMBS] = 1}}, z_inverse[LIMBS];
    memcpy(doubled[0], point->xy, sizeof point->xy);
    for (int i = 0; i < COFACTOR_BITS; i++)
        edwards25519_pdouble(doubled[i + 1], doubled[i]);
    const uint64_t *x = doubled[COFACTOR_BITS], *y = x + LIMBS, *z = y + LIMBS;
    bignum_inv_p25519(z_inverse, z);
    bignum_mul_p25519(point->xy, x, z_inverse);
    bignum_mul_p25519(point->xy + LIMBS, y, z_inverse);
    edwards25519_encode(point->encoded.bytes, point->xy);
}

static bool hash_to_curve(const pq5_prover *prover, pq5_bytes input, pq5_edwards_point *h)
{
    const pq5_bytes key_and_input[] = {prover->pair.public_key, input};
    for (unsigned attempt = 0; attempt <= UINT8_MAX; attempt++) {
        pq5_ecvrf_candidate(&pq5_ecvrf_ed25519_suite, key_and_input, (uint8_t)attempt,
                            h->encoded.bytes);
        if (edwards25519_decode(h->xy, h->encoded.bytes) != 0)
            continue;
        clear_cofactor(h);
        if (!is_neutral(h))
            return true;
    }
    return false;
}

static bool multiply(pq5_edwards_point *product, const uint8_t *scalar, const pq5_edwards_point *h)
{
    uint64_t limbs[LIMBS]; /* both of the library's processors are little-endian */
    memcpy(limbs, scalar, sizeof limbs);
    if (h)
        edwards25519_scalarmuldouble(product->xy, limbs, h->xy, zero);
    else
        edwards25519_scalarmulbase(product->xy, limbs);
    sodium_memzero(limbs, sizeof limbs);
    edwards25519_encode(product->encoded.bytes, product->xy);
    return !is_neutral(product); /* a nonce of zero would give the key away */
}

static bool hash_gamma(const pq5_edwards_point *gamma, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    pq5_edwards_point cleared = *gamma;
    clear_cofactor(&cleared);
    pq5_ecvrf_hash(&pq5_ecvrf_ed25519_suite, pq5_bytes_of(cleared.encoded.bytes, PQ5_ED25519_SIZE),
                   hash);
    return true;
}

const pq5_edwards_library *pq5_s2n_edwards(void)
{
    static const pq5_edwards_library library = {hash_to_curve, multiply, hash_gamma};
#ifdef __x86_64__
    if (!pq5_cpu_has_bmi2_and_adx())
        return NULL;
#endif
    return &library;
}
#else
const pq5_edwards_library *pq5_s2n_edwards(void)
{
    return NULL;
}
#endif

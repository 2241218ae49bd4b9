/* Ed25519 verification (RFC 8032, section 5.1.7), with OpenSSL's choices where the RFC leaves
 * them or libraries differ: no cofactor, R compared as bytes, any key that decodes leniently. */
#include "crypto/curve/element.h"
#include "crypto/curve/schemes/backends.h"
#include "crypto/curve/schemes/key.h"
#include "crypto/digest.h"

enum {
    SIGNATURE_SIZE = 2 * PQ5_EDWARDS_POINT_SIZE
};

static pq5_verify_result prepare(const char *parameter, pq5_bytes encoding, void **prepared)
{
    (void)parameter;
    const pq5_curve *curve = pq5_curve_edwards25519();
    pq5_curve_key key = {.curve = curve, .scalar_limbs = curve->limbs};
    if (encoding.size != PQ5_EDWARDS_POINT_SIZE ||
        !pq5_edwards_decode_lenient(curve, &key.point, encoding.data))
        return PQ5_VERIFY_BAD_KEY;
    memcpy(key.encoding, encoding.data, encoding.size);
    return pq5_curve_key_keep(&key, prepared);
}

static void hash_challenge(const pq5_curve_key *key, uint64_t *k, pq5_bytes r, pq5_bytes message)
{
    pq5_bytes parts[] = {r, pq5_bytes_of(key->encoding, PQ5_EDWARDS_POINT_SIZE), message};
    uint8_t digest[PQ5_SHA512_SIZE];
    pq5_sha512(parts, PQ5_COUNT_OF(parts), digest);
    uint64_t wide[PQ5_SHA512_SIZE / PQ5_LIMB_SIZE];
    pq5_number_read_le(wide, digest, PQ5_COUNT_OF(wide));
    pq5_number_reduce(k, wide, key->curve->order);
}

static pq5_verify_result verify(void *prepared, pq5_bytes message, pq5_bytes signature)
{
    const pq5_curve_key *key = prepared;
    const pq5_curve *curve = key->curve;
    if (signature.size != SIGNATURE_SIZE)
        return PQ5_VERIFY_BAD_LENGTH;
    pq5_bytes r = pq5_bytes_of(signature.data, PQ5_EDWARDS_POINT_SIZE);
    pq5_number s, k;
    pq5_number_read_le(s, signature.data + r.size, curve->limbs);
    if (!pq5_number_is_below(s, curve->order))
        return PQ5_VERIFY_INVALID;
    hash_challenge(key, k, r, message);

    pq5_point sum;
    pq5_add_multiples(curve, &sum, pq5_generator_times(curve, s),
                      pq5_negated(pq5_key_times(key, k)));
    pq5_make_affine(curve, &sum, 1);
    uint8_t expected[PQ5_EDWARDS_POINT_SIZE];
    pq5_edwards_encode(curve, expected, &sum);
    return memcmp(expected, r.data, r.size) == 0 ? PQ5_VERIFY_VALID : PQ5_VERIFY_INVALID;
}

const pq5_backend pq5_own_ed25519_backend = {
    .library = PQ5_CURVE_LIBRARY,
    .key = PQ5_CURVE_KEY_OPS(prepare, PQ5_COMB_SIZE(PQ5_EDWARDS25519_ENTRY_LIMBS, 4), 165, 14),
    .verify = verify,
};

/* ECDSA verification (SEC 1, section 4.1.4) with the keys, digests and signatures of RFC 6605. */
#include "crypto/curve/schemes/ecdsa.h"

#include "crypto/curve/element.h"
#include "crypto/curve/schemes/backends.h"
#include "crypto/digest.h"

static pq5_verify_result prepare(const pq5_curve *curve, pq5_bytes xy, void **prepared)
{
    pq5_curve_key key = {.curve = curve, .scalar_limbs = curve->limbs};
    if (xy.size != 2 * curve->limbs * PQ5_LIMB_SIZE ||
        !pq5_weierstrass_decode_xy(curve, &key.point, xy.data))
        return PQ5_VERIFY_BAD_KEY;
    return pq5_curve_key_keep(&key, prepared);
}

static bool read_scalar(const pq5_curve *curve, uint64_t *scalar, const uint8_t *bytes)
{
    pq5_number_read_be(scalar, bytes, curve->limbs);
    return !pq5_number_is_zero(scalar, curve->limbs) && pq5_number_is_below(scalar, curve->order);
}

/* Compares x z^2 with the Jacobian coordinate, which spares an inversion. */
static bool has_affine_x(const pq5_curve *curve, const pq5_point *point, const uint64_t *x)
{
    pq5_number scaled;
    if (pq5_number_is_zero(point->z, curve->limbs) || !pq5_element_from_number(curve, scaled, x))
        return false;
    curve->kernel->multiply(scaled, scaled, point->z);
    curve->kernel->multiply(scaled, scaled, point->z);
    return pq5_element_equal(curve, scaled, point->x);
}

pq5_verify_result pq5_ecdsa_verify_digest(const pq5_curve_key *key, const uint8_t *digest,
                                          pq5_bytes signature)
{
    const pq5_curve *curve = key->curve;
    size_t scalar_size = curve->limbs * PQ5_LIMB_SIZE;
    if (signature.size != 2 * scalar_size)
        return PQ5_VERIFY_BAD_LENGTH;
    pq5_number r, s;
    if (!read_scalar(curve, r, signature.data) ||
        !read_scalar(curve, s, signature.data + scalar_size))
        return PQ5_VERIFY_INVALID;

    pq5_number e, s_inverse, u1, u2;
    pq5_number_read_be(e, digest, curve->limbs);
    pq5_number_invert(s_inverse, s, curve->order);
    pq5_number_multiply(u1, e, s_inverse, curve->order);
    pq5_number_multiply(u2, r, s_inverse, curve->order);
    pq5_point sum;
    pq5_add_multiples(curve, &sum, pq5_generator_times(curve, u1), pq5_key_times(key, u2));

    /* r is x modulo the order, and the prime is below twice the order. */
    bool valid =
        has_affine_x(curve, &sum, r) ||
        (pq5_number_add(r, r, curve->order.value, curve->limbs) && has_affine_x(curve, &sum, r));
    return valid ? PQ5_VERIFY_VALID : PQ5_VERIFY_INVALID;
}

static pq5_verify_result prepare_p256(const char *parameter, pq5_bytes key, void **prepared)
{
    (void)parameter;
    return prepare(pq5_curve_p256(), key, prepared);
}

static pq5_verify_result verify_p256(void *prepared, pq5_bytes message, pq5_bytes signature)
{
    uint8_t digest[PQ5_SHA256_SIZE];
    pq5_sha256(&message, 1, digest);
    return pq5_ecdsa_verify_digest(prepared, digest, signature);
}

static pq5_verify_result prepare_p384(const char *parameter, pq5_bytes key, void **prepared)
{
    (void)parameter;
    return prepare(pq5_curve_p384(), key, prepared);
}

static pq5_verify_result verify_p384(void *prepared, pq5_bytes message, pq5_bytes signature)
{
    uint8_t digest[PQ5_SHA384_SIZE];
    pq5_sha384(&message, 1, digest);
    return pq5_ecdsa_verify_digest(prepared, digest, signature);
}

const pq5_backend pq5_own_p256_backend = {
    .library = PQ5_CURVE_LIBRARY,
    .key = PQ5_CURVE_KEY_OPS(prepare_p256, PQ5_COMB_SIZE(PQ5_P256_ENTRY_LIMBS, 4), 205, 21),
    .verify = verify_p256,
};

const pq5_backend pq5_own_p384_backend = {
    .library = PQ5_CURVE_LIBRARY,
    .key = PQ5_CURVE_KEY_OPS(prepare_p384, PQ5_COMB_SIZE(PQ5_P384_ENTRY_LIMBS, 6), 870, 84),
    .verify = verify_p384,
};

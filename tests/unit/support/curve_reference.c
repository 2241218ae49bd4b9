/* The oracles of curve_support.h. */
#include "tests/unit/support/curve_support.h"

#include <openssl/obj_mac.h>
#include <sodium.h>

#include "crypto/curve/element.h"

static void describe_nist(reference *curve, int nid)
{
    curve->group = EC_GROUP_new_by_curve_name(nid);
    ck_assert_ptr_nonnull(curve->group);
    curve->prime = BN_dup(EC_GROUP_get0_field(curve->group));
    curve->order = curve->point_count = BN_dup(EC_GROUP_get0_order(curve->group));
    curve->generator_log = BN_dup(number(1));
}

static void describe_edwards(reference *curve)
{
    ck_assert_int_ge(sodium_init(), 0);
    curve->prime = BN_new();
    curve->point_count = BN_new();
    curve->generator_log = BN_new();
    REQUIRE(BN_set_bit(curve->prime, 255) && BN_sub_word(curve->prime, 19));
    REQUIRE(BN_dec2bn(&curve->order, "27742317777372353535851937790883648493"));
    REQUIRE(BN_set_bit(curve->order, 252) && BN_lshift(curve->point_count, curve->order, 3));
    /* 1 modulo the order and 0 modulo 8 */
    REQUIRE(BN_mod_inverse(curve->generator_log, number(8), curve->order, pool()));
    REQUIRE(BN_mul_word(curve->generator_log, 8));
}

const reference *reference_curve(int id)
{
    static const char *const names[] = {"P-256", "P-384", "Edwards25519"};
    static const pq5_curve *(*const own[])(void) = {pq5_curve_p256, pq5_curve_p384,
                                                    pq5_curve_edwards25519};
    static reference curves[CURVE_COUNT];
    reference *curve = &curves[id];
    if (curve->name)
        return curve;
    curve->name = names[id];
    curve->with_kernel[0] = curve->with_kernel[1] = *own[id]();
    curve->with_kernel[1].lanes = NULL;
    curve->with_kernel[2] = curve->with_kernel[1];
    curve->with_kernel[2].kernel = curve->with_kernel[2].portable_kernel;
    curve->size = curve->with_kernel[0].limbs * PQ5_LIMB_SIZE;
    if (id == EDWARDS25519)
        describe_edwards(curve);
    else
        describe_nist(curve, id == P256 ? NID_X9_62_prime256v1 : NID_secp384r1);
    return curve;
}

point_bytes bytes_of_ec_point(const reference *curve, const EC_POINT *point)
{
    point_bytes result = {0};
    uint8_t tagged[1 + sizeof(result.data)];
    size_t size = EC_POINT_point2oct(curve->group, point, POINT_CONVERSION_UNCOMPRESSED, tagged,
                                     sizeof(tagged), pool());
    REQUIRE(size > 0);
    result.size = size - 1;
    memcpy(result.data, tagged + 1, result.size);
    return result;
}

static point_bytes edwards_point(const reference *curve, const BIGNUM *log)
{
    static const uint8_t of_order_8[] = {0x26, 0xe8, 0x95, 0x8f, 0xc2, 0xb2, 0x27, 0xb0,
                                         0x45, 0xc3, 0xf4, 0x89, 0xf2, 0xef, 0x98, 0xf0,
                                         0xd5, 0xdf, 0xac, 0x05, 0xd3, 0xc6, 0x33, 0x39,
                                         0xb1, 0x38, 0x02, 0x88, 0x6d, 0x53, 0xfc, 0x05};
    point_bytes result = {.data = {1}, .size = PQ5_EDWARDS_POINT_SIZE};
    BIGNUM *reduced = number(0);
    uint8_t scalar[crypto_core_ed25519_SCALARBYTES];
    REQUIRE(BN_nnmod(reduced, log, curve->order, pool()));
    REQUIRE(BN_bn2lebinpad(reduced, scalar, sizeof(scalar)) > 0);
    if (!BN_is_zero(reduced))
        REQUIRE(crypto_scalarmult_ed25519_base_noclamp(result.data, scalar) == 0);
    REQUIRE(BN_nnmod(reduced, log, number(8), pool()));
    for (BN_ULONG i = 0; i < BN_get_word(reduced); i++)
        REQUIRE(crypto_core_ed25519_add(result.data, result.data, of_order_8) == 0);
    return result;
}

point_bytes reference_point(const reference *curve, const BIGNUM *log)
{
    if (!curve->group)
        return edwards_point(curve, log);
    BIGNUM *reduced = number(0);
    EC_POINT *point = EC_POINT_new(curve->group);
    REQUIRE(BN_nnmod(reduced, log, curve->order, pool()));
    REQUIRE(EC_POINT_mul(curve->group, point, reduced, NULL, NULL, pool()));
    point_bytes result = bytes_of_ec_point(curve, point);
    EC_POINT_free(point);
    return result;
}

pq5_point own_point(const reference *curve, const BIGNUM *log)
{
    const pq5_curve *own = &curve->with_kernel[random_below(KERNEL_COUNT)];
    point_bytes bytes = reference_point(curve, log);
    const uint8_t *encoding = bytes.data;
    pq5_point point;
    own->kernel->set_neutral(&point);
    if (!curve->group)
        REQUIRE(pq5_edwards_decode(own, &point, &encoding, 1) == 1);
    else if (bytes.size > 0)
        REQUIRE(pq5_weierstrass_decode_xy(own, &point, encoding));
    return point;
}

point_bytes bytes_of_own_point(const reference *curve, pq5_point point)
{
    const pq5_curve *own = &curve->with_kernel[random_below(KERNEL_COUNT)];
    point_bytes result = {0};
    pq5_make_affine(own, &point, 1);
    if (!curve->group) {
        pq5_number xy;
        own->kernel->multiply(xy, point.x, point.y);
        REQUIRE(pq5_element_equal(own, xy, point.t));
        result.size = pq5_edwards_encode(own, result.data, &point);
    } else if (!pq5_number_is_zero(point.z, own->limbs)) {
        pq5_element_to_number(own, point.x, point.x);
        pq5_element_to_number(own, point.y, point.y);
        pq5_number_write_be(result.data, point.x, own->limbs);
        pq5_number_write_be(result.data + curve->size, point.y, own->limbs);
        result.size = 2 * curve->size;
    }
    return result;
}

bool prepare_paths(key_paths *paths, const reference *curve, const pq5_key_ops *ops, pq5_bytes key)
{
    paths->ops = ops;
    for (int path = 0; path < PATH_COUNT; path++) {
        pq5_verify_result result = ops->prepare(NULL, key, &paths->prepared[path]);
        if (path == 0 && result == PQ5_VERIFY_BAD_KEY)
            return false;
        REQUIRE(result == PQ5_VERIFY_VALID);
        pq5_curve_key *prepared = paths->prepared[path];
        prepared->curve = &curve->with_kernel[path % KERNEL_COUNT];
        if (path >= KERNEL_COUNT)
            REQUIRE(ops->tables.build(prepared));
        REQUIRE(ops->tables.memory ==
                PQ5_COMB_SIZE(prepared->curve->kernel->entry_limbs, prepared->scalar_limbs));
    }
    return true;
}

void free_paths(key_paths *paths)
{
    for (int path = 0; path < PATH_COUNT; path++)
        paths->ops->free(paths->prepared[path]);
}

#include "crypto/curve/element.h"
#include "crypto/curve/encoding.h"

enum {
    TAG_INFINITY = 0,
    TAG_EVEN_Y = 2,
    TAG_ODD_Y = 3,
    TAG_UNCOMPRESSED = 4
};

static bool read_coordinate(const pq5_curve *curve, uint64_t *element, const uint8_t *bytes)
{
    pq5_number number;
    pq5_number_read_be(number, bytes, curve->limbs);
    return pq5_element_from_number(curve, element, number);
}

static void write_coordinate(const pq5_curve *curve, uint8_t *bytes, const uint64_t *element)
{
    pq5_number number;
    pq5_element_to_number(curve, number, element);
    pq5_number_write_be(bytes, number, curve->limbs);
}

/* x^3 - 3x + b */
static void y_squared_for(const pq5_curve *curve, uint64_t *result, const uint64_t *x)
{
    const pq5_kernel *kernel = curve->kernel;
    kernel->multiply(result, x, x);
    kernel->multiply(result, result, x);
    for (int i = 0; i < 3; i++)
        kernel->subtract(result, result, x);
    kernel->add(result, result, curve->coefficient);
}

static bool is_root(const pq5_curve *curve, const uint64_t *root, const uint64_t *square)
{
    pq5_number product;
    curve->kernel->multiply(product, root, root);
    return pq5_element_equal(curve, product, square);
}

bool pq5_weierstrass_decode_xy(const pq5_curve *curve, pq5_point *point, const uint8_t *xy)
{
    if (!read_coordinate(curve, point->x, xy) ||
        !read_coordinate(curve, point->y, xy + curve->limbs * PQ5_LIMB_SIZE))
        return false;
    pq5_element_copy(curve, point->z, curve->kernel->one);
    pq5_number y_squared;
    y_squared_for(curve, y_squared, point->x);
    return is_root(curve, point->y, y_squared);
}

/* To the power (p + 1) / 4 = 2^254 - 2^222 + 2^190 + 2^94: the root, if there is one. The first
 * five steps give 2^32 - 1. */
static const pq5_power_step to_p256_root[] = {
    {1, PQ5_TIMES_PREVIOUS}, {2, PQ5_TIMES_PREVIOUS},  {4, PQ5_TIMES_PREVIOUS},
    {8, PQ5_TIMES_PREVIOUS}, {16, PQ5_TIMES_PREVIOUS}, {32, PQ5_TIMES_BASE},
    {96, PQ5_TIMES_BASE},    {94, PQ5_TIMES_ONE},      {0}};

unsigned pq5_p256_decode(const pq5_curve *curve, pq5_point *points, const uint8_t *const *encodings,
                         size_t count)
{
    pq5_number squares[PQ5_MAX_LANES] = {{0}}, roots[PQ5_MAX_LANES];
    bool readable[PQ5_MAX_LANES];
    for (size_t i = 0; i < count; i++) {
        uint8_t tag = encodings[i][0];
        readable[i] = (tag == TAG_EVEN_Y || tag == TAG_ODD_Y) &&
                      read_coordinate(curve, points[i].x, encodings[i] + 1);
        if (readable[i])
            y_squared_for(curve, squares[i], points[i].x);
    }

    memcpy(roots, squares, sizeof(roots));
    pq5_raise_each(curve, roots, count, to_p256_root);
    unsigned decoded = 0;
    for (size_t i = 0; i < count; i++) {
        if (!readable[i] || !is_root(curve, roots[i], squares[i]))
            continue;
        pq5_element_copy(curve, points[i].y, roots[i]);
        pq5_element_copy(curve, points[i].z, curve->kernel->one);
        if (pq5_element_is_odd(curve, points[i].y) != (encodings[i][0] == TAG_ODD_Y))
            pq5_element_negate(curve, points[i].y);
        decoded |= 1U << i;
    }
    return decoded;
}

size_t pq5_p256_encode(const pq5_curve *curve, uint8_t *encoding, const pq5_point *point)
{
    if (pq5_number_is_zero(point->z, curve->limbs)) {
        encoding[0] = TAG_INFINITY;
        return 1;
    }
    encoding[0] = pq5_element_is_odd(curve, point->y) ? TAG_ODD_Y : TAG_EVEN_Y;
    write_coordinate(curve, encoding + 1, point->x);
    return PQ5_P256_POINT_SIZE;
}

void pq5_p256_encode_uncompressed(const pq5_curve *curve, uint8_t *encoding, const pq5_point *point)
{
    encoding[0] = TAG_UNCOMPRESSED;
    write_coordinate(curve, encoding + 1, point->x);
    write_coordinate(curve, encoding + PQ5_P256_POINT_SIZE, point->y);
}

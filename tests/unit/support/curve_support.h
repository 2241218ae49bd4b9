/* Inputs and library oracles for the tests of crypto/curve/. */
#ifndef PQ5_TESTS_UNIT_SUPPORT_CURVE_SUPPORT_H
#define PQ5_TESTS_UNIT_SUPPORT_CURVE_SUPPORT_H

#include <openssl/bn.h>
#include <openssl/ec.h>

#include "crypto/curve/schemes/key.h"
#include "tests/unit/support/support.h"

enum {
    P256,
    P384,
    EDWARDS25519,
    CURVE_COUNT
};

enum {
    KERNEL_COUNT = 3, /* all that this CPU has, the same without lanes, and the portable one */
    PATH_COUNT = 2 * KERNEL_COUNT /* each without and with a comb */
};

/* A curve as OpenSSL or libsodium knows it. All three groups are cyclic, so a test names a point
 * by its logarithm. On Edwards25519 that is (log mod order) G + (log mod 8) T, for T of order 8. */
typedef struct {
    const char *name;
    pq5_curve with_kernel[KERNEL_COUNT];
    size_t size;     /* of a coordinate or scalar, in bytes */
    EC_GROUP *group; /* NULL for Edwards25519 */
    BIGNUM *prime, *order, *point_count, *generator_log;
} reference;

const reference *reference_curve(int id);

/* The usual count times $PQ5_CURVE_ROUNDS. Prints it. */
unsigned case_count(const reference *curve, const char *kind, unsigned usual);

/* Numbers come from a pool, which each case empties when it starts. */
BN_CTX *pool(void);
void start_case(void);
BIGNUM *number(uint64_t value);
BIGNUM *number_of_limbs(const uint64_t *limbs, size_t count);
void limbs_of_number(uint64_t *limbs, const BIGNUM *value);

/* Seeded by $PQ5_CURVE_SEED. */
uint64_t random_below(uint64_t bound);
void random_fill(uint8_t *bytes, size_t size);
void flip_random_bit(uint8_t *bytes, size_t size);

/* Uniform, tiny, next to the landmark or to a power of two, or made of carry-heavy limbs. */
BIGNUM *awkward_number(size_t limbs, const BIGNUM *landmark);
BIGNUM *awkward_below(const reference *curve, const BIGNUM *modulus);

/* x and y side by side, or RFC 8032's form. Infinity on the NIST curves has size 0. */
typedef struct {
    uint8_t data[2 * sizeof(pq5_number)];
    size_t size;
} point_bytes;

point_bytes bytes_of_ec_point(const reference *curve, const EC_POINT *point);
point_bytes reference_point(const reference *curve, const BIGNUM *log);
pq5_point own_point(const reference *curve, const BIGNUM *log);
point_bytes bytes_of_own_point(const reference *curve, pq5_point point);

/* One key, prepared for each path. */
typedef struct {
    const pq5_key_ops *ops;
    void *prepared[PATH_COUNT];
} key_paths;

/* False if the back end refuses the key, and then there is nothing to free. */
bool prepare_paths(key_paths *paths, const reference *curve, const pq5_key_ops *ops, pq5_bytes key);
void free_paths(key_paths *paths);

/* Unlike ck_assert, costs no system call when it holds. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("case %u: %s", case_number(), #condition);                                \
    } while (0)
unsigned case_number(void);

#endif

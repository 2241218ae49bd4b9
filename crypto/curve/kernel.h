/* The field and point operations of one curve, compiled for one instruction set.
 * Everything in this folder takes time that depends on its input: never pass it a secret. */
#ifndef PQ5_CRYPTO_CURVE_KERNEL_H
#define PQ5_CRYPTO_CURVE_KERNEL_H

#include "crypto/curve/number.h"

#define PQ5_MAX_LANES 4
#define PQ5_MAX_DIGITS 8

/* Jacobian (x/z^2, y/z^3) on the NIST curves, where z = 0 is infinity.
 * Extended (x/z, y/z) with t = xy/z on Edwards25519. */
typedef union {
    struct {
        pq5_number x, y, z;
        union {
            pq5_number t;
            struct {
                pq5_number zz, zzz; /* of a Jacobian addend */
            };
        };
    };
    uint64_t digits[PQ5_MAX_DIGITS][PQ5_MAX_LANES]; /* while it is in a lane kernel */
} pq5_point;

enum {
    PQ5_P256_ENTRY_LIMBS = 8,
    PQ5_P384_ENTRY_LIMBS = 12,
    PQ5_EDWARDS25519_ENTRY_LIMBS = 12,
    PQ5_MAX_ENTRY_LIMBS = 12
};

/* Field elements are always below the prime, so equal elements have equal limbs. The NIST fields
 * are in Montgomery form. A result may be stored over an operand. */
typedef void pq5_field_operation(uint64_t *result, const uint64_t *a, const uint64_t *b);

typedef struct {
    size_t limbs;
    const uint64_t *prime;
    const uint64_t *one;
    pq5_field_operation *add, *subtract, *multiply;
    /* Squares each value repeatedly. The CPU overlaps the work on several values. */
    void (*square_each)(pq5_number *values, size_t count, unsigned times);

    /* Point operations hold for all points of the curve: neutral, equal and opposite ones too. */
    void (*set_neutral)(pq5_point *point);
    void (*double_point)(pq5_point *point, unsigned times);
    /* Does that part of an addition which depends on one point alone. Only add_point reads it. */
    void (*make_addend)(pq5_point *point);
    void (*add_point)(pq5_point *sum, const pq5_point *addend, bool negated);
    void (*make_affine)(pq5_point *point, const uint64_t *z_inverse);

    /* An entry is an affine point, packed in the form that is cheapest to add. */
    size_t entry_limbs;
    void (*make_entry)(uint64_t *entry, const pq5_point *affine);
    void (*add_entry)(pq5_point *sum, const uint64_t *entry, bool negated);
} pq5_kernel;

/* One step of raising to a fixed power: some squarings, and then a product. */
typedef struct {
    uint8_t squarings;
    enum {
        PQ5_TIMES_ONE,
        PQ5_TIMES_BASE,
        PQ5_TIMES_PREVIOUS /* the value before this step */
    } factor;
} pq5_power_step;

/* Vector code for the long runs of operations. Between enter and leave, a point has a form that
 * only these functions know. Entries and elements are those of the curve's kernel. */
typedef struct {
    void (*enter)(pq5_point *point);
    void (*leave)(pq5_point *point);
    void (*double_point)(pq5_point *point, unsigned times);
    void (*make_addend)(pq5_point *point);
    void (*add_point)(pq5_point *sum, const pq5_point *addend, bool negated);
    void (*add_entry)(pq5_point *sum, const uint64_t *entry, bool negated);
    /* As pq5_raise_each. NULL on P-384, whose points are never compressed. */
    void (*raise_each)(pq5_number *values, size_t count, const pq5_power_step *steps);
} pq5_lane_kernel;

extern const pq5_kernel pq5_p256_portable, pq5_p384_portable, pq5_edwards25519_portable;

#ifdef __x86_64__
/* These need BMI2 and ADX. */
extern const pq5_kernel pq5_p256_adx, pq5_p384_adx, pq5_edwards25519_adx;
/* These need AVX-512 IFMA and VL as well. */
extern const pq5_lane_kernel pq5_p256_lanes, pq5_p384_lanes, pq5_edwards25519_lanes;
#endif

#endif

/* Field operations that are too rare to belong in a kernel. */
#ifndef PQ5_CRYPTO_CURVE_ELEMENT_H
#define PQ5_CRYPTO_CURVE_ELEMENT_H

#include "crypto/curve/curve.h"

/* The most points that pq5_make_affine takes at once. */
#define PQ5_MAX_AFFINE_BATCH 128

/* False, with nothing written, if the number is not below the prime. */
PQ5_MUST_USE bool pq5_element_from_number(const pq5_curve *curve, uint64_t *element,
                                          const uint64_t *number);
void pq5_element_from_reduced(const pq5_curve *curve, uint64_t *element, const uint64_t *number);
void pq5_element_to_number(const pq5_curve *curve, uint64_t *number, const uint64_t *element);

void pq5_element_copy(const pq5_curve *curve, uint64_t *copy, const uint64_t *element);
bool pq5_element_equal(const pq5_curve *curve, const uint64_t *a, const uint64_t *b);
bool pq5_element_is_odd(const pq5_curve *curve, const uint64_t *element);
void pq5_element_negate(const pq5_curve *curve, uint64_t *element);

/* Raises 1 to PQ5_MAX_LANES elements to one power. A step without squarings ends the steps. */
void pq5_raise_each(const pq5_curve *curve, pq5_number *values, size_t count,
                    const pq5_power_step *steps);

/* Brings every point to z = 1 with one inversion. Points at infinity stay as they are. */
void pq5_make_affine(const pq5_curve *curve, pq5_point *points, size_t count);

#endif

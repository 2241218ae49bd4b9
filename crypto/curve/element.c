#include "crypto/curve/element.h"

bool pq5_element_from_number(const pq5_curve *curve, uint64_t *element, const uint64_t *number)
{
    if (!pq5_number_is_below(number, curve->prime))
        return false;
    pq5_element_from_reduced(curve, element, number);
    return true;
}

void pq5_element_from_reduced(const pq5_curve *curve, uint64_t *element, const uint64_t *number)
{
    curve->kernel->multiply(element, number, curve->form_factor);
}

void pq5_element_to_number(const pq5_curve *curve, uint64_t *number, const uint64_t *element)
{
    curve->kernel->multiply(number, element, (const pq5_number){1});
}

void pq5_element_copy(const pq5_curve *curve, uint64_t *copy, const uint64_t *element)
{
    memcpy(copy, element, curve->limbs * PQ5_LIMB_SIZE);
}

bool pq5_element_equal(const pq5_curve *curve, const uint64_t *a, const uint64_t *b)
{
    return memcmp(a, b, curve->limbs * PQ5_LIMB_SIZE) == 0;
}

bool pq5_element_is_odd(const pq5_curve *curve, const uint64_t *element)
{
    pq5_number number;
    pq5_element_to_number(curve, number, element);
    return number[0] & 1;
}

void pq5_element_negate(const pq5_curve *curve, uint64_t *element)
{
    curve->kernel->subtract(element, (const pq5_number){0}, element);
}

void pq5_raise_each(const pq5_curve *curve, pq5_number *values, size_t count,
                    const pq5_power_step *steps)
{
    if (curve->lanes) {
        curve->lanes->raise_each(values, count, steps);
        return;
    }
    pq5_number base[PQ5_MAX_LANES], previous[PQ5_MAX_LANES];
    memcpy(base, values, count * sizeof(*values));
    for (; steps->squarings > 0; steps++) {
        memcpy(previous, values, count * sizeof(*values));
        curve->kernel->square_each(values, count, steps->squarings);
        if (steps->factor == PQ5_TIMES_ONE)
            continue;
        pq5_number *factors = steps->factor == PQ5_TIMES_BASE ? base : previous;
        for (size_t i = 0; i < count; i++)
            curve->kernel->multiply(values[i], values[i], factors[i]);
    }
}

static void invert(const pq5_curve *curve, uint64_t *element)
{
    pq5_number number, inverse;
    pq5_element_to_number(curve, number, element);
    pq5_number_invert(inverse, number, curve->prime);
    pq5_element_from_reduced(curve, element, inverse);
}

void pq5_make_affine(const pq5_curve *curve, pq5_point *points, size_t count)
{
    const pq5_kernel *kernel = curve->kernel;
    pq5_number product_before[PQ5_MAX_AFFINE_BATCH], running;
    pq5_element_copy(curve, running, kernel->one);
    for (size_t i = 0; i < count; i++) {
        pq5_element_copy(curve, product_before[i], running);
        if (!pq5_number_is_zero(points[i].z, curve->limbs))
            kernel->multiply(running, running, points[i].z);
    }

    invert(curve, running);
    for (size_t i = count; i-- > 0;) {
        if (pq5_number_is_zero(points[i].z, curve->limbs))
            continue;
        pq5_number z_inverse;
        kernel->multiply(z_inverse, running, product_before[i]);
        kernel->multiply(running, running, points[i].z);
        kernel->make_affine(&points[i], z_inverse);
    }
}

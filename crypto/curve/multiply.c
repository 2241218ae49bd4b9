/* One chain of doublings serves both multiples. A point with a comb joins for its last columns;
 * any other is walked in width-5 non-adjacent form. */
#include "crypto/curve/multiply.h"

#include "crypto/curve/comb.h"

enum {
    WINDOW = 5,
    ODD_MULTIPLES = 1 << (WINDOW - 2),
    MAX_DIGITS = (PQ5_MAX_LIMBS * PQ5_LIMB_BITS + WINDOW) / WINDOW + 1,
    FINISHED = -1
};

typedef struct {
    int16_t position;
    int16_t value; /* odd, from -15 to 15 */
} digit;

/* A multiple, recoded into steps that are taken from the last to the first. */
typedef struct {
    pq5_multiple multiple;
    int steps_left;
    union {
        pq5_comb_pick columns[PQ5_COMB_COLUMNS][PQ5_MAX_LIMBS];
        struct {
            digit digits[MAX_DIGITS];
            _Alignas(PQ5_CACHE_LINE) pq5_point odd_multiples[ODD_MULTIPLES];
        };
    };
} scalar_walk;

/* 64 bits of the scalar, with zeros beyond its end. */
static uint64_t bits_from(const pq5_multiple *multiple, size_t position)
{
    size_t limb = position / PQ5_LIMB_BITS, shift = position % PQ5_LIMB_BITS;
    uint64_t low = limb < multiple->scalar_limbs ? multiple->scalar[limb] : 0;
    uint64_t high = limb + 1 < multiple->scalar_limbs ? multiple->scalar[limb + 1] : 0;
    return low >> shift | high << 1 << (63 - shift);
}

static int recode_digits(digit *digits, const pq5_multiple *multiple)
{
    int count = 0;
    uint64_t carry = 0;
    for (size_t position = 0; position <= multiple->scalar_limbs * PQ5_LIMB_BITS;) {
        uint64_t bits = bits_from(multiple, position) + carry;
        /* A carry travels on through the ones that it cleared. */
        size_t zeros = bits ? (size_t)__builtin_ctzll(bits) : PQ5_LIMB_BITS;
        position += zeros;
        if (zeros > PQ5_LIMB_BITS - WINDOW)
            continue;
        bits >>= zeros;
        int window = (int)(bits % (1 << WINDOW));
        carry = (uint64_t)window >> (WINDOW - 1);
        digits[count++] = (digit){(int16_t)position, (int16_t)(window - (int)(carry << WINDOW))};
        position += WINDOW;
    }
    return count;
}

static void keep_form(pq5_point *point)
{
    (void)point;
}

static pq5_lane_kernel fastest_operations(const pq5_curve *curve)
{
    const pq5_kernel *kernel = curve->kernel;
    if (curve->lanes)
        return *curve->lanes;
    return (pq5_lane_kernel){
        keep_form,         keep_form, kernel->double_point, kernel->make_addend, kernel->add_point,
        kernel->add_entry, NULL};
}

static void start_walk(const pq5_curve *curve, const pq5_lane_kernel *kernel, scalar_walk *walk,
                       pq5_multiple multiple)
{
    walk->multiple = multiple;
    if (multiple.comb) {
        pq5_comb_recode(curve, walk->columns, multiple.comb, multiple.scalar,
                        multiple.scalar_limbs);
        walk->steps_left = PQ5_COMB_COLUMNS;
        return;
    }
    walk->steps_left = recode_digits(walk->digits, &multiple);
    pq5_point twice = *multiple.point;
    kernel->enter(&twice);
    walk->odd_multiples[0] = twice;
    kernel->double_point(&twice, 1);
    kernel->make_addend(&twice);
    for (size_t i = 1; i < ODD_MULTIPLES; i++) {
        walk->odd_multiples[i] = walk->odd_multiples[i - 1];
        kernel->add_point(&walk->odd_multiples[i], &twice, false);
    }
    for (size_t i = 0; i < ODD_MULTIPLES; i++)
        kernel->make_addend(&walk->odd_multiples[i]);
}

/* The power of two that the next step weighs. */
static int next_position(const scalar_walk *walk)
{
    if (walk->steps_left == 0)
        return FINISHED;
    int step = walk->steps_left - 1;
    return walk->multiple.comb ? step : walk->digits[step].position;
}

static void take_step(const pq5_lane_kernel *kernel, pq5_point *sum, scalar_walk *walk)
{
    const pq5_multiple *multiple = &walk->multiple;
    int step = --walk->steps_left;
    if (!multiple->comb) {
        int value = walk->digits[step].value;
        kernel->add_point(sum, &walk->odd_multiples[(value < 0 ? -value : value) / 2],
                          (value < 0) != multiple->negated);
        return;
    }
    for (size_t block = 0; block < multiple->scalar_limbs; block++) {
        pq5_comb_pick pick = walk->columns[step][block];
        kernel->add_entry(sum, pick.entry, pick.negated != multiple->negated);
    }
    if (step == 0 && multiple->scalar[0] % 2 == 0)
        kernel->add_entry(sum, multiple->comb, !multiple->negated);
}

void pq5_add_multiples(const pq5_curve *curve, pq5_point *sum, pq5_multiple first,
                       pq5_multiple second)
{
    const pq5_lane_kernel kernel = fastest_operations(curve);
    scalar_walk walks[2];
    start_walk(curve, &kernel, &walks[0], first);
    start_walk(curve, &kernel, &walks[1], second);

    _Alignas(PQ5_CACHE_LINE) pq5_point running;
    curve->kernel->set_neutral(&running);
    kernel.enter(&running);
    int weight = 0; /* the sum so far still has to be doubled this often */
    for (;;) {
        scalar_walk *ahead = &walks[next_position(&walks[1]) > next_position(&walks[0])];
        int position = next_position(ahead);
        if (position == FINISHED)
            break;
        if (weight > position)
            kernel.double_point(&running, (unsigned)(weight - position));
        weight = position;
        take_step(&kernel, &running, ahead);
    }
    kernel.double_point(&running, (unsigned)weight);
    kernel.leave(&running);
    *sum = running;
}

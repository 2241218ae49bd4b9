/* The NTT has constant geometry, as in mldsa/: every layer pairs i with i + n / 2 and interleaves
 * the results. The inner loops have a fixed length, so compilers turn them into 16-bit vectors. */
#include "crypto/falcon/ring.h"

#include "crypto/debug.h"

#include <pthread.h>

#define Q PQ5_FALCON_Q
#define MAX_DEGREE PQ5_FALCON_MAX_DEGREE
#define R (1 << 16)
#define Q_INVERSE 53249
#define ZETA 7 /* of order 2048 */
#define RUN 32

/* The greatest magnitudes that shrink and multiply give, and that each transform holds. */
#define MAX_SHRUNK 13925
#define MAX_PRODUCT (INT16_MAX * (Q / 2) / R + Q / 2 + 2)
#define MAX_FORWARD (MAX_SHRUNK + MAX_PRODUCT)
#define MAX_INVERSE (MAX_FORWARD * MAX_FORWARD / R + Q / 2 + 2)

_Static_assert(1 == Q * Q_INVERSE % R, "the inverse of q modulo R");
_Static_assert(MAX_FORWARD <= INT16_MAX && 2 * MAX_INVERSE <= INT16_MAX, "sums fit 16 bits");
_Static_assert(MAX_SHRUNK <= MAX_INVERSE && MAX_SHRUNK - Q <= Q / 2, "one subtraction centres");
_Static_assert(1LL * RUN * (Q / 2 * (Q / 2) + 2048 * 2048) <= INT32_MAX, "a run's squares fit");

/* The factors of RUN butterflies, times R, and the same divided by q modulo R. */
typedef struct {
    int16_t factor[RUN], quotient[RUN];
} factor_run;

/* Layer l repeats 2^l factors, so it has one run or 2^l / RUN of them. */
#define RUNS (PQ5_FALCON_MAX_LOG_DEGREE + MAX_DEGREE / RUN)
static factor_run forward_runs[RUNS], inverse_runs[RUNS];

static size_t run_index(unsigned layer, size_t butterfly)
{
    size_t period = (size_t)1 << layer;
    return layer + (period + (butterfly & (period - 1))) / RUN;
}

static void set_factor(factor_run *run, size_t at, int32_t value)
{
    run->factor[at] = (int16_t)(value > Q / 2 ? value - Q : value);
    run->quotient[at] = (int16_t)(run->factor[at] * Q_INVERSE);
}

static void compute_factors(void)
{
    uint16_t powers[2 * MAX_DEGREE] = {R % Q};
    for (size_t i = 1; i < PQ5_COUNT_OF(powers); i++)
        powers[i] = (uint16_t)(powers[i - 1] * ZETA % Q);
    for (unsigned layer = 0; layer < PQ5_FALCON_MAX_LOG_DEGREE; layer++) {
        for (size_t i = 0; i < MAX_DEGREE / 2; i++) {
            size_t period = (size_t)1 << layer, exponent = 0;
            for (unsigned bit = 0; bit < PQ5_FALCON_MAX_LOG_DEGREE; bit++)
                exponent = exponent << 1 | ((period + i % period) >> bit & 1);
            size_t run = run_index(layer, i);
            set_factor(&forward_runs[run], i % RUN, powers[exponent]);
            set_factor(&inverse_runs[run], i % RUN, powers[2 * MAX_DEGREE - exponent]);
        }
    }
}

static inline int16_t high_half(int16_t a, int16_t b)
{
    return (int16_t)(a * b >> 16);
}

/* ab / R modulo q, of a magnitude up to |ab| / R + q / 2 + 1. */
static inline int16_t multiply(int16_t a, int16_t b, int16_t b_quotient)
{
    return (int16_t)(high_half(a, b) - high_half((int16_t)(a * b_quotient), Q));
}

/* The same modulo q, above -q / 2. */
static inline int16_t shrink(int16_t a)
{
    return (int16_t)(a - Q * high_half(a, R / Q));
}

static bool is_within(const int16_t *p, size_t degree, int limit)
{
    bool within = true;
    for (size_t i = 0; i < degree; i++)
        within &= p[i] >= -limit && p[i] <= limit;
    return within;
}

/* Inlined, it loses its restrict, and gcc leaves the loop scalar. */
__attribute__((noinline)) static void forward_run(int16_t *restrict out,
                                                  const int16_t *restrict low,
                                                  const int16_t *restrict high,
                                                  const factor_run *restrict run)
{
    for (size_t i = 0; i < RUN; i++) {
        int16_t product = multiply(high[i], run->factor[i], run->quotient[i]);
        int16_t kept = shrink(low[i]);
        out[2 * i] = (int16_t)(kept + product);
        out[2 * i + 1] = (int16_t)(kept - product);
    }
}

static void inverse_run(int16_t *restrict low, int16_t *restrict high, const int16_t *restrict in,
                        const factor_run *restrict run)
{
    for (size_t i = 0; i < RUN; i++) {
        low[i] = shrink((int16_t)(in[2 * i] + in[2 * i + 1]));
        high[i] = multiply((int16_t)(in[2 * i] - in[2 * i + 1]), run->factor[i], run->quotient[i]);
    }
}

/* The layers alternate between the two buffers. Gives the one that has the result. */
static int16_t *forward(int16_t buffers[2][MAX_DEGREE], const int16_t *p, unsigned log_degree)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compute_factors);
    size_t half = (size_t)1 << log_degree >> 1;
    int16_t *out = NULL;
    for (unsigned layer = 0; layer < log_degree; layer++, p = out) {
        out = buffers[(log_degree - layer) % 2];
        for (size_t i = 0; i < half; i += RUN)
            forward_run(out + 2 * i, p + i, p + half + i, &forward_runs[run_index(layer, i)]);
        PQ5_DEBUG_ASSERT(is_within(out, 2 * half, MAX_FORWARD));
    }
    return out;
}

/* From buffers[1], where forward ends. The result is n times too large. */
static const int16_t *inverse(int16_t buffers[2][MAX_DEGREE], unsigned log_degree)
{
    size_t half = (size_t)1 << log_degree >> 1;
    const int16_t *p = buffers[1];
    for (unsigned layer = log_degree; layer-- > 0;) {
        PQ5_DEBUG_ASSERT(is_within(p, 2 * half, MAX_INVERSE));
        int16_t *out = buffers[p == buffers[0]];
        for (size_t i = 0; i < half; i += RUN)
            inverse_run(out + i, out + half + i, p + 2 * i, &inverse_runs[run_index(layer, i)]);
        p = out;
    }
    return p;
}

void pq5_falcon_transform(int16_t *p, unsigned log_degree)
{
    _Alignas(32) int16_t buffers[2][MAX_DEGREE];
    memcpy(p, forward(buffers, p, log_degree), sizeof *p << log_degree);
}

static void multiply_run(int16_t *restrict a, const int16_t *restrict b)
{
    for (size_t i = 0; i < RUN; i++)
        a[i] = multiply(a[i], b[i], (int16_t)(b[i] * Q_INVERSE));
}

static int32_t squares_of_run(const uint16_t *c, const int16_t *s2, const int16_t *product,
                              int16_t scale)
{
    int16_t s1[RUN];
    for (size_t i = 0; i < RUN; i++) {
        int16_t near_c = (int16_t)(c[i] - Q * (uint16_t)((uint32_t)c[i] * (R / Q) >> 16));
        int16_t scaled = multiply(product[i], scale, (int16_t)(scale * Q_INVERSE));
        int16_t difference = shrink((int16_t)(near_c - scaled));
        s1[i] = (int16_t)(difference > Q / 2 ? difference - Q : difference);
    }
    PQ5_DEBUG_ASSERT(is_within(s1, RUN, Q / 2) && is_within(s2, RUN, 2047));
    int32_t sum = 0;
    for (size_t i = 0; i < RUN; i++)
        sum += s1[i] * s1[i] + s2[i] * s2[i];
    return sum;
}

uint64_t pq5_falcon_squared_length(const uint16_t *c, const int16_t *s2, const int16_t *h,
                                   unsigned log_degree)
{
    size_t degree = (size_t)1 << log_degree;
    _Alignas(32) int16_t buffers[2][MAX_DEGREE];
    int16_t *transformed = forward(buffers, s2, log_degree);
    for (size_t i = 0; i < degree; i += RUN)
        multiply_run(transformed + i, h + i);
    const int16_t *product = inverse(buffers, log_degree);

    int16_t scale = (int16_t)((R >> log_degree) * (R % Q) % Q); /* R^2 / n */
    uint64_t sum = 0;
    for (size_t i = 0; i < degree; i += RUN)
        sum += (uint64_t)squares_of_run(c + i, s2 + i, product + i, scale);
    return sum;
}

#include "crypto/mldsa/ring_constants.h"

#include <pthread.h>
#include <stddef.h>

#define ZETA 1753
#define ZETA_ORDER 512

int32_t pq5_mldsa_forward_factors[LAYERS][HALF], pq5_mldsa_inverse_factors[LAYERS][HALF];

static unsigned reverse_byte(unsigned byte)
{
    unsigned reversed = 0;
    for (int bit = 0; bit < 8; bit++)
        reversed = reversed << 1 | (byte >> bit & 1);
    return reversed;
}

static void compute_factors(void)
{
    int32_t powers[ZETA_ORDER] = {R_MOD_Q};
    for (size_t i = 1; i < ZETA_ORDER; i++)
        powers[i] = (int32_t)((int64_t)powers[i - 1] * ZETA % Q);
    for (unsigned layer = 0; layer < LAYERS; layer++) {
        unsigned blocks = 1u << layer;
        for (unsigned i = 0; i < HALF; i++) {
            unsigned exponent = reverse_byte(blocks + i % blocks);
            pq5_mldsa_forward_factors[layer][i] = powers[exponent];
            pq5_mldsa_inverse_factors[layer][i] = powers[ZETA_ORDER - exponent];
        }
    }
}

/* wide / R modulo q. Its magnitude is at most |wide| / R + q / 2. */
static inline int32_t reduce(int64_t wide)
{
    int32_t quotient = (int32_t)((uint32_t)wide * Q_INVERSE);
    return (int32_t)((wide - (int64_t)quotient * Q) >> 32);
}

static inline int32_t multiply(int32_t a, int32_t b)
{
    return reduce((int64_t)a * b);
}

static void forward_layer(int32_t *restrict out, const int32_t *restrict in,
                          const int32_t *restrict factors)
{
    for (size_t i = 0; i < HALF; i++) {
        int32_t product = multiply(in[HALF + i], factors[i]);
        out[2 * i] = in[i] + product;
        out[2 * i + 1] = in[i] - product;
    }
}

static void inverse_layer(int32_t *restrict out, const int32_t *restrict in,
                          const int32_t *restrict factors)
{
    for (size_t i = 0; i < HALF; i++) {
        out[i] = in[2 * i] + in[2 * i + 1];
        out[HALF + i] = multiply(in[2 * i] - in[2 * i + 1], factors[i]);
    }
}

static void transform(pq5_polynomial *p)
{
    pq5_polynomial other;
    ASSERT_BELOW(p, Q);
    for (int layer = 0; layer < LAYERS; layer += 2) {
        forward_layer(other.at, p->at, pq5_mldsa_forward_factors[layer]);
        forward_layer(p->at, other.at, pq5_mldsa_forward_factors[layer + 1]);
    }
    ASSERT_BELOW(p, 9 * Q);
}

static void multiply_and_add(const pq5_polynomial *restrict a, const pq5_polynomial *restrict b,
                             size_t terms, int32_t *restrict sum)
{
    for (size_t i = 0; i < PQ5_MLDSA_DEGREE; i++) {
        int64_t total = 0;
        for (size_t term = 0; term < terms; term++)
            total += (int64_t)a[term].at[i] * b[term].at[i];
        sum[i] = reduce(total);
    }
}

static void combine(const pq5_polynomial *a, const pq5_polynomial *b, size_t terms,
                    pq5_polynomial *sum)
{
    pq5_polynomial other;
    assert_factors_are_in_range(a, b, terms);
    multiply_and_add(a, b, terms, sum->at);
    ASSERT_BELOW(sum, Q);
    for (int layer = LAYERS - 1; layer > 0; layer -= 2) {
        inverse_layer(other.at, sum->at, pq5_mldsa_inverse_factors[layer]);
        inverse_layer(sum->at, other.at, pq5_mldsa_inverse_factors[layer - 1]);
    }
    for (size_t i = 0; i < PQ5_MLDSA_DEGREE; i++) {
        int32_t scaled = multiply(sum->at[i], INVERSE_SCALE);
        sum->at[i] = scaled + (scaled < 0 ? Q : 0);
    }
}

const pq5_mldsa_ring *pq5_mldsa_portable_ring(void)
{
    static const pq5_mldsa_ring portable = {transform, combine};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compute_factors);
    return &portable;
}

const pq5_mldsa_ring *pq5_mldsa_fastest_ring(void)
{
    const pq5_mldsa_ring *ring = pq5_mldsa_portable_ring();
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        ring = &pq5_mldsa_avx2_ring;
#endif
    return ring;
}

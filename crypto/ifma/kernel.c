/* Montgomery multiplication, one limb of b at a time, with carries left in the lanes' spare twelve
 * bits until the end. Each step waits for the lowest limb, so that one is kept in a register. */
#include "crypto/ifma/limbs.h"
#include "crypto/library/cpu.h"

#ifdef __x86_64__
#include <immintrin.h>

#define IFMA __attribute__((target("avx512f,avx512ifma,bmi2")))
#define MAX_VECTORS (PQ5_IFMA_MAX_LIMBS / PQ5_IFMA_VECTOR_LIMBS)
#define UNROLLED _Pragma("GCC unroll 10")
#define LOAD(limbs, v) _mm512_loadu_si512((limbs) + (v)*PQ5_IFMA_VECTOR_LIMBS)

IFMA static inline __attribute__((always_inline)) void
multiply(uint64_t *product, const uint64_t *a, const uint64_t *b, const pq5_limb_modulus *n,
         size_t vectors)
{
    __m512i sum[MAX_VECTORS + 1] = {0};
    uint64_t lowest = 0;
    for (size_t i = 0; i < n->count; i++) {
        unsigned __int128 column = (unsigned __int128)a[0] * b[i] + lowest;
        uint64_t quotient = (uint64_t)column * n->negated_inverse & PQ5_IFMA_LIMB_MASK;
        column += (unsigned __int128)n->limbs[0] * quotient;

        __m512i bs = _mm512_set1_epi64((long long)b[i]);
        __m512i quotients = _mm512_set1_epi64((long long)quotient);
        UNROLLED
        for (size_t v = 0; v < vectors; v++) {
            sum[v] = _mm512_madd52lo_epu64(sum[v], LOAD(a, v), bs);
            sum[v] = _mm512_madd52lo_epu64(sum[v], LOAD(n->limbs, v), quotients);
        }
        UNROLLED
        for (size_t v = 0; v < vectors; v++) {
            sum[v] = _mm512_alignr_epi64(sum[v + 1], sum[v], 1);
        }
        lowest = (uint64_t)(column >> PQ5_IFMA_LIMB_BITS) +
                 (uint64_t)_mm_cvtsi128_si64(_mm512_castsi512_si128(sum[0]));
        UNROLLED
        for (size_t v = 0; v < vectors; v++) {
            __m512i high = _mm512_madd52hi_epu64(_mm512_setzero_si512(), LOAD(a, v), bs);
            high = _mm512_madd52hi_epu64(high, LOAD(n->limbs, v), quotients);
            sum[v] = _mm512_add_epi64(sum[v], high);
        }
    }

    UNROLLED
    for (size_t v = 0; v < vectors; v++) {
        _mm512_storeu_si512(product + v * PQ5_IFMA_VECTOR_LIMBS, sum[v]);
    }
    product[0] = lowest;
    uint64_t carry = 0;
    for (size_t i = 0; i < n->count; i++) {
        carry += product[i];
        product[i] = carry & PQ5_IFMA_LIMB_MASK;
        carry >>= PQ5_IFMA_LIMB_BITS;
    }
}

/* With their number fixed, the vectors stay in registers. */
#define DEFINE_MULTIPLIER(vectors)                                                                 \
    IFMA static void multiply_##vectors(uint64_t *product, const uint64_t *a, const uint64_t *b,   \
                                        const pq5_limb_modulus *n)                                 \
    {                                                                                              \
        multiply(product, a, b, n, vectors);                                                       \
    }

DEFINE_MULTIPLIER(3)
DEFINE_MULTIPLIER(5)
DEFINE_MULTIPLIER(8)
DEFINE_MULTIPLIER(10)

const pq5_ifma_kernel *pq5_ifma_kernel_for(size_t count)
{
    static const pq5_ifma_kernel kernels[] = {
        {24, multiply_3}, {40, multiply_5}, {64, multiply_8}, {80, multiply_10}};
    if (!pq5_cpu_has_ifma() || !__builtin_cpu_supports("bmi2"))
        return NULL;
    for (size_t i = 0; i < PQ5_COUNT_OF(kernels); i++)
        if (count <= kernels[i].padded_count)
            return &kernels[i];
    return NULL;
}
#else
const pq5_ifma_kernel *pq5_ifma_kernel_for(size_t count)
{
    (void)count;
    return NULL;
}
#endif

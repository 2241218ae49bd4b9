/* Plain C in place of the compiler's header, so that any x86-64 can test the code for AVX-512 IFMA.
 */
#ifndef PQ5_TESTS_UNIT_CRYPTO_PLAIN_IFMA_IMMINTRIN_H
#define PQ5_TESTS_UNIT_CRYPTO_PLAIN_IFMA_IMMINTRIN_H

#include <stdint.h>
#include <string.h>

/* The first keeps the compiler itself from using AVX-512, and the second keeps the build short. */
#define target(features) unused
#define always_inline unused
#define __builtin_cpu_supports(feature) 1

typedef long long __m256i __attribute__((vector_size(32)));
typedef long long __m512i __attribute__((vector_size(64)));
typedef uint8_t __mmask8;

static inline unsigned __int128 product_of_digits(long long a, long long b)
{
    const uint64_t mask = (1ULL << 52) - 1;
    return (unsigned __int128)((uint64_t)a & mask) * ((uint64_t)b & mask);
}

#define LOW_HALF(a, b) ((uint64_t)product_of_digits(a, b) << 12 >> 12)
#define HIGH_HALF(a, b) ((uint64_t)(product_of_digits(a, b) >> 52))

/* Defines a function whose lane i is the expression. */
#define EACH_LANE(type, declarator, expression)                                                    \
    static __attribute__((noinline, unused)) type declarator                                       \
    {                                                                                              \
        type result = {0};                                                                         \
        for (unsigned i = 0; i < sizeof result / sizeof(uint64_t); i++)                            \
            result[i] = (long long)(expression);                                                   \
        return result;                                                                             \
    }

/* clang-format off */
EACH_LANE(__m256i, _mm256_set1_epi64x(long long a), a)
EACH_LANE(__m256i, _mm256_loadu_si256(const void *from), ((const uint64_t *)from)[i])
EACH_LANE(__m256i, _mm256_permutexvar_epi64(__m256i order, __m256i a), a[order[i] & 3])
EACH_LANE(__m256i, _mm256_mask_mov_epi64(__m256i a, __mmask8 k, __m256i b), k >> i & 1 ? b[i] : a[i])
EACH_LANE(__m256i, _mm256_madd52lo_epu64(__m256i s, __m256i a, __m256i b), s[i] + LOW_HALF(a[i], b[i]))
EACH_LANE(__m256i, _mm256_madd52hi_epu64(__m256i s, __m256i a, __m256i b), s[i] + HIGH_HALF(a[i], b[i]))
EACH_LANE(__m512i, _mm512_set1_epi64(long long a), a)
EACH_LANE(__m512i, _mm512_loadu_si512(const void *from), ((const uint64_t *)from)[i])
EACH_LANE(__m512i, _mm512_add_epi64(__m512i a, __m512i b), (uint64_t)a[i] + b[i])
EACH_LANE(__m512i, _mm512_alignr_epi64(__m512i a, __m512i b, unsigned n), i + n < 8 ? b[i + n] : a[i + n - 8])
EACH_LANE(__m512i, _mm512_madd52lo_epu64(__m512i s, __m512i a, __m512i b), s[i] + LOW_HALF(a[i], b[i]))
EACH_LANE(__m512i, _mm512_madd52hi_epu64(__m512i s, __m512i a, __m512i b), s[i] + HIGH_HALF(a[i], b[i]))
/* clang-format on */

static inline __mmask8 _mm256_cmpge_epi64_mask(__m256i a, __m256i b)
{
    __mmask8 mask = 0;
    for (unsigned i = 0; i < 4; i++)
        mask |= (a[i] >= b[i]) << i;
    return mask;
}

#define _mm256_mask_cmple_epi64_mask(k, a, b) ((k)&_mm256_cmpge_epi64_mask(b, a))
#define _mm256_mask_add_epi64(kept, k, a, b) _mm256_mask_mov_epi64(kept, k, (a) + (b))
#define _mm256_mask_sub_epi64(kept, k, a, b) _mm256_mask_mov_epi64(kept, k, (a) - (b))
#define _mm256_storeu_si256(to, a) memcpy(to, &(a), sizeof(__m256i))
#define _mm512_storeu_si512(to, a) memcpy(to, &(a), sizeof(__m512i))
#define _mm512_setzero_si512() _mm512_set1_epi64(0)
#define _mm512_castsi512_si128(a) (a)
#define _mm_cvtsi128_si64(a) (a)[0]

#endif

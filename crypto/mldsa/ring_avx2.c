/* The steps of ring.c, eight coefficients at a time. */
#include "crypto/mldsa/ring_constants.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define LANES 8

AVX2 static inline __m256i load(const int32_t *from)
{
    return _mm256_loadu_si256((const __m256i *)from);
}

AVX2 static inline void store(int32_t *to, __m256i value)
{
    _mm256_storeu_si256((__m256i *)to, value);
}

/* Widening multiplication reads the even lanes only. */
AVX2 static inline __m256i odd_lanes(__m256i value)
{
    return _mm256_shuffle_epi32(value, 0xf5);
}

/* Divides four 64-bit numbers by R modulo q, leaving the results in the odd lanes. */
AVX2 static inline __m256i reduce_wide(__m256i wide)
{
    __m256i quotient = _mm256_mul_epi32(wide, _mm256_set1_epi32(Q_INVERSE));
    return _mm256_sub_epi64(wide, _mm256_mul_epi32(quotient, _mm256_set1_epi32(Q)));
}

AVX2 static inline __m256i reduce(__m256i even, __m256i odd)
{
    return _mm256_blend_epi32(odd_lanes(reduce_wide(even)), reduce_wide(odd), 0xaa);
}

AVX2 static inline __m256i multiply(__m256i a, __m256i b)
{
    return reduce(_mm256_mul_epi32(a, b), _mm256_mul_epi32(odd_lanes(a), odd_lanes(b)));
}

AVX2 static void forward_layer(int32_t *out, const int32_t *in, const int32_t *factors)
{
    for (size_t i = 0; i < HALF; i += LANES) {
        __m256i product = multiply(load(in + HALF + i), load(factors + i));
        __m256i sum = _mm256_add_epi32(load(in + i), product);
        __m256i difference = _mm256_sub_epi32(load(in + i), product);
        __m256i low = _mm256_unpacklo_epi32(sum, difference);
        __m256i high = _mm256_unpackhi_epi32(sum, difference);
        store(out + 2 * i, _mm256_permute2x128_si256(low, high, 0x20));
        store(out + 2 * i + LANES, _mm256_permute2x128_si256(low, high, 0x31));
    }
}

AVX2 static void inverse_layer(int32_t *out, const int32_t *in, const int32_t *factors)
{
    const __m256i evens_first = _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7);
    for (size_t i = 0; i < HALF; i += LANES) {
        __m256i low = _mm256_permutevar8x32_epi32(load(in + 2 * i), evens_first);
        __m256i high = _mm256_permutevar8x32_epi32(load(in + 2 * i + LANES), evens_first);
        __m256i even = _mm256_permute2x128_si256(low, high, 0x20);
        __m256i odd = _mm256_permute2x128_si256(low, high, 0x31);
        store(out + i, _mm256_add_epi32(even, odd));
        store(out + HALF + i, multiply(_mm256_sub_epi32(even, odd), load(factors + i)));
    }
}

AVX2 static void transform(pq5_polynomial *p)
{
    _Alignas(32) pq5_polynomial other;
    ASSERT_BELOW(p, Q);
    for (int layer = 0; layer < LAYERS; layer += 2) {
        forward_layer(other.at, p->at, pq5_mldsa_forward_factors[layer]);
        forward_layer(p->at, other.at, pq5_mldsa_forward_factors[layer + 1]);
    }
    ASSERT_BELOW(p, 9 * Q);
}

AVX2 static void multiply_and_add(const pq5_polynomial *a, const pq5_polynomial *b, size_t terms,
                                  int32_t *sum)
{
    for (size_t i = 0; i < PQ5_MLDSA_DEGREE; i += LANES) {
        __m256i even = _mm256_setzero_si256();
        __m256i odd = even;
        for (size_t term = 0; term < terms; term++) {
            __m256i x = load(a[term].at + i);
            __m256i y = load(b[term].at + i);
            even = _mm256_add_epi64(even, _mm256_mul_epi32(x, y));
            odd = _mm256_add_epi64(odd, _mm256_mul_epi32(odd_lanes(x), odd_lanes(y)));
        }
        store(sum + i, reduce(even, odd));
    }
}

AVX2 static void combine(const pq5_polynomial *a, const pq5_polynomial *b, size_t terms,
                         pq5_polynomial *sum)
{
    _Alignas(32) pq5_polynomial other;
    assert_factors_are_in_range(a, b, terms);
    multiply_and_add(a, b, terms, sum->at);
    ASSERT_BELOW(sum, Q);
    for (int layer = LAYERS - 1; layer > 0; layer -= 2) {
        inverse_layer(other.at, sum->at, pq5_mldsa_inverse_factors[layer]);
        inverse_layer(sum->at, other.at, pq5_mldsa_inverse_factors[layer - 1]);
    }
    for (size_t i = 0; i < PQ5_MLDSA_DEGREE; i += LANES) {
        __m256i scaled = multiply(load(sum->at + i), _mm256_set1_epi32(INVERSE_SCALE));
        __m256i lift = _mm256_and_si256(_mm256_srai_epi32(scaled, 31), _mm256_set1_epi32(Q));
        store(sum->at + i, _mm256_add_epi32(scaled, lift));
    }
}

const pq5_mldsa_ring pq5_mldsa_avx2_ring = {transform, combine};
#endif

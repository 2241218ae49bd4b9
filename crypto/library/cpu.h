/* What the processor can run. */
#ifndef PQ5_CRYPTO_LIBRARY_CPU_H
#define PQ5_CRYPTO_LIBRARY_CPU_H

#ifdef __x86_64__
#include <cpuid.h>
#include <stdbool.h>

static inline bool pq5_cpu_has_bmi2_and_adx(void)
{
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ebx & bit_BMI2) && (ebx & bit_ADX);
}

/* A build without AVX-512 shows what other processors would do. */
static inline bool pq5_cpu_has_ifma(void)
{
#ifdef PQ5_AVX512
    return __builtin_cpu_supports("avx512ifma");
#else
    return false;
#endif
}
#endif

#endif

#include "crypto/curve/curve.h"

#include "crypto/curve/comb.h"
#include "crypto/curve/element.h"
#include "crypto/library/cpu.h"

#include <pthread.h>

#ifdef __x86_64__
#define KERNELS(name)                                                                              \
    {                                                                                              \
        &pq5_##name##_portable, &pq5_##name##_adx, &pq5_##name##_lanes                             \
    }

static bool cpu_runs_fast_kernels(void)
{
    return pq5_cpu_has_bmi2_and_adx();
}

/* The compiler's test also asks whether the operating system saves the registers. */
static bool cpu_runs_lane_kernels(void)
{
    return cpu_runs_fast_kernels() && pq5_cpu_has_ifma() && __builtin_cpu_supports("avx512vl");
}
#else
#define KERNELS(name)                                                                              \
    {                                                                                              \
        &pq5_##name##_portable, NULL, NULL                                                         \
    }

static bool cpu_runs_fast_kernels(void)
{
    return false;
}

static bool cpu_runs_lane_kernels(void)
{
    return false;
}
#endif

/* The numbers of NIST SP 800-186 and RFC 8032. x and y are the generator's. */
typedef struct {
    struct {
        const pq5_kernel *portable, *fast;
        const pq5_lane_kernel *lanes;
    } kernels;
    pq5_number order, coefficient, x, y;
} definition;

static const definition p256 = {
    .kernels = KERNELS(p256),
    .order = {0xf3b9cac2fc632551, 0xbce6faada7179e84, 0xffffffffffffffff, 0xffffffff00000000},
    .coefficient = {0x3bce3c3e27d2604b, 0x651d06b0cc53b0f6, 0xb3ebbd55769886bc, 0x5ac635d8aa3a93e7},
    .x = {0xf4a13945d898c296, 0x77037d812deb33a0, 0xf8bce6e563a440f2, 0x6b17d1f2e12c4247},
    .y = {0xcbb6406837bf51f5, 0x2bce33576b315ece, 0x8ee7eb4a7c0f9e16, 0x4fe342e2fe1a7f9b},
};

static const definition p384 = {
    .kernels = KERNELS(p384),
    .order = {0xecec196accc52973, 0x581a0db248b0a77a, 0xc7634d81f4372ddf, 0xffffffffffffffff,
              0xffffffffffffffff, 0xffffffffffffffff},
    .coefficient = {0x2a85c8edd3ec2aef, 0xc656398d8a2ed19d, 0x0314088f5013875a, 0x181d9c6efe814112,
                    0x988e056be3f82d19, 0xb3312fa7e23ee7e4},
    .x = {0x3a545e3872760ab7, 0x5502f25dbf55296c, 0x59f741e082542a38, 0x6e1d3b628ba79b98,
          0x8eb1c71ef320ad74, 0xaa87ca22be8b0537},
    .y = {0x7a431d7c90ea0e5f, 0x0a60b1ce1d7e819d, 0xe9da3113b5f0b8c0, 0xf8f41dbd289a147c,
          0x5d9e98bf9292dc29, 0x3617de4a96262c6f},
};

static const definition edwards25519 = {
    .kernels = KERNELS(edwards25519),
    .order = {0x5812631a5cf5d3ed, 0x14def9dea2f79cd6, 0x0000000000000000, 0x1000000000000000},
    .coefficient = {0x75eb4dca135978a3, 0x00700a4d4141d8ab, 0x8cc740797779e898, 0x52036cee2b6ffe73},
    .x = {0xc9562d608f25d51a, 0x692cc7609525a7b2, 0xc0a4e231fdd6dc5c, 0x216936d3cd6e53fe},
    .y = {0x6666666666666658, 0x6666666666666666, 0x6666666666666666, 0x6666666666666666},
};

static void set_up(pq5_curve *curve, const definition *numbers, uint64_t *comb)
{
    const pq5_kernel *kernel =
        cpu_runs_fast_kernels() ? numbers->kernels.fast : numbers->kernels.portable;
    *curve = (pq5_curve){
        .kernel = kernel,
        .portable_kernel = numbers->kernels.portable,
        .lanes = cpu_runs_lane_kernels() ? numbers->kernels.lanes : NULL,
        .limbs = kernel->limbs,
        .prime = {kernel->prime, kernel->limbs},
        .order = {numbers->order, kernel->limbs},
        .generator_comb = comb,
    };
    pq5_number_multiply(curve->form_factor, kernel->one, kernel->one, curve->prime);
    pq5_element_from_reduced(curve, curve->coefficient, numbers->coefficient);

    pq5_point generator = {0};
    pq5_element_from_reduced(curve, generator.x, numbers->x);
    pq5_element_from_reduced(curve, generator.y, numbers->y);
    pq5_element_copy(curve, generator.z, kernel->one);
    kernel->multiply(generator.t, generator.x, generator.y);
    pq5_comb_build(curve, comb, &generator, curve->limbs);
}

#define DEFINE_CURVE(name, comb_size)                                                              \
    static pq5_curve name##_curve;                                                                 \
    static void set_up_##name(void)                                                                \
    {                                                                                              \
        static _Alignas(PQ5_CACHE_LINE) uint64_t comb[(comb_size) / PQ5_LIMB_SIZE];                \
        set_up(&name##_curve, &(name), comb);                                                      \
    }                                                                                              \
    const pq5_curve *pq5_curve_##name(void)                                                        \
    {                                                                                              \
        static pthread_once_t once = PTHREAD_ONCE_INIT;                                            \
        pthread_once(&once, set_up_##name);                                                        \
        return &name##_curve;                                                                      \
    }

DEFINE_CURVE(p256, PQ5_COMB_SIZE(PQ5_P256_ENTRY_LIMBS, 4))
DEFINE_CURVE(p384, PQ5_COMB_SIZE(PQ5_P384_ENTRY_LIMBS, 6))
DEFINE_CURVE(edwards25519, PQ5_COMB_SIZE(PQ5_EDWARDS25519_ENTRY_LIMBS, 4))

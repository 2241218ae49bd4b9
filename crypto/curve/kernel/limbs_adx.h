/* Carry chains for x86-64 with BMI2 and ADX, for four or six limbs. limbs.h describes them.
 * No statement needs over 13 registers, so that builds without optimization can allocate them. */
#ifndef PQ5_CRYPTO_CURVE_KERNEL_LIMBS_ADX_H
#define PQ5_CRYPTO_CURVE_KERNEL_LIMBS_ADX_H

#include "crypto/curve/kernel/limbs.h"

// clang-format off
#if LIMBS == 4
#define FIELD_PRODUCT INLINE
#define IF_SIX(...)
#else
#define FIELD_PRODUCT static __attribute__((noinline))
#define IF_SIX(...) __VA_ARGS__
#endif

/* Operands %[t0], %[t1], ... for the limbs of the array t. */
#define EACH_LIMB(kind, t) \
    [t##0] kind((t)[0]), [t##1] kind((t)[1]), [t##2] kind((t)[2]), [t##3] kind((t)[3]) \
    IF_SIX(, [t##4] kind((t)[4]), [t##5] kind((t)[5]))

/* An operand for each limb of a lets the optimizer address them from the stack pointer. Without
 * it each would take a register, so then a is one address, with notice that its limbs are read. */
#if LIMBS == 4 && defined(__OPTIMIZE__)
#define IN_MEMORY(a) EACH_LIMB("m", a)
#define LIMB(i) "%[a" #i "]"
#else
#define IN_MEMORY(a) [a] "r"(a), "m"(*(const element *)(a))
#define LIMB(i) "8*" #i "(%[a])"
#endif

#define CHAIN(first, next) \
    first " %[b0], %[t0]\n" \
    next " %[b1], %[t1]\n" \
    next " %[b2], %[t2]\n" \
    next " %[b3], %[t3]\n" \
    IF_SIX(next " %[b4], %[t4]\n" \
           next " %[b5], %[t5]\n") \
    "sbbq %[mask], %[mask]\n"

INLINE uint64_t limbs_add(uint64_t *t, const uint64_t *b)
{
    uint64_t mask;
    __asm__(CHAIN("addq", "adcq")
            : EACH_LIMB("+&r", t), [mask] "=r"(mask) : EACH_LIMB("rme", b) : "cc");
    return mask;
}

INLINE uint64_t limbs_subtract(uint64_t *t, const uint64_t *b)
{
    uint64_t mask;
    __asm__(CHAIN("subq", "sbbq")
            : EACH_LIMB("+&r", t), [mask] "=r"(mask) : EACH_LIMB("rme", b) : "cc");
    return mask;
}

INLINE uint64_t limbs_subtract_more(uint64_t *t, const uint64_t *b, uint64_t mask)
{
    __asm__("negq %[mask]\n" CHAIN("sbbq", "sbbq")
            : EACH_LIMB("+&r", t), [mask] "+&r"(mask) : EACH_LIMB("rme", b) : "cc");
    return mask;
}

#define SET_STEP(i, add, above) \
    "mulx " LIMB(i) ", %[low], %[" above "]\n" \
    add " %[low], %[t" #i "]\n"

INLINE uint64_t limbs_set_row(uint64_t *t, const uint64_t *a, uint64_t word)
{
    uint64_t low, top;
    __asm__("mulx " LIMB(0) ", %[t0], %[t1]\n"
            SET_STEP(1, "add", "t2")
            SET_STEP(2, "adc", "t3")
#if LIMBS == 4
            SET_STEP(3, "adc", "top")
#else
            SET_STEP(3, "adc", "t4")
            SET_STEP(4, "adc", "t5")
            SET_STEP(5, "adc", "top")
#endif
            "adc $0, %[top]\n"
            : EACH_LIMB("=&r", t), [low] "=&r"(low), [top] "=&r"(top)
            : IN_MEMORY(a), "d"(word) : "cc");
    return top;
}

/* High halves ride on the overflow flag and low halves on the carry flag. */
#define ADD_STEP(i) \
    "adox %[top], %[t" #i "]\n" \
    "mulx " LIMB(i) ", %[low], %[top]\n" \
    "adcx %[low], %[t" #i "]\n"

INLINE uint64_t limbs_add_row(uint64_t *t, const uint64_t *a, uint64_t word)
{
    uint64_t low, top, zero;
    __asm__("xor %k[zero], %k[zero]\n"
            "mulx " LIMB(0) ", %[low], %[top]\n"
            "adcx %[low], %[t0]\n"
            ADD_STEP(1) ADD_STEP(2) ADD_STEP(3) IF_SIX(ADD_STEP(4) ADD_STEP(5))
            "adox %[zero], %[top]\n"
            "adcx %[zero], %[top]\n"
            : EACH_LIMB("+&r", t), [low] "=&r"(low), [top] "=&r"(top), [zero] "=&r"(zero)
            : IN_MEMORY(a), "d"(word) : "cc");
    return top;
}

#if LIMBS == 4
#define FOLD_STEP(i, below) \
    "adox %[u" #below "], %[t" #i "]\n" \
    "mulx %[u" #i "], %[low], %[u" #i "]\n" \
    "adcx %[low], %[t" #i "]\n"

INLINE uint64_t limbs_fold(uint64_t *wide, uint64_t word)
{
    uint64_t *t = wide, *u = wide + LIMBS, low, zero;
    __asm__("xor %k[zero], %k[zero]\n"
            "mulx %[u0], %[low], %[u0]\n"
            "adcx %[low], %[t0]\n"
            FOLD_STEP(1, 0) FOLD_STEP(2, 1) FOLD_STEP(3, 2)
            "adox %[zero], %[u3]\n"
            "adcx %[zero], %[u3]\n"
            : EACH_LIMB("+&r", t), EACH_LIMB("+&r", u), [low] "=&r"(low), [zero] "=&r"(zero)
            : "d"(word) : "cc");
    return u[3];
}

/* Doubles two limbs of the cross products and adds the square of a[i] to them. */
#define DIAGONAL_STEP(i, lower, upper) \
    "mov " LIMB(i) ", %%rdx\n" \
    "mulx %%rdx, %[low], %%rdx\n" \
    "adcx %[" lower "], %[" lower "]\n" \
    "adox %[low], %[" lower "]\n" \
    "adcx %[" upper "], %[" upper "]\n" \
    "adox %%rdx, %[" upper "]\n"

INLINE void limbs_square(uint64_t *wide, const uint64_t *a)
{
    uint64_t *t = wide, *u = wide + LIMBS, low;
    __asm__("mov " LIMB(0) ", %%rdx\n"
            "mulx " LIMB(1) ", %[t1], %[t2]\n"
            "mulx " LIMB(2) ", %[low], %[t3]\n"
            "add %[low], %[t2]\n"
            "mulx " LIMB(3) ", %[low], %[u0]\n"
            "adc %[low], %[t3]\n"
            "mov " LIMB(3) ", %%rdx\n"
            "mulx " LIMB(1) ", %[low], %[u1]\n"
            "adc %[low], %[u0]\n"
            "mulx " LIMB(2) ", %[low], %[u2]\n"
            "adc %[low], %[u1]\n"
            "adc $0, %[u2]\n"
            "mov " LIMB(1) ", %%rdx\n"
            "mulx " LIMB(2) ", %[low], %%rdx\n"
            "add %[low], %[t3]\n"
            "adc %%rdx, %[u0]\n"
            "adc $0, %[u1]\n"
            "adc $0, %[u2]\n"

            "xor %k[u3], %k[u3]\n"
            "mov " LIMB(0) ", %%rdx\n"
            "mulx %%rdx, %[t0], %%rdx\n"
            "adcx %[t1], %[t1]\n"
            "adox %%rdx, %[t1]\n"
            DIAGONAL_STEP(1, "t2", "t3")
            DIAGONAL_STEP(2, "u0", "u1")
            DIAGONAL_STEP(3, "u2", "u3")
            : EACH_LIMB("=&r", t), EACH_LIMB("=&r", u), [low] "=&r"(low)
            : IN_MEMORY(a) : "rdx", "cc");
}
#else
INLINE void limbs_square(uint64_t *wide, const uint64_t *a)
{
    limbs_multiply(wide, a, a);
}
#endif
// clang-format on

#endif

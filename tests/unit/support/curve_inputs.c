/* The seeded inputs of curve_support.h. */
#include "tests/unit/support/curve_support.h"

#include <stdio.h>
#include <stdlib.h>

static unsigned cases_started;

static unsigned setting(const char *name)
{
    const char *text = getenv(name);
    unsigned long value = text ? strtoul(text, NULL, 10) : 1;
    ck_assert_msg(value > 0 && value <= 100000, "%s must be a number from 1 to 100000", name);
    return (unsigned)value;
}

unsigned case_count(const reference *curve, const char *kind, unsigned usual)
{
    unsigned count = usual * setting("PQ5_CURVE_ROUNDS");
    printf("%s, %s: %u cases\n", curve->name, kind, count);
    fflush(stdout);
    return count;
}

unsigned case_number(void)
{
    return cases_started;
}

BN_CTX *pool(void)
{
    static BN_CTX *context;
    if (!context) {
        context = BN_CTX_new();
        BN_CTX_start(context);
    }
    return context;
}

void start_case(void)
{
    BN_CTX_end(pool());
    BN_CTX_start(pool());
    cases_started++;
}

BIGNUM *number(uint64_t value)
{
    BIGNUM *result = BN_CTX_get(pool());
    REQUIRE(result && BN_set_word(result, value));
    return result;
}

BIGNUM *number_of_limbs(const uint64_t *limbs, size_t count)
{
    BIGNUM *result = number(0);
    while (count-- > 0)
        REQUIRE(BN_lshift(result, result, PQ5_LIMB_BITS) && BN_add_word(result, limbs[count]));
    return result;
}

void limbs_of_number(uint64_t *limbs, const BIGNUM *value)
{
    uint8_t bytes[sizeof(pq5_number)];
    REQUIRE(BN_bn2lebinpad(value, bytes, sizeof(bytes)) > 0);
    pq5_number_read_le(limbs, bytes, PQ5_MAX_LIMBS);
}

static uint64_t random_limb(void)
{
    static unsigned short state[3];
    static bool seeded;
    if (!seeded) {
        unsigned seed = setting("PQ5_CURVE_SEED");
        state[1] = (unsigned short)seed;
        state[2] = (unsigned short)(seed >> 16);
        seeded = true;
    }
    uint64_t high = (uint32_t)jrand48(state);
    return high << 32 | (uint32_t)jrand48(state);
}

uint64_t random_below(uint64_t bound)
{
    return (random_limb() >> 16) % bound;
}

void random_fill(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)random_below(256);
}

void flip_random_bit(uint8_t *bytes, size_t size)
{
    uint64_t bit = random_below(8 * size);
    bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
}

static uint64_t carry_heavy_limb(void)
{
    static const uint64_t edges[] = {0, 0, 0, 1ULL << 32, 1ULL << 63, -(1ULL << 32)};
    if (random_below(8) == 0)
        return random_limb();
    uint64_t edge = edges[random_below(PQ5_COUNT_OF(edges))];
    return random_below(4) == 0 ? edge + 1 : edge - random_below(2);
}

static BIGNUM *next_to(const BIGNUM *landmark)
{
    BIGNUM *result = number(random_below(random_below(2) ? 3 : 40));
    BN_set_negative(result, (int)random_below(2));
    REQUIRE(BN_add(result, result, landmark));
    return result;
}

BIGNUM *awkward_number(size_t limbs, const BIGNUM *landmark)
{
    int bits = (int)limbs * PQ5_LIMB_BITS;
    BIGNUM *result = number(0), *range = number(0);
    uint64_t kind = random_below(10);
    if (kind == 0) {
        result = next_to(result);
    } else if (kind == 1) {
        result = next_to(landmark);
    } else if (kind == 2) {
        REQUIRE(BN_set_bit(result, (int)random_below((uint64_t)bits)));
        result = next_to(result);
    } else {
        pq5_number value;
        for (size_t i = 0; i < limbs; i++)
            value[i] = kind < 7 ? carry_heavy_limb() : random_limb();
        result = number_of_limbs(value, limbs);
    }
    REQUIRE(BN_set_bit(range, bits) && BN_nnmod(result, result, range, pool()));
    return result;
}

BIGNUM *awkward_below(const reference *curve, const BIGNUM *modulus)
{
    BIGNUM *result = awkward_number(curve->size / PQ5_LIMB_SIZE, modulus);
    REQUIRE(BN_nnmod(result, result, modulus, pool()));
    return result;
}

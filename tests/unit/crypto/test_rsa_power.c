/* Each way of raising an RSA signature to its exponent, against OpenSSL's BN_mod_exp. */
#include "crypto/library/cpu.h"
#include "crypto/library/rsa/key.h"
#include "tests/unit/support/crypto_support.h"

#include <stdio.h>

#define MAX_SIZE 520
#define CASES_PER_KEY 16

#ifdef PQ5_PLAIN_IFMA
#define USUAL_CASES 640
#else
#define USUAL_CASES 4000
#endif

/* The usual sizes, and both sides of each change of kernel. */
static const int edges[] = {1023, 1024, 1038, 1039, 1246, 1247, 2048, 2048,
                            2048, 2078, 2079, 3072, 3326, 3327, 4096, 4097};
static const char *const exponents[] = {"010001", "010001",           "010001",
                                        "03",     "0100000001",       "01",
                                        "010000", "ffffffffffffffff", "010000000000000001"};

/* Random, or made of long runs of zeros and ones, which carry far. */
static void awkward_number(BIGNUM *number, int bits)
{
    uint8_t bytes[MAX_SIZE];
    seeded_fill(bytes, sizeof bytes);
    size_t style = seeded_below(4);
    for (size_t at = 0; style >= 2 && at < sizeof bytes;) {
        size_t run = 1 + seeded_below(style == 2 ? 16 : sizeof bytes);
        run = run < sizeof bytes - at ? run : sizeof bytes - at;
        memset(bytes + at, seeded_below(2) ? 0xff : 0, run);
        at += run;
    }
    BN_bin2bn(bytes, sizeof bytes, number);
    BN_mask_bits(number, bits);
}

static void awkward_base(BIGNUM *base, const BIGNUM *modulus)
{
    switch (seeded_below(8)) {
    case 0:
        BN_set_word(base, seeded_below(3));
        break;
    case 1:
        BN_copy(base, modulus);
        BN_sub_word(base, seeded_below(3));
        break;
    case 2:
        awkward_number(base, 8 * BN_num_bytes(modulus));
        break;
    default:
        awkward_number(base, BN_num_bits(modulus) - (int)seeded_below(2));
    }
}

/* Gives how many bases were below the modulus. */
static size_t check_key(const BIGNUM *modulus, pq5_bytes exponent, BN_CTX *scratch)
{
    uint8_t key[1 + UINT8_MAX + MAX_SIZE] = {(uint8_t)exponent.size};
    memcpy(key + 1, exponent.data, exponent.size);
    int size = BN_bn2bin(modulus, key + 1 + exponent.size);
    const pq5_scheme *scheme = pq5_scheme_by_name("rsasha256");
    const pq5_key_ops *ops[] = {&scheme->backend->key, &pq5_scheme_verifier(scheme)->key};
    void *prepared[PQ5_COUNT_OF(ops)];
    for (size_t i = 0; i < PQ5_COUNT_OF(ops); i++)
        ck_assert_int_eq(
            ops[i]->prepare("", pq5_bytes_of(key, 1 + exponent.size + size), &prepared[i]),
            PQ5_VERIFY_VALID);

    BIGNUM *e = number_of_bytes(exponent);
    BIGNUM *number = BN_new();
    size_t in_range = 0;
    for (size_t round = 0; round < CASES_PER_KEY; round++) {
        uint8_t base[MAX_SIZE], expected[MAX_SIZE], power[MAX_SIZE];
        awkward_base(number, modulus);
        bool below = BN_cmp(number, modulus) < 0;
        in_range += below;
        if (BN_bn2binpad(number, base, size) < 0 ||
            !BN_mod_exp(number, number, e, modulus, scratch) ||
            BN_bn2binpad(number, expected, size) < 0)
            ck_abort_msg("OpenSSL failed");
        for (size_t i = 0; i < PQ5_COUNT_OF(ops); i++)
            if (pq5_rsa_recover(prepared[i], pq5_bytes_of(base, size), power) !=
                    pq5_result_of(below) ||
                (below && memcmp(power, expected, size) != 0))
                ck_abort_msg("path %zu differs at %d bits", i, BN_num_bits(modulus));
    }
    for (size_t i = 0; i < PQ5_COUNT_OF(ops); i++)
        ops[i]->free(prepared[i]);
    BN_free(number);
    BN_free(e);
    return in_range;
}

START_TEST(powers_match_openssl)
{
    BN_CTX *scratch = BN_CTX_new();
    BIGNUM *modulus = BN_new();
    size_t cases = 0;
    size_t in_range = 0;
    for (size_t wanted = differential_cases(USUAL_CASES); cases < wanted; cases += CASES_PER_KEY) {
        int bits = seeded_below(4) ? edges[seeded_below(PQ5_COUNT_OF(edges))]
                                   : 1024 + (int)seeded_below(3073);
        awkward_number(modulus, bits);
        ck_assert(BN_set_bit(modulus, 0) && BN_set_bit(modulus, bits - 1));
        /* OpenSSL allows the last and longest exponent up to 3072 bits only. */
        size_t choice = seeded_below(PQ5_COUNT_OF(exponents) - (bits > 3072));
        in_range += check_key(modulus, pq5_test_hex(exponents[choice]), scratch);
    }
    ck_assert_uint_ge(in_range, cases / 2);
    printf("RSA: %zu cases agree with OpenSSL, %zu of them in range\n", cases, in_range);
    fflush(stdout);
    BN_free(modulus);
    BN_CTX_free(scratch);
}

START_TEST(ifma_is_used_where_the_processor_has_it)
{
    bool expected = false;
#if defined(PQ5_OWN_ARITHMETIC) && defined(__x86_64__)
#ifdef PQ5_PLAIN_IFMA
    expected = true;
#else
    expected = pq5_cpu_has_ifma();
#endif
#endif
    uint8_t modulus[256];
    memset(modulus, 0xff, sizeof modulus);
    pq5_bytes bytes = rsa_key_of(TEXT("\1\0\1"), pq5_bytes_of(modulus, sizeof modulus));
    const pq5_key_ops *ops = &pq5_scheme_verifier(pq5_scheme_by_name("rsasha256"))->key;
    void *prepared;
    ck_assert_int_eq(ops->prepare("", bytes, &prepared), PQ5_VERIFY_VALID);
    const pq5_rsa_key *key = prepared;
    ck_assert_int_eq(key->engine != &pq5_openssl_rsa_engine, expected);
    ops->free(prepared);
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("RSA powers", &suite);
    tcase_add_test(tests, powers_match_openssl);
    tcase_add_test(tests, ifma_is_used_where_the_processor_has_it);
    return suite;
}

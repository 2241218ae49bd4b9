#include "tests/unit/support/crypto_support.h"

#include <stdlib.h>

uint8_t *resized_copy(pq5_bytes bytes, size_t size)
{
    uint8_t *copy = pq5_test_keep(calloc(size ? size : 1, 1));
    memcpy(copy, bytes.data, size < bytes.size ? size : bytes.size);
    return copy;
}

pq5_bytes resized(pq5_bytes bytes, size_t size)
{
    return pq5_bytes_of(resized_copy(bytes, size), size);
}

pq5_bytes joined(pq5_bytes front, pq5_bytes back)
{
    uint8_t *both = resized_copy(front, front.size + back.size);
    memcpy(both + front.size, back.data, back.size);
    return pq5_bytes_of(both, front.size + back.size);
}

pq5_bytes with_bit_flipped(pq5_bytes bytes, size_t bit)
{
    uint8_t *copy = resized_copy(bytes, bytes.size);
    copy[bit / 8] ^= (uint8_t)(1 << bit % 8);
    return pq5_bytes_of(copy, bytes.size);
}

pq5_bytes bytes_of_number(const BIGNUM *number, size_t size)
{
    uint8_t *bytes = resized_copy(TEXT(""), size);
    ck_assert_int_eq(BN_bn2binpad(number, bytes, (int)size), (int)size);
    return pq5_bytes_of(bytes, size);
}

BIGNUM *number_of_bytes(pq5_bytes bytes)
{
    return BN_bin2bn(bytes.data, (int)bytes.size, NULL);
}

pq5_bytes rsa_key_of(pq5_bytes exponent, pq5_bytes modulus)
{
    uint8_t size = (uint8_t)exponent.size;
    return joined(joined(pq5_bytes_of(&size, 1), exponent), modulus);
}

/* NULL if there are no tables to build, or the key is bad. */
static void *hot_key(const pq5_key_ops *ops, const char *parameter, pq5_bytes key)
{
    void *prepared;
    if (!ops->tables.build || ops->prepare(parameter, key, &prepared) != PQ5_VERIFY_VALID)
        return NULL;
    ck_assert(ops->tables.build(prepared));
    return prepared;
}

static bool reached_back_end(pq5_verify_result result)
{
    return result == PQ5_VERIFY_VALID || result == PQ5_VERIFY_INVALID;
}

pq5_verify_result scheme_verdict(const pq5_scheme *scheme, pq5_bytes key, pq5_bytes message,
                                 pq5_bytes signature)
{
    pq5_verify_result result = pq5_scheme_verify(scheme, key, message, signature);
    const pq5_backend *own = scheme->own_backend;
    if (!own)
        return result;
    pq5_scheme library = *scheme;
    library.own_backend = NULL;
    pq5_verify_result expected = pq5_scheme_verify(&library, key, message, signature);
    /* libsodium looks at a key only when it verifies. */
    if (!(result == PQ5_VERIFY_BAD_KEY && expected == PQ5_VERIFY_INVALID))
        ck_assert_msg(result == expected, "%s: %d, but %d from the library", scheme->name, result,
                      expected);
    void *hot = reached_back_end(result) ? hot_key(&own->key, scheme->parameter, key) : NULL;
    if (hot) {
        ck_assert_int_eq(own->verify(hot, message, signature), result);
        own->key.free(hot);
    }
    return result;
}

pq5_verify_result vrf_verdict(const pq5_vrf *vrf, pq5_bytes key, pq5_bytes input, pq5_bytes proof,
                              uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    uint8_t other[PQ5_VRF_HASH_SIZE] = {0};
    memset(hash, 0, PQ5_VRF_HASH_SIZE);
    pq5_verify_result result = pq5_vrf_verify(vrf, key, input, proof, hash);
    if (result != PQ5_VERIFY_VALID)
        ck_assert_msg(memcmp(hash, other, sizeof other) == 0, "a refused proof gave a hash");
    pq5_vrf library = {.backend = vrf->backend};
    ck_assert_int_eq(pq5_vrf_verify(&library, key, input, proof, other), result);
    ck_assert_mem_eq(other, hash, sizeof other);
    const pq5_vrf_backend *verifier = pq5_vrf_verifier(vrf);
    void *hot = reached_back_end(result) ? hot_key(&verifier->key, NULL, key) : NULL;
    if (hot) {
        memset(other, 0, sizeof other);
        ck_assert_int_eq(verifier->verify(hot, input, proof, other), result);
        ck_assert_mem_eq(other, hash, sizeof other);
        verifier->key.free(hot);
    }
    return result;
}

size_t differential_cases(size_t usual)
{
    const char *text = getenv("PQ5_DIFFERENTIAL_CASES");
    size_t count = text ? strtoul(text, NULL, 10) : usual;
    ck_assert_msg(count > 0, "PQ5_DIFFERENTIAL_CASES is not a positive number");
    return count;
}

static unsigned short seed[3] = {2, 0, 4};

void seeded_fill(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(nrand48(seed) >> 23);
}

size_t seeded_below(size_t bound)
{
    return (size_t)(erand48(seed) * (double)bound);
}

TCase *new_suite(const char *name, Suite **suite)
{
    TCase *tests = tcase_create(name);
    *suite = suite_create(name);
    suite_add_tcase(*suite, tests);
    return tests;
}

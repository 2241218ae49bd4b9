/* Keys and signatures from the network, into every scheme and VRF. Where a row has arithmetic of
 * our own, its verdict must be the library's, with and without tables.
 *
 * An input is a row, the sizes of key and signature, the size of the key's share, and the bytes of
 * both. Each share is repeated to its size, so that short inputs get past the length checks. */
#include "crypto/backend.h"
#include "crypto/key_cache.h"
#include "crypto/library/rsa/key.h"

#include <stdlib.h>

#define HEADER_SIZE 7
#define RAW_SIZE 0x8000 /* in a size: do not bring it into the row's range */
#define MAX_RSA_KEY_SIZE 600

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const pq5_bytes message = {(const uint8_t *)"\7example", 9};

static void require(bool condition)
{
    if (!condition)
        abort();
}

static pq5_bytes stretch(pq5_bytes share, const uint8_t *size_field, pq5_size_range range)
{
    size_t size = pq5_read_u16(size_field);
    size = size & RAW_SIZE ? size - RAW_SIZE : range.min + size % (range.max - range.min + 1);
    uint8_t *bytes = calloc(size ? size : 1, 1);
    require(bytes);
    for (size_t at = 0; share.size && at < size; at += share.size)
        memcpy(bytes + at, share.data, share.size < size - at ? share.size : size - at);
    return pq5_bytes_of(bytes, size);
}

/* Random signatures never verify, so compare the powers themselves. */
static void compare_rsa_powers(const pq5_scheme *scheme, pq5_bytes key, pq5_bytes signature)
{
    const pq5_key_ops *ops[] = {&scheme->backend->key, &scheme->own_backend->key};
    uint8_t powers[2][PQ5_RSA_MAX_SIZE] = {0};
    pq5_verify_result results[2];
    for (size_t i = 0; i < 2; i++) {
        void *prepared;
        require(ops[i]->prepare(scheme->parameter, key, &prepared) == PQ5_VERIFY_VALID);
        results[i] = pq5_rsa_recover(prepared, signature, powers[i]);
        ops[i]->free(prepared);
    }
    require(results[0] == results[1] && memcmp(powers[0], powers[1], sizeof powers[0]) == 0);
}

static void *prepare_hot(const pq5_key_ops *ops, const char *parameter, pq5_bytes key)
{
    void *prepared;
    require(ops->prepare(parameter, key, &prepared) == PQ5_VERIFY_VALID);
    require(!ops->tables.build || ops->tables.build(prepared));
    return prepared;
}

static void fuzz_scheme(const pq5_scheme *scheme, pq5_bytes key, pq5_bytes signature)
{
    pq5_verify_result result = pq5_scheme_verify(scheme, key, message, signature);
    const pq5_backend *own = scheme->own_backend;
    if (!own)
        return;
    pq5_scheme library = *scheme;
    library.own_backend = NULL;
    require((pq5_scheme_verify(&library, key, message, signature) == PQ5_VERIFY_VALID) ==
            (result == PQ5_VERIFY_VALID));
    if (result != PQ5_VERIFY_INVALID)
        return;
    void *hot = prepare_hot(&own->key, scheme->parameter, key);
    require(own->verify(hot, message, signature) == result);
    own->key.free(hot);
    if (own->verify == pq5_rsa_verify)
        compare_rsa_powers(scheme, key, signature);
}

static void fuzz_vrf(const pq5_vrf *vrf, pq5_bytes key, pq5_bytes proof)
{
    uint8_t hash[PQ5_VRF_HASH_SIZE];
    pq5_verify_result result = pq5_vrf_verify(vrf, key, message, proof, hash);
    require(pq5_vrf_key_is_valid(vrf, key) == (result != PQ5_VERIFY_BAD_KEY));
    require(result != PQ5_VERIFY_VALID && result != PQ5_VERIFY_ERROR);
    require(pq5_vrf_verify(&(pq5_vrf){.backend = vrf->backend}, key, message, proof, hash) ==
            result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < HEADER_SIZE)
        return 0;
    pq5_key_cache_set_limit(64 << 10);
    size_t row = data[0] % (pq5_scheme_count() + PQ5_VRF_COUNT);
    const pq5_scheme *scheme = pq5_scheme_at(row);
    const pq5_vrf *vrf = pq5_vrf_by_algorithm((uint8_t)(row - pq5_scheme_count() + 1));
    pq5_size_range key_sizes = scheme ? scheme->key_size : vrf->backend->key_size;
    pq5_size_range signature_sizes = scheme ? scheme->signature_size : vrf->backend->proof_size;
    if (key_sizes.max == UINT16_MAX)
        key_sizes.max = signature_sizes.max = MAX_RSA_KEY_SIZE;

    pq5_bytes body = pq5_bytes_of(data + HEADER_SIZE, size - HEADER_SIZE);
    size_t split = pq5_read_u16(data + 5) % (body.size + 1);
    pq5_bytes key = stretch(pq5_bytes_of(body.data, split), data + 1, key_sizes);
    pq5_bytes signature = stretch(pq5_bytes_from(body, split), data + 3, signature_sizes);
    if (scheme)
        fuzz_scheme(scheme, key, signature);
    else
        fuzz_vrf(vrf, key, signature);
    free((void *)key.data);
    free((void *)signature.data);
    return 0;
}

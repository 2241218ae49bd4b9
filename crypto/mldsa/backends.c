#include "crypto/mldsa/backends.h"

#include "crypto/library/backends.h"
#include "crypto/library/oqs.h"
#include "crypto/mldsa/mldsa.h"

#include <stdlib.h>

typedef struct {
    const pq5_mldsa_set *set;
    void *library_key;
    pq5_mldsa_key *expanded; /* NULL until earned */
} mldsa_key;

static pq5_verify_result prepare(const char *parameter, pq5_bytes bytes, void **prepared)
{
    mldsa_key *key = malloc(sizeof *key);
    if (!key)
        return PQ5_VERIFY_ERROR;
    *key = (mldsa_key){.set = pq5_mldsa_set_by_name(parameter)};
    pq5_verify_result result = pq5_oqs_backend.key.prepare(parameter, bytes, &key->library_key);
    if (result == PQ5_VERIFY_VALID)
        *prepared = key;
    else
        free(key);
    return result;
}

static size_t memory(const void *prepared)
{
    const mldsa_key *key = prepared;
    return 2 * sizeof *key + pq5_oqs_backend.key.memory(key->library_key);
}

static void free_key(void *prepared)
{
    mldsa_key *key = prepared;
    pq5_oqs_backend.key.free(key->library_key);
    free(key->expanded);
    free(key);
}

static bool expand(void *prepared)
{
    mldsa_key *key = prepared;
    key->expanded =
        pq5_mldsa_expand(key->set, pq5_mldsa_fastest_ring(), pq5_oqs_key_bytes(key->library_key));
    return key->expanded != NULL;
}

static pq5_verify_result verify(void *prepared, pq5_bytes message, pq5_bytes signature)
{
    const mldsa_key *key = prepared;
    return key->expanded ? pq5_mldsa_verify(key->expanded, message, signature.data)
                         : pq5_oqs_backend.verify(key->library_key, message, signature);
}

#define BACKEND(rows, columns, cost_us, saving_us)                                                 \
    {                                                                                              \
        .library = "liboqs+pq5", .verify = verify,                                                 \
        .key = {prepare,                                                                           \
                memory,                                                                            \
                free_key,                                                                          \
                {expand, PQ5_MLDSA_KEY_MEMORY(rows, columns) + 2 * sizeof(size_t), cost_us,        \
                 saving_us}},                                                                      \
    }

const pq5_backend pq5_own_mldsa44_backend = BACKEND(4, 4, 55, 18);
const pq5_backend pq5_own_mldsa65_backend = BACKEND(6, 5, 100, 32);
const pq5_backend pq5_own_mldsa87_backend = BACKEND(8, 7, 180, 52);

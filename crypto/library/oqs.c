/* The post-quantum schemes of liboqs. Its Falcon takes padded signatures as well as compressed. */
#include "crypto/library/oqs.h"

#include "crypto/library/backends.h"
#include "crypto/mldsa/audit.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    OQS_SIG *algorithm;
    const pq5_mldsa_set *lattice; /* NULL unless this is ML-DSA or Dilithium */
    uint8_t bytes[];
} oqs_key;

OQS_SIG *pq5_oqs_open(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, OQS_init);
    return OQS_SIG_new(name);
}

/* Old releases of liboqs have other versions of some schemes under the same names. */
static bool available(const pq5_scheme *scheme)
{
    OQS_SIG *algorithm = pq5_oqs_open(scheme->parameter);
    bool fits = algorithm && algorithm->length_public_key == scheme->key_size.max &&
                algorithm->length_signature == scheme->signature_size.max;
    OQS_SIG_free(algorithm);
    return fits;
}

static pq5_verify_result prepare(const char *name, pq5_bytes bytes, void **prepared)
{
    OQS_SIG *algorithm = pq5_oqs_open(name);
    oqs_key *key = algorithm && algorithm->length_public_key == bytes.size
                       ? malloc(sizeof *key + bytes.size)
                       : NULL;
    if (!key) {
        OQS_SIG_free(algorithm);
        return PQ5_VERIFY_ERROR;
    }
    key->algorithm = algorithm;
    key->lattice = pq5_mldsa_set_by_name(algorithm->method_name);
    memcpy(key->bytes, bytes.data, bytes.size);
    *prepared = key;
    return PQ5_VERIFY_VALID;
}

const uint8_t *pq5_oqs_key_bytes(const void *prepared)
{
    const oqs_key *key = prepared;
    return key->bytes;
}

static size_t memory(const void *prepared)
{
    const oqs_key *key = prepared;
    return sizeof *key + key->algorithm->length_public_key + sizeof(OQS_SIG) + 2 * sizeof(size_t);
}

static void free_key(void *prepared)
{
    oqs_key *key = prepared;
    OQS_SIG_free(key->algorithm);
    free(key);
}

static pq5_verify_result verify_without_liboqs(const oqs_key *key, pq5_bytes message,
                                               pq5_bytes signature)
{
    pq5_mldsa_key *expanded = pq5_mldsa_expand(key->lattice, pq5_mldsa_fastest_ring(), key->bytes);
    pq5_verify_result result =
        expanded ? pq5_mldsa_verify(expanded, message, signature.data) : PQ5_VERIFY_ERROR;
    free(expanded);
    return result;
}

static pq5_verify_result verify(void *prepared, pq5_bytes message, pq5_bytes signature)
{
    const oqs_key *key = prepared;
    if (key->lattice && signature.size != key->algorithm->length_signature)
        return PQ5_VERIFY_BAD_LENGTH;
    if (key->lattice && !pq5_mldsa_passes_audit(key->lattice, key->algorithm))
        return verify_without_liboqs(key, message, signature);
    return pq5_result_of(OQS_SIG_verify(key->algorithm, message.data, message.size, signature.data,
                                        signature.size, key->bytes) == OQS_SUCCESS);
}

const pq5_backend pq5_oqs_backend = {
    .library = "liboqs",
    .available = available,
    .key = {.prepare = prepare, .memory = memory, .free = free_key},
    .verify = verify,
};

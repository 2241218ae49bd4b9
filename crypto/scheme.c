#include "crypto/scheme.h"

#include "crypto/backend_choice.h"
#include "crypto/catalogue/catalogue.h"
#include "crypto/key_lease.h"
#include "crypto/library/backends.h"
#include "crypto/own_arithmetic.h"

#include <openssl/opensslv.h>
#include <oqs/oqsconfig.h>
#include <pthread.h>
#include <stdatomic.h>
#include <strings.h>

/* clang-format off */
#define EXACTLY(size) {size, size}

/* As wide as stock Unbound: any RFC 3110 key, and OpenSSL's largest modulus. */
#define RSA_KEY {3, 65535}
#define RSA_SIGNATURE {1, 2048}

#if defined(OQS_ENABLE_SIG_slh_dsa_pure_sha2_128s) && !OPENSSL_VERSION_PREREQ(3, 5)
#define SLHDSA &pq5_oqs_backend, "SLH_DSA_PURE_SHA2_128S"
#else
#define SLHDSA &pq5_openssl_backend, "SLH-DSA-SHA2-128s"
#endif

static const pq5_scheme schemes[] = {
    /* name, key size, signature size, post-quantum, back end, its parameter, our own back end */
    {"rsasha1", RSA_KEY, RSA_SIGNATURE, false, &pq5_rsa_backend, "SHA1", PQ5_OWN_RSA},
    {"rsasha1-nsec3-sha1", RSA_KEY, RSA_SIGNATURE, false, &pq5_rsa_backend, "SHA1", PQ5_OWN_RSA},
    {"rsasha256", RSA_KEY, RSA_SIGNATURE, false, &pq5_rsa_backend, "SHA256", PQ5_OWN_RSA},
    {"rsasha512", RSA_KEY, RSA_SIGNATURE, false, &pq5_rsa_backend, "SHA512", PQ5_OWN_RSA},
    {"ecdsap256sha256", EXACTLY(64), EXACTLY(64), false, &pq5_ecdsa_backend, "P-256", PQ5_OWN_P256},
    {"ecdsap384sha384", EXACTLY(96), EXACTLY(96), false, &pq5_ecdsa_backend, "P-384", PQ5_OWN_P384},
    {"ed25519", EXACTLY(32), EXACTLY(64), false, &pq5_sodium_backend, "ED25519", PQ5_OWN_ED25519},
    {"ed448", EXACTLY(57), EXACTLY(114), false, &pq5_openssl_backend, "ED448", PQ5_OWN_ED448},
    {"mldsa44", EXACTLY(1312), EXACTLY(2420), true, &pq5_oqs_backend, "ML-DSA-44",
     PQ5_OWN_MLDSA44},
    {"mldsa65", EXACTLY(1952), EXACTLY(3309), true, &pq5_oqs_backend, "ML-DSA-65",
     PQ5_OWN_MLDSA65},
    {"mldsa87", EXACTLY(2592), EXACTLY(4627), true, &pq5_oqs_backend, "ML-DSA-87",
     PQ5_OWN_MLDSA87},
    /* A header, a 40-byte nonce and at least nine bits a coefficient. Padded forms lie between. */
    {"falcon512", EXACTLY(897), {617, 752}, true, &pq5_oqs_backend, "Falcon-512", PQ5_OWN_FALCON},
    {"falcon1024", EXACTLY(1793), {1193, 1462}, true, &pq5_oqs_backend, "Falcon-1024",
     PQ5_OWN_FALCON},
    {"dilithium2", EXACTLY(1312), EXACTLY(2420), true, &pq5_oqs_backend, "Dilithium2",
     PQ5_OWN_MLDSA44},
    {"dilithium3", EXACTLY(1952), EXACTLY(3293), true, &pq5_oqs_backend, "Dilithium3",
     PQ5_OWN_MLDSA65},
    {"dilithium5", EXACTLY(2592), EXACTLY(4595), true, &pq5_oqs_backend, "Dilithium5",
     PQ5_OWN_MLDSA87},
    {"sphincs-sha2-128s", EXACTLY(32), EXACTLY(7856), true, &pq5_oqs_backend,
     "SPHINCS+-SHA2-128s-simple", PQ5_OWN_SPHINCS},
    {"sphincs-sha2-128f", EXACTLY(32), EXACTLY(17088), true, &pq5_oqs_backend,
     "SPHINCS+-SHA2-128f-simple", PQ5_OWN_SPHINCS},
    {"sphincs-sha2-192s", EXACTLY(48), EXACTLY(16224), true, &pq5_oqs_backend,
     "SPHINCS+-SHA2-192s-simple", NULL},
    {"slhdsa-sha2-128s", EXACTLY(32), EXACTLY(7856), true, SLHDSA, NULL},
};
/* clang-format on */

#define BUILT_IN PQ5_COUNT_OF(schemes)

/* An entry is complete before it is counted, so readers need no lock. */
static pq5_catalogue_entry added[PQ5_MAX_SCHEMES - BUILT_IN];
static atomic_size_t added_count;

size_t pq5_scheme_count(void)
{
    return BUILT_IN + added_count;
}

const pq5_scheme *pq5_scheme_at(size_t index)
{
    if (index < BUILT_IN)
        return &schemes[index];
    return index < pq5_scheme_count() ? &added[index - BUILT_IN].row : NULL;
}

size_t pq5_scheme_index(const pq5_scheme *scheme)
{
    if (pq5_scheme_is_built_in(scheme))
        return (size_t)(scheme - schemes);
    return BUILT_IN + (size_t)((const pq5_catalogue_entry *)scheme - added);
}

const pq5_scheme *pq5_scheme_by_name(const char *name)
{
    for (size_t i = 0; i < BUILT_IN; i++)
        if (strcasecmp(schemes[i].name, name) == 0)
            return &schemes[i];
    return NULL;
}

static const pq5_scheme *added_by_name(const char *name)
{
    for (size_t i = 0; i < added_count; i++)
        if (strcasecmp(added[i].name, name) == 0)
            return &added[i].row;
    return NULL;
}

static const char *add(const char *name, const pq5_scheme **scheme)
{
    if (added_count == PQ5_COUNT_OF(added))
        return "this process has named too many of the libraries' schemes";
    pq5_catalogue_entry *entry = &added[added_count];
    const char *problem = pq5_catalogue_describe(name, entry);
    /* OpenSSL has several names for a scheme. */
    if (!problem && !(*scheme = added_by_name(entry->name))) {
        *scheme = &entry->row;
        added_count++;
    }
    return problem;
}

const char *pq5_scheme_find(const char *name, const pq5_scheme **scheme)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if ((*scheme = pq5_scheme_by_name(name)) || (*scheme = added_by_name(name)))
        return NULL;
    pthread_mutex_lock(&lock);
    const char *problem = add(name, scheme);
    pthread_mutex_unlock(&lock);
    return problem;
}

bool pq5_scheme_equal(const pq5_scheme *a, const pq5_scheme *b)
{
    return a && b && strcasecmp(a->parameter, b->parameter) == 0;
}

/* The library decides even where our own arithmetic verifies, so that its policy holds. */
bool pq5_scheme_available(const pq5_scheme *scheme)
{
    return !scheme->backend->available || scheme->backend->available(scheme);
}

const pq5_backend *pq5_scheme_verifier(const pq5_scheme *scheme)
{
    return scheme->own_backend && pq5_own_arithmetic_on() ? scheme->own_backend : scheme->backend;
}

const char *pq5_scheme_library(const pq5_scheme *scheme)
{
    return pq5_scheme_verifier(scheme)->library;
}

pq5_verify_result pq5_scheme_verify(const pq5_scheme *scheme, pq5_bytes key, pq5_bytes message,
                                    pq5_bytes signature)
{
    if (!pq5_size_in_range(key.size, scheme->key_size))
        return PQ5_VERIFY_BAD_KEY;
    if (!pq5_size_in_range(signature.size, scheme->signature_size))
        return PQ5_VERIFY_BAD_LENGTH;

    const pq5_backend *backend = pq5_scheme_verifier(scheme);
    pq5_key_lease lease;
    pq5_verify_result result =
        pq5_key_borrow(&(pq5_key_id){&backend->key, scheme->parameter, key}, &lease);
    if (result != PQ5_VERIFY_VALID)
        return result;
    result = backend->verify(lease.prepared, message, signature);
    pq5_key_return(&lease, result == PQ5_VERIFY_VALID);
    return result;
}

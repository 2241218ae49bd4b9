/* RSASSA-PKCS1-v1_5 (RFC 8017 section 8.2.2): encode the message and compare, never parse. */
#include "crypto/digest.h"
#include "crypto/library/backends.h"
#include "crypto/library/rsa/key.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#define MIN_PADDING_SIZE 11

typedef struct {
    const char *name;
    pq5_digest_function *compute;
    size_t size, prefix_size;
    const char *prefix; /* of the DER DigestInfo */
} rsa_digest;

static const rsa_digest digests[] = {
    {"SHA256", pq5_sha256, PQ5_SHA256_SIZE, 19,
     "\x30\x31\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x01\x05\x00\x04\x20"},
    {"SHA512", pq5_sha512, PQ5_SHA512_SIZE, 19,
     "\x30\x51\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x03\x05\x00\x04\x40"},
    {"SHA1", pq5_sha1, PQ5_SHA1_SIZE, 15,
     "\x30\x21\x30\x09\x06\x05\x2b\x0e\x03\x02\x1a\x05\x00\x04\x14"},
};

static const rsa_digest *digest_by_name(const char *name)
{
    for (size_t i = 0; i < PQ5_COUNT_OF(digests); i++)
        if (strcmp(digests[i].name, name) == 0)
            return &digests[i];
    return NULL;
}

static EVP_PKEY *new_probe_key(void)
{
    uint8_t modulus[256];
    unsigned exponent = 65537;
    memset(modulus, 0xff, sizeof modulus);
    OSSL_PARAM fields[] = {OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_N, modulus, sizeof modulus),
                           OSSL_PARAM_uint(OSSL_PKEY_PARAM_RSA_E, &exponent), OSSL_PARAM_END};
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);
    if (context && EVP_PKEY_fromdata_init(context) == 1)
        EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, fields);
    EVP_PKEY_CTX_free(context);
    return key;
}

/* Some distributions forbid SHA-1 signatures. Only the error that stock Unbound takes for that
 * counts, since an unavailable scheme makes zones insecure. */
static bool policy_forbids_sha1(void)
{
    EVP_PKEY *key = new_probe_key();
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    ERR_clear_error();
    bool failed = key && context && EVP_DigestVerifyInit(context, NULL, EVP_sha1(), NULL, key) != 1;
    unsigned long error = ERR_get_error();
    ERR_clear_error();
    EVP_MD_CTX_free(context);
    EVP_PKEY_free(key);
    return failed && ERR_GET_LIB(error) == ERR_LIB_EVP &&
           ERR_GET_REASON(error) == EVP_R_INVALID_DIGEST;
}

static bool available(const pq5_scheme *scheme)
{
    return strcmp(scheme->parameter, "SHA1") != 0 ||
           !(EVP_default_properties_is_fips_enabled(NULL) || policy_forbids_sha1());
}

static bool encode(const rsa_digest *digest, pq5_bytes message, uint8_t *encoded, size_t size)
{
    if (size < MIN_PADDING_SIZE + digest->prefix_size + digest->size)
        return false;
    uint8_t *info = encoded + size - digest->size - digest->prefix_size;
    memset(encoded, 0xff, size);
    encoded[0] = 0x00;
    encoded[1] = 0x01;
    info[-1] = 0x00;
    memcpy(info, digest->prefix, digest->prefix_size);
    digest->compute(&message, 1, info + digest->prefix_size);
    return true;
}

pq5_verify_result pq5_rsa_verify(void *prepared, pq5_bytes message, pq5_bytes signature)
{
    const pq5_rsa_key *key = prepared;
    const rsa_digest *digest = digest_by_name(key->parameter);
    uint8_t recovered[PQ5_RSA_MAX_SIZE];
    uint8_t expected[PQ5_RSA_MAX_SIZE];
    pq5_verify_result result =
        digest ? pq5_rsa_recover(key, signature, recovered) : PQ5_VERIFY_ERROR;
    if (result != PQ5_VERIFY_VALID)
        return result;
    return pq5_result_of(encode(digest, message, expected, key->size) &&
                         memcmp(recovered, expected, key->size) == 0);
}

const pq5_backend pq5_rsa_backend = {
    .library = "OpenSSL",
    .available = available,
    .key = {.prepare = pq5_rsa_key_prepare, .memory = pq5_rsa_key_memory, .free = pq5_rsa_key_free},
    .verify = pq5_rsa_verify,
};

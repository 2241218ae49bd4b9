#include "crypto/speed/stock.h"

#include "crypto/library/backends.h"
#include "crypto/library/ec_key.h"
#include "crypto/library/rsa/key.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/x509.h>

#define ED25519_KEY_SIZE 32
#define ED448_KEY_SIZE 57

bool pq5_stock_supports(const pq5_scheme *scheme)
{
    return !scheme->post_quantum;
}

static EVP_PKEY *key_from_fields(const char *type, OSSL_PARAM_BLD *builder)
{
    EVP_PKEY *key = NULL;
    OSSL_PARAM *fields = OSSL_PARAM_BLD_to_param(builder);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, type, NULL);
    if (fields && context && EVP_PKEY_fromdata_init(context) == 1)
        EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, fields);
    EVP_PKEY_CTX_free(context);
    OSSL_PARAM_free(fields);
    return key;
}

static EVP_PKEY *read_rsa_key(pq5_bytes bytes)
{
    pq5_rsa_fields fields;
    if (!pq5_rsa_split(bytes, &fields))
        return NULL;
    BIGNUM *n = BN_bin2bn(fields.modulus.data, (int)fields.modulus.size, NULL);
    BIGNUM *e = BN_bin2bn(fields.exponent.data, (int)fields.exponent.size, NULL);
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    bool filled = n && e && builder && OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_N, n) &&
                  OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_E, e);
    EVP_PKEY *key = filled ? key_from_fields("RSA", builder) : NULL;
    OSSL_PARAM_BLD_free(builder);
    BN_free(n);
    BN_free(e);
    return key;
}

static EVP_PKEY *read_ec_key(const char *curve, pq5_bytes bytes)
{
    uint8_t sec1[1 + PQ5_EC_MAX_KEY_SIZE] = {POINT_CONVERSION_UNCOMPRESSED};
    memcpy(sec1 + 1, bytes.data, bytes.size);
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    bool filled =
        builder && OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME, curve, 0) &&
        OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PUB_KEY, sec1, 1 + bytes.size);
    EVP_PKEY *key = filled ? key_from_fields("EC", builder) : NULL;
    OSSL_PARAM_BLD_free(builder);
    return key;
}

/* Stock Unbound hands OpenSSL's decoder a SubjectPublicKeyInfo (RFC 8410 section 4). */
static EVP_PKEY *read_edwards_key(pq5_bytes bytes)
{
    uint8_t size = (uint8_t)bytes.size;
    uint8_t curve = size == ED25519_KEY_SIZE ? 112 : 113;
    const uint8_t front[] = {0x30, size + 10, 0x30, 5, 6, 3, 0x2b, 0x65, curve, 3, size + 1, 0};
    uint8_t der[sizeof front + ED448_KEY_SIZE];
    memcpy(der, front, sizeof front);
    memcpy(der + sizeof front, bytes.data, size);
    const uint8_t *cursor = der;
    return d2i_PUBKEY(NULL, &cursor, (long)(sizeof front + size));
}

/* Frees the key. */
static bool verify_with(EVP_PKEY *key, const EVP_MD *digest, pq5_bytes message, pq5_bytes signature)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool valid =
        key && context && EVP_DigestVerifyInit(context, NULL, digest, NULL, key) == 1 &&
        EVP_DigestVerify(context, signature.data, signature.size, message.data, message.size) == 1;
    EVP_MD_CTX_free(context);
    EVP_PKEY_free(key);
    if (!valid)
        ERR_clear_error();
    return valid;
}

/* Gives the size, or 0. Release der with OPENSSL_free. */
static size_t encode_ecdsa_signature(pq5_bytes signature, uint8_t **der)
{
    int half = (int)signature.size / 2;
    BIGNUM *r = BN_bin2bn(signature.data, half, NULL);
    BIGNUM *s = BN_bin2bn(signature.data + half, half, NULL);
    ECDSA_SIG *numbers = ECDSA_SIG_new();
    int size = 0;
    if (numbers && ECDSA_SIG_set0(numbers, r, s) == 1) {
        size = i2d_ECDSA_SIG(numbers, der);
    } else {
        BN_free(r);
        BN_free(s);
    }
    ECDSA_SIG_free(numbers);
    return size > 0 ? (size_t)size : 0;
}

static const EVP_MD *rsa_digest(const char *name)
{
    if (strcmp(name, "SHA1") == 0)
        return EVP_sha1();
    return strcmp(name, "SHA256") == 0 ? EVP_sha256() : EVP_sha512();
}

bool pq5_stock_verify(const pq5_scheme *scheme, pq5_bytes key, pq5_bytes message,
                      pq5_bytes signature)
{
    if (scheme->backend == &pq5_rsa_backend)
        return verify_with(read_rsa_key(key), rsa_digest(scheme->parameter), message, signature);
    if (scheme->backend != &pq5_ecdsa_backend)
        return verify_with(read_edwards_key(key), NULL, message, signature);

    uint8_t *der = NULL;
    size_t size = encode_ecdsa_signature(signature, &der);
    const EVP_MD *digest = key.size == PQ5_EC_MAX_KEY_SIZE ? EVP_sha384() : EVP_sha256();
    bool valid = size && verify_with(read_ec_key(scheme->parameter, key), digest, message,
                                     pq5_bytes_of(der, size));
    OPENSSL_free(der);
    return valid;
}

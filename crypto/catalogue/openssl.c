/* OpenSSL's schemes whose name is all that they need: raw keys, and no choice of size or digest. */
#include "crypto/catalogue/library.h"
#include "crypto/library/backends.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <stdio.h>

#define NOT_RAW "that is no complete scheme with raw keys; RSA and ECDSA have built-in names"

/* OpenSSL tells sizes only of a key, so this makes one and throws it away. */
static bool measure(const char *name, pq5_scheme *row)
{
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, name, NULL);
    char digest[sizeof "UNDEF"] = "";
    size_t size = 0;
    bool raw = context && EVP_PKEY_keygen_init(context) == 1 &&
               EVP_PKEY_generate(context, &key) == 1 &&
               EVP_PKEY_get_raw_public_key(key, NULL, &size) == 1 && EVP_PKEY_get_size(key) > 0;
    if (raw) {
        EVP_PKEY_get_default_digest_name(key, digest, sizeof digest);
        raw = !*digest || strcmp(digest, "UNDEF") == 0;
        size_t signature_size = (size_t)EVP_PKEY_get_size(key);
        row->key_size = (pq5_size_range){size, size};
        row->signature_size = (pq5_size_range){signature_size, signature_size};
    }
    EVP_PKEY_free(key);
    EVP_PKEY_CTX_free(context);
    return raw;
}

static const char *describe_signature(const EVP_KEYMGMT *keys, char spelling[PQ5_SCHEME_NAME_SIZE],
                                      pq5_scheme *row)
{
    if (!keys ||
        !OSSL_PARAM_locate_const(EVP_KEYMGMT_gettable_params(keys), OSSL_PKEY_PARAM_PUB_KEY))
        return NOT_RAW;
    snprintf(spelling, PQ5_SCHEME_NAME_SIZE, "%s", EVP_KEYMGMT_get0_name(keys));
    /* EdDSA is the only classical scheme of this shape. */
    row->post_quantum = !EVP_KEYMGMT_is_a(keys, "ED25519") && !EVP_KEYMGMT_is_a(keys, "ED448");
    row->backend = &pq5_openssl_backend;
    return measure(spelling, row) ? NULL : NOT_RAW;
}

static const char *describe(const char *name, char spelling[PQ5_SCHEME_NAME_SIZE], pq5_scheme *row)
{
    EVP_KEYMGMT *keys = EVP_KEYMGMT_fetch(NULL, name, NULL);
    EVP_SIGNATURE *signature = EVP_SIGNATURE_fetch(NULL, name, NULL);
    const char *problem = "unknown scheme in OpenSSL; pq5-keygen --list shows the known ones";
    if (signature)
        problem = describe_signature(keys, spelling, row);
    else if (keys)
        problem = "that is a KEM, a key exchange or a type of key, not a signature scheme";
    EVP_SIGNATURE_free(signature);
    EVP_KEYMGMT_free(keys);
    ERR_clear_error();
    return problem;
}

typedef struct {
    pq5_name_visitor *visit;
    void *context;
} listing;

static void visit_signature(EVP_SIGNATURE *signature, void *context)
{
    const listing *list = context;
    list->visit(EVP_SIGNATURE_get0_name(signature), list->context);
}

static void list_signatures(pq5_name_visitor *visit, void *context)
{
    EVP_SIGNATURE_do_all_provided(NULL, visit_signature, &(listing){visit, context});
}

const pq5_library pq5_openssl_library = {"openssl:", describe, list_signatures};

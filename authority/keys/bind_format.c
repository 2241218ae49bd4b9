#include "authority/keys/bind_format.h"

#include "authority/base/memory.h"
#include "authority/base/text.h"
#include "authority/zone/rrsig.h"
#include "dns/algorithm_map.h"

#include <openssl/core_names.h>
#include <openssl/x509.h>
#include <time.h>

#define MAX_NUMBER_SIZE 512

static uint8_t number_of(const pq5_key *key)
{
    return pq5_dnskey_parse(pq5_buffer_bytes(&key->rdata)).algorithm;
}

bool pq5_bind_format_holds(const pq5_key *key)
{
    pq5_algorithm_map iana;
    pq5_algorithm_map_init(&iana);
    return key->scheme && iana.schemes[number_of(key)] == key->scheme;
}

static void print_field(pq5_buffer *out, const char *name, pq5_bytes value)
{
    pq5_buffer_add_text(out, name);
    pq5_print_base64(out, value);
    pq5_buffer_add_u8(out, '\n');
}

/* A size of zero asks for the shortest form. */
static bool print_number(pq5_buffer *out, const char *name, const EVP_PKEY *key,
                         const char *parameter, int size)
{
    uint8_t bytes[MAX_NUMBER_SIZE];
    BIGNUM *number = NULL;
    bool ok = EVP_PKEY_get_bn_param(key, parameter, &number) == 1;
    if (ok && size == 0)
        size = BN_num_bytes(number);
    ok = ok && size <= MAX_NUMBER_SIZE && BN_bn2binpad(number, bytes, size) == size;
    if (ok)
        print_field(out, name, pq5_bytes_of(bytes, (size_t)size));
    BN_clear_free(number);
    OPENSSL_cleanse(bytes, sizeof bytes);
    return ok;
}

static bool print_rsa(pq5_buffer *out, const EVP_PKEY *key)
{
    /* ldns needs them in this order. */
    static const char *const fields[][2] = {
        {"Modulus: ", OSSL_PKEY_PARAM_RSA_N},
        {"PublicExponent: ", OSSL_PKEY_PARAM_RSA_E},
        {"PrivateExponent: ", OSSL_PKEY_PARAM_RSA_D},
        {"Prime1: ", OSSL_PKEY_PARAM_RSA_FACTOR1},
        {"Prime2: ", OSSL_PKEY_PARAM_RSA_FACTOR2},
        {"Exponent1: ", OSSL_PKEY_PARAM_RSA_EXPONENT1},
        {"Exponent2: ", OSSL_PKEY_PARAM_RSA_EXPONENT2},
        {"Coefficient: ", OSSL_PKEY_PARAM_RSA_COEFFICIENT1},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < PQ5_COUNT_OF(fields); i++)
        ok = print_number(out, fields[i][0], key, fields[i][1], 0);
    return ok;
}

static bool print_eddsa(pq5_buffer *out, const EVP_PKEY *key)
{
    uint8_t bytes[MAX_NUMBER_SIZE];
    size_t size = sizeof bytes;
    bool ok = EVP_PKEY_get_raw_private_key(key, bytes, &size) == 1;
    if (ok)
        print_field(out, "PrivateKey: ", pq5_bytes_of(bytes, size));
    OPENSSL_cleanse(bytes, sizeof bytes);
    return ok;
}

static bool print_classical(pq5_buffer *out, const pq5_scheme *scheme, pq5_bytes pkcs8)
{
    EVP_PKEY *key = d2i_AutoPrivateKey(NULL, &pkcs8.data, (long)pkcs8.size);
    bool ok = false;
    if (key && EVP_PKEY_is_a(key, "RSA"))
        ok = print_rsa(out, key);
    else if (key && EVP_PKEY_is_a(key, "EC"))
        ok = print_number(out, "PrivateKey: ", key, OSSL_PKEY_PARAM_PRIV_KEY,
                          (int)scheme->key_size.max / 2);
    else if (key)
        ok = print_eddsa(out, key);
    EVP_PKEY_free(key);
    return ok;
}

/* Without these, dnssec-signzone -S and named would pass the key over. */
static void print_times(pq5_buffer *out)
{
    char now[PQ5_TIME_TEXT_SIZE];
    pq5_time_text((uint32_t)time(NULL), now);
    char *lines = pq5_format("Created: %s\nPublish: %s\nActivate: %s\n", now, now, now);
    pq5_buffer_add_text(out, lines);
    free(lines);
}

bool pq5_bind_format_print(pq5_buffer *out, const pq5_key *key)
{
    char *head = pq5_format("Private-key-format: v1.3\nAlgorithm: %u (%s)\n", number_of(key),
                            pq5_algorithm_mnemonic(number_of(key)));
    pq5_buffer_add_text(out, head);
    free(head);
    pq5_bytes secret = pq5_signer_secret_key(key->signer);
    if (key->scheme->post_quantum)
        print_field(out, "PrivateKey: ", secret);
    else if (!print_classical(out, key->scheme, secret))
        return false;
    print_times(out);
    return true;
}

static bool write_pkcs8(pq5_buffer *out, const EVP_PKEY *key)
{
    PKCS8_PRIV_KEY_INFO *info = key ? EVP_PKEY2PKCS8(key) : NULL;
    int size = info ? i2d_PKCS8_PRIV_KEY_INFO(info, NULL) : 0;
    if (size > 0) {
        uint8_t *der = pq5_buffer_extend(out, (size_t)size);
        size = i2d_PKCS8_PRIV_KEY_INFO(info, &der);
    }
    PKCS8_PRIV_KEY_INFO_free(info);
    return size > 0;
}

bool pq5_bind_format_to_pkcs8(pq5_bytes lines, pq5_buffer *out)
{
    FILE *stream = pq5_allocated(fmemopen((void *)lines.data, lines.size, "r"));
    ldns_key *key = NULL;
    bool parsed = ldns_key_new_frm_fp(&key, stream) == LDNS_STATUS_OK;
    fclose(stream);
    bool ok = parsed && write_pkcs8(out, ldns_key_evp_key(key));
    if (parsed)
        ldns_key_deep_free(key);
    return ok;
}

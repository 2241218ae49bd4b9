#include "transport/sk/ticket.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <pthread.h>

static const char *const labels[] = {
    [PQ5_SK_FOR_QUERIES] = "pq5-sk-1 query",
    [PQ5_SK_FOR_REPLIES] = "pq5-sk-1 reply",
    [PQ5_SK_FOR_WRAPPING] = "pq5-sk-1 wrap",
};

/* Looking an algorithm up costs more than using it, so that is done once. */
static pthread_once_t fetched = PTHREAD_ONCE_INIT;
static EVP_MAC_CTX *hmac_template;
static EVP_CIPHER *aes_gcm;

static void fetch_algorithms(void)
{
    const OSSL_PARAM digest[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA256", 6),
                                 OSSL_PARAM_END};
    const pq5_sk_key placeholder = {0};
    EVP_MAC *hmac = EVP_MAC_fetch(NULL, "HMAC", NULL);
    EVP_MAC_CTX *context = hmac ? EVP_MAC_CTX_new(hmac) : NULL;
    if (context && EVP_MAC_init(context, placeholder.bytes, sizeof placeholder, digest))
        hmac_template = context;
    else
        EVP_MAC_CTX_free(context);
    EVP_MAC_free(hmac);
    aes_gcm = EVP_CIPHER_fetch(NULL, "AES-256-GCM", NULL);
}

static EVP_MAC_CTX *new_hmac(void)
{
    pthread_once(&fetched, fetch_algorithms);
    return hmac_template ? EVP_MAC_CTX_dup(hmac_template) : NULL;
}

static bool hmac(EVP_MAC_CTX *context, const pq5_sk_key *key, const pq5_bytes *parts, size_t count,
                 uint8_t mac[PQ5_SK_MAC_SIZE])
{
    bool ok = context && EVP_MAC_init(context, key->bytes, sizeof key->bytes, NULL);
    for (size_t i = 0; ok && i < count; i++)
        ok = EVP_MAC_update(context, parts[i].data, parts[i].size);
    size_t size;
    return ok && EVP_MAC_final(context, mac, &size, PQ5_SK_MAC_SIZE);
}

static bool derive(EVP_MAC_CTX *context, const pq5_sk_key *key, pq5_sk_use use, pq5_sk_key *subkey)
{
    pq5_bytes label = pq5_bytes_of(labels[use], strlen(labels[use]));
    return hmac(context, key, &label, 1, subkey->bytes);
}

bool pq5_sk_ticket_key(const pq5_sk_master *master, pq5_bytes zone, const pq5_sk_ticket *ticket,
                       pq5_sk_key *key)
{
    pq5_bytes parts[] = {zone, pq5_bytes_of(ticket, sizeof *ticket)};
    EVP_MAC_CTX *context = new_hmac();
    bool ok = hmac(context, &master->key, parts, PQ5_COUNT_OF(parts), key->bytes);
    EVP_MAC_CTX_free(context);
    return ok;
}

bool pq5_sk_issue(const pq5_sk_master *master, pq5_bytes zone, uint32_t expiry,
                  pq5_sk_credential *issued)
{
    pq5_sk_ticket *ticket = &issued->ticket;
    pq5_write_u32(ticket->key_id, master->id);
    pq5_write_u32(ticket->expiry, expiry);
    return RAND_bytes(ticket->random, sizeof ticket->random) == 1 &&
           pq5_sk_ticket_key(master, zone, ticket, &issued->key);
}

bool pq5_sk_mac(const pq5_sk_key *key, pq5_sk_use use, const pq5_bytes *parts, size_t count,
                uint8_t mac[PQ5_SK_MAC_SIZE])
{
    pq5_sk_key subkey;
    EVP_MAC_CTX *context = new_hmac();
    bool ok = derive(context, key, use, &subkey) && hmac(context, &subkey, parts, count, mac);
    EVP_MAC_CTX_free(context);
    OPENSSL_cleanse(&subkey, sizeof subkey);
    return ok;
}

/* A cipher that has taken in the context as associated data, or NULL. */
static EVP_CIPHER_CTX *start_cipher(const pq5_sk_key *key, pq5_bytes context, const uint8_t *iv,
                                    bool encrypt)
{
    pq5_sk_key subkey;
    EVP_MAC_CTX *deriving = new_hmac();
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    int size;
    bool ok = cipher && aes_gcm && derive(deriving, key, PQ5_SK_FOR_WRAPPING, &subkey) &&
              EVP_CipherInit_ex2(cipher, aes_gcm, subkey.bytes, iv, encrypt, NULL) &&
              EVP_CipherUpdate(cipher, NULL, &size, context.data, (int)context.size);
    EVP_MAC_CTX_free(deriving);
    OPENSSL_cleanse(&subkey, sizeof subkey);
    if (ok)
        return cipher;
    EVP_CIPHER_CTX_free(cipher);
    return NULL;
}

bool pq5_sk_wrap(const pq5_sk_key *key, pq5_bytes context, const pq5_sk_key *secret,
                 pq5_sk_wrapped_key *wrapped)
{
    if (RAND_bytes(wrapped->iv, sizeof wrapped->iv) != 1)
        return false;
    EVP_CIPHER_CTX *cipher = start_cipher(key, context, wrapped->iv, true);
    int size;
    bool ok =
        cipher &&
        EVP_EncryptUpdate(cipher, wrapped->encrypted, &size, secret->bytes, sizeof *secret) &&
        EVP_EncryptFinal_ex(cipher, wrapped->tag, &size) &&
        EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, sizeof wrapped->tag, wrapped->tag) > 0;
    EVP_CIPHER_CTX_free(cipher);
    return ok;
}

bool pq5_sk_unwrap(const pq5_sk_key *key, pq5_bytes context, const pq5_sk_wrapped_key *wrapped,
                   pq5_sk_key *secret)
{
    EVP_CIPHER_CTX *cipher = start_cipher(key, context, wrapped->iv, false);
    int size;
    bool ok = cipher &&
              EVP_DecryptUpdate(cipher, secret->bytes, &size, wrapped->encrypted, sizeof *secret) &&
              EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, sizeof wrapped->tag,
                                  (void *)wrapped->tag) > 0 &&
              EVP_DecryptFinal_ex(cipher, secret->bytes, &size) > 0;
    EVP_CIPHER_CTX_free(cipher);
    return ok;
}

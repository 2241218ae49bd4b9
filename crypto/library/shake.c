#include "crypto/library/shake.h"

#include <openssl/evp.h>
#include <pthread.h>

/* Kept for the life of the process. */
static EVP_MD *shake128, *shake256;

static void fetch(void)
{
    shake128 = EVP_MD_fetch(NULL, "SHAKE128", NULL);
    shake256 = EVP_MD_fetch(NULL, "SHAKE256", NULL);
}

static bool shake(EVP_MD *const *function, const pq5_bytes *parts, size_t count, uint8_t *output,
                  size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fetch);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool done = context && *function && EVP_DigestInit_ex2(context, *function, NULL) == 1;
    for (size_t i = 0; done && i < count; i++)
        done = EVP_DigestUpdate(context, parts[i].data, parts[i].size) == 1;
    done = done && EVP_DigestFinalXOF(context, output, size) == 1;
    EVP_MD_CTX_free(context);
    return done;
}

bool pq5_shake128(const pq5_bytes *parts, size_t count, uint8_t *output, size_t size)
{
    return shake(&shake128, parts, count, output, size);
}

bool pq5_shake256(const pq5_bytes *parts, size_t count, uint8_t *output, size_t size)
{
    return shake(&shake256, parts, count, output, size);
}

/* The RSA equation on OpenSSL's numbers, with the key's Montgomery context kept. */
#include "crypto/library/rsa/key.h"

#include <openssl/rsa.h>

static bool applies(const pq5_rsa_key *key)
{
    return BN_is_odd(key->modulus);
}

static void *set_up(const pq5_rsa_key *key)
{
    BN_MONT_CTX *montgomery = BN_MONT_CTX_new();
    BN_CTX *scratch = BN_CTX_new();
    if (montgomery && !(scratch && BN_MONT_CTX_set(montgomery, key->modulus, scratch))) {
        BN_MONT_CTX_free(montgomery);
        montgomery = NULL;
    }
    BN_CTX_free(scratch);
    return montgomery;
}

/* The context holds a copy of the modulus, and R squared in a buffer of twice its size. */
static size_t memory(const pq5_rsa_key *key)
{
    return 3 * key->size;
}

static void free_state(void *state)
{
    BN_MONT_CTX_free(state);
}

static bool raise_to_exponent(const pq5_rsa_key *key, const BIGNUM *base, BIGNUM *power,
                              BN_CTX *scratch)
{
    BN_MONT_CTX *montgomery = key->state;
    if (!BN_is_word(key->exponent, RSA_F4))
        return BN_mod_exp_mont(power, base, key->exponent, key->modulus, scratch, montgomery);

    /* For 2^16 + 1, the last product with the plain base also leaves Montgomery form. */
    bool done = BN_to_montgomery(power, base, montgomery, scratch);
    for (int i = 0; done && i < 16; i++)
        done = BN_mod_mul_montgomery(power, power, power, montgomery, scratch);
    return done && BN_mod_mul_montgomery(power, power, base, montgomery, scratch);
}

static pq5_verify_result recover_with(const pq5_rsa_key *key, pq5_bytes signature, uint8_t *message,
                                      BN_CTX *scratch)
{
    BIGNUM *base = BN_CTX_get(scratch);
    BIGNUM *power = BN_CTX_get(scratch);
    if (!power || !BN_bin2bn(signature.data, (int)signature.size, base))
        return PQ5_VERIFY_ERROR;
    if (BN_ucmp(base, key->modulus) >= 0)
        return PQ5_VERIFY_INVALID;
    bool done = raise_to_exponent(key, base, power, scratch) &&
                BN_bn2binpad(power, message, (int)key->size) >= 0;
    return done ? PQ5_VERIFY_VALID : PQ5_VERIFY_ERROR;
}

static pq5_verify_result recover(const pq5_rsa_key *key, pq5_bytes signature, uint8_t *message)
{
    BN_CTX *scratch = BN_CTX_new();
    if (!scratch)
        return PQ5_VERIFY_ERROR;
    BN_CTX_start(scratch);
    pq5_verify_result result = recover_with(key, signature, message, scratch);
    BN_CTX_end(scratch);
    BN_CTX_free(scratch);
    return result;
}

const pq5_rsa_engine pq5_openssl_rsa_engine = {applies, set_up, memory, free_state, recover};

#include "crypto/library/ecvrf_p256.h"

#include "crypto/library/backends.h"

static const pq5_ecvrf_suite suite = {0x01, pq5_sha256};

static pq5_bytes encoding_of(const pq5_p256_transcript *transcript, pq5_ecvrf_point which)
{
    const uint8_t *encoded = transcript->encoded[which];
    return pq5_bytes_of(encoded, encoded[0] ? PQ5_P256_POINT_SIZE : 1);
}

/* A library error must end the search: skipping a point would give the input a second hash. */
static bool encode_to_curve(pq5_p256_transcript *transcript, pq5_bytes input)
{
    const pq5_bytes key_and_input[] = {encoding_of(transcript, PQ5_ECVRF_Y), input};
    uint8_t *h = transcript->encoded[PQ5_ECVRF_H];
    h[0] = POINT_CONVERSION_COMPRESSED;
    pq5_verify_result found = PQ5_VERIFY_INVALID;
    for (unsigned attempt = 0; found == PQ5_VERIFY_INVALID && attempt <= UINT8_MAX; attempt++) {
        pq5_ecvrf_candidate(&suite, key_and_input, (uint8_t)attempt, h + 1);
        found = pq5_ec_decode(transcript->group, encoding_of(transcript, PQ5_ECVRF_H),
                              transcript->h, transcript->scratch);
    }
    return found == PQ5_VERIFY_VALID;
}

bool pq5_p256_transcript_open(pq5_p256_transcript *transcript, const EC_GROUP *group)
{
    *transcript = (pq5_p256_transcript){.group = group,
                                        .scratch = BN_CTX_new(),
                                        .h = EC_POINT_new(group),
                                        .gamma = EC_POINT_new(group),
                                        .product = EC_POINT_new(group)};
    if (transcript->scratch)
        BN_CTX_start(transcript->scratch);
    return transcript->scratch && transcript->h && transcript->gamma && transcript->product;
}

bool pq5_p256_transcript_begin(pq5_p256_transcript *transcript, const pq5_ec_key *key,
                               pq5_bytes input)
{
    return pq5_p256_transcript_open(transcript, key->group) &&
           pq5_p256_transcript_set(transcript, PQ5_ECVRF_Y, key->point) &&
           encode_to_curve(transcript, input);
}

void pq5_p256_transcript_end(pq5_p256_transcript *transcript)
{
    BN_CTX_end(transcript->scratch);
    BN_CTX_free(transcript->scratch);
    EC_POINT_free(transcript->h);
    EC_POINT_free(transcript->gamma);
    EC_POINT_free(transcript->product);
}

bool pq5_p256_transcript_set(pq5_p256_transcript *transcript, pq5_ecvrf_point which,
                             const EC_POINT *point)
{
    return EC_POINT_point2oct(transcript->group, point, POINT_CONVERSION_COMPRESSED,
                              transcript->encoded[which], PQ5_P256_POINT_SIZE,
                              transcript->scratch) != 0;
}

void pq5_p256_transcript_challenge(const pq5_p256_transcript *transcript,
                                   uint8_t c[PQ5_ECVRF_C_SIZE])
{
    pq5_bytes points[PQ5_ECVRF_POINT_COUNT];
    for (pq5_ecvrf_point which = 0; which < PQ5_ECVRF_POINT_COUNT; which++)
        points[which] = encoding_of(transcript, which);
    pq5_ecvrf_challenge(&suite, points, c);
}

void pq5_p256_transcript_hash(const pq5_p256_transcript *transcript,
                              uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    pq5_ecvrf_hash(&suite, encoding_of(transcript, PQ5_ECVRF_GAMMA), hash);
}

/* U = sB - cY and V = sH - cGamma. Overwrites H and Gamma, but not their encodings. */
static bool set_commitments(pq5_p256_transcript *transcript, const EC_POINT *y,
                            const BIGNUM *minus_c, const BIGNUM *s)
{
    const EC_GROUP *group = transcript->group;
    BN_CTX *scratch = transcript->scratch;
    EC_POINT *product = transcript->product;
    return EC_POINT_mul(group, product, s, y, minus_c, scratch) &&
           pq5_p256_transcript_set(transcript, PQ5_ECVRF_U, product) &&
           EC_POINT_mul(group, product, NULL, transcript->h, s, scratch) &&
           EC_POINT_mul(group, transcript->h, NULL, transcript->gamma, minus_c, scratch) &&
           EC_POINT_add(group, transcript->gamma, product, transcript->h, scratch) &&
           pq5_p256_transcript_set(transcript, PQ5_ECVRF_V, transcript->gamma);
}

static pq5_verify_result check(pq5_p256_transcript *transcript, const EC_POINT *y,
                               const uint8_t *proof)
{
    pq5_verify_result decoded =
        pq5_ec_decode(transcript->group, pq5_bytes_of(proof, PQ5_P256_POINT_SIZE),
                      transcript->gamma, transcript->scratch);
    if (decoded != PQ5_VERIFY_VALID)
        return decoded;
    memcpy(transcript->encoded[PQ5_ECVRF_GAMMA], proof, PQ5_P256_POINT_SIZE);

    const uint8_t *claimed = proof + PQ5_P256_POINT_SIZE;
    const BIGNUM *order = EC_GROUP_get0_order(transcript->group);
    BIGNUM *minus_c = BN_CTX_get(transcript->scratch);
    BIGNUM *s = BN_CTX_get(transcript->scratch);
    if (!s || !BN_bin2bn(claimed + PQ5_ECVRF_C_SIZE, PQ5_ECVRF_S_SIZE, s) ||
        !BN_bin2bn(claimed, PQ5_ECVRF_C_SIZE, minus_c) || !BN_sub(minus_c, order, minus_c))
        return PQ5_VERIFY_ERROR;
    if (BN_ucmp(s, order) >= 0)
        return PQ5_VERIFY_INVALID;
    if (!set_commitments(transcript, y, minus_c, s))
        return PQ5_VERIFY_ERROR;

    uint8_t c[PQ5_ECVRF_C_SIZE];
    pq5_p256_transcript_challenge(transcript, c);
    return pq5_result_of(memcmp(c, claimed, sizeof c) == 0);
}

static pq5_verify_result verify(void *prepared, pq5_bytes input, pq5_bytes proof,
                                uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    const pq5_ec_key *key = prepared;
    pq5_p256_transcript transcript;
    pq5_verify_result result = pq5_p256_transcript_begin(&transcript, key, input)
                                   ? check(&transcript, key->point, proof.data)
                                   : PQ5_VERIFY_ERROR;
    if (result == PQ5_VERIFY_VALID)
        pq5_p256_transcript_hash(&transcript, hash);
    pq5_p256_transcript_end(&transcript);
    return result;
}

/* The cofactor is one and x, y cannot spell infinity, so no key has small order. */
static pq5_verify_result prepare(const char *parameter, pq5_bytes key, void **prepared)
{
    (void)parameter;
    return pq5_ec_key_prepare("P-256", key, prepared);
}

const pq5_vrf_backend pq5_ecvrf_p256_backend = {
    .library = "OpenSSL",
    .key_size = {64, 64},
    .proof_size = {PQ5_P256_PROOF_SIZE, PQ5_P256_PROOF_SIZE},
    .key = {.prepare = prepare, .memory = pq5_ec_key_memory, .free = pq5_ec_key_free},
    .verify = verify,
};

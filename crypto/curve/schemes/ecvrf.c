/* ECVRF verification (RFC 9381, section 5.3) for the two try-and-increment suites. */
#include "crypto/curve/element.h"
#include "crypto/curve/schemes/backends.h"
#include "crypto/curve/schemes/key.h"
#include "crypto/digest.h"

enum {
    CHALLENGE_SIZE = 16,
    CHALLENGE_LIMBS = CHALLENGE_SIZE / PQ5_LIMB_SIZE,
    SCALAR_SIZE = 32,
    P256_KEY_SIZE = 64,
    P256_PROOF_SIZE = PQ5_P256_POINT_SIZE + CHALLENGE_SIZE + SCALAR_SIZE,
    EDWARDS_PROOF_SIZE = PQ5_EDWARDS_POINT_SIZE + CHALLENGE_SIZE + SCALAR_SIZE,
};

/* The byte that tells the uses of the hash function apart. */
enum {
    HASH_TO_CURVE = 1,
    HASH_CHALLENGE = 2,
    HASH_OUTPUT = 3
};

/* The points of one verification, in the order in which the challenge hashes them. */
enum {
    H,
    GAMMA,
    U,
    V,
    CLEARED_GAMMA, /* times the cofactor; the output hashes it */
    POINT_COUNT
};

typedef struct {
    uint8_t id;
    size_t point_size;
    unsigned cofactor_bits;
    pq5_digest_function *digest;
    pq5_point_decoder *decode;
    pq5_point_encoder *encode;
    void (*read_number)(uint64_t *number, const uint8_t *bytes, size_t limbs);
} cipher_suite;

static const cipher_suite p256_suite = {
    1, PQ5_P256_POINT_SIZE, 0, pq5_sha256, pq5_p256_decode, pq5_p256_encode, pq5_number_read_be};

static const cipher_suite edwards_suite = {3,
                                           PQ5_EDWARDS_POINT_SIZE,
                                           3,
                                           pq5_sha512,
                                           pq5_edwards_decode,
                                           pq5_edwards_encode,
                                           pq5_number_read_le};

typedef struct {
    const cipher_suite *suite;
    const pq5_curve_key *key;
    pq5_point points[POINT_COUNT];
} verification;

/* Only for a point that has been multiplied by the cofactor: then x = 0 leaves one choice on
 * Edwards25519. P-256 has no cofactor, and decodes to finite points. */
static bool cleared_to_neutral(const cipher_suite *suite, const pq5_curve *curve,
                               const pq5_point *point)
{
    return suite->cofactor_bits > 0 && pq5_number_is_zero(point->x, curve->limbs);
}

/* Hashes the suite, the purpose, up to three parts and a zero byte. */
static void hash_for(const cipher_suite *suite, uint8_t purpose, const pq5_bytes *parts,
                     size_t count, uint8_t *digest)
{
    const uint8_t front[] = {suite->id, purpose}, back = 0;
    pq5_bytes all[5] = {{front, sizeof(front)}};
    memcpy(all + 1, parts, count * sizeof(*parts));
    all[1 + count] = pq5_bytes_of(&back, 1);
    suite->digest(all, count + 2, digest);
}

/* P-256 reads the digest as a point with even y. Gives the encoding, which is inside tagged. */
static const uint8_t *candidate_for_h(const verification *state, pq5_bytes input, uint8_t counter,
                                      uint8_t tagged[1 + PQ5_SHA512_SIZE])
{
    const cipher_suite *suite = state->suite;
    pq5_bytes parts[] = {{state->key->encoding, suite->point_size}, input, {&counter, 1}};
    tagged[0] = 2;
    hash_for(suite, HASH_TO_CURVE, parts, PQ5_COUNT_OF(parts), tagged + 1);
    return tagged + 1 + SCALAR_SIZE - suite->point_size;
}

/* Finds H (section 5.4.1.1) and decodes Gamma, if given. Its square root runs beside those of H's
 * first candidates: as many as there are lanes, or else one. */
static bool find_h_and_gamma(verification *state, pq5_bytes input, const uint8_t *gamma)
{
    const cipher_suite *suite = state->suite;
    const pq5_curve *curve = state->key->curve;
    for (unsigned counter = 0; counter <= UINT8_MAX;) {
        uint8_t digests[PQ5_MAX_LANES][1 + PQ5_SHA512_SIZE];
        const uint8_t *encodings[PQ5_MAX_LANES] = {gamma};
        size_t first = gamma && counter == 0 ? 1 : 0, count = first;
        size_t room = curve->lanes ? PQ5_MAX_LANES : first + 1;
        for (; count < room && counter <= UINT8_MAX; count++)
            encodings[count] = candidate_for_h(state, input, (uint8_t)counter++, digests[count]);

        pq5_point points[PQ5_MAX_LANES];
        unsigned decoded = suite->decode(curve, points, encodings, count);
        if (first > 0) {
            if (!(decoded & 1))
                return false;
            state->points[GAMMA] = points[0];
        }
        for (size_t i = first; i < count; i++) {
            if (!(decoded >> i & 1))
                continue;
            state->points[H] = points[i];
            curve->kernel->double_point(&state->points[H], suite->cofactor_bits);
            if (!cleared_to_neutral(suite, curve, &state->points[H]))
                return true;
        }
    }
    return false;
}

/* U = sB - cY and V = sH - c Gamma */
static void derive_points(verification *state, const uint64_t *c, const uint64_t *s)
{
    const pq5_curve *curve = state->key->curve;
    pq5_point *points = state->points;
    pq5_add_multiples(curve, &points[U], pq5_generator_times(curve, s),
                      pq5_negated(pq5_key_times(state->key, c)));
    pq5_multiple s_h = {.scalar = s, .scalar_limbs = curve->limbs, .point = &points[H]};
    pq5_multiple c_gamma = {.scalar = c, .scalar_limbs = CHALLENGE_LIMBS, .point = &points[GAMMA]};
    pq5_add_multiples(curve, &points[V], s_h, pq5_negated(c_gamma));
    points[CLEARED_GAMMA] = points[GAMMA];
    curve->kernel->double_point(&points[CLEARED_GAMMA], state->suite->cofactor_bits);
    pq5_make_affine(curve, points, POINT_COUNT);
}

static void hash_challenge(const verification *state, uint8_t *digest)
{
    const cipher_suite *suite = state->suite;
    uint8_t encodings[POINT_COUNT * PQ5_MAX_POINT_SIZE];
    size_t size = 0;
    for (int i = H; i <= V; i++)
        size += suite->encode(state->key->curve, encodings + size, &state->points[i]);
    pq5_bytes parts[] = {{state->key->encoding, suite->point_size}, {encodings, size}};
    hash_for(suite, HASH_CHALLENGE, parts, PQ5_COUNT_OF(parts), digest);
}

static void hash_output(const verification *state, uint8_t *digest)
{
    uint8_t encoding[PQ5_MAX_POINT_SIZE];
    size_t size = state->suite->encode(state->key->curve, encoding, &state->points[CLEARED_GAMMA]);
    hash_for(state->suite, HASH_OUTPUT, &(pq5_bytes){encoding, size}, 1, digest);
}

static pq5_verify_result verify(const cipher_suite *suite, const pq5_curve_key *key,
                                pq5_bytes input, pq5_bytes proof, uint8_t *hash)
{
    if (proof.size != suite->point_size + CHALLENGE_SIZE + SCALAR_SIZE)
        return PQ5_VERIFY_BAD_LENGTH;
    const uint8_t *challenge = proof.data + suite->point_size;
    pq5_number c, s;
    suite->read_number(c, challenge, CHALLENGE_LIMBS);
    suite->read_number(s, challenge + CHALLENGE_SIZE, key->curve->limbs);
    verification state = {.suite = suite, .key = key};
    if (!pq5_number_is_below(s, key->curve->order) || !find_h_and_gamma(&state, input, proof.data))
        return PQ5_VERIFY_INVALID;

    derive_points(&state, c, s);
    uint8_t digest[PQ5_SHA512_SIZE];
    hash_challenge(&state, digest);
    if (memcmp(digest, challenge, CHALLENGE_SIZE) != 0)
        return PQ5_VERIFY_INVALID;
    hash_output(&state, digest);
    memcpy(hash, digest, PQ5_VRF_HASH_SIZE);
    return PQ5_VERIFY_VALID;
}

static pq5_verify_result prepare_p256(const char *parameter, pq5_bytes xy, void **prepared)
{
    (void)parameter;
    pq5_curve_key key = {.curve = pq5_curve_p256(), .scalar_limbs = CHALLENGE_LIMBS};
    if (xy.size != P256_KEY_SIZE || !pq5_weierstrass_decode_xy(key.curve, &key.point, xy.data))
        return PQ5_VERIFY_BAD_KEY;
    pq5_p256_encode(key.curve, key.encoding, &key.point);
    return pq5_curve_key_keep(&key, prepared);
}

static pq5_verify_result prepare_edwards(const char *parameter, pq5_bytes encoding, void **prepared)
{
    (void)parameter;
    pq5_curve_key key = {.curve = pq5_curve_edwards25519(), .scalar_limbs = CHALLENGE_LIMBS};
    if (encoding.size != PQ5_EDWARDS_POINT_SIZE ||
        pq5_edwards_decode(key.curve, &key.point, &encoding.data, 1) != 1)
        return PQ5_VERIFY_BAD_KEY;
    pq5_point cleared = key.point; /* section 5.4.5: no key of small order */
    key.curve->kernel->double_point(&cleared, edwards_suite.cofactor_bits);
    if (cleared_to_neutral(&edwards_suite, key.curve, &cleared))
        return PQ5_VERIFY_BAD_KEY;
    memcpy(key.encoding, encoding.data, encoding.size);
    return pq5_curve_key_keep(&key, prepared);
}

static pq5_verify_result verify_p256(void *prepared, pq5_bytes input, pq5_bytes proof,
                                     uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    return verify(&p256_suite, prepared, input, proof, hash);
}

static pq5_verify_result verify_edwards(void *prepared, pq5_bytes input, pq5_bytes proof,
                                        uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    return verify(&edwards_suite, prepared, input, proof, hash);
}

static bool hash_to_p256(const void *prepared, pq5_bytes input, uint8_t *point)
{
    verification state = {.suite = &p256_suite, .key = prepared};
    if (!find_h_and_gamma(&state, input, NULL))
        return false;
    pq5_p256_encode_uncompressed(state.key->curve, point, &state.points[H]);
    return true;
}

static bool hash_to_edwards(const void *prepared, pq5_bytes input, uint8_t *point)
{
    verification state = {.suite = &edwards_suite, .key = prepared};
    if (!find_h_and_gamma(&state, input, NULL))
        return false;
    pq5_make_affine(state.key->curve, &state.points[H], 1);
    pq5_edwards_encode(state.key->curve, point, &state.points[H]);
    return true;
}

const pq5_vrf_backend pq5_own_ecvrf_p256_backend = {
    .library = PQ5_CURVE_LIBRARY,
    .key_size = {P256_KEY_SIZE, P256_KEY_SIZE},
    .proof_size = {P256_PROOF_SIZE, P256_PROOF_SIZE},
    .key = PQ5_CURVE_KEY_OPS(prepare_p256, PQ5_COMB_SIZE(PQ5_P256_ENTRY_LIMBS, CHALLENGE_LIMBS),
                             110, 11),
    .verify = verify_p256,
    .hash_to_curve = hash_to_p256,
};

const pq5_vrf_backend pq5_own_ecvrf_ed25519_backend = {
    .library = PQ5_CURVE_LIBRARY,
    .key_size = {PQ5_EDWARDS_POINT_SIZE, PQ5_EDWARDS_POINT_SIZE},
    .proof_size = {EDWARDS_PROOF_SIZE, EDWARDS_PROOF_SIZE},
    .key = PQ5_CURVE_KEY_OPS(prepare_edwards,
                             PQ5_COMB_SIZE(PQ5_EDWARDS25519_ENTRY_LIMBS, CHALLENGE_LIMBS), 87, 7),
    .verify = verify_edwards,
    .hash_to_curve = hash_to_edwards,
};

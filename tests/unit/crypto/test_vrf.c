/* What keeps a VRF's hash unique: each input here would pass but for the one check that it names.
 */
#include "crypto/library/ecvrf_ed25519.h"
#include "crypto/library/ecvrf_p256.h"
#include "crypto/own_arithmetic.h"
#include "crypto/sign/prover.h"
#include "tests/unit/support/crypto_support.h"

#include <openssl/obj_mac.h>

#define NAME TEXT("\3www\7example\0")
#define P256 pq5_vrf_by_name("p256")
#define ED25519 pq5_vrf_by_name("ed25519")
#define RSA_FDH pq5_vrf_by_name("rsa")
#define F4 TEXT("\1\0\1")

static pq5_verify_result verdict(const pq5_vrf *vrf, pq5_bytes key, pq5_bytes input,
                                 pq5_bytes proof)
{
    uint8_t hash[PQ5_VRF_HASH_SIZE];
    return vrf_verdict(vrf, key, input, proof, hash);
}

static bool key_is_valid(const pq5_vrf *vrf, pq5_bytes key)
{
    bool valid = pq5_vrf_key_is_valid(vrf, key);
    ck_assert_int_eq(pq5_vrf_key_is_valid(&(pq5_vrf){.backend = vrf->backend}, key), valid);
    return valid;
}

static pq5_bytes prove(const pq5_prover *prover, pq5_bytes input)
{
    pq5_vrf_proof proof;
    ck_assert(prover && pq5_prover_prove(prover, input, &proof));
    return resized(pq5_bytes_of(proof.data, proof.size), proof.size);
}

static pq5_bytes sum_of(pq5_bytes a, pq5_bytes b)
{
    BIGNUM *sum = pq5_test_keep(number_of_bytes(a));
    ck_assert(BN_add(sum, sum, pq5_test_keep(number_of_bytes(b))));
    return bytes_of_number(sum, a.size);
}

static pq5_bytes reversed(pq5_bytes bytes)
{
    return bytes_of_number(pq5_test_keep(BN_lebin2bn(bytes.data, (int)bytes.size, NULL)),
                           bytes.size);
}

START_TEST(rows_are_found_by_number_and_name)
{
    ck_assert_ptr_eq(pq5_vrf_by_algorithm(1), pq5_vrf_by_name("P256"));
    ck_assert_ptr_eq(pq5_vrf_by_algorithm(2), ED25519);
    ck_assert_ptr_eq(pq5_vrf_by_algorithm(3), RSA_FDH);
    ck_assert_ptr_null(pq5_vrf_by_algorithm(0));
    ck_assert_ptr_null(pq5_vrf_by_algorithm(4));
    ck_assert_ptr_null(pq5_vrf_by_name("p384"));
}

START_TEST(a_proof_holds_for_one_name_and_at_one_length)
{
    const pq5_vrf *vrf = pq5_vrf_by_algorithm((uint8_t)_i);
    pq5_prover *prover = pq5_prover_generate(vrf, 0);
    pq5_bytes proof = prove(prover, NAME);
    pq5_bytes key = pq5_prover_public_key(prover);
    ck_assert_int_eq(verdict(vrf, key, NAME, proof), PQ5_VERIFY_VALID);
    ck_assert_int_eq(verdict(vrf, key, with_bit_flipped(NAME, 13), proof), PQ5_VERIFY_INVALID);
    for (size_t byte = 0; byte < proof.size; byte++)
        ck_assert_int_eq(verdict(vrf, key, NAME, with_bit_flipped(proof, 8 * byte + byte % 8)),
                         PQ5_VERIFY_INVALID);
    const size_t sizes[] = {0, proof.size - 1, proof.size + 1, PQ5_VRF_MAX_PROOF_SIZE + 1};
    for (size_t i = 0; i < PQ5_COUNT_OF(sizes); i++)
        ck_assert_int_eq(verdict(vrf, key, NAME, resized(proof, sizes[i])), PQ5_VERIFY_BAD_LENGTH);
    ck_assert_int_eq(verdict(vrf, TEXT(""), NAME, proof), PQ5_VERIFY_BAD_KEY);
    ck_assert_int_eq(verdict(vrf, resized(key, key.size - 1), NAME, proof), PQ5_VERIFY_BAD_KEY);
    ck_assert_int_eq(verdict(vrf, resized(key, key.size + 1), NAME, proof), PQ5_VERIFY_BAD_KEY);

    pq5_bytes secret = pq5_prover_secret_key(prover);
    pq5_prover *loaded = pq5_prover_load(vrf, secret);
    ck_assert(pq5_bytes_equal(prove(loaded, NAME), proof));
    ck_assert_ptr_null(pq5_prover_load(vrf, resized(secret, secret.size - 1)));
    pq5_prover_free(loaded);
    pq5_prover_free(prover);
}

/* Our arithmetic finds H for a prover, unless it is switched off when the key is loaded. */
START_TEST(proofs_are_those_of_the_library_alone)
{
    const pq5_vrf *vrf = pq5_vrf_by_algorithm((uint8_t)_i);
    for (uint8_t i = 0; i < 32; i++) {
        pq5_prover *ours = pq5_prover_generate(vrf, 0);
        pq5_own_arithmetic_veto();
        pq5_prover *library = pq5_prover_load(vrf, pq5_prover_secret_key(ours));
        pq5_own_arithmetic_withdraw_veto();
        ck_assert(pq5_bytes_equal(prove(ours, resized(NAME, i)), prove(library, resized(NAME, i))));
        pq5_prover_free(ours);
        pq5_prover_free(library);
    }
}

static bool is_p256_h(const pq5_ec_key *key, pq5_bytes input, const uint8_t *h)
{
    pq5_p256_transcript transcript;
    uint8_t expected[65];
    bool found = pq5_p256_transcript_begin(&transcript, key, input) &&
                 EC_POINT_point2oct(key->group, transcript.h, POINT_CONVERSION_UNCOMPRESSED,
                                    expected, sizeof expected, NULL);
    pq5_p256_transcript_end(&transcript);
    return found && memcmp(h, expected, sizeof expected) == 0;
}

static bool is_ed25519_h(pq5_bytes key, pq5_bytes input, const uint8_t *h)
{
    pq5_sodium_point expected;
    return pq5_ecvrf_ed25519_encode((const pq5_sodium_point *)key.data, input, &expected) &&
           memcmp(h, &expected, sizeof expected) == 0;
}

START_TEST(hashing_to_the_curve_matches_the_libraries)
{
    const pq5_vrf *vrf = pq5_vrf_by_algorithm((uint8_t)_i);
    pq5_prover *prover = pq5_prover_generate(vrf, 0);
    pq5_bytes key = pq5_prover_public_key(prover);
    void *ours, *theirs;
    ck_assert_int_eq(vrf->own_backend->key.prepare(NULL, key, &ours), PQ5_VERIFY_VALID);
    ck_assert_int_eq(vrf->backend->key.prepare(NULL, key, &theirs), PQ5_VERIFY_VALID);
    for (size_t i = 0, cases = differential_cases(4000) / 2; i < cases; i++) {
        uint8_t text[255], h[65];
        pq5_bytes input = {text, seeded_below(sizeof text + 1)};
        seeded_fill(text, input.size);
        if (!vrf->own_backend->hash_to_curve(ours, input, h) ||
            !(vrf == P256 ? is_p256_h(theirs, input, h) : is_ed25519_h(key, input, h)))
            ck_abort_msg("case %zu", i);
    }
    vrf->own_backend->key.free(ours);
    vrf->backend->key.free(theirs);
    pq5_prover_free(prover);
}

/* With 2052 bits, the modulus can be added to any proof, and many proofs begin with a zero. */
START_TEST(an_rsa_proof_has_one_spelling)
{
    pq5_prover *prover = pq5_prover_generate(RSA_FDH, 2052);
    uint32_t counter = 0;
    pq5_bytes input = pq5_bytes_of(&counter, sizeof counter);
    pq5_bytes proof;
    while ((proof = prove(prover, input)).data[0] != 0)
        counter++;
    pq5_bytes key = pq5_prover_public_key(prover);
    pq5_bytes modulus = pq5_bytes_from(key, 1 + F4.size);
    ck_assert_int_eq(verdict(RSA_FDH, key, input, proof), PQ5_VERIFY_VALID);
    ck_assert_int_eq(verdict(RSA_FDH, key, input, joined(TEXT("\0"), proof)),
                     PQ5_VERIFY_BAD_LENGTH);
    ck_assert_int_eq(verdict(RSA_FDH, key, input, pq5_bytes_from(proof, 1)), PQ5_VERIFY_BAD_LENGTH);
    ck_assert_int_eq(verdict(RSA_FDH, key, input, sum_of(proof, modulus)), PQ5_VERIFY_INVALID);
    pq5_prover_free(prover);
}

static pq5_bytes all_ones(size_t bits)
{
    size_t size = (bits + 7) / 8;
    uint8_t *bytes = memset(resized_copy(TEXT(""), size), 0xff, size);
    bytes[0] >>= 8 * size - bits;
    return pq5_bytes_of(bytes, size);
}

START_TEST(an_rsa_modulus_is_odd_and_has_2048_to_4096_bits)
{
    ck_assert(key_is_valid(RSA_FDH, rsa_key_of(F4, all_ones(2048))));
    ck_assert(key_is_valid(RSA_FDH, rsa_key_of(F4, all_ones(4096))));
    ck_assert(!key_is_valid(RSA_FDH, rsa_key_of(F4, all_ones(2040))));
    ck_assert(!key_is_valid(RSA_FDH, rsa_key_of(F4, all_ones(2047))));
    ck_assert(!key_is_valid(RSA_FDH, rsa_key_of(F4, all_ones(4097))));
    ck_assert(!key_is_valid(RSA_FDH, rsa_key_of(F4, with_bit_flipped(all_ones(2048), 8 * 255))));
    ck_assert_ptr_null(pq5_prover_generate(RSA_FDH, 1024));
}

START_TEST(an_rsa_exponent_is_odd_and_bounded)
{
    ck_assert(key_is_valid(RSA_FDH, rsa_key_of(TEXT("\3"), all_ones(2048))));
    ck_assert(key_is_valid(RSA_FDH, rsa_key_of(all_ones(64), all_ones(2048))));
    ck_assert(!key_is_valid(RSA_FDH, rsa_key_of(all_ones(65), all_ones(2048))));
    ck_assert(!key_is_valid(RSA_FDH, rsa_key_of(TEXT("\1"), all_ones(2048))));
    ck_assert(!key_is_valid(RSA_FDH, rsa_key_of(TEXT("\1\0\0"), all_ones(2048))));
}

START_TEST(an_rsa_key_has_minimal_encoding)
{
    pq5_bytes modulus = all_ones(2048);
    ck_assert(!key_is_valid(RSA_FDH, joined(TEXT("\0\0"), rsa_key_of(F4, modulus))));
    ck_assert(!key_is_valid(RSA_FDH, rsa_key_of(joined(TEXT("\0"), F4), modulus)));
    ck_assert(!key_is_valid(RSA_FDH, rsa_key_of(F4, joined(TEXT("\0"), modulus))));
}

/* With secret and nonce one, Gamma = V = H, U = Y, and s = 1 + c leaves room to add the order. */
START_TEST(p256_s_is_below_the_order)
{
    pq5_prover *prover = pq5_prover_load(P256, reversed(resized(TEXT("\1"), 32)));
    pq5_bytes key = pq5_prover_public_key(prover);
    void *prepared;
    pq5_p256_transcript transcript;
    ck_assert_int_eq(pq5_ec_key_prepare("P-256", key, &prepared), PQ5_VERIFY_VALID);
    const pq5_ec_key *y = prepared;
    ck_assert(pq5_p256_transcript_begin(&transcript, y, NAME) &&
              pq5_p256_transcript_set(&transcript, PQ5_ECVRF_GAMMA, transcript.h) &&
              pq5_p256_transcript_set(&transcript, PQ5_ECVRF_U, y->point) &&
              pq5_p256_transcript_set(&transcript, PQ5_ECVRF_V, transcript.h));
    uint8_t c[PQ5_ECVRF_S_SIZE] = {0};
    pq5_bytes short_c = {c + PQ5_ECVRF_C_SIZE, PQ5_ECVRF_C_SIZE};
    pq5_p256_transcript_challenge(&transcript, c + PQ5_ECVRF_C_SIZE);

    pq5_bytes front =
        joined(pq5_bytes_of(transcript.encoded[PQ5_ECVRF_GAMMA], PQ5_P256_POINT_SIZE), short_c);
    pq5_bytes s = sum_of(pq5_bytes_of(c, sizeof c), TEXT("\1"));
    pq5_bytes order = bytes_of_number(EC_GROUP_get0_order(y->group), PQ5_ECVRF_S_SIZE);
    ck_assert_int_eq(verdict(P256, key, NAME, joined(front, s)), PQ5_VERIFY_VALID);
    ck_assert_int_eq(verdict(P256, key, NAME, joined(front, sum_of(s, order))), PQ5_VERIFY_INVALID);
    pq5_p256_transcript_end(&transcript);
    pq5_ec_key_free(prepared);
    pq5_prover_free(prover);
}

START_TEST(a_p256_key_is_a_canonical_point)
{
    pq5_bytes prime =
        pq5_test_hex("ffffffff00000001000000000000000000000000ffffffffffffffffffffffff");
    pq5_bytes root_of_b =
        pq5_test_hex("66485c780e2f83d72433bd5d84a06bb6541c2af31dae871728bf856a174f93f4");
    pq5_bytes zero = resized(TEXT(""), 32);
    ck_assert(key_is_valid(P256, joined(zero, root_of_b)));
    ck_assert(!key_is_valid(P256, joined(prime, root_of_b)));
    ck_assert(!key_is_valid(P256, joined(zero, sum_of(root_of_b, TEXT("\1")))));
    ck_assert(!key_is_valid(P256, joined(zero, zero)));
}

/* Gamma's bytes are hashed, so a second spelling of it would be a second hash. */
START_TEST(a_p256_gamma_is_a_canonical_point)
{
    pq5_bytes prime =
        pq5_test_hex("02ffffffff00000001000000000000000000000000ffffffffffffffffffffffff");
    EC_GROUP *group = EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1);
    EC_POINT *point = EC_POINT_new(group);
    ck_assert_int_eq(pq5_ec_decode(group, resized(TEXT("\2"), 33), point, NULL), PQ5_VERIFY_VALID);
    const pq5_bytes others[] = {prime, resized(TEXT("\0"), 33), resized(TEXT("\4"), 33),
                                resized(TEXT("\6"), 33),
                                sum_of(resized(TEXT("\2"), 33), TEXT("\1"))};
    for (size_t i = 0; i < PQ5_COUNT_OF(others); i++)
        ck_assert_int_eq(pq5_ec_decode(group, others[i], point, NULL), PQ5_VERIFY_INVALID);
    EC_POINT_free(point);
    EC_GROUP_free(group);
}

START_TEST(ed25519_s_is_below_the_order)
{
    pq5_bytes order =
        pq5_test_hex("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed");
    pq5_prover *prover = pq5_prover_generate(ED25519, 0);
    pq5_bytes proof = prove(prover, NAME);
    size_t front = proof.size - PQ5_ECVRF_S_SIZE;
    pq5_bytes large_s = reversed(sum_of(reversed(pq5_bytes_from(proof, front)), order));
    ck_assert_int_eq(verdict(ED25519, pq5_prover_public_key(prover), NAME,
                             joined(resized(proof, front), large_s)),
                     PQ5_VERIFY_INVALID);
    pq5_prover_free(prover);
}

START_TEST(an_ed25519_key_is_a_canonical_point)
{
    pq5_bytes prime =
        pq5_test_hex("7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed");
    ck_assert(key_is_valid(ED25519, resized(TEXT("\3"), 32)));
    ck_assert(!key_is_valid(ED25519, reversed(sum_of(prime, TEXT("\3")))));
    ck_assert(!key_is_valid(ED25519, resized(TEXT("\2"), 32)));
}

START_TEST(ed25519_keys_of_small_order_are_refused)
{
    static const char *const ys[] = {
        "0100000000000000000000000000000000000000000000000000000000000000",
        "ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
        "0000000000000000000000000000000000000000000000000000000000000000",
        "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
        "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a"};
    for (size_t i = 0; i < PQ5_COUNT_OF(ys); i++) {
        ck_assert(!key_is_valid(ED25519, pq5_test_hex(ys[i])));
        ck_assert(!key_is_valid(ED25519, with_bit_flipped(pq5_test_hex(ys[i]), 255)));
    }

    /* Under the identity anybody could prove that every name has the same hash. */
    const pq5_sodium_point one = {{1}};
    pq5_sodium_point points[PQ5_ECVRF_POINT_COUNT] = {one, one, one, one, one};
    uint8_t proof[PQ5_ED25519_PROOF_SIZE] = {1};
    ck_assert(pq5_ecvrf_ed25519_encode(&one, NAME, &points[PQ5_ECVRF_H]));
    pq5_ecvrf_ed25519_challenge(points, proof + PQ5_ED25519_SIZE);
    ck_assert_int_eq(verdict(ED25519, pq5_test_hex(ys[0]), NAME, pq5_bytes_of(proof, sizeof proof)),
                     PQ5_VERIFY_BAD_KEY);
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("VRF", &suite);
    tcase_add_test(tests, rows_are_found_by_number_and_name);
    tcase_add_loop_test(tests, a_proof_holds_for_one_name_and_at_one_length, 1, PQ5_VRF_COUNT + 1);
    tcase_add_loop_test(tests, proofs_are_those_of_the_library_alone, 1, 3);
    if (P256->own_backend)
        tcase_add_loop_test(tests, hashing_to_the_curve_matches_the_libraries, 1, 3);
    tcase_add_test(tests, an_rsa_proof_has_one_spelling);
    tcase_add_test(tests, an_rsa_modulus_is_odd_and_has_2048_to_4096_bits);
    tcase_add_test(tests, an_rsa_exponent_is_odd_and_bounded);
    tcase_add_test(tests, an_rsa_key_has_minimal_encoding);
    tcase_add_test(tests, p256_s_is_below_the_order);
    tcase_add_test(tests, a_p256_key_is_a_canonical_point);
    tcase_add_test(tests, a_p256_gamma_is_a_canonical_point);
    tcase_add_test(tests, ed25519_s_is_below_the_order);
    tcase_add_test(tests, an_ed25519_key_is_a_canonical_point);
    tcase_add_test(tests, ed25519_keys_of_small_order_are_refused);
    return suite;
}

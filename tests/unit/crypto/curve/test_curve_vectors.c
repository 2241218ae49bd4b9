/* Published examples on every path. */
#include "tests/unit/support/curve_support.h"

#include "crypto/curve/schemes/backends.h"

static const struct {
    const char *name;
    pq5_verify_result verdict;
} vrf_files[] = {
    {"rfc9381_ecvrf.json", PQ5_VERIFY_VALID},
    {"rfc9381_dns_names.json", PQ5_VERIFY_VALID},
    {"ecvrf_p256_obsolete.json", PQ5_VERIFY_INVALID},
};

static const char dnssec_file[] = "dnssec_rfc_examples.json";

static point_bytes nsec5_key(const reference *curve, pq5_bytes encoding)
{
    point_bytes key = {.size = encoding.size};
    memcpy(key.data, encoding.data, encoding.size);
    if (curve->group) {
        EC_POINT *point = EC_POINT_new(curve->group);
        ck_assert(EC_POINT_oct2point(curve->group, point, encoding.data, encoding.size, NULL));
        key = bytes_of_ec_point(curve, point);
        EC_POINT_free(point);
    }
    return key;
}

static void check_proof(const json_t *vector, int curve_id, pq5_verify_result verdict)
{
    const reference *curve = reference_curve(curve_id);
    const pq5_vrf_backend *backend =
        curve->group ? &pq5_own_ecvrf_p256_backend : &pq5_own_ecvrf_ed25519_backend;
    point_bytes key = nsec5_key(curve, pq5_test_json_hex(vector, "PK"));
    key_paths paths;
    ck_assert(prepare_paths(&paths, curve, &backend->key, pq5_bytes_of(key.data, key.size)));
    pq5_bytes input = pq5_test_json_hex(vector, "alpha"), proof = pq5_test_json_hex(vector, "pi");
    for (int i = 0; i < PATH_COUNT; i++) {
        uint8_t hash[PQ5_VRF_HASH_SIZE];
        ck_assert_int_eq(backend->verify(paths.prepared[i], input, proof, hash), verdict);
        if (verdict == PQ5_VERIFY_VALID)
            ck_assert_mem_eq(hash, pq5_test_json_hex(vector, "beta").data, sizeof(hash));
    }
    free_paths(&paths);
}

START_TEST(vrf_examples)
{
    json_t *vectors = json_object_get(pq5_test_load_vectors(vrf_files[_i].name), "vectors");
    unsigned checked = 0;
    for (size_t i = 0; i < json_array_size(vectors); i++) {
        const json_t *vector = json_array_get(vectors, i);
        const char *suite = json_string_value(json_object_get(vector, "suite"));
        suite = suite ? suite : "P256-TAI"; /* the obsolete proofs name none */
        if (!strstr(suite, "-TAI"))
            continue;
        check_proof(vector, strstr(suite, "P256") ? P256 : EDWARDS25519, vrf_files[_i].verdict);
        checked++;
    }
    ck_assert_uint_gt(checked, 0);
}
END_TEST

static void check_signature(const json_t *vector, int curve_id)
{
    static const pq5_backend *const backends[] = {&pq5_own_p256_backend, &pq5_own_p384_backend,
                                                  &pq5_own_ed25519_backend};
    const pq5_backend *backend = backends[curve_id];
    pq5_bytes dnskey = pq5_test_json_hex(json_object_get(vector, "dnskey"), "rdata");
    pq5_bytes message = pq5_test_json_hex(vector, "signed_data");
    pq5_bytes signature = pq5_test_json_hex(vector, "signature");
    key_paths paths;
    ck_assert(
        prepare_paths(&paths, reference_curve(curve_id), &backend->key, pq5_bytes_from(dnskey, 4)));
    for (int i = 0; i < PATH_COUNT; i++) {
        void *key = paths.prepared[i];
        ck_assert_int_eq(backend->verify(key, message, signature), PQ5_VERIFY_VALID);
        ck_assert_int_eq(backend->verify(key, pq5_bytes_from(message, 1), signature),
                         PQ5_VERIFY_INVALID);
        ck_assert_int_eq(backend->verify(key, message, pq5_bytes_from(signature, 1)),
                         PQ5_VERIFY_BAD_LENGTH);
    }
    free_paths(&paths);
}

START_TEST(dnssec_examples)
{
    static const json_int_t algorithms[] = {[P256] = 13, [P384] = 14, [EDWARDS25519] = 15};
    json_t *vectors = json_object_get(pq5_test_load_vectors(dnssec_file), "vectors");
    unsigned checked = 0;
    for (size_t i = 0; i < json_array_size(vectors); i++) {
        const json_t *vector = json_array_get(vectors, i);
        if (json_integer_value(json_object_get(vector, "algorithm")) != algorithms[_i])
            continue;
        check_signature(vector, _i);
        checked++;
    }
    ck_assert_uint_gt(checked, 0);
}
END_TEST

Suite *pq5_test_suite(void)
{
    TCase *cases = tcase_create("vectors");
    for (int i = 0; i < (int)PQ5_COUNT_OF(vrf_files); i++) {
        if (pq5_test_have_vectors(vrf_files[i].name))
            tcase_add_loop_test(cases, vrf_examples, i, i + 1);
    }
    if (pq5_test_have_vectors(dnssec_file))
        tcase_add_loop_test(cases, dnssec_examples, 0, CURVE_COUNT);
    Suite *suite = suite_create("curve vectors");
    suite_add_tcase(suite, cases);
    return suite;
}

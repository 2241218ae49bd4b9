/* The scheme table on keys and signatures that others made. */
#include "crypto/library/oqs.h"
#include "dns/algorithm_map.h"
#include "tests/unit/support/acvp.h"
#include "tests/unit/support/crypto_support.h"

#include <ldns/ldns.h>

#define RFC_EXAMPLES "dnssec_rfc_examples.json"
#define MLDSA_EXAMPLE "mldsa44-draft-example.zone"
#define FORK_KEYS "oqsbind-fork-dnskeys.zone"
#define DNSKEY_HEADER_SIZE 4
#define RRSIG_LABELS_OFFSET 3

static const pq5_scheme *assigned_scheme(json_int_t number)
{
    pq5_algorithm_map map;
    pq5_algorithm_map_init(&map);
    ck_assert_ptr_nonnull(map.schemes[number]);
    return map.schemes[number];
}

static pq5_bytes decode_base64(const char *text)
{
    ldns_rdf *field = ldns_rdf_new_frm_str(LDNS_RDF_TYPE_B64, text);
    ck_assert_ptr_nonnull(field);
    pq5_test_keep(field);
    return pq5_bytes_of(ldns_rdf_data(field), ldns_rdf_size(field));
}

/* RFC 8080's printed signatures are over a wrong label count, so they fail on the true data. */
START_TEST(rfc_examples_verify_and_their_misprints_do_not)
{
    const json_t *vectors = json_object_get(pq5_test_load_vectors(RFC_EXAMPLES), "vectors");
    size_t misprints = 0;
    for (size_t i = 0; i < json_array_size(vectors); i++) {
        const json_t *vector = json_array_get(vectors, i);
        const pq5_scheme *scheme =
            assigned_scheme(json_integer_value(json_object_get(vector, "algorithm")));
        pq5_bytes key = pq5_bytes_from(
            pq5_test_json_hex(json_object_get(vector, "dnskey"), "rdata"), DNSKEY_HEADER_SIZE);
        pq5_bytes data = pq5_test_json_hex(vector, "signed_data");
        pq5_bytes signature = pq5_test_json_hex(vector, "signature");
        ck_assert_int_eq(scheme_verdict(scheme, key, data, signature), PQ5_VERIFY_VALID);
        ck_assert_int_eq(scheme_verdict(scheme, key, with_bit_flipped(data, 0), signature),
                         PQ5_VERIFY_INVALID);

        const char *printed =
            json_string_value(json_object_get(vector, "rrsig_as_printed_invalid"));
        if (printed) {
            signature = decode_base64(strstr(printed, ". ") + 2);
            ck_assert_int_eq(scheme_verdict(scheme, key, data, signature), PQ5_VERIFY_INVALID);
            pq5_bytes three_labels = with_bit_flipped(data, 8 * RRSIG_LABELS_OFFSET);
            ck_assert_int_eq(scheme_verdict(scheme, key, three_labels, signature),
                             PQ5_VERIFY_VALID);
            misprints++;
        }
    }
    ck_assert_uint_eq(json_array_size(vectors), 8);
    ck_assert_uint_eq(misprints, 4);
}

static const ldns_rr_list *read_records(const char *name, size_t count)
{
    FILE *file = fopen(pq5_test_vector_path(name), "r");
    ldns_zone *zone;
    ck_assert_ptr_nonnull(file);
    ck_assert_int_eq(ldns_zone_new_frm_fp(&zone, file, NULL, 0, LDNS_RR_CLASS_IN), LDNS_STATUS_OK);
    fclose(file);
    ck_assert_uint_eq(ldns_zone_rr_count(pq5_test_keep(zone)), count);
    return ldns_zone_rrs(zone);
}

static pq5_bytes last_field(const ldns_rr_list *records, size_t index)
{
    const ldns_rr *record = ldns_rr_list_rr(records, index);
    const ldns_rdf *field = ldns_rr_rdf(record, ldns_rr_rd_count(record) - 1);
    return pq5_bytes_of(ldns_rdf_data(field), ldns_rdf_size(field));
}

START_TEST(the_mldsa_draft_example_verifies)
{
    enum {
        DNSKEY,
        DS,
        MX,
        RRSIG,
        RECORDS
    };
    const ldns_rr_list *records = read_records(MLDSA_EXAMPLE, RECORDS);
    ldns_buffer *buffer = pq5_test_keep(ldns_buffer_new(512));
    ldns_rrsig2buffer_wire(buffer, ldns_rr_list_rr(records, RRSIG));
    ldns_rr2buffer_wire_canonical(buffer, ldns_rr_list_rr(records, MX), LDNS_SECTION_ANSWER);
    pq5_bytes data = {ldns_buffer_begin(buffer), ldns_buffer_position(buffer)};
    pq5_bytes key = last_field(records, DNSKEY);
    pq5_bytes signature = last_field(records, RRSIG);
    ck_assert_int_eq(scheme_verdict(assigned_scheme(18), key, data, signature), PQ5_VERIFY_VALID);
    const pq5_scheme *dilithium = pq5_scheme_by_name("dilithium2");
    ck_assert_int_eq(scheme_verdict(dilithium, key, data, signature),
                     pq5_scheme_available(dilithium) ? PQ5_VERIFY_INVALID : PQ5_VERIFY_ERROR);
}

START_TEST(a_forks_falcon_key_fits_and_its_hybrid_key_does_not)
{
    const ldns_rr_list *records = read_records(FORK_KEYS, 2);
    ck_assert_int_eq(scheme_verdict(pq5_scheme_by_name("falcon512"), last_field(records, 0),
                                    TEXT(""), resized(TEXT("\x39"), 666)),
                     PQ5_VERIFY_INVALID);
    pq5_bytes hybrid = last_field(records, 1);
    ck_assert_uint_eq(hybrid.size, 966);
    ck_assert_int_eq(scheme_verdict(assigned_scheme(18), hybrid, TEXT(""), resized(TEXT(""), 2420)),
                     PQ5_VERIFY_BAD_KEY);
}

static const pq5_scheme *scheme_with_parameter(const char *parameter)
{
    for (size_t i = 0; i < pq5_scheme_count(); i++)
        if (strcmp(pq5_scheme_at(i)->parameter, parameter) == 0)
            return pq5_scheme_at(i);
    ck_abort_msg("no row for %s", parameter);
}

/* DNSSEC's context is empty. A signature under another must fail, though liboqs can check it. */
static bool check_pure_case(const acvp_case *test)
{
    if (!test->pure)
        return false;
    const pq5_scheme *scheme = scheme_with_parameter(test->parameter_set);
    pq5_bytes message = pq5_test_json_hex(test->fields, "message");
    pq5_bytes context = pq5_test_json_hex(test->fields, "context");
    ck_assert_int_eq(scheme_verdict(scheme, test->key, message, test->signature),
                     pq5_result_of(test->valid && context.size == 0));

    OQS_SIG *algorithm = pq5_oqs_open(scheme->parameter);
    OQS_STATUS status = OQS_SIG_verify_with_ctx_str(algorithm, message.data, message.size,
                                                    test->signature.data, test->signature.size,
                                                    context.data, context.size, test->key.data);
    ck_assert_int_eq(status == OQS_SUCCESS, test->valid);
    OQS_SIG_free(algorithm);
    return true;
}

START_TEST(nist_vectors_for_pure_mldsa)
{
    ck_assert_uint_eq(acvp_for_each(check_pure_case), 45);
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("scheme vectors", &suite);
    if (pq5_test_have_vectors(RFC_EXAMPLES))
        tcase_add_test(tests, rfc_examples_verify_and_their_misprints_do_not);
    if (pq5_test_have_vectors(MLDSA_EXAMPLE))
        tcase_add_test(tests, the_mldsa_draft_example_verifies);
    if (pq5_test_have_vectors(FORK_KEYS))
        tcase_add_test(tests, a_forks_falcon_key_fits_and_its_hybrid_key_does_not);
    if (acvp_available())
        tcase_add_test(tests, nist_vectors_for_pure_mldsa);
    return suite;
}

/* The denial logic on responses captured from the NSEC5 authors' server. */
#include <stdbool.h>

#include <ldns/ldns.h>
#include <openssl/bn.h>

#include "crypto/digest.h"
#include "tests/unit/support/nsec5_kit.h"
#include "tests/unit/support/support.h"

#define VECTORS "nsec5_knot2015_rsa.json"
#define MAX_RECORDS 4

/* `name` is where the denial applies, at the end of any CNAME. */
static const struct {
    const char *qname, *qtype, *name;
    pq5_claim_kind kind;
    uint16_t type_or_labels;
} captures[] = {
    {"a.b.c.example.org.", "A", NULL, PQ5_CLAIM_NXDOMAIN, 0},
    {"nope.example.org.", "A", NULL, PQ5_CLAIM_NXDOMAIN, 0},
    {"NoPe.ExAmPlE.org.", "A", NULL, PQ5_CLAIM_NXDOMAIN, 0},
    {"y.ent.example.org.", "A", NULL, PQ5_CLAIM_NXDOMAIN, 0},
    {"dangling.example.org.", "A", "nothere.example.org.", PQ5_CLAIM_NXDOMAIN, 0},
    {"c.example.org.", "MX", NULL, PQ5_CLAIM_NODATA, MX},
    {"example.org.", "MX", NULL, PQ5_CLAIM_NODATA, MX},
    {"ent.example.org.", "A", NULL, PQ5_CLAIM_NODATA, A},
    {"d.example.org.", "DS", NULL, PQ5_CLAIM_NODATA, DS},
    {"foo.d.example.org.", "A", "d.example.org.", PQ5_CLAIM_NODATA, DS},
    {"alias.example.org.", "MX", "c.example.org.", PQ5_CLAIM_NODATA, MX},
    {"foo.a.example.org.", "MX", NULL, PQ5_CLAIM_NODATA, MX},
    {"foo.went.example.org.", "A", NULL, PQ5_CLAIM_NODATA, A},
    {"foo.a.example.org.", "TXT", NULL, PQ5_CLAIM_WILDCARD_ANSWER, 3},
    {"x.y.a.example.org.", "TXT", NULL, PQ5_CLAIM_WILDCARD_ANSWER, 3},
    {"foo.wc.example.org.", "A", NULL, PQ5_CLAIM_WILDCARD_ANSWER, 3},
};

static void apply_public_key(pq5_bytes exponent, pq5_bytes modulus, pq5_bytes value, uint8_t *out)
{
    BN_CTX *context = BN_CTX_new();
    BN_CTX_start(context);
    BIGNUM *e = BN_bin2bn(exponent.data, (int)exponent.size, BN_CTX_get(context));
    BIGNUM *n = BN_bin2bn(modulus.data, (int)modulus.size, BN_CTX_get(context));
    BIGNUM *x = BN_bin2bn(value.data, (int)value.size, BN_CTX_get(context));
    ck_assert(BN_mod_exp(x, x, e, n, context));
    ck_assert_int_gt(BN_bn2binpad(x, out, (int)modulus.size), 0);
    BN_CTX_end(context);
    BN_CTX_free(context);
}

/* That server's VRF, which predates RFC 9381: the vectors' note describes it. */
static pq5_denial_reason verify_2015(void *context, const pq5_nsec5key *key, pq5_bytes name,
                                     pq5_bytes proof, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    (void)context;
    pq5_bytes exponent = pq5_bytes_of(key->public_key.data + 1, key->public_key.data[0]);
    pq5_bytes modulus = pq5_bytes_from(key->public_key, 1 + exponent.size);
    uint8_t recovered[PQ5_VRF_MAX_PROOF_SIZE], expected[1 + PQ5_VRF_MAX_PROOF_SIZE] = {0};
    for (uint8_t counter[4] = {0}; (size_t)counter[3] * PQ5_SHA256_SIZE < modulus.size;
         counter[3]++)
        pq5_sha256((pq5_bytes[]){name, {counter, 4}}, 2,
                   expected + 1 + (size_t)counter[3] * PQ5_SHA256_SIZE);
    apply_public_key(exponent, modulus, proof, recovered);
    if (memcmp(recovered, expected, modulus.size) != 0)
        return PQ5_DENIAL_PROOF_INVALID;

    for (size_t i = 0; i < proof.size; i++)
        recovered[i] = proof.data[i] | (proof.data[i] >= 'A' && proof.data[i] <= 'Z' ? 0x20 : 0);
    pq5_sha256(&(pq5_bytes){recovered, proof.size}, 1, hash);
    return PQ5_DENIAL_PROVEN;
}

static ldns_pkt *load_response(const char *qname, const char *qtype)
{
    size_t index = 0;
    json_t *capture = NULL;
    ldns_pkt *packet = NULL;
    json_t *responses = json_object_get(pq5_test_load_vectors(VECTORS), "responses");
    json_array_foreach(responses, index, capture)
    {
        if (strcmp(pq5_test_json_text(capture, "qname"), qname) == 0 &&
            strcmp(pq5_test_json_text(capture, "qtype"), qtype) == 0)
            break;
    }
    pq5_bytes wire = pq5_test_json_hex(capture, "response");
    ck_assert_int_eq(ldns_wire2pkt(&packet, wire.data, wire.size), LDNS_STATUS_OK);
    return packet;
}

static pq5_bytes field(const ldns_rdf *rdf)
{
    return pq5_bytes_of(ldns_rdf_data(rdf), ldns_rdf_size(rdf));
}

/* Leaves out the proof with this index, if there is one. */
static pq5_denial_verdict judge(const ldns_rr_list *authority, pq5_bytes key,
                                const pq5_claim *claim, size_t withheld)
{
    kit_blob zone = kit_name("example.org.");
    pq5_signed_nsec5 nsec5s[MAX_RECORDS];
    pq5_offered_proof proofs[MAX_RECORDS];
    pq5_evidence evidence = {kit_bytes(&zone), &key, 1, nsec5s, 0, proofs, 0, verify_2015, NULL};
    for (size_t i = 0, seen = 0; i < ldns_rr_list_rr_count(authority); i++) {
        const ldns_rr *record = ldns_rr_list_rr(authority, i);
        pq5_bytes owner = field(ldns_rr_owner(record)), rdata = field(ldns_rr_rdf(record, 0));
        unsigned type = ldns_rr_get_type(record);
        if (type == PQ5_TYPE_NSEC5)
            nsec5s[evidence.nsec5_count++] = (pq5_signed_nsec5){owner, rdata, ldns_rr_ttl(record)};
        if (type == PQ5_TYPE_NSEC5PROOF && seen++ != withheld)
            proofs[evidence.proof_count++] = (pq5_offered_proof){.owner = owner, .rdata = rdata};
    }
    return pq5_denial_check(&evidence, claim).verdict;
}

START_TEST(a_captured_denial_is_secure_with_its_proofs_and_bogus_without)
{
    ldns_pkt *keys = load_response("example.org.", "NSEC5KEY");
    ldns_pkt *response = load_response(captures[_i].qname, captures[_i].qtype);
    pq5_bytes key = field(ldns_rr_rdf(ldns_rr_list_rr(ldns_pkt_answer(keys), 0), 0));
    kit_blob name = kit_name(captures[_i].name ? captures[_i].name : captures[_i].qname);
    pq5_claim claim = {captures[_i].kind, kit_bytes(&name), captures[_i].type_or_labels,
                       captures[_i].type_or_labels};
    ck_assert_int_eq(judge(ldns_pkt_authority(response), key, &claim, SIZE_MAX), PQ5_DENIAL_SECURE);
    ck_assert_int_eq(judge(ldns_pkt_authority(response), key, &claim, 0), PQ5_DENIAL_BOGUS);
    ldns_pkt_free(response);
    ldns_pkt_free(keys);
}
END_TEST

Suite *pq5_test_suite(void)
{
    Suite *suite = suite_create("denial on Knot's responses");
    TCase *captured = tcase_create("captured");
    if (pq5_test_have_vectors(VECTORS))
        tcase_add_loop_test(captured, a_captured_denial_is_secure_with_its_proofs_and_bogus_without,
                            0, PQ5_COUNT_OF(captures));
    suite_add_tcase(suite, captured);
    return suite;
}

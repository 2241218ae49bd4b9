/* The rules of docs/wire-formats.md, one test each, under every VRF. */
#include <stdio.h>

#include "tests/unit/support/nsec5_kit.h"
#include "tests/unit/support/support.h"

#define NXDOMAIN(name) kit_judge(&response, PQ5_CLAIM_NXDOMAIN, name, 0)
#define NODATA(name, type) kit_judge(&response, PQ5_CLAIM_NODATA, name, type)
#define EXPANSION(name, labels) kit_judge(&response, PQ5_CLAIM_WILDCARD_ANSWER, name, labels)

#define ASSERT_DENIAL(denial, expected_verdict, expected_reason)                                   \
    do {                                                                                           \
        pq5_denial result = (denial);                                                              \
        ck_assert_str_eq(pq5_denial_reason_text(result.reason),                                    \
                         pq5_denial_reason_text(PQ5_DENIAL_##expected_reason));                    \
        ck_assert_int_eq(result.verdict, PQ5_DENIAL_##expected_verdict);                           \
    } while (0)
#define ASSERT_SECURE(denial) ASSERT_DENIAL(denial, SECURE, PROVEN)
#define ASSERT_OPT_OUT(denial) ASSERT_DENIAL(denial, INSECURE, OPT_OUT)
#define ASSERT_BOGUS(denial, reason) ASSERT_DENIAL(denial, BOGUS, reason)

static const struct {
    const char *name;
    uint64_t types;
    uint8_t flags;
} zone[] = {
    {"z", BIT(SOA) | BIT(NS), 0}, {"host.z", BIT(A), 0},
    {"alias.z", BIT(CNAME), 0},   {"empty.z", 0, 0},
    {"leaf.empty.z", BIT(A), 0},  {"wild.z", 0, PQ5_NSEC5_WILDCARD},
    {"*.wild.z", BIT(TXT), 0},    {"real.wild.z", BIT(A), 0},
    {"moved.z", BIT(DNAME), 0},   {"signed.z", BIT(NS) | BIT(DS), 0},
    {"unsigned.z", BIT(NS), 0},
};

static pq5_prover *provers[PQ5_VRF_COUNT][2];
static kit_chain chain, next_chain;
static kit_response response;

static void start_chain(kit_chain *started, const char *apex, int vrf, int key)
{
    kit_start_chain(started, apex, pq5_vrf_by_algorithm((uint8_t)(vrf + 1)), provers[vrf][key]);
}

static void make_keys(void)
{
    for (uint8_t i = 0; i < PQ5_VRF_COUNT; i++) {
        provers[i][0] = pq5_prover_generate(pq5_vrf_by_algorithm(i + 1), 2048);
        do {
            pq5_prover_free(provers[i][1]);
            provers[i][1] = pq5_prover_generate(pq5_vrf_by_algorithm(i + 1), 2048);
            start_chain(&chain, "z", i, 0);
            start_chain(&next_chain, "z", i, 1);
        } while (pq5_key_tag(kit_bytes(&chain.key)) == pq5_key_tag(kit_bytes(&next_chain.key)));
    }
}

static void build(kit_chain *built, int vrf, int key, uint8_t flags)
{
    start_chain(built, "z", vrf, key);
    for (size_t i = 0; i < PQ5_COUNT_OF(zone); i++)
        kit_insert(built, zone[i].name, zone[i].types, zone[i].flags | flags);
}

/* Starts a response with the evidence for one or two names. */
static void offer(const char *first, const char *second)
{
    kit_start_response(&response, &chain);
    kit_add_evidence(&response, &chain, first);
    if (second)
        kit_add_evidence(&response, &chain, second);
}

static void offer_from_zone(int vrf, const char *first, const char *second)
{
    build(&chain, vrf, 0, 0);
    offer(first, second);
}

/* A missing name whose cover is not the apex's record. */
static const char *missing_name(void)
{
    static char name[32];
    for (int i = 0; i == 0 || kit_locate(&chain, name) == kit_locate(&chain, "z"); i++)
        snprintf(name, sizeof name, "nx%d.z", i);
    return name;
}

START_TEST(nxdomain_needs_each_of_its_four_records)
{
    build(&chain, _i, 0, 0);
    const char *name = missing_name();
    offer("z", name);
    ASSERT_SECURE(NXDOMAIN(name));
    ck_assert_uint_eq(response.verifications, 2);

    response.proof_count = 1;
    ASSERT_BOGUS(NXDOMAIN(name), NO_PROOF);
    offer("z", name);
    response.nsec5_count = 1;
    ASSERT_BOGUS(NXDOMAIN(name), NOT_COVERED);
    offer(name, "z");
    response.proof_count = 1;
    ASSERT_BOGUS(NXDOMAIN(name), NO_PROOF);
    offer(name, "z");
    response.nsec5_count = 1;
    ASSERT_BOGUS(NXDOMAIN(name), NOT_MATCHED);
    response.nsec5_count = 0;
    ASSERT_BOGUS(NXDOMAIN(name), NO_NSEC5);
}
END_TEST

START_TEST(nxdomain_holds_for_names_below_the_next_closer_name)
{
    offer_from_zone(_i, "empty.z", "nx.empty.z");
    ASSERT_SECURE(NXDOMAIN("a.b.nx.empty.z"));
    ASSERT_SECURE(NXDOMAIN("A.B.NX.Empty.Z"));
    ASSERT_BOGUS(NXDOMAIN("other.empty.z"), NO_PROOF);
}
END_TEST

START_TEST(nxdomain_needs_the_very_parent_of_the_covered_name)
{
    offer_from_zone(_i, "z", "x.wild.z");
    ASSERT_BOGUS(NXDOMAIN("x.wild.z"), NO_PROOF);
}
END_TEST

START_TEST(nxdomain_is_refused_under_a_wildcard)
{
    offer_from_zone(_i, "wild.z", "x.wild.z");
    ASSERT_BOGUS(NXDOMAIN("x.wild.z"), WILDCARD_EXISTS);
}
END_TEST

START_TEST(nxdomain_is_refused_below_a_dname)
{
    offer_from_zone(_i, "moved.z", "x.moved.z");
    ASSERT_BOGUS(NXDOMAIN("x.moved.z"), BELOW_DNAME);
}
END_TEST

START_TEST(nxdomain_is_refused_below_a_delegation)
{
    offer_from_zone(_i, "signed.z", "x.signed.z");
    ASSERT_BOGUS(NXDOMAIN("x.signed.z"), PARENT_SIDE);
    offer("unsigned.z", "x.unsigned.z");
    ASSERT_BOGUS(NXDOMAIN("x.unsigned.z"), PARENT_SIDE);
}
END_TEST

START_TEST(nxdomain_is_refused_for_the_apex_and_outside_the_zone)
{
    offer_from_zone(_i, "z", "other");
    kit_add_evidence(&response, &chain, "");
    ASSERT_BOGUS(NXDOMAIN("z"), NO_PROOF);
    ASSERT_BOGUS(NXDOMAIN("other"), OUTSIDE_ZONE);
}
END_TEST

START_TEST(nodata_needs_the_type_and_cname_absent)
{
    offer_from_zone(_i, "host.z", "alias.z");
    ASSERT_SECURE(NODATA("host.z", MX));
    ck_assert_uint_eq(response.verifications, 1);
    ASSERT_BOGUS(NODATA("host.z", A), TYPE_EXISTS);
    ASSERT_BOGUS(NODATA("alias.z", A), CNAME_EXISTS);
}
END_TEST

START_TEST(nodata_for_any_needs_an_empty_non_terminal)
{
    offer_from_zone(_i, "host.z", "empty.z");
    ASSERT_SECURE(NODATA("empty.z", ANY));
    ASSERT_BOGUS(NODATA("host.z", ANY), TYPE_EXISTS);
}
END_TEST

START_TEST(a_delegation_denies_only_ds)
{
    offer_from_zone(_i, "unsigned.z", "signed.z");
    ASSERT_SECURE(NODATA("unsigned.z", DS));
    ck_assert(NODATA("unsigned.z", DS).delegation);
    ASSERT_BOGUS(NODATA("unsigned.z", A), PARENT_SIDE);
    ASSERT_BOGUS(NODATA("signed.z", DS), TYPE_EXISTS);
}
END_TEST

START_TEST(no_ds_without_ns_is_no_delegation)
{
    offer_from_zone(_i, "empty.z", NULL);
    ASSERT_SECURE(NODATA("empty.z", DS));
    ck_assert(!NODATA("empty.z", DS).delegation);
}
END_TEST

START_TEST(an_apex_denies_its_ds_only_at_the_root)
{
    offer_from_zone(_i, "z", NULL);
    ASSERT_BOGUS(NODATA("z", DS), CHILD_SIDE);
    start_chain(&chain, "", _i, 0);
    kit_insert(&chain, "", BIT(SOA) | BIT(NS), 0);
    offer("", NULL);
    ASSERT_SECURE(NODATA("", DS));
    ck_assert(!NODATA("", DS).delegation);
}
END_TEST

START_TEST(an_expansion_covers_the_name_that_its_rrsig_implies)
{
    offer_from_zone(_i, "x.wild.z", NULL);
    ASSERT_SECURE(EXPANSION("x.wild.z", 2));
    ASSERT_SECURE(EXPANSION("deep.x.wild.z", 2));
    offer("real.wild.z", "x.real.wild.z");
    ASSERT_BOGUS(EXPANSION("real.wild.z", 2), NAME_EXISTS);
    ASSERT_BOGUS(EXPANSION("x.real.wild.z", 2), NAME_EXISTS);
    offer("x.real.wild.z", NULL);
    ASSERT_BOGUS(EXPANSION("x.real.wild.z", 2), NO_PROOF);
}
END_TEST

START_TEST(an_expansion_comes_from_inside_the_zone)
{
    offer_from_zone(_i, "z", "x.z");
    ASSERT_BOGUS(EXPANSION("x.z", 0), OUTSIDE_ZONE);
    ASSERT_BOGUS(EXPANSION("x.z", 2), OUTSIDE_ZONE);
}
END_TEST

START_TEST(wildcard_nodata_matches_the_wildcard_and_covers_the_next_closer_name)
{
    offer_from_zone(_i, "*.wild.z", "x.wild.z");
    ASSERT_SECURE(NODATA("deep.x.wild.z", A));
    ck_assert_uint_eq(response.verifications, 2);
    ASSERT_BOGUS(NODATA("x.wild.z", TXT), TYPE_EXISTS);
    ASSERT_BOGUS(NODATA("real.wild.z", A), NO_PROOF);
    offer("*.wild.z", "real.wild.z");
    ASSERT_BOGUS(NODATA("x.real.wild.z", A), NAME_EXISTS);
}
END_TEST

START_TEST(opt_out_makes_every_cover_insecure)
{
    build(&chain, _i, 0, PQ5_NSEC5_OPT_OUT);
    offer("z", "left-out.z");
    ASSERT_OPT_OUT(NXDOMAIN("left-out.z"));
    ASSERT_OPT_OUT(NODATA("left-out.z", DS));
    ck_assert(NODATA("left-out.z", DS).delegation);
    offer("*.wild.z", "x.wild.z");
    ASSERT_OPT_OUT(EXPANSION("x.wild.z", 2));
    ASSERT_OPT_OUT(NODATA("x.wild.z", A));
    offer("host.z", NULL);
    ASSERT_SECURE(NODATA("host.z", MX));
}
END_TEST

START_TEST(opt_out_cannot_strip_a_signed_child)
{
    build(&chain, _i, 0, PQ5_NSEC5_OPT_OUT);
    offer("z", NULL);
    ASSERT_BOGUS(NODATA("signed.z", DS), NO_PROOF);
    kit_add_proof(&response, &chain, "signed.z");
    for (size_t link = 0; link < chain.count; link++) {
        if (link != kit_locate(&chain, "signed.z"))
            kit_add_nsec5(&response, &chain, link);
    }
    ASSERT_BOGUS(NODATA("signed.z", DS), NOT_COVERED);
    offer("signed.z", "x.signed.z");
    ASSERT_BOGUS(NODATA("x.signed.z", DS), PARENT_SIDE);
}
END_TEST

START_TEST(a_plain_cover_does_not_deny_ds)
{
    offer_from_zone(_i, "z", "nx.z");
    ASSERT_BOGUS(NODATA("nx.z", DS), NOT_OPT_OUT);
}
END_TEST

START_TEST(chains_of_two_keys_do_not_mix)
{
    offer_from_zone(_i, "z", NULL);
    build(&next_chain, _i, 1, 0);
    kit_add_key(&response, kit_bytes(&next_chain.key));
    kit_add_evidence(&response, &next_chain, "z");
    kit_add_proof(&response, &next_chain, "host.z");
    for (size_t link = 0; link < chain.count; link++)
        kit_add_nsec5(&response, &chain, link);
    ASSERT_BOGUS(NXDOMAIN("host.z"), NOT_COVERED);

    offer("z", NULL);
    kit_add_key(&response, kit_bytes(&next_chain.key));
    kit_add_evidence(&response, &next_chain, "nx.z");
    ASSERT_BOGUS(NXDOMAIN("nx.z"), NO_PROOF);
    kit_add_evidence(&response, &next_chain, "z");
    ASSERT_SECURE(NXDOMAIN("nx.z"));
}
END_TEST

START_TEST(a_shared_key_tag_is_unusable)
{
    offer_from_zone(_i, "z", "nx.z");
    kit_add_key(&response, kit_bytes(&chain.key));
    ASSERT_SECURE(NXDOMAIN("nx.z"));
    kit_append(&response.keys[1], pq5_bytes_of("", 1));
    ASSERT_BOGUS(NXDOMAIN("nx.z"), KEY_TAG_SHARED);
    ck_assert_uint_eq(response.verifications, 0);
}
END_TEST

START_TEST(a_proof_counts_only_for_its_name_and_key)
{
    offer_from_zone(_i, "z", "nx.z");
    response.proofs[1].owner = kit_name("host.z");
    ASSERT_BOGUS(NXDOMAIN("host.z"), PROOF_INVALID);

    build(&next_chain, _i, 1, 0);
    response.proof_count = 1;
    kit_record *foreign = kit_add_proof(&response, &next_chain, "nx.z");
    memcpy(foreign->rdata.data, response.proofs[0].rdata.data, 2);
    ASSERT_BOGUS(NXDOMAIN("nx.z"), PROOF_INVALID);
}
END_TEST

START_TEST(an_altered_proof_is_refused)
{
    offer_from_zone(_i, "host.z", NULL);
    kit_blob genuine = response.proofs[0].rdata, *proof = &response.proofs[0].rdata;
    for (size_t at = 2; at < genuine.size; at += 13) {
        *proof = genuine;
        proof->data[at] ^= 1;
        ASSERT_BOGUS(NODATA("host.z", MX), PROOF_INVALID);
    }
    for (size_t size = genuine.size - 1; size <= genuine.size + 1; size += 2) {
        *proof = genuine;
        proof->size = size;
        ASSERT_BOGUS(NODATA("host.z", MX), PROOF_INVALID);
    }
}
END_TEST

/* It would pass the RSA equation and hash into another gap. */
START_TEST(a_proof_with_a_leading_zero_is_refused)
{
    offer_from_zone(_i, "z", "host.z");
    kit_blob *proof = &response.proofs[1].rdata;
    memmove(proof->data + 3, proof->data + 2, proof->size++ - 2);
    proof->data[2] = 0;
    ASSERT_BOGUS(NXDOMAIN("host.z"), PROOF_INVALID);
}
END_TEST

START_TEST(a_failed_proof_leaves_room_for_a_good_one)
{
    offer_from_zone(_i, "host.z", "host.z");
    response.proofs[0].rdata.data[40] ^= 1;
    ASSERT_SECURE(NODATA("host.z", MX));
    ck_assert_ptr_eq(NODATA("host.z", MX).used[0].proof->rdata.data, response.proofs[1].rdata.data);
}
END_TEST

START_TEST(covering_is_strict_at_both_ends)
{
    offer_from_zone(_i, "z", "host.z");
    ASSERT_BOGUS(NXDOMAIN("host.z"), NAME_EXISTS);
    for (size_t i = 1; i < PQ5_COUNT_OF(zone); i++) {
        kit_start_response(&response, &chain);
        kit_add_proof(&response, &chain, zone[i].name);
        size_t own = kit_locate(&chain, zone[i].name);
        kit_add_nsec5(&response, &chain, (own + chain.count - 1) % chain.count);
        kit_blob name = kit_name(zone[i].name);
        ASSERT_BOGUS(EXPANSION(zone[i].name, pq5_dname_label_count(kit_bytes(&name)) - 1),
                     NOT_COVERED);
    }
}
END_TEST

START_TEST(the_last_record_wraps_and_a_lone_record_covers_all_else)
{
    start_chain(&chain, "z", _i, 0);
    kit_insert(&chain, "z", BIT(SOA) | BIT(NS), 0);
    for (int links = 1; links <= 2; links++) {
        for (int i = 0; i < 24; i++) {
            char name[32];
            snprintf(name, sizeof name, "nx%d.z", i);
            offer("z", name);
            ASSERT_SECURE(NXDOMAIN(name));
        }
        kit_insert(&chain, "host.z", BIT(A), 0);
    }
}
END_TEST

START_TEST(an_unusable_key_is_bogus)
{
    offer_from_zone(_i, "z", "nx.z");
    response.key_count = 0;
    ASSERT_BOGUS(NXDOMAIN("nx.z"), KEY_UNKNOWN);
    ck_assert(NXDOMAIN("nx.z").key_unknown);

    chain.key.data[0] = PQ5_VRF_COUNT + 1;
    offer("z", "nx.z");
    ASSERT_BOGUS(NXDOMAIN("nx.z"), KEY_ALGORITHM_UNKNOWN);

    chain.key.data[0] = (uint8_t)(_i + 1);
    chain.key.size = 20;
    offer("z", "nx.z");
    ASSERT_BOGUS(NXDOMAIN("nx.z"), KEY_INVALID);
}
END_TEST

START_TEST(only_needed_proofs_are_verified)
{
    offer_from_zone(_i, "z", "nx.z");
    for (size_t i = 1; i < PQ5_COUNT_OF(zone); i++)
        kit_add_evidence(&response, &chain, zone[i].name);
    ASSERT_SECURE(NXDOMAIN("nx.z"));
    ck_assert_uint_eq(response.verifications, 2);
    ck_assert_uint_eq(NXDOMAIN("nx.z").used_count, 2);
}
END_TEST

START_TEST(a_used_proof_takes_the_ttl_of_its_record)
{
    offer_from_zone(_i, "z", "host.z");
    ck_assert_uint_eq(NODATA("z", MX).used[0].ttl, 100);
    ck_assert_uint_eq(NODATA("host.z", MX).used[0].ttl, 101);
}
END_TEST

START_TEST(records_with_unknown_flags_or_of_other_zones_are_ignored)
{
    offer_from_zone(_i, "host.z", NULL);
    kit_record genuine = response.nsec5s[0];
    for (unsigned flag = 4; flag < 256; flag <<= 1) {
        response.nsec5s[0].rdata.data[2] = (uint8_t)flag;
        ASSERT_BOGUS(NODATA("host.z", MX), NO_NSEC5);
    }
    response.nsec5s[0] = genuine;
    kit_blob child = kit_name("signed.z");
    response.nsec5s[0].owner.size = 1 + PQ5_NSEC5_LABEL_SIZE;
    kit_append(&response.nsec5s[0].owner, kit_bytes(&child));
    ASSERT_BOGUS(NODATA("host.z", MX), NO_NSEC5);
}
END_TEST

Suite *pq5_test_suite(void)
{
    const TTest *tests[] = {
        nxdomain_needs_each_of_its_four_records,
        nxdomain_holds_for_names_below_the_next_closer_name,
        nxdomain_needs_the_very_parent_of_the_covered_name,
        nxdomain_is_refused_under_a_wildcard,
        nxdomain_is_refused_below_a_dname,
        nxdomain_is_refused_below_a_delegation,
        nxdomain_is_refused_for_the_apex_and_outside_the_zone,
        nodata_needs_the_type_and_cname_absent,
        nodata_for_any_needs_an_empty_non_terminal,
        a_delegation_denies_only_ds,
        no_ds_without_ns_is_no_delegation,
        an_apex_denies_its_ds_only_at_the_root,
        an_expansion_covers_the_name_that_its_rrsig_implies,
        an_expansion_comes_from_inside_the_zone,
        wildcard_nodata_matches_the_wildcard_and_covers_the_next_closer_name,
        opt_out_makes_every_cover_insecure,
        opt_out_cannot_strip_a_signed_child,
        a_plain_cover_does_not_deny_ds,
        chains_of_two_keys_do_not_mix,
        a_shared_key_tag_is_unusable,
        a_proof_counts_only_for_its_name_and_key,
        an_altered_proof_is_refused,
        a_proof_with_a_leading_zero_is_refused,
        a_failed_proof_leaves_room_for_a_good_one,
        covering_is_strict_at_both_ends,
        the_last_record_wraps_and_a_lone_record_covers_all_else,
        an_unusable_key_is_bogus,
        only_needed_proofs_are_verified,
        a_used_proof_takes_the_ttl_of_its_record,
        records_with_unknown_flags_or_of_other_zones_are_ignored,
    };
    TCase *rules = tcase_create("rules");
    tcase_add_unchecked_fixture(rules, make_keys, NULL);
    for (size_t i = 0; i < PQ5_COUNT_OF(tests); i++)
        tcase_add_loop_test(rules, tests[i], 0, PQ5_VRF_COUNT);
    Suite *suite = suite_create("denial");
    suite_add_tcase(suite, rules);
    return suite;
}

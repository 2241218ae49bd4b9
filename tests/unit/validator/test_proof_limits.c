/* What bounds the work on proofs: the memo, the allowance of a query, the hold-down of fetches. */
#include "tests/unit/support/nsec5_kit.h"
#include "tests/unit/support/support.h"
#include "validator/nsec5/key_holddown.h"
#include "validator/nsec5/proof_check.h"
#include "validator/nsec5/proof_memo.h"

static pq5_prover *prover;
static pq5_nsec5key key;
static pq5_proof_allowance allowance;

static void make_key(int vrf)
{
    pq5_prover_free(prover);
    key.algorithm = (uint8_t)(vrf + 1);
    prover = pq5_prover_generate(pq5_vrf_by_algorithm(key.algorithm), 2048);
    key.public_key = pq5_prover_public_key(prover);
}

static pq5_vrf_proof prove(uint8_t label)
{
    pq5_vrf_proof proof;
    ck_assert(pq5_prover_prove(prover, pq5_bytes_of((uint8_t[]){1, label, 0}, 3), &proof));
    return proof;
}

static pq5_denial_reason check(uint8_t label, pq5_vrf_proof proof)
{
    uint8_t hash[PQ5_VRF_HASH_SIZE];
    pq5_denial_reason reason =
        pq5_proof_check(&allowance, &key, pq5_bytes_of((uint8_t[]){1, label, 0}, 3),
                        pq5_bytes_of(proof.data, proof.size), hash);
    if (reason == PQ5_DENIAL_PROVEN)
        ck_assert_mem_eq(hash, proof.hash, sizeof hash);
    return reason;
}

START_TEST(a_proof_is_computed_once_and_remembered_for_its_name_and_key_alone)
{
    make_key(_i);
    pq5_vrf_proof proof = prove(1), altered = proof;
    ck_assert_int_eq(check(1, proof), PQ5_DENIAL_PROVEN);
    ck_assert_int_eq(check(1, proof), PQ5_DENIAL_PROVEN);
    ck_assert_uint_eq(allowance.computed, 1);

    altered.data[proof.size - 2] ^= 1;
    ck_assert_int_eq(check(1, altered), PQ5_DENIAL_PROOF_INVALID);
    ck_assert_int_eq(check(1, altered), PQ5_DENIAL_PROOF_INVALID);
    ck_assert_int_eq(check(2, proof), PQ5_DENIAL_PROOF_INVALID);
    make_key(_i);
    ck_assert_int_eq(check(1, proof), PQ5_DENIAL_PROOF_INVALID);
}
END_TEST

START_TEST(a_query_may_verify_only_so_many_proofs)
{
    make_key(0);
    for (uint8_t label = 0; label < PQ5_MAX_PROOF_CHECKS; label++)
        ck_assert_int_eq(check(label, prove(label)), PQ5_DENIAL_PROVEN);
    ck_assert_int_eq(check(200, prove(200)), PQ5_DENIAL_WORK_LIMIT);
    ck_assert_int_eq(check(0, prove(0)), PQ5_DENIAL_PROVEN);
    ck_assert(!pq5_proof_allowance_covers_retry(&allowance));
}
END_TEST

START_TEST(a_query_may_fail_fewer_still)
{
    make_key(0);
    for (uint8_t label = 0; label < PQ5_MAX_FAILED_PROOF_CHECKS; label++)
        ck_assert_int_eq(check(label, prove(200)), PQ5_DENIAL_PROOF_INVALID);
    ck_assert_int_eq(check(200, prove(200)), PQ5_DENIAL_WORK_LIMIT);
}
END_TEST

static pq5_proof_id numbered_id(uint32_t number)
{
    return pq5_proof_identify(&(pq5_nsec5key){.public_key = pq5_bytes_of("k", 1)},
                              pq5_bytes_of("", 1), pq5_bytes_of(&number, sizeof number));
}

START_TEST(a_flood_fills_the_memo_to_its_cap_and_spares_an_entry_in_use)
{
    uint8_t hash[PQ5_VRF_HASH_SIZE] = {0};
    pq5_proof_id encloser = numbered_id(0), once = numbered_id(1);
    pq5_proof_memo_add(&encloser, hash);
    for (uint32_t i = 1; i < 10 * PQ5_PROOF_MEMO_ENTRIES; i++) {
        pq5_proof_id id = numbered_id(i);
        pq5_proof_memo_add(&id, hash);
        if (!pq5_proof_memo_find(&encloser, hash))
            ck_abort_msg("pushed out after %u", i);
    }
    ck_assert(!pq5_proof_memo_find(&once, hash));
    ck_assert_uint_eq(pq5_proof_memo_memory(), 1 << 20);
}
END_TEST

START_TEST(a_zone_is_held_down_after_repeated_failures_for_a_while)
{
    pq5_holddown *holddown = pq5_holddown_create();
    kit_blob zone = kit_name("a.z"), same = kit_name("A.Z"), other = kit_name("b.z");
    for (int i = 0; i < PQ5_HOLDDOWN_FAILURES; i++) {
        ck_assert(!pq5_holddown_is_held(holddown, kit_bytes(&zone), 100));
        pq5_holddown_note_failure(holddown, kit_bytes(&zone), 100);
    }
    ck_assert(pq5_holddown_is_held(holddown, kit_bytes(&same), 99 + PQ5_HOLDDOWN_SECONDS));
    ck_assert(!pq5_holddown_is_held(holddown, kit_bytes(&other), 100));
    ck_assert(!pq5_holddown_is_held(holddown, kit_bytes(&zone), 100 + PQ5_HOLDDOWN_SECONDS));
    pq5_holddown_free(holddown);
}
END_TEST

Suite *pq5_test_suite(void)
{
    TCase *limits = tcase_create("limits");
    tcase_add_loop_test(limits, a_proof_is_computed_once_and_remembered_for_its_name_and_key_alone,
                        0, PQ5_VRF_COUNT);
    tcase_add_test(limits, a_query_may_verify_only_so_many_proofs);
    tcase_add_test(limits, a_query_may_fail_fewer_still);
    tcase_add_test(limits, a_flood_fills_the_memo_to_its_cap_and_spares_an_entry_in_use);
    tcase_add_test(limits, a_zone_is_held_down_after_repeated_failures_for_a_while);
    Suite *suite = suite_create("proof limits");
    suite_add_tcase(suite, limits);
    return suite;
}

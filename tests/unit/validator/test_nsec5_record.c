/* Names, and the RDATA of the three record types. */
#include <ctype.h>
#include <stdio.h>

#include "tests/unit/support/nsec5_kit.h"
#include "tests/unit/support/support.h"

#define HASH_HEX "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
#define HASH_LABEL "000g40o40k30e209185go38e1s8124gj2gahc5oo34d1m70t3ofg"

static bool parses(const char *hex)
{
    pq5_nsec5 record;
    return pq5_nsec5_parse(pq5_test_hex(hex), &record);
}

START_TEST(nsec5_fields_are_read)
{
    pq5_nsec5 record;
    ck_assert(pq5_nsec5_parse(pq5_test_hex("bcd70320" HASH_HEX "000122ff0140"), &record));
    ck_assert_uint_eq(record.key_tag, 48343);
    ck_assert_uint_eq(record.flags, PQ5_NSEC5_OPT_OUT | PQ5_NSEC5_WILDCARD);
    ck_assert_mem_eq(record.next_hash, pq5_test_hex(HASH_HEX).data, PQ5_VRF_HASH_SIZE);
    for (unsigned type = 0; type <= UINT16_MAX; type++) {
        bool listed = type == NS || type == SOA || type == PQ5_TYPE_NSEC5KEY;
        if (pq5_nsec5_has_type(&record, (uint16_t)type) != listed)
            ck_abort_msg("type %u", type);
    }
}
END_TEST

START_TEST(a_malformed_nsec5_is_refused)
{
    ck_assert(parses("00010020" HASH_HEX));
    ck_assert(!parses("00010020"));
    ck_assert(!parses("0001001f" HASH_HEX));
    ck_assert(!parses("00010420" HASH_HEX));
    ck_assert(!parses("00010020" HASH_HEX "00"));
    ck_assert(!parses("00010020" HASH_HEX "0000"));
    ck_assert(!parses("00010020" HASH_HEX "000240"));
    ck_assert(!parses("00010020" HASH_HEX "0021" HASH_HEX "01"));
    ck_assert(!parses("00010020" HASH_HEX "000140000120"));
    ck_assert(!parses("00010020" HASH_HEX "010140000120"));
}
END_TEST

START_TEST(keys_and_proofs_are_read)
{
    pq5_nsec5key key;
    ck_assert(!pq5_nsec5key_parse(pq5_bytes_of("", 0), &key));
    ck_assert(pq5_nsec5key_parse(pq5_test_hex("02ffffff80"), &key));
    ck_assert_uint_eq(key.algorithm, 2);
    ck_assert_uint_eq(key.public_key.size, 4);
    ck_assert_uint_eq(key.key_tag, 0x82ff); /* 02ff + ffff + 8000, and the carry */

    static const uint8_t rdata[3 + PQ5_VRF_MAX_PROOF_SIZE] = {1, 2};
    pq5_nsec5proof proof;
    ck_assert(!pq5_nsec5proof_parse(pq5_bytes_of(rdata, 2), &proof));
    ck_assert(!pq5_nsec5proof_parse(pq5_bytes_of(rdata, sizeof rdata), &proof));
    ck_assert(pq5_nsec5proof_parse(pq5_bytes_of(rdata, sizeof rdata - 1), &proof));
    ck_assert_uint_eq(proof.key_tag, 0x0102);
    ck_assert_uint_eq(proof.proof.size, PQ5_VRF_MAX_PROOF_SIZE);
}
END_TEST

START_TEST(an_owner_has_one_spelling_apart_from_letter_case)
{
    uint8_t hash[PQ5_VRF_HASH_SIZE];
    kit_blob owner = kit_name(HASH_LABEL ".z");
    owner.data[4] = 'G';
    ck_assert(pq5_nsec5_owner_hash(kit_bytes(&owner), hash));
    ck_assert_mem_eq(hash, pq5_test_hex(HASH_HEX).data, sizeof hash);

    for (const char *last = "hw=\x10"; *last; last++) {
        owner.data[PQ5_NSEC5_LABEL_SIZE] = (uint8_t)*last;
        ck_assert(!pq5_nsec5_owner_hash(kit_bytes(&owner), hash));
    }
    owner = kit_name(HASH_LABEL ".z");
    owner.data[4] = 'w';
    ck_assert(!pq5_nsec5_owner_hash(kit_bytes(&owner), hash));
    owner = kit_name(HASH_LABEL "0.z");
    ck_assert(!pq5_nsec5_owner_hash(kit_bytes(&owner), hash));
}
END_TEST

/* Bit by bit, as RFC 4648 section 7 has it. */
static bool slowly_decode(const uint8_t *label, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuv";
    uint8_t bytes[PQ5_VRF_HASH_SIZE + 1] = {0};
    for (size_t bit = 0; bit < (size_t)5 * PQ5_NSEC5_LABEL_SIZE; bit++) {
        const char *digit = memchr(digits, tolower(label[bit / 5]), sizeof digits - 1);
        if (!digit)
            return false;
        bytes[bit / 8] |= (uint8_t)(((digit - digits) >> (4 - bit % 5) & 1) << (7 - bit % 8));
    }
    memcpy(hash, bytes, PQ5_VRF_HASH_SIZE);
    return bytes[PQ5_VRF_HASH_SIZE] == 0;
}

START_TEST(every_octet_is_read_in_every_place_of_an_owner)
{
    for (size_t place = 1; place <= PQ5_NSEC5_LABEL_SIZE; place++) {
        kit_blob owner = kit_name(HASH_LABEL ".z");
        for (unsigned octet = 0; octet <= UINT8_MAX; octet++) {
            uint8_t hash[PQ5_VRF_HASH_SIZE], expected[PQ5_VRF_HASH_SIZE];
            owner.data[place] = (uint8_t)octet;
            bool valid = slowly_decode(owner.data + 1, expected);
            if (pq5_nsec5_owner_hash(kit_bytes(&owner), hash) != valid ||
                (valid && memcmp(hash, expected, sizeof hash) != 0))
                ck_abort_msg("octet %u in place %zu", octet, place);
        }
    }
}
END_TEST

START_TEST(names_are_measured_within_their_limits)
{
    ck_assert_uint_eq(pq5_dname_measure(pq5_test_hex("016100ffff")), 3);
    ck_assert_uint_eq(pq5_dname_measure(pq5_test_hex("0161")), 0);
    ck_assert_uint_eq(pq5_dname_measure(pq5_test_hex("c00c")), 0);
    uint8_t longest[PQ5_DNAME_MAX_SIZE + 2];
    memset(longest, 1, sizeof longest);
    longest[PQ5_DNAME_MAX_SIZE + 1] = 0;
    ck_assert_uint_eq(pq5_dname_measure(pq5_bytes_of(longest, sizeof longest)), 0);
    ck_assert_uint_eq(pq5_dname_measure(pq5_bytes_of(longest + 2, PQ5_DNAME_MAX_SIZE)), 255);
}
END_TEST

START_TEST(ancestry_goes_by_whole_labels)
{
    kit_blob zone = kit_name("a.z"), child = kit_name("x.A.Z"), root = kit_name("");
    kit_blob lookalike = kit_name("x\001a.z");
    ck_assert(pq5_dname_is_within(kit_bytes(&child), kit_bytes(&zone)));
    ck_assert(pq5_dname_is_within(kit_bytes(&zone), kit_bytes(&root)));
    ck_assert(!pq5_dname_is_within(kit_bytes(&zone), kit_bytes(&child)));
    ck_assert(!pq5_dname_is_within(kit_bytes(&lookalike), kit_bytes(&zone)));
}
END_TEST

START_TEST(names_print_as_plain_text)
{
    char text[PQ5_DNAME_TEXT_SIZE];
    ck_assert_str_eq(pq5_dname_text(pq5_test_hex("00"), text), ".");
    ck_assert_str_eq(pq5_dname_text(pq5_test_hex("050a222eff41017a00"), text),
                     "\\010\\\"\\.\\255A.z.");
}
END_TEST

Suite *pq5_test_suite(void)
{
    TCase *parsers = tcase_create("parsers");
    tcase_add_test(parsers, nsec5_fields_are_read);
    tcase_add_test(parsers, a_malformed_nsec5_is_refused);
    tcase_add_test(parsers, keys_and_proofs_are_read);
    tcase_add_test(parsers, an_owner_has_one_spelling_apart_from_letter_case);
    tcase_add_test(parsers, every_octet_is_read_in_every_place_of_an_owner);
    tcase_add_test(parsers, names_are_measured_within_their_limits);
    tcase_add_test(parsers, ancestry_goes_by_whole_labels);
    tcase_add_test(parsers, names_print_as_plain_text);
    Suite *suite = suite_create("NSEC5 records");
    suite_add_tcase(suite, parsers);
    return suite;
}

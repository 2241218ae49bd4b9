/* The parsers of names and NSEC5 records, alone and under the denial logic. The input is a list of
 * fields, each with its length in front. */
#include <assert.h>
#include <stdlib.h>

#include "dns/dname.h"
#include "validator/nsec5/denial.h"

#define RECORDS 3

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct {
    pq5_bytes rest;
    void *copies[2 + 5 * RECORDS];
    size_t copy_count;
} field_reader;

/* A copy, so that the sanitizer sees a read past its end. */
static pq5_bytes next_field(field_reader *reader)
{
    size_t size = reader->rest.size ? reader->rest.data[0] : 0;
    if (size == 0 || size >= reader->rest.size)
        return pq5_bytes_of("", 0);
    void *copy = reader->copies[reader->copy_count++] = malloc(size);
    memcpy(copy, reader->rest.data + 1, size);
    reader->rest = pq5_bytes_from(reader->rest, 1 + size);
    return pq5_bytes_of(copy, size);
}

static pq5_bytes next_name(field_reader *reader)
{
    char text[PQ5_DNAME_TEXT_SIZE];
    pq5_bytes field = next_field(reader);
    size_t size = pq5_dname_measure(field);
    pq5_bytes name = size ? pq5_bytes_of(field.data, size) : pq5_bytes_of("", 1);
    for (const char *character = pq5_dname_text(name, text); *character; character++)
        assert(*character > ' ' && *character <= '~');
    return name;
}

/* Lets the fuzzer choose the hashes. */
static pq5_denial_reason take_proof_as_hash(void *context, const pq5_nsec5key *key, pq5_bytes name,
                                            pq5_bytes proof, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    (void)key, (void)name;
    ++*(size_t *)context;
    if (proof.size > PQ5_VRF_HASH_SIZE)
        return PQ5_DENIAL_PROOF_INVALID;
    memset(hash, 0, PQ5_VRF_HASH_SIZE);
    memcpy(hash, proof.data, proof.size);
    return PQ5_DENIAL_PROVEN;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 3)
        return 0;
    field_reader reader = {.rest = pq5_bytes_of(data + 3, size - 3)};
    pq5_bytes keys[RECORDS], zone = next_name(&reader);
    pq5_claim claim = {data[0] % 3, next_name(&reader), pq5_read_u16(data + 1), data[2]};
    pq5_signed_nsec5 nsec5s[RECORDS] = {0};
    pq5_offered_proof proofs[RECORDS] = {0};
    for (size_t i = 0; i < RECORDS; i++) {
        keys[i] = next_field(&reader);
        nsec5s[i].owner = next_name(&reader);
        nsec5s[i].rdata = next_field(&reader);
        proofs[i].owner = next_name(&reader);
        proofs[i].rdata = next_field(&reader);
    }

    size_t verifications = 0;
    pq5_evidence evidence = {
        zone, keys, RECORDS, nsec5s, RECORDS, proofs, RECORDS, take_proof_as_hash, &verifications};
    pq5_denial denial = pq5_denial_check(&evidence, &claim);
    assert(verifications <= RECORDS);
    assert((denial.verdict == PQ5_DENIAL_BOGUS) == (denial.used_count == 0));
    for (size_t i = 0; i < denial.used_count; i++)
        assert(denial.used[i].proof->verified);
    while (reader.copy_count > 0)
        free(reader.copies[--reader.copy_count]);
    return 0;
}

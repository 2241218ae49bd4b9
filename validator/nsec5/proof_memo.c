#include "validator/nsec5/proof_memo.h"

#include <pthread.h>

/* Made at first use, and kept for the life of the process. Without it nothing is remembered. */
static pq5_lru_table *_Atomic memo;

static void create_memo(void)
{
    memo = pq5_lru_create(PQ5_PROOF_MEMO_ENTRIES, PQ5_VRF_HASH_SIZE);
}

pq5_proof_id pq5_proof_identify(const pq5_nsec5key *key, pq5_bytes name, pq5_bytes proof)
{
    /* The name ends itself, so with the key's size the parts cannot run into each other. */
    uint8_t header[3] = {key->algorithm};
    pq5_write_u16(header + 1, (uint16_t)key->public_key.size);
    pq5_bytes parts[] = {pq5_bytes_of(header, sizeof header), key->public_key, name, proof};
    pq5_proof_id id;
    pq5_sha256(parts, PQ5_COUNT_OF(parts), id.digest);
    return id;
}

bool pq5_proof_memo_find(const pq5_proof_id *id, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    return memo && pq5_lru_get(memo, id, hash);
}

void pq5_proof_memo_add(const pq5_proof_id *id, const uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_memo);
    if (memo)
        pq5_lru_put(memo, id, hash);
}

size_t pq5_proof_memo_memory(void)
{
    return memo ? pq5_lru_count(memo) * (sizeof(pq5_proof_id) + PQ5_VRF_HASH_SIZE) : 0;
}

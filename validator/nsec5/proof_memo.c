#include "validator/nsec5/proof_memo.h"

#include <pthread.h>
#include <stdatomic.h>

#define WAYS 8
#define SETS (PQ5_PROOF_MEMO_ENTRIES / WAYS)
#define LOCKS 64

typedef struct {
    pq5_proof_id id;
    uint8_t hash[PQ5_VRF_HASH_SIZE];
} entry;

/* Most recently used first, so a flood of new names does not push out their encloser. */
typedef struct {
    size_t count;
    entry entries[WAYS];
} entry_set;

static entry_set sets[SETS];
static pthread_mutex_t locks[LOCKS] = {[0 ... LOCKS - 1] = PTHREAD_MUTEX_INITIALIZER};
static atomic_size_t entry_count;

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

static size_t set_index(const pq5_proof_id *id)
{
    return pq5_read_u32(id->digest) % SETS;
}

/* The set's count if it lacks the id. */
static size_t position(const entry_set *set, const pq5_proof_id *id)
{
    size_t at = 0;
    while (at < set->count && memcmp(&set->entries[at].id, id, sizeof *id) != 0)
        at++;
    return at;
}

static void put_first(entry_set *set, size_t replaced, entry first)
{
    memmove(&set->entries[1], &set->entries[0], replaced * sizeof first);
    set->entries[0] = first;
}

bool pq5_proof_memo_find(const pq5_proof_id *id, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    size_t index = set_index(id);
    entry_set *set = &sets[index];
    pthread_mutex_lock(&locks[index % LOCKS]);
    size_t at = position(set, id);
    bool found = at < set->count;
    if (found) {
        memcpy(hash, set->entries[at].hash, PQ5_VRF_HASH_SIZE);
        put_first(set, at, set->entries[at]);
    }
    pthread_mutex_unlock(&locks[index % LOCKS]);
    return found;
}

void pq5_proof_memo_add(const pq5_proof_id *id, const uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    entry added = {.id = *id};
    memcpy(added.hash, hash, PQ5_VRF_HASH_SIZE);

    size_t index = set_index(id);
    entry_set *set = &sets[index];
    pthread_mutex_lock(&locks[index % LOCKS]);
    size_t at = position(set, id);
    if (at == WAYS) {
        at--;
    } else if (at == set->count) {
        set->count++;
        atomic_fetch_add(&entry_count, 1);
    }
    put_first(set, at, added);
    pthread_mutex_unlock(&locks[index % LOCKS]);
}

size_t pq5_proof_memo_memory(void)
{
    return atomic_load(&entry_count) * sizeof(entry);
}

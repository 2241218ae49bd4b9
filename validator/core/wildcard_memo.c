#include "validator/core/wildcard_memo.h"

#include "dns/dname.h"

#include <pthread.h>

#define RRSIG_SIGNER_OFFSET 18

/* Made at first use, and kept for the life of the process. Without it nothing is remembered. */
static pq5_lru_table *_Atomic memo;

static void create_memo(void)
{
    memo = pq5_lru_create(PQ5_WILDCARD_MEMO_ENTRIES, sizeof(bool));
}

static bool owner_is_wildcard(pq5_bytes signed_data)
{
    if (signed_data.size < RRSIG_SIGNER_OFFSET)
        return false;
    pq5_bytes signer = pq5_bytes_from(signed_data, RRSIG_SIGNER_OFFSET);
    pq5_bytes owner = pq5_bytes_from(signer, pq5_dname_measure(signer));
    return owner.size >= 2 && memcmp(owner.data, "\1*", 2) == 0;
}

bool pq5_wildcard_memo_identify(const pq5_scheme *scheme, pq5_bytes key, pq5_bytes signed_data,
                                pq5_bytes signature, pq5_lru_key *id)
{
    if (!owner_is_wildcard(signed_data))
        return false;
    /* With the sizes in front, the parts cannot run into each other. */
    const size_t sizes[] = {strlen(scheme->name), key.size, signature.size};
    const pq5_bytes parts[] = {pq5_bytes_of(sizes, sizeof sizes),
                               pq5_bytes_of(scheme->name, sizes[0]), key, signature, signed_data};
    pq5_sha256(parts, PQ5_COUNT_OF(parts), id->digest);
    return true;
}

bool pq5_wildcard_memo_has(const pq5_lru_key *id)
{
    bool verified;
    return memo && pq5_lru_get(memo, id, &verified);
}

void pq5_wildcard_memo_add(const pq5_lru_key *id)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_memo);
    if (memo)
        pq5_lru_put(memo, id, &(bool){true});
}

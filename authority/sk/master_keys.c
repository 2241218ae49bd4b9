#include "authority/sk/master_keys.h"

#include "authority/base/memory.h"
#include "transport/sk/file.h"

#include <openssl/crypto.h>

bool pq5_sk_zone_key_read(pq5_sk_zone_key *key, const char *path)
{
    pq5_sk_file file;
    pq5_sk_file_error error;
    if (!pq5_sk_file_read(path, PQ5_SK_MASTER_FILE, &file, &error))
        return pq5_fail("%s", error.text);
    *key = (pq5_sk_zone_key){.created = file.time, .master = {file.key_id, file.secret}};
    OPENSSL_cleanse(&file.secret, sizeof file.secret);
    pq5_name zone;
    const char *fault = pq5_name_parse(&zone, file.zone, PQ5_ROOT_NAME);
    if (fault)
        return pq5_fail("%s: bad zone name: %s", path, fault);
    pq5_name_set_lower(&key->zone, pq5_name_bytes(&zone));
    return true;
}

static bool add_file(void *context, const char *path)
{
    pq5_sk_master_keys *keys = context;
    keys->keys = pq5_grow(keys->keys, keys->count, sizeof *keys->keys);
    return pq5_sk_zone_key_read(&keys->keys[keys->count++], path);
}

static int compare_keys(const void *left, const void *right)
{
    const pq5_sk_zone_key *a = left;
    const pq5_sk_zone_key *b = right;
    int order = pq5_name_compare(pq5_name_bytes(&a->zone), pq5_name_bytes(&b->zone));
    return order ? order : (a->created < b->created) - (a->created > b->created);
}

bool pq5_sk_master_keys_read(pq5_sk_master_keys *keys, const pq5_key_sources *sources)
{
    if (!pq5_key_sources_read(sources, "*" PQ5_SK_MASTER_SUFFIX, add_file, keys))
        return false;
    if (keys->count == 0)
        return pq5_fail("%s holds no file *" PQ5_SK_MASTER_SUFFIX, sources->directory);
    qsort(keys->keys, keys->count, sizeof *keys->keys, compare_keys);
    return true;
}

void pq5_sk_master_keys_free(pq5_sk_master_keys *keys)
{
    if (keys->keys)
        OPENSSL_cleanse(keys->keys, keys->count * sizeof *keys->keys);
    free(keys->keys);
    *keys = (pq5_sk_master_keys){0};
}

/* Where the zone's keys start, or would. */
static size_t first_of(const pq5_sk_master_keys *keys, pq5_bytes zone)
{
    size_t low = 0;
    for (size_t high = keys->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (pq5_name_compare(pq5_name_bytes(&keys->keys[middle].zone), zone) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_of(const pq5_sk_master_keys *keys, size_t index, pq5_bytes zone)
{
    return index < keys->count && pq5_bytes_equal(pq5_name_bytes(&keys->keys[index].zone), zone);
}

const pq5_sk_master *pq5_sk_newest_key(const pq5_sk_master_keys *keys, pq5_bytes zone)
{
    size_t first = first_of(keys, zone);
    return is_of(keys, first, zone) ? &keys->keys[first].master : NULL;
}

const pq5_sk_master *pq5_sk_key_by_id(const pq5_sk_master_keys *keys, pq5_bytes zone, uint32_t id)
{
    for (size_t i = first_of(keys, zone); is_of(keys, i, zone); i++)
        if (keys->keys[i].master.id == id)
            return &keys->keys[i].master;
    return NULL;
}

/* A table of fixed size for all threads, from digests to small values. Each key belongs to one set
 * of a few entries, and a full set forgets the entry that was used least recently. */
#ifndef PQ5_DNS_LRU_TABLE_H
#define PQ5_DNS_LRU_TABLE_H

#include "crypto/digest.h"

/* At most this many bytes for each entry, beside its value. */
#define PQ5_LRU_ENTRY_OVERHEAD 40

typedef struct {
    uint8_t digest[PQ5_SHA256_SIZE];
} pq5_lru_key;

typedef struct pq5_lru_table pq5_lru_table;

/* The same for every letter case of a well-formed name. */
pq5_lru_key pq5_lru_key_of_name(pq5_bytes name);

/* Holds a few entries however low the capacity. NULL on failure. */
pq5_lru_table *pq5_lru_create(size_t capacity, size_t value_size);

/* Wipes the values, which may be secret. Takes NULL. */
void pq5_lru_destroy(pq5_lru_table *table);

size_t pq5_lru_count(const pq5_lru_table *table);
size_t pq5_lru_memory(const pq5_lru_table *table);

/* Copies the value out. False if the key is absent. */
PQ5_MUST_USE bool pq5_lru_get(pq5_lru_table *table, const pq5_lru_key *key, void *value);
void pq5_lru_put(pq5_lru_table *table, const pq5_lru_key *key, const void *value);

/* Changes a value in place, with other threads kept out. That of a new key starts as zeros. */
typedef void pq5_lru_change(void *value, const void *context);
void pq5_lru_update(pq5_lru_table *table, const pq5_lru_key *key, pq5_lru_change *change,
                    const void *context);

#endif

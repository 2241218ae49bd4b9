/* Token buckets of validation time, in a table of fixed size that all threads share. A bucket
 * holds one second's worth of its rate. When the table is full, the bucket that has spent least
 * is forgotten, so a spray of new keys cannot wash out a debt. */
#ifndef PQ5_VALIDATOR_BUDGET_BUCKETS_H
#define PQ5_VALIDATOR_BUDGET_BUCKETS_H

#include "crypto/bytes.h"

#define PQ5_BUCKET_MAX_KEY_SIZE 255

typedef struct pq5_buckets pq5_buckets;

/* One bucket at one moment. The rate is not stored, so a new limit applies at once. */
typedef struct {
    pq5_buckets *table;
    pq5_bytes key;
    uint32_t ms_per_second;
    uint64_t now_ns;
} pq5_bucket;

typedef struct {
    pq5_bytes key;
    uint64_t spent_ns; /* not yet refilled */
    uint64_t refusals;
    uint32_t in_flight;
    bool held_back; /* it refused something in the last PQ5_HELD_BACK_SECONDS */
} pq5_bucket_status;

#define PQ5_HELD_BACK_SECONDS 10

/* NULL on failure. */
pq5_buckets *pq5_buckets_new(size_t count, size_t max_key_size);
void pq5_buckets_free(pq5_buckets *table);
size_t pq5_buckets_memory(const pq5_buckets *table);

/* Whether anything is left once the queries in flight have cost what recent ones did. */
bool pq5_bucket_has_room(pq5_bucket bucket);

/* Whether others have spent a quarter more than the bucket holds, which happens only when queries
 * in flight cost more than expected. own_ns is what the asking query was charged itself. */
bool pq5_bucket_overdrawn(pq5_bucket bucket, uint64_t own_ns);

void pq5_bucket_note_refusal(pq5_bucket bucket);

/* Counts a query as in flight until it is released, for two seconds at most: queries that wait for
 * a dead server cost nothing and must not hold a budget. */
void pq5_bucket_reserve(pq5_bucket bucket);
void pq5_bucket_release(pq5_bucket bucket, uint64_t reserved_at_ns, uint64_t cost_ns);

/* Debt is carried, up to one second's worth. */
void pq5_bucket_charge(pq5_bucket bucket, uint64_t ns);

/* Visits the buckets that are not full or are held back, with no lock held, until the visitor
 * returns false. The key of `all` is ignored. */
typedef bool pq5_bucket_visitor(const pq5_bucket_status *status, void *context);
void pq5_buckets_visit(pq5_bucket all, pq5_bucket_visitor *visit, void *context);

#endif

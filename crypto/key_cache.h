/* The bounded store of prepared keys behind pq5_scheme_verify and pq5_vrf_verify. */
#ifndef PQ5_CRYPTO_KEY_CACHE_H
#define PQ5_CRYPTO_KEY_CACHE_H

#include <stddef.h>

#define PQ5_KEY_CACHE_DEFAULT_LIMIT ((size_t)16 << 20)

/* Bytes for the whole process, precomputed tables included. Zero keeps no key. */
void pq5_key_cache_set_limit(size_t bytes);
size_t pq5_key_cache_memory(void);

typedef enum {
    PQ5_KEY_COLD, /* had to be parsed */
    PQ5_KEY_PREPARED,
    PQ5_KEY_HOT, /* has its tables */
} pq5_key_state;

/* How this thread's last verification found its key. Cold if none has got so far since the last
 * call. */
pq5_key_state pq5_key_cache_take_state(void);

/* Frees the calling thread's keys. A thread that ends does so by itself. */
void pq5_key_cache_release(void);

#endif

/* The table of signature schemes. Keys and signatures are in their DNSSEC wire form. */
#ifndef PQ5_CRYPTO_SCHEME_H
#define PQ5_CRYPTO_SCHEME_H

#include "crypto/bytes.h"
#include "crypto/verify_result.h"

/* An upper bound on pq5_scheme_count(), for arrays indexed by scheme. */
#define PQ5_MAX_SCHEMES 128
#define PQ5_SCHEME_NAME_SIZE 48

typedef struct {
    size_t min, max;
} pq5_size_range;

static inline bool pq5_size_in_range(size_t size, pq5_size_range range)
{
    return size >= range.min && size <= range.max;
}

typedef struct pq5_scheme {
    const char *name;
    pq5_size_range key_size, signature_size;
    bool post_quantum;
    const struct pq5_backend *backend;
    const char *parameter; /* the back end's own name for the scheme or its digest */
    const struct pq5_backend *own_backend; /* if set, verifies in place of the library's */
} pq5_scheme;

/* The built-in rows come first. The libraries' schemes follow as they are asked for, and stay. */
size_t pq5_scheme_count(void);
const pq5_scheme *pq5_scheme_at(size_t index);
size_t pq5_scheme_index(const pq5_scheme *scheme);

/* A built-in row, available or not. Ignores letter case. NULL if there is no such row. */
const pq5_scheme *pq5_scheme_by_name(const char *name);

/* Also takes oqs:NAME and openssl:NAME. Gives NULL, or why the name is no scheme. Thread-safe. */
PQ5_MUST_USE const char *pq5_scheme_find(const char *name, const pq5_scheme **scheme);

static inline bool pq5_scheme_is_built_in(const pq5_scheme *scheme)
{
    return !strchr(scheme->name, ':');
}

/* Whether two rows are one scheme, such as mldsa44 and oqs:ML-DSA-44. NULL equals nothing. */
bool pq5_scheme_equal(const pq5_scheme *a, const pq5_scheme *b);

/* False where the linked libraries lack the scheme or their policy forbids it. */
bool pq5_scheme_available(const pq5_scheme *scheme);

/* The name of the code that does the arithmetic, such as "liboqs". */
const char *pq5_scheme_library(const pq5_scheme *scheme);

/* Thread-safe. Keeps the prepared key for the next call. */
PQ5_MUST_USE pq5_verify_result pq5_scheme_verify(const pq5_scheme *scheme, pq5_bytes key,
                                                 pq5_bytes message, pq5_bytes signature);

#endif

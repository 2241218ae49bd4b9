/* Allocation for the command-line tools. Running out of memory ends the process. */
#ifndef PQ5_AUTHORITY_BASE_MEMORY_H
#define PQ5_AUTHORITY_BASE_MEMORY_H

#include <stdlib.h>

#include "authority/base/report.h"
#include "crypto/bytes.h"

/* Passes a library's allocation through, unless it failed. */
__attribute__((returns_nonnull)) void *pq5_allocated(void *memory);

/* Whether so much more memory can be had, and leave some for the rest of the process. Reports a no.
 * What grows with a zone asks first, so that a server outlives a zone that does not fit. */
PQ5_MUST_USE bool pq5_has_room(size_t size);

/* The same for the next pq5_grow. */
PQ5_MUST_USE bool pq5_may_grow(size_t count, size_t size);

/* Zeroed. */
__attribute__((returns_nonnull)) void *pq5_allocate(size_t count, size_t size);

PQ5_PRINTF(1) char *pq5_format(const char *format, ...);

/* Makes room for one more element in an array that only this function has grown. */
void *pq5_grow(void *array, size_t count, size_t size);

/* Many small runs of bytes that are freed together. Starts zeroed. */
typedef struct {
    struct pq5_arena_block *newest;
} pq5_arena;

PQ5_MUST_USE bool pq5_arena_has_room(const pq5_arena *arena, size_t size);
pq5_bytes pq5_arena_copy(pq5_arena *arena, pq5_bytes bytes);
void pq5_arena_free(pq5_arena *arena);

#endif

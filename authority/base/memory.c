#include "authority/base/memory.h"

#include <stdarg.h>
#include <stdio.h>

#define FIRST_BLOCK_SIZE ((size_t)4 << 10)
#define LARGEST_BLOCK_SIZE ((size_t)1 << 20)
#define SPARE_SIZE ((size_t)2 << 20)

struct pq5_arena_block {
    struct pq5_arena_block *older;
    size_t used, capacity;
    uint8_t data[];
};

void *pq5_allocated(void *memory)
{
    if (!memory) {
        pq5_fail("out of memory");
        exit(PQ5_EXIT_FAILURE);
    }
    return memory;
}

bool pq5_has_room(size_t size)
{
    void *volatile trial = malloc(size + SPARE_SIZE);
    bool found = trial != NULL;
    free(trial);
    return found || pq5_fail("out of memory");
}

static bool is_full(size_t count)
{
    return (count & (count - 1)) == 0;
}

bool pq5_may_grow(size_t count, size_t size)
{
    return !is_full(count) || pq5_has_room(2 * count * size);
}

void *pq5_allocate(size_t count, size_t size)
{
    return pq5_allocated(calloc(count ? count : 1, size));
}

char *pq5_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return pq5_allocated(size < 0 ? NULL : text);
}

void *pq5_grow(void *array, size_t count, size_t size)
{
    return is_full(count) ? pq5_allocated(reallocarray(array, count ? 2 * count : 1, size)) : array;
}

static void add_block(pq5_arena *arena, size_t needed)
{
    size_t capacity = arena->newest ? 2 * arena->newest->capacity : FIRST_BLOCK_SIZE;
    if (capacity > LARGEST_BLOCK_SIZE)
        capacity = LARGEST_BLOCK_SIZE;
    if (capacity < needed)
        capacity = needed;
    struct pq5_arena_block *block = pq5_allocated(malloc(sizeof *block + capacity));
    *block = (struct pq5_arena_block){.older = arena->newest, .capacity = capacity};
    arena->newest = block;
}

static bool fits(const pq5_arena *arena, size_t size)
{
    return arena->newest && arena->newest->capacity - arena->newest->used >= size;
}

bool pq5_arena_has_room(const pq5_arena *arena, size_t size)
{
    return fits(arena, size) || pq5_has_room(LARGEST_BLOCK_SIZE);
}

pq5_bytes pq5_arena_copy(pq5_arena *arena, pq5_bytes bytes)
{
    if (!fits(arena, bytes.size))
        add_block(arena, bytes.size);
    uint8_t *copy = arena->newest->data + arena->newest->used;
    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    arena->newest->used += bytes.size;
    return pq5_bytes_of(copy, bytes.size);
}

void pq5_arena_free(pq5_arena *arena)
{
    while (arena->newest) {
        struct pq5_arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}

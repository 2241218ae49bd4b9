/* Fails allocations while the validator has the query, as the file PQ5_TEST_FAILURES asks.
 * The linker's --wrap leads calls here. For a resolver with one thread. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void function(void);
function val_operate, val_inform_super;

static volatile struct {
    int64_t successes, failures; /* so many succeed, and then so many fail */
} * plan;
static bool in_validator;

__attribute__((constructor)) static void map_plan(void)
{
    const char *path = getenv("PQ5_TEST_FAILURES");
    int file = path ? open(path, O_RDWR) : -1;
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (plan == MAP_FAILED)
        abort();
    close(file);
}

static bool fails(void)
{
    if (!in_validator || plan->failures == 0 || plan->successes-- > 0)
        return false;
    plan->failures--;
    return true;
}

/* NOLINTBEGIN: the linker chooses the names, and a parameter list cannot be put in brackets. */
#define ALLOCATOR(name, parameters, arguments)                                                     \
    void *__real_##name parameters, *__wrap_##name parameters;                                     \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        return fails() ? NULL : __real_##name arguments;                                           \
    }

ALLOCATOR(malloc, (size_t size), (size))
ALLOCATOR(calloc, (size_t count, size_t size), (count, size))
ALLOCATOR(realloc, (void *old, size_t size), (old, size))
ALLOCATOR(strdup, (const char *text), (text))
ALLOCATOR(regional_alloc, (void *region, size_t size), (region, size))
ALLOCATOR(regional_alloc_zero, (void *region, size_t size), (region, size))
ALLOCATOR(regional_alloc_init, (void *region, const void *data, size_t size), (region, data, size))
ALLOCATOR(regional_strdup, (void *region, const char *text), (region, text))

/* Unbound stops on purpose if it cannot write an RFC 5011 state file, for which it needs these. */
#define SPARED(name)                                                                               \
    char *__real_##name(uint8_t *wire, size_t size), *__wrap_##name(uint8_t *wire, size_t size);   \
    char *__wrap_##name(uint8_t *wire, size_t size)                                                \
    {                                                                                              \
        bool before = in_validator;                                                                \
        in_validator = false;                                                                      \
        char *text = __real_##name(wire, size);                                                    \
        in_validator = before;                                                                     \
        return text;                                                                               \
    }

SPARED(sldns_wire2str_dname)
SPARED(sldns_wire2str_rr)

/* Unbound checks each module's entry point just before it calls it. */
#define ENTRY(name)                                                                                \
    int __real_##name(function *entry), __wrap_##name(function *entry);                            \
    int __wrap_##name(function *entry)                                                             \
    {                                                                                              \
        in_validator = entry == val_operate || entry == val_inform_super;                          \
        return __real_##name(entry);                                                               \
    }

ENTRY(fptr_whitelist_mod_operate)
ENTRY(fptr_whitelist_mod_inform_super)
ENTRY(fptr_whitelist_mod_clear)
/* NOLINTEND */

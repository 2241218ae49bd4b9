#include "crypto/catalogue/catalogue.h"

#include "crypto/catalogue/library.h"

#include <stdio.h>
#include <strings.h>

static const pq5_library *const libraries[] = {&pq5_oqs_library, &pq5_openssl_library};

/* A built-in row may have other limits and another verifier than its library, and two names for
 * one scheme must not differ in their verdicts. Only OpenSSL's ML-DSA stays apart from its row,
 * which is liboqs's: FIPS 204 fixes every verdict, and users want to compare the two. */
static void follow_built_in_row(pq5_scheme *row)
{
    const pq5_scheme *other;
    for (size_t i = 0; (other = pq5_scheme_at(i)) && pq5_scheme_is_built_in(other); i++) {
        if (pq5_scheme_equal(other, row) &&
            (other->backend == row->backend || !row->post_quantum)) {
            const char *name = row->name;
            *row = *other;
            row->name = name;
        }
    }
}

static const char *describe(const pq5_library *library, const char *name,
                            pq5_catalogue_entry *entry)
{
    char spelling[PQ5_SCHEME_NAME_SIZE];
    entry->row = (pq5_scheme){0};
    const char *problem = library->describe(name, spelling, &entry->row);
    if (problem)
        return problem;
    int length = snprintf(entry->name, sizeof entry->name, "%s%s", library->prefix, spelling);
    if (length >= (int)sizeof entry->name)
        return "the scheme's name is too long";
    entry->row.name = entry->name;
    entry->row.parameter = entry->name + strlen(library->prefix);
    follow_built_in_row(&entry->row);
    return NULL;
}

const char *pq5_catalogue_describe(const char *name, pq5_catalogue_entry *entry)
{
    for (size_t i = 0; i < PQ5_COUNT_OF(libraries); i++) {
        size_t length = strlen(libraries[i]->prefix);
        if (strncasecmp(name, libraries[i]->prefix, length) == 0)
            return describe(libraries[i], name + length, entry);
    }
    return "unknown scheme; pq5-keygen --list shows the known ones";
}

typedef struct {
    const pq5_library *library;
    void (*show)(const pq5_scheme *scheme);
} listing;

static void show_if_usable(const char *name, void *context)
{
    const listing *list = context;
    pq5_catalogue_entry entry;
    if (!describe(list->library, name, &entry))
        list->show(&entry.row);
}

void pq5_catalogue_list(void (*show)(const pq5_scheme *scheme))
{
    for (size_t i = 0; i < PQ5_COUNT_OF(libraries); i++)
        libraries[i]->list(show_if_usable, &(listing){libraries[i], show});
}

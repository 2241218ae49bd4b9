#include "crypto/library/oqs.h"
#include "crypto/catalogue/library.h"
#include "crypto/library/backends.h"

#include <stdio.h>
#include <strings.h>

static const char *find_name(const char *name, const char *(*name_at)(size_t), int count)
{
    for (int i = 0; i < count; i++)
        if (strcasecmp(name_at((size_t)i), name) == 0)
            return name_at((size_t)i);
    return NULL;
}

static const char *describe(const char *name, char spelling[PQ5_SCHEME_NAME_SIZE], pq5_scheme *row)
{
    const char *known = find_name(name, OQS_SIG_alg_identifier, OQS_SIG_alg_count());
    if (!known && find_name(name, OQS_KEM_alg_identifier, OQS_KEM_alg_count()))
        return "that is a KEM, not a signature scheme";
    if (!known)
        return "unknown scheme in liboqs; pq5-keygen --list shows the known ones";
    if (strstr(known, "-extmu"))
        return "that scheme signs a hash, not a message";
    OQS_SIG *algorithm = pq5_oqs_open(known);
    if (!algorithm)
        return "the linked liboqs was built to lack this scheme";
    snprintf(spelling, PQ5_SCHEME_NAME_SIZE, "%s", known);
    row->key_size = (pq5_size_range){algorithm->length_public_key, algorithm->length_public_key};
    /* liboqs gives only the largest size, but CROSS reads that much whatever it is given. Falcon,
     * whose signatures may be shorter, takes its sizes from its built-in row. */
    row->signature_size =
        (pq5_size_range){algorithm->length_signature, algorithm->length_signature};
    row->post_quantum = true;
    row->backend = &pq5_oqs_backend;
    OQS_SIG_free(algorithm);
    return NULL;
}

static void list(pq5_name_visitor *visit, void *context)
{
    for (int i = 0; i < OQS_SIG_alg_count(); i++)
        visit(OQS_SIG_alg_identifier((size_t)i), context);
}

const pq5_library pq5_oqs_library = {"oqs:", describe, list};

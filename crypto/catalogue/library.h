/* What a library tells the catalogue. Names here have no prefix. */
#ifndef PQ5_CRYPTO_CATALOGUE_LIBRARY_H
#define PQ5_CRYPTO_CATALOGUE_LIBRARY_H

#include "crypto/catalogue/catalogue.h"

typedef void pq5_name_visitor(const char *name, void *context);

typedef struct {
    const char *prefix;
    /* Writes the name as the library spells it, and the row but for its texts. NULL, or why not. */
    const char *(*describe)(const char *name, char spelling[PQ5_SCHEME_NAME_SIZE], pq5_scheme *row);
    /* At least the names that it can describe. */
    void (*list)(pq5_name_visitor *visit, void *context);
} pq5_library;

extern const pq5_library pq5_oqs_library, pq5_openssl_library;

#endif

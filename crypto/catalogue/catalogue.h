/* The schemes of the linked libraries, under names such as oqs:MAYO-2 and openssl:ED448. */
#ifndef PQ5_CRYPTO_CATALOGUE_CATALOGUE_H
#define PQ5_CRYPTO_CATALOGUE_CATALOGUE_H

#include "crypto/scheme.h"

/* A row, and the text that it points into. Not to be copied. */
typedef struct {
    pq5_scheme row;
    char name[PQ5_SCHEME_NAME_SIZE];
} pq5_catalogue_entry;

/* Asks the library. Gives NULL, or why the name is no scheme. */
PQ5_MUST_USE const char *pq5_catalogue_describe(const char *name, pq5_catalogue_entry *entry);

/* A scheme lasts only as long as the call that shows it. */
void pq5_catalogue_list(void (*show)(const pq5_scheme *scheme));

#endif

/* What every unit test shares. Returned memory lives until the test ends: never free it. */
#ifndef PQ5_TESTS_UNIT_SUPPORT_SUPPORT_H
#define PQ5_TESTS_UNIT_SUPPORT_SUPPORT_H

#include <check.h>
#include <jansson.h>

#include "crypto/bytes.h"

/* Each test program defines this. */
Suite *pq5_test_suite(void);

/* For pq5_test_suite(): reports tests that were left out. Under CI that is a failure. */
void pq5_test_skip(const char *tests, const char *missing);

/* For pq5_test_suite(): true if $PQ5_VECTORS holds the file, else reports a skip. */
bool pq5_test_have_vectors(const char *file);

unsigned pq5_test_skip_count(void);

/* Keeps memory reachable, so that LeakSanitizer reports only the leaks of the code under test. */
void *pq5_test_keep(void *memory);

const char *pq5_test_vector_path(const char *file);

/* These fail the running test on bad input. */
json_t *pq5_test_load_json(const char *path);
json_t *pq5_test_load_vectors(const char *file);
pq5_bytes pq5_test_hex(const char *hex);
const char *pq5_test_json_text(const json_t *object, const char *key);
pq5_bytes pq5_test_json_hex(const json_t *object, const char *key);

#endif

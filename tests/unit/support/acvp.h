/* NIST's vectors for verifying ML-DSA, from the source of liboqs, under $PQ5_ACVP. */
#ifndef PQ5_TESTS_UNIT_SUPPORT_ACVP_H
#define PQ5_TESTS_UNIT_SUPPORT_ACVP_H

#include "tests/unit/support/support.h"

typedef struct {
    const char *parameter_set;
    const json_t *fields;
    pq5_bytes key, signature;
    bool valid;
    bool pure; /* has a message and a context; if not, a message or mu for the internal function */
} acvp_case;

/* For pq5_test_suite(): reports a skip if they are missing. */
bool acvp_available(void);

/* Leaves out HashML-DSA. Gives the number of cases that visit took. */
size_t acvp_for_each(bool (*visit)(const acvp_case *test));

#endif

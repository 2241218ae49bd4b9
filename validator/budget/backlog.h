/* The queries of one thread that wait for their turn to be validated, by rank and then by age. */
#ifndef PQ5_VALIDATOR_BUDGET_BACKLOG_H
#define PQ5_VALIDATOR_BUDGET_BACKLOG_H

#include "crypto/bytes.h"

/* A low rank is a light one. */
#define PQ5_RANKS 256
#define PQ5_RANK_REFUSED 0 /* waits only to be told so */
#define PQ5_RANK_LIGHTEST 1

typedef struct pq5_place {
    struct pq5_place *previous, *next; /* a ring; NULL while the query does not wait */
    void *query;
    uint64_t serial;
    uint64_t expected_ns;
    uint8_t rank;
} pq5_place;

/* All zero is empty. */
typedef struct {
    pq5_place *first[PQ5_RANKS];
    size_t count, refused; /* the first leaves out the second, and so does expected_ns */
    uint64_t expected_ns;
    uint64_t serial;
} pq5_backlog;

void pq5_backlog_add(pq5_backlog *backlog, pq5_place *place, uint8_t rank);

/* Does nothing to a place that does not wait. */
void pq5_backlog_remove(pq5_backlog *backlog, pq5_place *place);

/* NULL if there is none. The refused are left out. Of equal ranks, the lightest is the one that
 * came first, and the heaviest the one that came last. */
pq5_place *pq5_backlog_lightest(const pq5_backlog *backlog);
pq5_place *pq5_backlog_heaviest(const pq5_backlog *backlog);
pq5_place *pq5_backlog_oldest(const pq5_backlog *backlog);

#endif

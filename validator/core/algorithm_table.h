/* The algorithm numbers that this process validates. Unbound asks about algorithms without saying
 * for which resolver, so all resolvers of a process share one table. */
#ifndef PQ5_VALIDATOR_CORE_ALGORITHM_TABLE_H
#define PQ5_VALIDATOR_CORE_ALGORITHM_TABLE_H

#include "dns/algorithm_map.h"

typedef enum {
    PQ5_ROW_DEFAULT,     /* as in stock Unbound, whose build options decide if it is supported */
    PQ5_ROW_ON,          /* validated, whatever stock Unbound would do */
    PQ5_ROW_OFF,         /* switched off by the operator */
    PQ5_ROW_UNAVAILABLE, /* the linked libraries lack the scheme */
} pq5_row_state;

typedef struct {
    pq5_algorithm_map map; /* a row that is off keeps its scheme, for listings */
    pq5_row_state states[256];
    bool nsec5;
} pq5_algorithm_table;

/* The table of a resolver that has no options set. */
void pq5_algorithm_table_init(pq5_algorithm_table *table);

/* A NULL scheme switches the number off. */
void pq5_algorithm_table_set(pq5_algorithm_table *table, uint8_t number, const pq5_scheme *scheme);

/* Sets every row that the map has. */
void pq5_algorithm_table_add(pq5_algorithm_table *table, const pq5_algorithm_map *rows);

/* NULL where the number is off, unavailable or has no scheme. */
const pq5_scheme *pq5_algorithm_table_scheme(const pq5_algorithm_table *table, uint8_t number);

/* The table in force, which is the default one until another is acquired. */
const pq5_algorithm_table *pq5_algorithms(void);

/* Puts a copy of the table in force. False if a different one is acquired and not yet released. */
bool pq5_algorithms_acquire(const pq5_algorithm_table *table);
void pq5_algorithms_release(void);

/* The option val-nsec5, which belongs to the table because it switches the alias numbers. */
bool pq5_nsec5_enabled(void);

#endif

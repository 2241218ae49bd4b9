/* A fixed number of paths, shared by all threads. A key is a keyed hash of server and zone.
 * Looking for a path that is absent, as nearly all are, reads four words and takes no lock. */
#ifndef PQ5_TRANSPORT_PATH_TABLE_H
#define PQ5_TRANSPORT_PATH_TABLE_H

#include "transport/path/path.h"

#define PQ5_PATH_SETS 1024
#define PQ5_PATH_WAYS 4

typedef struct pq5_path_table pq5_path_table;

pq5_path_table *pq5_path_table_create(void);
void pq5_path_table_destroy(pq5_path_table *table);
size_t pq5_path_table_memory(void);

/* True until a path is first claimed. There is no need to hash a key before then. */
bool pq5_path_table_is_unused(const pq5_path_table *table);

/* Returns the path with the table locked, or NULL if it is absent or has expired. */
pq5_path *pq5_path_table_find(pq5_path_table *table, uint64_t key, int64_t now);

/* The same, but adds an empty path where need be, in place of the one that expires first.
 * The path now lasts until `expiry`. */
pq5_path *pq5_path_table_claim(pq5_path_table *table, uint64_t key, int64_t now, int64_t expiry);

void pq5_path_table_unlock(pq5_path_table *table);
void pq5_path_table_clear(pq5_path_table *table);

#endif

/* BASE.private: lines of "Name: value", in BIND's format where that can hold the key, else in ours.
 */
#ifndef PQ5_AUTHORITY_KEYS_PRIVATE_FILE_H
#define PQ5_AUTHORITY_KEYS_PRIVATE_FILE_H

#include "authority/keys/key.h"

/* Reports a failure. */
PQ5_MUST_USE bool pq5_private_file_print(pq5_buffer *out, const pq5_key *key);

/* Completes a key whose public half has been read, if the halves agree. Reports a failure. */
PQ5_MUST_USE bool pq5_private_file_read(pq5_key *key, const char *path);

#endif

/* Writing records as the lines of a zone file. */
#ifndef PQ5_AUTHORITY_ZONEFILE_PRINT_H
#define PQ5_AUTHORITY_ZONEFILE_PRINT_H

#include "authority/zone/record.h"

/* Appends one line. */
void pq5_record_print(pq5_buffer *out, const pq5_record *record, pq5_syntax syntax);

#endif

/* Domain names in uncompressed wire form. Comparisons ignore letter case. */
#ifndef PQ5_DNS_DNAME_H
#define PQ5_DNS_DNAME_H

#include "crypto/bytes.h"

#define PQ5_LABEL_MAX_SIZE 63
#define PQ5_DNAME_MAX_SIZE 255
#define PQ5_DNAME_TEXT_SIZE (4 * PQ5_DNAME_MAX_SIZE + 1)

/* The size of the name that starts the buffer, or 0 if it is malformed. */
PQ5_MUST_USE size_t pq5_dname_measure(pq5_bytes buffer);

/* The rest take well-formed names. The root has no labels and is its own parent. */
size_t pq5_dname_label_count(pq5_bytes name);
pq5_bytes pq5_dname_parent(pq5_bytes name);

/* The ancestor with so many labels, or the name itself if it has no more. */
pq5_bytes pq5_dname_suffix(pq5_bytes name, size_t labels);

bool pq5_dname_equal(pq5_bytes a, pq5_bytes b);

/* True for the ancestor itself too. */
bool pq5_dname_is_within(pq5_bytes name, pq5_bytes ancestor);

pq5_bytes pq5_dname_lower(pq5_bytes name, uint8_t storage[PQ5_DNAME_MAX_SIZE]);

/* Presentation form (RFC 1035 section 5.1) in printable ASCII, with the final dot. */
const char *pq5_dname_text(pq5_bytes name, char text[PQ5_DNAME_TEXT_SIZE]);

#endif

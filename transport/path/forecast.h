/* The least size of a zone's replies, from the algorithms that its DS set or trust anchor names. */
#ifndef PQ5_TRANSPORT_PATH_FORECAST_H
#define PQ5_TRANSPORT_PATH_FORECAST_H

#include "crypto/scheme.h"

/* All zeros is a zone without algorithms. */
typedef struct {
    uint8_t counted[32]; /* a bit for each algorithm number */
    size_t keys, signatures;
} pq5_forecast;

/* A zone has a key, and a signature on each RRset, for each number (RFC 4035 section 2.2). */
void pq5_forecast_add(pq5_forecast *forecast, uint8_t number, const pq5_scheme *scheme);

/* Of a reply with DNSSEC records. `question` is as sent. */
size_t pq5_forecast_size(const pq5_forecast *forecast, pq5_bytes question);

#endif

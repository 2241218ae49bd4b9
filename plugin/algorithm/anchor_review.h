#ifndef PQ5_PLUGIN_ALGORITHM_ANCHOR_REVIEW_H
#define PQ5_PLUGIN_ALGORITHM_ANCHOR_REVIEW_H

#include <stdint.h>

struct config_file;

/* The explanation for a name under an anchor that was dropped for its algorithms, or NULL. */
const char *pq5_dropped_anchor_over(const struct config_file *cfg, uint8_t *name);

#endif

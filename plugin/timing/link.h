/* What the timing record says about one link of a CNAME chain. */
#ifndef PQ5_PLUGIN_TIMING_LINK_H
#define PQ5_PLUGIN_TIMING_LINK_H

#include "validator/core/meter.h"

struct module_qstate;
struct val_qstate;

/* Pointers stay good as long as the query does. */
typedef struct {
    pq5_bytes zone;           /* empty if the validator did not need to know */
    const pq5_scheme *scheme; /* of a secure link */
    const char *denial;
    const char *reason; /* of an insecure or indeterminate link */
} pq5_link_summary;

pq5_link_summary pq5_summarize_link(struct module_qstate *qstate, struct val_qstate *vq,
                                    const pq5_work *work);

#endif

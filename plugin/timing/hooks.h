/* Hooks for the timing log and the counters of upstream traffic. */
#ifndef PQ5_PLUGIN_TIMING_HOOKS_H
#define PQ5_PLUGIN_TIMING_HOOKS_H

#include <stdbool.h>

struct delegpt;
struct mesh_area;
struct mesh_state;
struct module_env;
struct module_qstate;
struct msg_parse;
struct val_qstate;

/* The iterator has sent a query, or parsed the reply in qstate->reply from a server of the zone. */
void pq5_count_query(void);
void pq5_count_response(const struct msg_parse *message);
void pq5_timing_note_response(struct module_qstate *qstate, const struct delegpt *zone);

/* Whether SK-DNSSEC authenticated that reply. Only in builds that have it. */
void pq5_timing_note_sk(struct module_qstate *qstate, bool authentic);

/* Around every stretch of validation. The pause after the verdict writes the record. */
void pq5_timing_resume(struct module_qstate *qstate);
void pq5_timing_pause(struct module_qstate *qstate, int module);

/* One link of a CNAME chain, or the whole of any other answer, has been judged. */
void pq5_timing_note_link(struct module_qstate *qstate, struct val_qstate *vq);

/* However a query ends. One that failed before it had a verdict gets its record here. */
void pq5_timing_close(struct mesh_state *state);

/* The callback of a worker's flush timer, and the end of that timer. */
void pq5_timing_flush(void *env);
void pq5_timing_worker_done(struct mesh_area *mesh);

void pq5_timing_reopen(const struct module_env *env);

#endif

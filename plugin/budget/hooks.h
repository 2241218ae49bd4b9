/* Hooks for val-budget-auto, val-budget-client and val-budget-zone. */
#ifndef PQ5_PLUGIN_BUDGET_HOOKS_H
#define PQ5_PLUGIN_BUDGET_HOOKS_H

#include "validator/budget/account.h"

struct comm_reply;
struct edns_data;
struct mesh_area;
struct mesh_state;
struct module_env;
struct module_qstate;
struct query_info;
struct val_qstate;

/* A client's query on its way into the mesh. */
typedef struct {
    struct query_info *question;
    struct comm_reply *client;
    struct edns_data *edns;
    uint16_t id, flags;
} pq5_budget_request;

/* What admission found out. */
typedef struct {
    bool budgets_on, validation_expected;
    pq5_account account;
} pq5_admission;

/* False if the client has been sent a refusal. Joining `in_progress` is always allowed. */
bool pq5_budget_admit(struct module_env *env, pq5_budget_request request,
                      struct mesh_state *in_progress, pq5_admission *admission);

/* Whether a full request list may take a query, because a heavier one is about to leave. */
bool pq5_budget_made_room(const struct mesh_area *mesh);

/* Before the new state of an admitted query runs. */
void pq5_budget_open(struct mesh_state *state, const pq5_admission *admission);

/* Before and after a cache hit starts a prefetch. */
bool pq5_budget_admit_prefetch(struct module_env *env, pq5_budget_request request,
                               pq5_admission *admission);
void pq5_budget_open_prefetch(struct module_env *env, pq5_budget_request request,
                              const pq5_admission *admission);

/* A new subquery works at the expense of the same client. */
void pq5_budget_inherit(struct mesh_state *sub, const struct mesh_state *super);

/* However the query ends. */
void pq5_budget_close(struct mesh_state *state);

/* Before each step of the validator, module `id`. True if the query now waits for its turn. */
bool pq5_budget_wait(struct module_qstate *qstate, const struct val_qstate *vq, int id);

/* The timer that gives the waiting queries their turns. */
void pq5_budget_serve(void *argument);

/* After the mesh's last query has ended. */
void pq5_budget_worker_done(struct mesh_area *mesh);

/* Before each step of the validator; `sub` is the finished subquery that the step will examine, or
 * NULL. False means that the query must fail with no verdict, and stays false. */
bool pq5_budget_step(struct module_qstate *qstate, const struct val_qstate *vq,
                     const struct module_qstate *sub);

/* After the last step of a stretch. */
void pq5_budget_pause(struct module_qstate *qstate);

#endif

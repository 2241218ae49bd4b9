/* What val-budget-auto refuses: the heaviest queries, once Unbound is about to drop any. */
#ifndef PQ5_PLUGIN_BUDGET_OVERLOAD_H
#define PQ5_PLUGIN_BUDGET_OVERLOAD_H

#include "plugin/budget/turns.h"

/* Whether validation is so far behind that a query from this client could be lost. */
bool pq5_overloaded(const struct module_env *env, const struct comm_reply *client);

/* Under overload. The payer to blame if no query in the backlog is heavier, else PQ5_BUDGET_KINDS.
 */
pq5_budget_kind pq5_overload_judge(pq5_turns *turns, pq5_account *account, uint64_t now_ns);

/* The heaviest query of the backlog will be refused in the next slice. */
void pq5_overload_make_room(pq5_turns *turns);
void pq5_overload_give_up(pq5_turns *turns, struct mesh_state *state);

/* Whether the request list is full, for whatever reason. */
bool pq5_list_is_full(const struct module_env *env);

/* Unbound drops a query that finds the list full, unless the oldest on it has had jostle-timeout.
 * This waives that time if the oldest is far heavier, as when a flooded zone's servers lag. */
void pq5_overload_jostle(pq5_turns *turns, const pq5_account *account, pq5_bytes zone_of_oldest);

/* A query that clients share is ranked as, and charged to, the lightest of them. */
void pq5_overload_share(pq5_turns *turns, pq5_account *account, pq5_budget_request request);

/* Whether the request list is filling with cheap answers while the socket has room to spare. A
 * burst, as after a stall, is then better left in the socket than read and refused. */
bool pq5_overload_socket_can_wait(const pq5_turns *turns, uint64_t now_ns);

#endif

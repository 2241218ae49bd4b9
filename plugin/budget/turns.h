/* val-budget-auto. A thread validates for a millisecond and then looks at its sockets again. What
 * it has not got to waits in a backlog, from which light clients and zones are served first. So an
 * overload gathers where its causes are known, and not in a socket that drops at random. */
#ifndef PQ5_PLUGIN_BUDGET_TURNS_H
#define PQ5_PLUGIN_BUDGET_TURNS_H

#include "plugin/budget/hooks.h"

typedef struct pq5_turns {
    struct mesh_area *mesh;
    struct comm_timer *timer; /* set for the next round of the event loop */
    pq5_backlog backlog;
    pq5_demand *demand;
    uint64_t spent_ns;          /* on validation, since the last slice */
    const pq5_account *serving; /* may check one answer */
    unsigned slices;
    unsigned served; /* turns not yet set against a query that was given up before its keys */
    int udp_socket;  /* of the latest cache miss, or -1 */
    uint64_t overloaded_at_ns;
    bool made_room; /* for the query that is being admitted */
} pq5_turns;

/* Only threads that have clients take turns, so libunbound never does. */
void pq5_turns_note_client(struct module_env *env, const struct comm_reply *client);

/* Ends the stretch of validation that the account is in, if any, and charges it. */
void pq5_turns_settle(struct mesh_area *mesh, pq5_account *account, const pq5_budgets *budgets);

/* The client and the zone of the account. */
pq5_cause pq5_turns_cause(const pq5_turns *turns, const pq5_account *account);

/* Counts what the query's next answer is expected to cost, so that a flood does not look light
 * until it has been served. Gives the shares after that. */
pq5_shares pq5_turns_prepay(pq5_turns *turns, pq5_account *account, pq5_cause cause,
                            uint64_t now_ns);

/* Puts a query that waits at the end of another rank. */
void pq5_turns_move(pq5_turns *turns, pq5_account *account, uint8_t rank);

/* For a query that ends. */
void pq5_turns_leave(struct mesh_area *mesh, pq5_account *account);

#endif

#include "config.h"

#include "plugin/budget/overload.h"

#include <linux/sock_diag.h>

#include "plugin/budget/charging.h"
#include "plugin/budget/feature.h"
#include "plugin/budget/report.h"
#include "services/mesh.h"
#include "util/config_file.h"
#include "util/netevent.h"

enum {
    NS_PER_MS = 1000000,
    CALM_AFTER_NS = 1000000000,
    MOST_OVER_LIST = 512,
    FAR_HEAVIER = 16,             /* ranks */
    MOST_BYTES_WAITING = 4 << 20, /* some 4,000 queries */
    QUICK_BACKLOG_NS = 100000000,
    COSTLY_NS = 200000,
    SERVED_PER_COLD_LOSS = 16,
};

#define FLOOD_SHARE 0.25

/* A list that is full of queries for slow servers, with hardly a backlog, does not count. Queries
 * whose clients have gone are in the backlog alone. */
static bool list_is_filled(const pq5_turns *turns, size_t quarters)
{
    size_t size = turns->mesh->max_reply_states, mark = size * quarters / 4;
    return turns->backlog.count > size / 16 &&
           (turns->mesh->num_reply_states >= mark + turns->backlog.refused ||
            turns->backlog.count >= mark);
}

/* Replies over UDP are dropped after discard-timeout. */
bool pq5_overloaded(const struct module_env *env, const struct comm_reply *client)
{
    const pq5_turns *turns = env->mesh->pq5_turns;
    if (!turns || turns->backlog.count == 0 || !pq5_budgets_auto(env))
        return false;
    uint64_t patience_ns = (uint64_t)env->cfg->discard_timeout * NS_PER_MS * 3 / 4;
    return list_is_filled(turns, 4) || (client->c->type == comm_udp && patience_ns > 0 &&
                                        turns->backlog.expected_ns > patience_ns);
}

/* A host whose neighbours send the flood has half the zone's share, and is not to blame. */
static pq5_budget_kind payer_to_blame(pq5_cause cause, pq5_shares shares)
{
    return cause.client && (!cause.zone || shares.client > 0.75 * shares.zone) ? PQ5_BUDGET_CLIENT
                                                                               : PQ5_BUDGET_ZONE;
}

/* A waiting query has been fetched, which for most schemes is the larger part of its cost. Where
 * all merely ask too much, throwing that away for a slightly lighter one would halve the answers.
 */
static bool may_replace_heaviest(const pq5_turns *turns, pq5_shares shares)
{
    const pq5_place *place = pq5_backlog_heaviest(&turns->backlog);
    const struct mesh_state *heaviest = place->query;
    pq5_shares heavy = pq5_demand_shares(turns->demand, heaviest->pq5_account->cause);
    /* Lookups in cold zones all count for their parent, which then passes for a flooded zone. */
    if (heaviest->pq5_account->awaits_keys && turns->served < SERVED_PER_COLD_LOSS)
        return false;
    /* Behind an alias, a flood may wait in a zone whose share has since fallen. */
    bool came_with_flood = place->rank >= pq5_shares_rank((pq5_shares){0.001, FLOOD_SHARE}) &&
                           place->rank >= pq5_shares_rank(shares) + FAR_HEAVIER;
    bool lighter_client = shares.client < 0.75 * heavy.client;
    return pq5_shares_rank(shares) < place->rank &&
           (place->expected_ns >= COSTLY_NS || came_with_flood ||
            (heavy.client >= FLOOD_SHARE && lighter_client) ||
            (heavy.zone >= FLOOD_SHARE && (lighter_client || 2 * shares.zone < heavy.zone)));
}

/* A query is demand even if it is refused, or refusals would level a flood with the light clients.
 */
pq5_budget_kind pq5_overload_judge(pq5_turns *turns, pq5_account *account, uint64_t now_ns)
{
    pq5_cause cause = pq5_turns_cause(turns, account);
    pq5_shares shares = pq5_turns_prepay(turns, account, cause, now_ns);
    turns->overloaded_at_ns = now_ns;
    bool exempt = !cause.client && !cause.zone;
    return exempt || may_replace_heaviest(turns, shares) ? PQ5_BUDGET_KINDS
                                                         : payer_to_blame(cause, shares);
}

/* Not at once: the reply would overwrite the buffer of the query that is being admitted. */
void pq5_overload_make_room(pq5_turns *turns)
{
    const struct mesh_state *heaviest = pq5_backlog_heaviest(&turns->backlog)->query;
    turns->made_room = !pq5_budgets_dry_run(turns->mesh->env);
    if (!turns->made_room)
        return;
    if (heaviest->pq5_account->awaits_keys && turns->served >= SERVED_PER_COLD_LOSS)
        turns->served -= SERVED_PER_COLD_LOSS;
    pq5_turns_move(turns, heaviest->pq5_account, PQ5_RANK_REFUSED);
}

/* The query that leaves may be a prefetch, which has no place on the list to give. */
bool pq5_budget_made_room(const struct mesh_area *mesh)
{
    const pq5_turns *turns = mesh->pq5_turns;
    if (!turns || turns->backlog.refused == 0)
        return false;
    size_t over = turns->made_room ? MOST_OVER_LIST : turns->backlog.refused;
    return mesh->num_reply_states < mesh->max_reply_states + over;
}

void pq5_overload_give_up(pq5_turns *turns, struct mesh_state *state)
{
    pq5_account *account = state->pq5_account;
    pq5_budgets budgets = pq5_budgets_now(state->s.env);
    pq5_budget_kind kind =
        payer_to_blame(account->cause, pq5_demand_shares(turns->demand, account->cause));
    if (pq5_may_give_up(state) && pq5_budget_shed(state->s.env, account, &budgets, kind))
        pq5_give_up(state, kind);
}

bool pq5_list_is_full(const struct module_env *env)
{
    const struct mesh_area *mesh = env->mesh;
    return mesh->num_reply_states >= mesh->max_reply_states && mesh->jostle_first &&
           mesh->pq5_turns && pq5_budgets_auto(env) && !pq5_budget_made_room(mesh);
}

static unsigned rank_of(const pq5_turns *turns, const pq5_account *account)
{
    return pq5_shares_rank(pq5_demand_shares(turns->demand, pq5_turns_cause(turns, account)));
}

void pq5_overload_jostle(pq5_turns *turns, const pq5_account *account, pq5_bytes zone_of_oldest)
{
    struct mesh_state *oldest = turns->mesh->jostle_first;
    if (!oldest->pq5_account || !oldest->pq5_account->unshared ||
        pq5_budgets_dry_run(turns->mesh->env))
        return;
    if (zone_of_oldest.size > 0)
        pq5_zone_payer(turns->mesh->env, zone_of_oldest,
                       &oldest->pq5_account->payers[PQ5_BUDGET_ZONE]);
    if (rank_of(turns, oldest->pq5_account) >= rank_of(turns, account) + FAR_HEAVIER)
        oldest->has_first_reply_time = 0; /* Unbound jostles such a query at any age */
}

void pq5_overload_share(pq5_turns *turns, pq5_account *account, pq5_budget_request request)
{
    pq5_payer joiner;
    pq5_client_payer(turns->mesh->env, request, &joiner);
    pq5_cause present = pq5_turns_cause(turns, account), joined = present;
    pq5_cause_set_client(&joined, turns->demand, pq5_bytes_of(joiner.key, joiner.size));
    pq5_shares shares = pq5_demand_shares(turns->demand, joined);
    if (shares.client >= pq5_demand_shares(turns->demand, present).client)
        return;
    account->cause = joined;
    account->prepaid_ns = 0;
    if (account->place.next && pq5_shares_rank(shares) < account->place.rank)
        pq5_turns_move(turns, account, pq5_shares_rank(shares));
}

bool pq5_overload_socket_can_wait(const pq5_turns *turns, uint64_t now_ns)
{
    if (!list_is_filled(turns, 3) || turns->backlog.expected_ns > QUICK_BACKLOG_NS ||
        now_ns - turns->overloaded_at_ns < CALM_AFTER_NS)
        return false;
    if (turns->udp_socket < 0)
        return true;
    uint32_t memory[SK_MEMINFO_VARS];
    socklen_t size = sizeof memory;
    return getsockopt(turns->udp_socket, SOL_SOCKET, SO_MEMINFO, memory, &size) == 0 &&
           memory[SK_MEMINFO_RMEM_ALLOC] < memory[SK_MEMINFO_RCVBUF] / 2 &&
           memory[SK_MEMINFO_RMEM_ALLOC] < MOST_BYTES_WAITING;
}

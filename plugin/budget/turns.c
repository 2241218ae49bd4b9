#include "config.h"

#include "plugin/budget/turns.h"

#include "plugin/budget/charging.h"
#include "plugin/budget/feature.h"
#include "plugin/budget/overload.h"
#include "plugin/budget/report.h"
#include "services/mesh.h"
#include "util/netevent.h"
#include "validator/core/meter.h"
#include "validator/validator.h"

enum {
    SLICE_NS = 1000000,
    LONGEST_SLICE_NS = 25000000,
    MOST_SERVED = 2048,
    OLDEST_EVERY = 4, /* slices, so that the heavy are slowed and never starved */
};

static void free_turns(pq5_turns *turns)
{
    comm_timer_delete(turns->timer);
    free(turns->demand);
    free(turns);
}

static pq5_turns *new_turns(struct module_env *env)
{
    pq5_turns *turns = calloc(1, sizeof *turns);
    if (!turns)
        return NULL;
    turns->mesh = env->mesh;
    turns->udp_socket = -1;
    turns->demand = pq5_demand_new();
    turns->timer = comm_timer_create(env->worker_base, pq5_budget_serve, turns);
    if (turns->demand && turns->timer)
        return turns;
    free_turns(turns);
    return NULL;
}

void pq5_turns_note_client(struct module_env *env, const struct comm_reply *client)
{
    if (!env->mesh->pq5_turns && pq5_budgets_auto(env))
        env->mesh->pq5_turns = new_turns(env);
    pq5_turns *turns = env->mesh->pq5_turns;
    if (!turns)
        return;
    turns->made_room = false;
    if (client->c->type == comm_udp)
        turns->udp_socket = client->c->fd;
}

void pq5_budget_worker_done(struct mesh_area *mesh)
{
    if (mesh->pq5_turns)
        free_turns(mesh->pq5_turns);
}

static void schedule_slice(pq5_turns *turns)
{
    struct timeval at_once = {0};
#ifdef USE_MINI_EVENT
    at_once.tv_usec = 1; /* it would run the timer again without looking at the sockets */
#endif
    if (!comm_timer_is_set(turns->timer))
        comm_timer_set(turns->timer, &at_once);
}

static void charge_demand(pq5_turns *turns, pq5_account *account, uint64_t ns, uint64_t now_ns)
{
    uint64_t prepaid_ns = account->prepaid_ns < ns ? account->prepaid_ns : ns;
    account->prepaid_ns -= prepaid_ns;
    pq5_demand_add(turns->demand, account->cause, ns - prepaid_ns, now_ns);
    if (account->checking_answer)
        pq5_demand_note_answer(turns->demand, account->cause, ns);
}

void pq5_turns_settle(struct mesh_area *mesh, pq5_account *account, const pq5_budgets *budgets)
{
    pq5_turns *turns = mesh->pq5_turns;
    uint64_t ns = pq5_account_rest(account, budgets);
    if (!turns || ns == 0)
        return;
    if (account->is_demand)
        charge_demand(turns, account, ns, budgets->now_ns);
    turns->spent_ns += ns;
    if (turns->spent_ns >= SLICE_NS)
        schedule_slice(turns);
}

pq5_cause pq5_turns_cause(const pq5_turns *turns, const pq5_account *account)
{
    pq5_cause cause = account->cause;
    if (!cause.client)
        pq5_cause_set_client(&cause, turns->demand, pq5_account_key(account, PQ5_BUDGET_CLIENT));
    pq5_cause_set_zone(&cause, turns->demand, pq5_account_key(account, PQ5_BUDGET_ZONE));
    return cause;
}

pq5_shares pq5_turns_prepay(pq5_turns *turns, pq5_account *account, pq5_cause cause,
                            uint64_t now_ns)
{
    uint64_t ns = pq5_demand_expected_ns(turns->demand, cause);
    pq5_demand_add(turns->demand, cause, ns > account->prepaid_ns ? ns - account->prepaid_ns : 0,
                   now_ns);
    account->prepaid_ns = ns;
    return pq5_demand_shares(turns->demand, cause);
}

void pq5_turns_move(pq5_turns *turns, pq5_account *account, uint8_t rank)
{
    pq5_backlog_remove(&turns->backlog, &account->place);
    pq5_backlog_add(&turns->backlog, &account->place, rank);
    schedule_slice(turns);
}

void pq5_turns_leave(struct mesh_area *mesh, pq5_account *account)
{
    if (mesh->pq5_turns)
        pq5_backlog_remove(&mesh->pq5_turns->backlog, &account->place);
}

/* Makes the coming work count as demand. */
static pq5_cause identify(pq5_turns *turns, struct module_qstate *qstate, pq5_account *account,
                          pq5_bytes signer)
{
    pq5_budget_pause(qstate);
    pq5_zone_payer(qstate->env, signer, &account->payers[PQ5_BUDGET_ZONE]);
    account->cause = pq5_turns_cause(turns, account);
    account->is_demand = true;
    return account->cause;
}

static bool join_backlog(pq5_turns *turns, struct module_qstate *qstate, pq5_account *account,
                         pq5_bytes signer)
{
    pq5_cause cause = identify(turns, qstate, account, signer);
    if (!cause.client && !cause.zone)
        return false;
    pq5_shares shares = pq5_turns_prepay(turns, account, cause, pq5_clock_ns());
    account->place = (pq5_place){.query = qstate->mesh_info, .expected_ns = account->prepaid_ns};
    pq5_turns_move(turns, account, pq5_shares_rank(shares));
    pq5_count(&pq5_budget_counters[PQ5_BUDGET_COUNT_WAITED]);
    return true;
}

/* While the request list is half empty, work that does not wait is in nobody's way. */
static void pass_without_waiting(pq5_turns *turns, struct module_qstate *qstate,
                                 pq5_account *account, pq5_bytes signer)
{
    if (turns->mesh->num_reply_states > turns->mesh->max_reply_states / 2)
        identify(turns, qstate, account, signer);
    else
        account->is_demand = false;
}

static bool must_wait(pq5_turns *turns, struct module_qstate *qstate, const struct val_qstate *vq)
{
    pq5_account *account = qstate->mesh_info->pq5_account;
    if (!account || account->stopped)
        return false;
    if (account->place.next)
        return true;
    if (turns->serving == account) {
        if (vq->state == VAL_VALIDATE_STATE)
            turns->serving = NULL; /* the next link of a chain may be another zone's */
        return false;
    }
    pq5_bytes signer = pq5_zone_in_step(vq, NULL);
    if (signer.size == 0)
        return false;
    if (turns->backlog.count == 0 && turns->spent_ns < SLICE_NS) {
        pass_without_waiting(turns, qstate, account, signer);
        return false;
    }
    account->awaits_keys = vq->signer_name && vq->signer_len > signer.size;
    return pq5_budgets_auto(qstate->env) && pq5_may_give_up(qstate->mesh_info) &&
           join_backlog(turns, qstate, account, signer);
}

bool pq5_budget_wait(struct module_qstate *qstate, const struct val_qstate *vq, int id)
{
    pq5_turns *turns = qstate->env->mesh->pq5_turns;
    if (!turns || !must_wait(turns, qstate, vq))
        return false;
    qstate->ext_state[id] = module_wait_reply;
    return true;
}

static void resume(pq5_turns *turns, pq5_place *place)
{
    struct mesh_state *state = place->query;
    pq5_backlog_remove(&turns->backlog, place);
    if (place->rank == PQ5_RANK_REFUSED)
        pq5_overload_give_up(turns, state);
    else if (turns->served < MOST_SERVED)
        turns->served++;
    turns->serving = state->pq5_account;
    mesh_run(turns->mesh, state, module_event_pass, NULL);
    turns->serving = NULL;
}

/* Serves one query at least. */
static void serve_until(pq5_turns *turns, uint64_t end_ns)
{
    bool by_age = ++turns->slices % OLDEST_EVERY == 0;
    while (turns->backlog.count > 0) {
        resume(turns, (by_age ? pq5_backlog_oldest : pq5_backlog_lightest)(&turns->backlog));
        if (pq5_clock_ns() >= end_ns)
            return;
    }
}

void pq5_budget_serve(void *argument)
{
    pq5_turns *turns = argument;
    while (turns->backlog.refused > 0)
        resume(turns, turns->backlog.first[PQ5_RANK_REFUSED]);

    /* Key sets are verified as they arrive, and that time comes off the slice. */
    uint64_t start_ns = pq5_clock_ns();
    serve_until(turns, start_ns + (turns->spent_ns < SLICE_NS ? SLICE_NS - turns->spent_ns : 0));
    while (turns->backlog.count > 0) {
        uint64_t now_ns = pq5_clock_ns();
        if (now_ns - start_ns >= LONGEST_SLICE_NS || !pq5_overload_socket_can_wait(turns, now_ns))
            break;
        serve_until(turns, now_ns + SLICE_NS);
    }
    turns->spent_ns = 0;
    if (turns->backlog.count > 0)
        schedule_slice(turns);
}

/* Charges the validator's work as it is done. Admission can only guess the cost and the zone, so a
 * query whose payer turns out to be overdrawn is given up before its next verification. */
#include "config.h"

#include "plugin/budget/charging.h"

#include "plugin/budget/feature.h"
#include "plugin/budget/report.h"
#include "plugin/budget/turns.h"
#include "services/mesh.h"
#include "util/regional.h"
#include "validator/val_kentry.h"
#include "validator/validator.h"

/* Queries that no client started still count against their zone. */
static pq5_account *account_of(struct module_qstate *qstate)
{
    struct mesh_state *state = qstate->mesh_info;
    if (!state->pq5_account && (qstate->env->mesh->pq5_turns || pq5_budgets_fixed(qstate->env)))
        state->pq5_account = regional_alloc_zero(qstate->region, sizeof(pq5_account));
    return state->pq5_account;
}

/* Key sets are their own zone's work, not the parent's. */
pq5_bytes pq5_zone_in_step(const struct val_qstate *vq, const struct module_qstate *sub)
{
    if (sub && sub->qinfo.qtype != LDNS_RR_TYPE_DS)
        return pq5_bytes_of(sub->qinfo.qname, sub->qinfo.qname_len);
    bool verifies = vq && (vq->state == VAL_FINDKEY_STATE || vq->state == VAL_VALIDATE_STATE);
    if (verifies && vq->key_entry && key_entry_isgood(vq->key_entry))
        return pq5_bytes_of(vq->key_entry->name, vq->key_entry->namelen);
    return (pq5_bytes){0};
}

/* A module ahead of the validator, such as dns64, passes a failure on to its clients. The validator
 * and the iterator would hold it against a zone or a server. */
bool pq5_may_give_up(struct mesh_state *state)
{
    struct mesh_state_ref *super;
    RBTREE_FOR(super, struct mesh_state_ref *, &state->super_set)
    {
        if (super->s->s.curmod >= state->s.curmod)
            return false;
    }
    return !state->cb_list && (state->pq5_account->for_client || state->reply_list);
}

static void explain(struct mesh_state *state, pq5_budget_kind kind)
{
    errinf(&state->s, pq5_budget_explanation(kind));
    for (struct mesh_reply *reply = state->reply_list; reply; reply = reply->next)
        edns_opt_list_append_ede(&reply->edns.opt_list_out, state->s.region, LDNS_EDE_OTHER,
                                 pq5_budget_explanation(kind));
}

/* Without a message, nothing is counted or cached as bogus. */
void pq5_give_up(struct mesh_state *state, pq5_budget_kind kind)
{
    state->pq5_account->stopped = true;
    state->s.return_msg = NULL;
    explain(state, kind);
    struct mesh_state_ref *super;
    RBTREE_FOR(super, struct mesh_state_ref *, &state->super_set)
    {
        explain(super->s, kind);
    }
}

/* One client's debt is not held against another, but a zone's is held against all who ask. */
static void stop_if_overdrawn(struct mesh_state *state, const pq5_budgets *budgets)
{
    pq5_account *account = state->pq5_account;
    bool own = account->unshared && state->super_set.count == 0;
    for (pq5_budget_kind kind = own ? PQ5_BUDGET_CLIENT : PQ5_BUDGET_ZONE;
         kind < PQ5_BUDGET_KINDS && !account->refused; kind++) {
        if (pq5_account_overdrawn(account, budgets, kind) && pq5_may_give_up(state) &&
            pq5_budget_refuse(state->s.env, account, budgets, kind))
            pq5_give_up(state, kind);
    }
}

bool pq5_budget_step(struct module_qstate *qstate, const struct val_qstate *vq,
                     const struct module_qstate *sub)
{
    pq5_account *account = account_of(qstate);
    if (!account || account->stopped)
        return !account;
    pq5_bytes signer = pq5_zone_in_step(vq, sub);
    if (signer.size > 0 || !account->working_since_ns) {
        pq5_budgets budgets = pq5_budgets_now(qstate->env);
        pq5_turns_settle(qstate->env->mesh, account, &budgets);
        pq5_account_work(account, &budgets);
        account->checking_answer = signer.size > 0 && !sub && vq->state == VAL_VALIDATE_STATE;
        if (signer.size > 0 && pq5_budgets_fixed(qstate->env)) {
            pq5_zone_payer(qstate->env, signer, &account->payers[PQ5_BUDGET_ZONE]);
            stop_if_overdrawn(qstate->mesh_info, &budgets);
        }
    }
    return !account->stopped;
}

void pq5_budget_pause(struct module_qstate *qstate)
{
    pq5_account *account = qstate->mesh_info->pq5_account;
    if (!account || !account->working_since_ns)
        return;
    pq5_budgets budgets = pq5_budgets_now(qstate->env);
    pq5_turns_settle(qstate->env->mesh, account, &budgets);
}

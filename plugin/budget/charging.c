/* Charges the validator's work as it is done. Admission can only guess the cost and the zone, so a
 * query whose payer turns out to be overdrawn is given up before its next verification. */
#include "config.h"

#include "plugin/budget/feature.h"
#include "plugin/budget/report.h"
#include "services/mesh.h"
#include "util/regional.h"
#include "validator/val_kentry.h"
#include "validator/validator.h"

/* Queries that no client started still count against their zone. */
static pq5_account *account_of(struct module_qstate *qstate)
{
    struct mesh_state *state = qstate->mesh_info;
    if (!state->pq5_account && !state->reply_list && pq5_budgets_on(qstate->env))
        state->pq5_account = regional_alloc_zero(qstate->region, sizeof(pq5_account));
    return state->pq5_account;
}

/* Empty for a step that verifies nothing. Key sets are their own zone's work, not the parent's. */
static pq5_bytes signer_in_step(const struct val_qstate *vq, const struct module_qstate *sub)
{
    if (sub && sub->qinfo.qtype != LDNS_RR_TYPE_DS)
        return pq5_bytes_of(sub->qinfo.qname, sub->qinfo.qname_len);
    bool verifies = vq && (vq->state == VAL_FINDKEY_STATE || vq->state == VAL_VALIDATE_STATE);
    if (verifies && vq->key_entry && key_entry_isgood(vq->key_entry))
        return pq5_bytes_of(vq->key_entry->name, vq->key_entry->namelen);
    return (pq5_bytes){0};
}

/* Without a message, nothing is counted or cached as bogus. */
static void give_up(struct module_qstate *qstate, pq5_budget_kind kind)
{
    qstate->return_msg = NULL;
    errinf(qstate, pq5_budget_explanation(kind));
    for (struct mesh_reply *reply = qstate->mesh_info->reply_list; reply; reply = reply->next)
        edns_opt_list_append_ede(&reply->edns.opt_list_out, qstate->region, LDNS_EDE_OTHER,
                                 pq5_budget_explanation(kind));
}

static void stop_if_overdrawn(struct module_qstate *qstate, pq5_account *account,
                              const pq5_budgets *budgets)
{
    const struct mesh_state *state = qstate->mesh_info;
    if (!account->may_stop || state->super_set.count > 0 || state->cb_list)
        return;
    for (pq5_budget_kind kind = 0; kind < PQ5_BUDGET_KINDS && !account->refused; kind++) {
        if (!pq5_account_overdrawn(account, budgets, kind))
            continue;
        account->stopped = pq5_budget_refuse(qstate->env, account, budgets, kind);
        if (account->stopped)
            give_up(qstate, kind);
    }
}

bool pq5_budget_step(struct module_qstate *qstate, const struct val_qstate *vq,
                     const struct module_qstate *sub)
{
    pq5_account *account = account_of(qstate);
    if (!account)
        return true;
    pq5_bytes signer = signer_in_step(vq, sub);
    if (signer.size > 0 || !account->working_since_ns) {
        pq5_budgets budgets = pq5_budgets_now(qstate->env);
        pq5_account_work(account, &budgets);
        if (signer.size > 0) {
            pq5_zone_payer(qstate->env, signer, &account->payers[PQ5_BUDGET_ZONE]);
            stop_if_overdrawn(qstate, account, &budgets);
        }
    }
    return !account->stopped;
}

void pq5_budget_pause(struct module_qstate *qstate)
{
    if (!qstate->mesh_info->pq5_account)
        return;
    pq5_budgets budgets = pq5_budgets_now(qstate->env);
    pq5_account_rest(qstate->mesh_info->pq5_account, &budgets);
}

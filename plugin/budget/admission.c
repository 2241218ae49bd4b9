/* Lets a cache miss into the mesh, or turns it away before it has cost anything. */
#include "config.h"

#include "dns/dname.h"
#include "plugin/budget/feature.h"
#include "plugin/budget/overload.h"
#include "plugin/budget/report.h"
#include "services/listen_dnsport.h"
#include "services/mesh.h"
#include "util/data/dname.h"
#include "util/data/msgencode.h"
#include "util/net_help.h"
#include "util/regional.h"
#include "validator/val_anchor.h"
#include "validator/val_kcache.h"
#include "validator/val_kentry.h"

/* A trust anchor, or a domain-insecure, cuts the name off from the keys above it. */
static bool anchored_below(struct module_env *env, pq5_bytes name, const struct key_entry_key *key)
{
    struct trust_anchor *anchor =
        anchors_lookup(env->anchors, (uint8_t *)name.data, name.size, key->key_class);
    if (!anchor)
        return false;
    bool below = dname_strict_subdomain_c(anchor->name, key->name);
    lock_basic_unlock(&anchor->lock);
    return below;
}

/* The zone whose keys the validator would start from; empty if the name is not known to be signed.
 * Not every ancestor is asked, or a flood on a top-level domain would hold back all below it. */
static pq5_bytes expected_signer(struct module_env *env, const struct query_info *question)
{
    pq5_bytes name = pq5_bytes_of(question->qname, question->qname_len);
    if (question->qtype == LDNS_RR_TYPE_DS)
        name = pq5_dname_parent(name);
    struct key_entry_key *key = NULL;
    if (env->key_cache)
        key = key_cache_obtain(env->key_cache, (uint8_t *)name.data, name.size, question->qclass,
                               env->scratch, *env->now);
    size_t size =
        key && key_entry_isgood(key) && !anchored_below(env, name, key) ? key->namelen : 0;
    regional_free_all(env->scratch);
    return pq5_bytes_from(name, name.size - size);
}

/* False if no budget of any kind is on. */
static bool start_admission(struct module_env *env, pq5_budget_request request,
                            pq5_admission *admission)
{
    pq5_turns_note_client(env, request.client);
    admission->budgets_on = pq5_budgets_auto(env) || pq5_budgets_fixed(env);
    if (!admission->budgets_on)
        return false;
    *admission = (pq5_admission){.budgets_on = true, .account.for_client = true};
    pq5_client_payer(env, request, &admission->account.payers[PQ5_BUDGET_CLIENT]);
    return true;
}

/* Finds the zone if need be. Returns the fixed budget that is spent, or PQ5_BUDGET_KINDS. */
static pq5_budget_kind find_spent_budget(struct module_env *env, pq5_budget_request request,
                                         const pq5_budgets *budgets, pq5_admission *admission)
{
    pq5_account *account = &admission->account;
    if (!pq5_account_has_room(account, budgets, PQ5_BUDGET_CLIENT))
        return PQ5_BUDGET_CLIENT;
    pq5_bytes zone = expected_signer(env, request.question);
    admission->validation_expected = zone.size > 0;
    if (admission->validation_expected)
        pq5_zone_payer(env, zone, &account->payers[PQ5_BUDGET_ZONE]);
    return pq5_account_has_room(account, budgets, PQ5_BUDGET_ZONE) ? PQ5_BUDGET_KINDS
                                                                   : PQ5_BUDGET_ZONE;
}

/* Returns the payer for whose sake the query is refused, or PQ5_BUDGET_KINDS. */
static pq5_budget_kind find_refusal(struct module_env *env, pq5_budget_request request,
                                    pq5_admission *admission)
{
    bool overloaded = pq5_overloaded(env, request.client);
    bool full = pq5_list_is_full(env);
    if (!overloaded && !full && !pq5_budgets_fixed(env))
        return PQ5_BUDGET_KINDS;
    pq5_account *account = &admission->account;
    pq5_budgets budgets = pq5_budgets_now(env);
    pq5_budget_kind kind = find_spent_budget(env, request, &budgets, admission);
    if (kind != PQ5_BUDGET_KINDS)
        return pq5_budget_refuse(env, account, &budgets, kind) ? kind : PQ5_BUDGET_KINDS;
    if (!overloaded && full)
        pq5_overload_jostle(env->mesh->pq5_turns, account,
                            expected_signer(env, &env->mesh->jostle_first->s.qinfo));
    if (!overloaded)
        return PQ5_BUDGET_KINDS;
    kind = pq5_overload_judge(env->mesh->pq5_turns, account, budgets.now_ns);
    if (kind != PQ5_BUDGET_KINDS)
        return pq5_budget_shed(env, account, &budgets, kind) ? kind : PQ5_BUDGET_KINDS;
    pq5_overload_make_room(env->mesh->pq5_turns);
    return PQ5_BUDGET_KINDS;
}

/* As for wait-limit, the extended error does not depend on the option ede. */
static void send_refusal(struct module_env *env, pq5_budget_request request, pq5_budget_kind kind)
{
    struct comm_point *connection = request.client->c;
    struct edns_data *edns = request.edns;
    edns_opt_list_append_ede(&edns->opt_list_out, env->scratch, LDNS_EDE_OTHER,
                             pq5_budget_explanation(kind));
    if (!inplace_cb_reply_servfail_call(env, request.question, NULL, NULL, LDNS_RCODE_SERVFAIL,
                                        edns, request.client, env->scratch, env->now_tv))
        edns->opt_list_inplace_cb_out = NULL;
    error_encode(connection->tcp_req_info ? connection->tcp_req_info->spool_buffer
                                          : connection->buffer,
                 LDNS_RCODE_SERVFAIL, request.question, request.id, request.flags, edns);
    regional_free_all(env->scratch);
    comm_point_send_reply(request.client);
}

bool pq5_budget_admit(struct module_env *env, pq5_budget_request request,
                      struct mesh_state *in_progress, pq5_admission *admission)
{
    admission->budgets_on = false;
    if (in_progress && in_progress->pq5_account) {
        in_progress->pq5_account->unshared = false;
        if (env->mesh->pq5_turns && env->mesh->pq5_turns->backlog.count > 0)
            pq5_overload_share(env->mesh->pq5_turns, in_progress->pq5_account, request);
    }
    if (in_progress || !start_admission(env, request, admission))
        return true;
    admission->account.unshared = true;
    pq5_budget_kind kind = find_refusal(env, request, admission);
    if (kind != PQ5_BUDGET_KINDS)
        send_refusal(env, request, kind);
    return kind == PQ5_BUDGET_KINDS;
}

void pq5_budget_open(struct mesh_state *state, const pq5_admission *admission)
{
    if (!admission->budgets_on)
        return;
    pq5_account *account =
        regional_alloc_init(state->s.region, &admission->account, sizeof *account);
    state->pq5_account = account;
    if (account && admission->validation_expected && !account->refused) {
        pq5_budgets budgets = pq5_budgets_now(state->s.env);
        pq5_account_reserve(account, &budgets);
    }
}

/* A prefetch replaces an answer that all clients share, so its client's debt never stops it half
 * way. */
bool pq5_budget_admit_prefetch(struct module_env *env, pq5_budget_request request,
                               pq5_admission *admission)
{
    if (!start_admission(env, request, admission))
        return true;
    bool overloaded = pq5_overloaded(env, request.client);
    if (!overloaded && !pq5_budgets_fixed(env))
        return true;
    pq5_account *account = &admission->account;
    pq5_budgets budgets = pq5_budgets_now(env);
    account->refused = find_spent_budget(env, request, &budgets, admission) != PQ5_BUDGET_KINDS;
    bool heavy = overloaded && pq5_overload_judge(env->mesh->pq5_turns, account, budgets.now_ns) !=
                                   PQ5_BUDGET_KINDS;
    return !(account->refused || heavy) || pq5_budgets_dry_run(env);
}

void pq5_budget_open_prefetch(struct module_env *env, pq5_budget_request request,
                              const pq5_admission *admission)
{
    if (!admission->budgets_on)
        return;
    uint16_t flags = BIT_RD | (request.flags & BIT_CD);
    struct mesh_state *state = mesh_area_find(env->mesh, NULL, request.question, flags, 0, 0);
    if (state && !state->pq5_account)
        pq5_budget_open(state, admission);
}

void pq5_budget_inherit(struct mesh_state *sub, const struct mesh_state *super)
{
    const pq5_account *parent = super->pq5_account;
    pq5_account *account = parent ? regional_alloc_zero(sub->s.region, sizeof *account) : NULL;
    if (!account)
        return;
    account->payers[PQ5_BUDGET_CLIENT] = parent->payers[PQ5_BUDGET_CLIENT];
    account->for_client = parent->for_client;
    account->unshared = parent->unshared;
    account->refused = parent->refused;
    sub->pq5_account = account;
}

void pq5_budget_close(struct mesh_state *state)
{
    pq5_account *account = state->pq5_account;
    if (!account)
        return;
    pq5_turns_leave(state->s.env->mesh, account);
    if (account->reserved_at_ns) {
        pq5_budgets budgets = pq5_budgets_now(state->s.env);
        pq5_account_release(account, &budgets);
    }
}

#include "tests/unit/support/nsec5_model.h"

#include <stdio.h>

/* Names are one-letter labels under "z", so a name's parent starts two characters further on. */
#define APEX "z"
#define MAX_DEPTH 3
#define MAX_OWNERS 10

static kit_response response;

static const char *parent(const char *name)
{
    return name + 2;
}

static unsigned labels(const char *name)
{
    return (unsigned)(strlen(name) + 1) / 2;
}

static const char *ancestor(const char *name, unsigned count)
{
    return name + (size_t)2 * (labels(name) - count);
}

static void make_name(char name[MODEL_NAME_SIZE], unsigned depth, model_choice *choose)
{
    for (; depth > 0; depth--) {
        *name++ = "ab*c"[choose(4)];
        *name++ = '.';
    }
    memcpy(name, APEX, sizeof APEX);
}

static const model_node *find(const model_zone *zone, const char *name)
{
    for (size_t i = 0; i < zone->count; i++) {
        if (strcmp(zone->nodes[i].name, name) == 0)
            return &zone->nodes[i];
    }
    return NULL;
}

static const model_node *wildcard_below(const model_zone *zone, const char *name)
{
    char wildcard[2 + MODEL_NAME_SIZE];
    snprintf(wildcard, sizeof wildcard, "*.%.*s", MODEL_NAME_SIZE - 1, name);
    return find(zone, wildcard);
}

/* The deepest existing name at or above this one. */
static const model_node *closest(const model_zone *zone, const char *name)
{
    while (!find(zone, name))
        name = parent(name);
    return find(zone, name);
}

static bool is_cut(const model_node *node)
{
    return node->types & BIT(NS) && !(node->types & BIT(SOA));
}

static bool hides_descendants(const model_node *node)
{
    return is_cut(node) || node->types & BIT(DNAME);
}

static void add_owner(model_zone *zone, const char *name, uint64_t types, bool in_chain)
{
    if (find(zone, name) || hides_descendants(closest(zone, name)))
        return;
    for (; labels(name) > 1; name = parent(name), types = 0) {
        model_node *node = (model_node *)find(zone, name);
        if (!node) {
            node = &zone->nodes[zone->count++];
            *node = (model_node){.types = types};
            snprintf(node->name, sizeof node->name, "%s", name);
        }
        /* Without its record a wildcard's NODATA could not be shown. */
        in_chain |= name[0] == '*';
        node->in_chain |= in_chain;
    }
}

static void make_chain(const model_zone *zone, kit_chain *chain, uint8_t key, bool all_opt_out)
{
    kit_start_toy_chain(chain, APEX, key);
    for (const model_node *node = zone->nodes; node < zone->nodes + zone->count; node++) {
        uint8_t flags = (wildcard_below(zone, node->name) ? PQ5_NSEC5_WILDCARD : 0) |
                        (all_opt_out ? PQ5_NSEC5_OPT_OUT : 0);
        if (node->in_chain)
            kit_insert(chain, node->name, node->types, flags);
    }
    for (const model_node *node = zone->nodes; node < zone->nodes + zone->count; node++) {
        if (!node->in_chain)
            chain->links[kit_locate(chain, node->name)].flags |= PQ5_NSEC5_OPT_OUT;
    }
}

void model_make_zone(model_zone *zone, model_choice *choose)
{
    /* A wildcard takes only the first three. */
    static const uint64_t kinds[] = {BIT(A),  BIT(A) | BIT(TXT), BIT(CNAME),
                                     BIT(NS), BIT(NS) | BIT(DS), BIT(DNAME)};
    bool opt_out = choose(2);
    zone->nodes[0] = (model_node){APEX, BIT(SOA) | BIT(NS), .in_chain = true};
    zone->count = 1;
    for (unsigned owners = choose(MAX_OWNERS + 1); owners > 0; owners--) {
        char name[MODEL_NAME_SIZE];
        make_name(name, 1 + choose(MAX_DEPTH), choose);
        uint64_t types = kinds[choose(name[0] == '*' ? 3 : PQ5_COUNT_OF(kinds))];
        add_owner(zone, name, types, !opt_out || types != BIT(NS) || choose(4) == 0);
    }
    /* Left out beside a wildcard, an empty non-terminal could not show NXDOMAIN below it. */
    for (model_node *node = zone->nodes + 1; node < zone->nodes + zone->count; node++)
        node->in_chain |= !node->types && wildcard_below(zone, parent(node->name));
    uint8_t key = (uint8_t)choose(255);
    make_chain(zone, &zone->chains[0], key, opt_out && choose(2));
    make_chain(zone, &zone->chains[1], key + 1, opt_out && choose(2));
}

model_question model_make_question(model_choice *choose)
{
    static const uint16_t types[] = {A, TXT, DS, DS, NS, CNAME, ANY};
    model_question question = {.type = types[choose(PQ5_COUNT_OF(types))]};
    make_name(question.name, choose(MAX_DEPTH + 2), choose);
    return question;
}

static bool has_answer(const model_node *node, uint16_t type)
{
    return type == ANY ? node->types : node->types & (BIT(type) | BIT(CNAME));
}

/* RFC 1034 section 4.3.2 and RFC 4592. */
model_outcome model_look_up(const model_zone *zone, const model_question *question)
{
    const model_node *node = closest(zone, question->name);
    if (labels(node->name) == labels(question->name)) {
        bool elsewhere = question->type == DS ? node->types & BIT(SOA) : is_cut(node);
        return elsewhere || has_answer(node, question->type) ? MODEL_ANSWER : MODEL_NODATA;
    }
    if (hides_descendants(node))
        return MODEL_ANSWER;
    const model_node *wildcard = wildcard_below(zone, node->name);
    if (!wildcard)
        return MODEL_NXDOMAIN;
    return has_answer(wildcard, question->type) ? MODEL_WILDCARD_ANSWER : MODEL_WILDCARD_NODATA;
}

static const model_node *provable_encloser(const model_zone *zone, const char *name)
{
    const model_node *node = closest(zone, name);
    while (!node->in_chain)
        node = find(zone, parent(node->name));
    return node;
}

static void start_response(const model_zone *zone)
{
    kit_start_response(&response, &zone->chains[0]);
    kit_add_key(&response, kit_bytes(&zone->chains[1].key));
}

const char *model_try_honest_response(const model_zone *zone, const model_question *question,
                                      model_choice *choose)
{
    const char *name = question->name;
    const kit_chain *chain = &zone->chains[choose(2)];
    const model_node *encloser = provable_encloser(zone, name);
    model_outcome outcome = model_look_up(zone, question);
    if (outcome == MODEL_ANSWER)
        return NULL;

    start_response(zone);
    if (outcome == MODEL_WILDCARD_NODATA)
        kit_add_evidence(&response, chain, wildcard_below(zone, encloser->name)->name);
    else if (outcome != MODEL_WILDCARD_ANSWER)
        kit_add_evidence(&response, chain, encloser->name);
    bool opt_out = false;
    if (labels(encloser->name) < labels(name)) {
        const char *next_closer = ancestor(name, labels(encloser->name) + 1);
        kit_add_evidence(&response, chain, next_closer);
        opt_out = chain->links[kit_locate(chain, next_closer)].flags & PQ5_NSEC5_OPT_OUT;
    }

    pq5_denial denial =
        outcome == MODEL_NXDOMAIN ? kit_judge(&response, PQ5_CLAIM_NXDOMAIN, name, 0)
        : outcome == MODEL_WILDCARD_ANSWER
            ? kit_judge(&response, PQ5_CLAIM_WILDCARD_ANSWER, name, labels(encloser->name))
            : kit_judge(&response, PQ5_CLAIM_NODATA, name, question->type);
    if (denial.verdict != (opt_out ? PQ5_DENIAL_INSECURE : PQ5_DENIAL_SECURE))
        return pq5_denial_reason_text(denial.reason);
    return response.verifications > 2 ? "an honest denial took over two verifications" : NULL;
}

/* Any of the signed records, and proofs for any names that could bear on this one. */
static void make_hostile_response(const model_zone *zone, const char *name, model_choice *choose)
{
    start_response(zone);
    for (const kit_chain *chain = zone->chains; chain < zone->chains + 2; chain++) {
        unsigned record_odds = choose(5), proof_odds = choose(5);
        for (size_t link = 0; link < chain->count; link++) {
            if (choose(4) < record_odds)
                kit_add_nsec5(&response, chain, link);
        }
        for (unsigned count = 1; count <= labels(name); count++) {
            char wildcard[2 + MODEL_NAME_SIZE];
            snprintf(wildcard, sizeof wildcard, "*.%.*s", MODEL_NAME_SIZE - 1,
                     ancestor(name, count));
            if (choose(4) < proof_odds)
                kit_add_proof(&response, chain, ancestor(name, count));
            if (choose(4) < proof_odds)
                kit_add_proof(&response, chain, wildcard);
        }
    }
}

static const char *judge_verdict(pq5_denial denial, bool is_true, bool may_be_unsigned)
{
    if (denial.verdict == PQ5_DENIAL_SECURE && !is_true)
        return "a false statement is secure";
    if (denial.verdict == PQ5_DENIAL_INSECURE && !may_be_unsigned)
        return "a signed name is insecure";
    return NULL;
}

const char *model_try_hostile_response(const model_zone *zone, const model_question *question,
                                       model_choice *choose)
{
    const char *name = question->name;
    const model_node *encloser = provable_encloser(zone, name);
    bool in_chain = labels(encloser->name) == labels(name);
    bool may_be_unsigned = !in_chain && !hides_descendants(encloser);
    model_outcome outcome = model_look_up(zone, question);
    make_hostile_response(zone, name, choose);

    pq5_denial nodata = kit_judge(&response, PQ5_CLAIM_NODATA, name, question->type);
    if (nodata.verdict == PQ5_DENIAL_SECURE && nodata.delegation &&
        !(in_chain && encloser->types == BIT(NS)))
        return "a name is taken for an unsigned delegation";
    const char *broken = judge_verdict(
        nodata, outcome == MODEL_NODATA || outcome == MODEL_WILDCARD_NODATA, may_be_unsigned);
    if (!broken)
        broken = judge_verdict(kit_judge(&response, PQ5_CLAIM_NXDOMAIN, name, 0),
                               outcome == MODEL_NXDOMAIN, may_be_unsigned);

    /* A server has RRSIGs only for the wildcards that exist. */
    for (unsigned count = 1; !broken && count < labels(name); count++) {
        if (!wildcard_below(zone, ancestor(name, count)))
            continue;
        broken = judge_verdict(kit_judge(&response, PQ5_CLAIM_WILDCARD_ANSWER, name, count),
                               count == labels(closest(zone, name)->name),
                               count == labels(encloser->name));
    }
    return broken;
}

/* Without the private NSEC5 key, no name can be matched with its hash. Still, the chain must have
 * as many records with a given wildcard flag and bitmap as there are names that call for them. */
#include "authority/chain/plan.h"
#include "authority/verify/audit.h"
#include "authority/zone/bitmap.h"

typedef enum {
    REQUIRED_NAME,
    OPTIONAL_NAME,
    LINK,
    ROLE_COUNT,
} role;

typedef struct {
    pq5_bytes bitmap;
    const pq5_node *node;
    role role;
    bool wildcard;
} entry;

static int compare_kinds(const entry *a, const entry *b)
{
    if (a->wildcard != b->wildcard)
        return a->wildcard - b->wildcard;
    if (a->bitmap.size != b->bitmap.size)
        return a->bitmap.size < b->bitmap.size ? -1 : 1;
    return memcmp(a->bitmap.data, b->bitmap.data, a->bitmap.size);
}

static int compare_entries(const void *left, const void *right)
{
    const entry *a = left;
    const entry *b = right;
    int order = compare_kinds(a, b);
    if (order == 0)
        order = (int)a->role - (int)b->role;
    return order != 0 ? order : (a->node > b->node) - (a->node < b->node);
}

/* The entries of one kind start at `first`, in the order of their roles. */
static void judge(pq5_findings *findings, const entry *first, const size_t counts[ROLE_COUNT])
{
    size_t names = counts[REQUIRED_NAME] + counts[OPTIONAL_NAME];
    if (counts[LINK] >= counts[REQUIRED_NAME] && counts[LINK] <= names)
        return;
    pq5_buffer kind = {0};
    pq5_buffer_add_text(&kind, first->wildcard ? "the wildcard flag" : "no wildcard flag");
    pq5_buffer_add_text(&kind, " and a type bitmap of");
    pq5_bitmap_describe(&kind, first->bitmap);
    if (counts[LINK] > names)
        pq5_finding(findings, pq5_node_rrset(first[names].node, PQ5_TYPE_NSEC5).records,
                    "the chain has %zu with %s, such as this, but the names call for %zu",
                    counts[LINK], pq5_buffer_text(&kind), names);
    else
        pq5_finding(findings, first->node->records ? first->node->records : findings->zone->records,
                    "the chain has %zu NSEC5 with %s, but names such as %s call for %zu",
                    counts[LINK], pq5_buffer_text(&kind), PQ5_NAME_TEXT(first->node->name),
                    counts[REQUIRED_NAME]);
    pq5_buffer_free(&kind);
}

void pq5_audit_census(pq5_audit *audit, const pq5_chain *chain)
{
    pq5_chain_plan plan = pq5_chain_plan_list(&audit->zone, chain->parameters);
    entry *entries = pq5_allocate(chain->count + plan.count, sizeof *entries);
    size_t count = 0;
    bool opt_out = false;
    for (size_t i = 0; i < chain->count; i++) {
        pq5_link link = pq5_chain_link_of(chain, chain->nodes[i]);
        opt_out |= link.flags & PQ5_CHAIN_OPT_OUT;
        entries[count++] =
            (entry){link.bitmap, chain->nodes[i], LINK, link.flags & PQ5_NSEC5_WILDCARD};
    }
    pq5_arena bitmaps = {0};
    pq5_buffer bitmap = {0};
    for (const pq5_chain_member *member = plan.members; member < plan.members + plan.count;
         member++) {
        bitmap.size = 0;
        pq5_node_write_bitmap(&bitmap, member->node, PQ5_TYPE_NSEC5);
        entries[count++] =
            (entry){pq5_arena_copy(&bitmaps, pq5_buffer_bytes(&bitmap)), member->node,
                    opt_out && member->optional ? OPTIONAL_NAME : REQUIRED_NAME,
                    member->node->has_wildcard};
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t counts[ROLE_COUNT] = {0};
        for (; end < count && compare_kinds(&entries[first], &entries[end]) == 0; end++)
            counts[entries[end].role]++;
        judge(&audit->findings, &entries[first], counts);
    }
    audit->hashes_unchecked = true;
    pq5_buffer_free(&bitmap);
    pq5_arena_free(&bitmaps);
    free(entries);
    free(plan.members);
}

#include "authority/chain/plan.h"
#include "authority/sign/previous.h"

/* Empty non-terminals stay, even those that lead only to unsigned delegations: without a record of
 * its own, such a name has no provable NODATA, and QNAME minimisation asks for just that. */
static void drop_opted_out(pq5_chain_plan *plan)
{
    size_t kept = 0;
    for (size_t i = 0; i < plan->count; i++) {
        const pq5_chain_member *member = &plan->members[i];
        if (!member->optional || member->node->kind != PQ5_NODE_DELEGATION)
            plan->members[kept++] = *member;
    }
    plan->count = kept;
}

static void write_rdata(pq5_buffer *out, const pq5_sign_job *job, const pq5_chain_member *member,
                        const pq5_chain_member *next)
{
    const pq5_chain_parameters *chain = &job->chain;
    uint8_t flags = pq5_node_chain_flags(member->node, chain->type);
    flags |= job->opt_out ? PQ5_CHAIN_OPT_OUT : 0;
    out->size = 0;
    if (chain->type == PQ5_TYPE_NSEC5) {
        pq5_buffer_add_u16(out, chain->key_tag);
        pq5_buffer_add_u8(out, flags);
    } else if (chain->type == LDNS_RR_TYPE_NSEC3) {
        pq5_nsec3_write_parameters(out, chain, flags);
    }
    if (chain->type == LDNS_RR_TYPE_NSEC) {
        pq5_buffer_add(out, next->node->name);
    } else {
        pq5_buffer_add_u8(out, (uint8_t)pq5_chain_hash_size(chain));
        pq5_buffer_add(out, pq5_bytes_of(next->hash, pq5_chain_hash_size(chain)));
    }
    pq5_node_write_bitmap(out, member->node, chain->type);
}

/* Into a zone of their own, since adding to the real one would move the records being read. */
static bool make_links(const pq5_sign_job *job, const pq5_chain_plan *plan, pq5_zone *links)
{
    uint32_t ttl = pq5_zone_negative_ttl(&job->zone);
    pq5_buffer rdata = {0};
    for (size_t i = 0; i < plan->count; i++) {
        pq5_name owner;
        if (!pq5_chain_member_owner(plan, &plan->members[i], job->zone.apex, &owner))
            break;
        write_rdata(&rdata, job, &plan->members[i], &plan->members[(i + 1) % plan->count]);
        pq5_zone_add(links, pq5_record_of(pq5_name_bytes(&owner), job->chain.type, ttl,
                                          pq5_buffer_bytes(&rdata)));
    }
    pq5_buffer_free(&rdata);
    return links->record_count == plan->count ||
           pq5_fail("the zone's name is too long for %s", PQ5_TYPE_TEXT(job->chain.type));
}

static bool hash_names(pq5_sign_job *job, pq5_chain_plan *plan)
{
    bool is_nsec5 = job->chain.type == PQ5_TYPE_NSEC5;
    for (size_t i = 0; is_nsec5 && job->previous && i < plan->count; i++) {
        pq5_chain_member *member = &plan->members[i];
        member->is_hashed = pq5_previous_hash(job->previous, member->node->name, member->hash);
        job->kept_hashes += member->is_hashed;
    }
    if (!pq5_chain_plan_hash(plan))
        return false;
    if (is_nsec5)
        job->linked_names = pq5_allocate(plan->count, sizeof *job->linked_names);
    for (size_t i = 0; is_nsec5 && i < plan->count; i++)
        job->linked_names[i] = plan->members[i].node->name;
    return true;
}

bool pq5_job_add_chain(pq5_sign_job *job)
{
    pq5_chain_plan plan = pq5_chain_plan_list(&job->zone, job->chain);
    if (job->opt_out)
        drop_opted_out(&plan);
    pq5_zone links = {0};
    bool ok = hash_names(job, &plan) && make_links(job, &plan, &links);
    free(plan.members);
    for (size_t i = 0; i < links.record_count; i++)
        pq5_zone_add(&job->zone, links.records[i]);
    pq5_zone_free(&links);
    return ok && pq5_zone_index(&job->zone);
}

/* How the three record types are treated outside the denial logic. */
#include "plugin/nsec5/glue.h"

#include "util/data/dname.h"

#include "dns/dname.h"
#include "validator/core/algorithm_table.h"

bool pq5_is_nsec5(uint16_t type)
{
    return type == PQ5_TYPE_NSEC5 && pq5_nsec5_enabled();
}

bool pq5_is_nsec5key(uint16_t type)
{
    return type == PQ5_TYPE_NSEC5KEY && pq5_nsec5_enabled();
}

bool pq5_is_nsec5proof(uint16_t type)
{
    return type == PQ5_TYPE_NSEC5PROOF && pq5_nsec5_enabled();
}

bool pq5_travels_with_denial(uint16_t type)
{
    return pq5_is_nsec5(type) || pq5_is_nsec5proof(type);
}

bool pq5_is_nsec5_family(uint16_t type)
{
    return pq5_travels_with_denial(type) || pq5_is_nsec5key(type);
}

/* Unbound trusts an RRset that is marked secure, whichever zone's key earned the mark. With
 * these rules the owner tells which zone that was. */
bool pq5_nsec5_rrsig_allowed(struct ub_packed_rrset_key *rrset, uint8_t *signer, int labels,
                             char **reason)
{
    uint16_t type = pq5_rrset_type(rrset);
    if (!pq5_is_nsec5_family(type))
        return true;
    pq5_bytes owner = pq5_rrset_owner(rrset);
    uint8_t *parent = rrset->rk.dname + (owner.size - pq5_dname_parent(owner).size);
    bool expanded = (size_t)labels < pq5_dname_label_count(owner);
    if (type == PQ5_TYPE_NSEC5KEY && query_dname_compare(rrset->rk.dname, signer) != 0)
        *reason = "NSEC5KEY owner is not the apex of its signer";
    else if (type == PQ5_TYPE_NSEC5 && query_dname_compare(parent, signer) != 0)
        *reason = "NSEC5 owner is not one label below its signer";
    else if (type == PQ5_TYPE_NSEC5 && expanded)
        *reason = "NSEC5 is a wildcard expansion";
    else
        return true;
    return false;
}

void pq5_nsec5_warn_of_auth_zone(uint8_t *zone, uint8_t *owner, uint16_t type)
{
    if (!pq5_is_nsec5key(type) || query_dname_compare(owner, zone) != 0)
        return;
    char name[LDNS_MAX_DOMAINLEN];
    dname_str(zone, name);
    log_warn("auth-zone %s uses NSEC5: without its VRF key Unbound cannot prove a denial, so "
             "negative and wildcard answers from this copy will not validate",
             name);
}

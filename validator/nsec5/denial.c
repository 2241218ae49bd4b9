#include "validator/nsec5/denial.h"

#include "dns/dname.h"
#include "dns/record_type.h"
#include "validator/nsec5/chain.h"

/* One reading of a response, in which a given ancestor of the name is the next closer name. */
typedef pq5_denial next_closer_reading(const pq5_nsec5_chain *chain, const pq5_claim *claim,
                                       pq5_bytes next_closer);

static pq5_denial bogus(pq5_denial_reason reason)
{
    return (pq5_denial){.verdict = PQ5_DENIAL_BOGUS, .reason = reason};
}

static pq5_denial better(pq5_denial a, pq5_denial b)
{
    if (a.verdict != b.verdict)
        return a.verdict > b.verdict ? a : b;
    return a.reason >= b.reason ? a : b;
}

static bool is_delegation(const pq5_nsec5 *record)
{
    return pq5_nsec5_has_type(record, PQ5_TYPE_NS) && !pq5_nsec5_has_type(record, PQ5_TYPE_SOA);
}

static pq5_denial_reason check_type_absent(const pq5_nsec5 *record, const pq5_claim *claim)
{
    if (claim->type == PQ5_TYPE_ANY ? record->type_bitmap.size > 0
                                    : pq5_nsec5_has_type(record, claim->type))
        return PQ5_DENIAL_TYPE_EXISTS;
    if (pq5_nsec5_has_type(record, PQ5_TYPE_CNAME))
        return PQ5_DENIAL_CNAME_EXISTS;
    if (claim->type != PQ5_TYPE_DS && is_delegation(record))
        return PQ5_DENIAL_PARENT_SIDE;
    bool is_root = claim->name.size == 1;
    if (claim->type == PQ5_TYPE_DS && pq5_nsec5_has_type(record, PQ5_TYPE_SOA) && !is_root)
        return PQ5_DENIAL_CHILD_SIDE;
    return PQ5_DENIAL_PROVEN;
}

/* Names below a delegation or a DNAME are in no chain, so covering them shows nothing. */
static pq5_denial_reason match_encloser(const pq5_nsec5_chain *chain, pq5_bytes next_closer,
                                        pq5_chain_link *link)
{
    pq5_denial_reason failure = pq5_chain_match(chain, pq5_dname_parent(next_closer), link);
    if (failure != PQ5_DENIAL_PROVEN)
        return failure;
    if (pq5_nsec5_has_type(&link->record, PQ5_TYPE_DNAME))
        return PQ5_DENIAL_BELOW_DNAME;
    return is_delegation(&link->record) ? PQ5_DENIAL_PARENT_SIDE : PQ5_DENIAL_PROVEN;
}

/* The last step of every shape but plain NODATA. matched may be NULL. */
static pq5_denial cover_next_closer(const pq5_nsec5_chain *chain, pq5_bytes next_closer,
                                    const pq5_chain_link *matched)
{
    pq5_chain_link cover;
    pq5_denial_reason failure = pq5_chain_cover(chain, next_closer, &cover);
    if (failure != PQ5_DENIAL_PROVEN)
        return bogus(failure);
    pq5_denial denial = {.verdict = PQ5_DENIAL_SECURE, .used = {cover.used}, .used_count = 1};
    if (matched)
        denial.used[denial.used_count++] = matched->used;
    if (cover.record.flags & PQ5_NSEC5_OPT_OUT) {
        denial.verdict = PQ5_DENIAL_INSECURE;
        denial.reason = PQ5_DENIAL_OPT_OUT;
        denial.delegation = true;
    }
    return denial;
}

static pq5_denial read_as_nxdomain(const pq5_nsec5_chain *chain, const pq5_claim *claim,
                                   pq5_bytes next_closer)
{
    (void)claim;
    pq5_chain_link encloser;
    pq5_denial_reason failure = match_encloser(chain, next_closer, &encloser);
    if (failure != PQ5_DENIAL_PROVEN)
        return bogus(failure);
    if (encloser.record.flags & PQ5_NSEC5_WILDCARD)
        return bogus(PQ5_DENIAL_WILDCARD_EXISTS);
    return cover_next_closer(chain, next_closer, &encloser);
}

static pq5_denial read_as_wildcard_nodata(const pq5_nsec5_chain *chain, const pq5_claim *claim,
                                          pq5_bytes next_closer)
{
    /* It fits: the label that it replaces took at least as much room. */
    uint8_t wildcard[PQ5_DNAME_MAX_SIZE] = {1, '*'};
    pq5_bytes encloser = pq5_dname_parent(next_closer);
    memcpy(wildcard + 2, encloser.data, encloser.size);

    pq5_chain_link source;
    pq5_denial_reason failure =
        pq5_chain_match(chain, pq5_bytes_of(wildcard, 2 + encloser.size), &source);
    if (failure == PQ5_DENIAL_PROVEN)
        failure = check_type_absent(&source.record, claim);
    if (failure != PQ5_DENIAL_PROVEN)
        return bogus(failure);
    return cover_next_closer(chain, next_closer, &source);
}

/* An unsigned delegation, or an empty non-terminal above only such, need not be in the chain. */
static pq5_denial read_as_opt_out(const pq5_nsec5_chain *chain, const pq5_claim *claim,
                                  pq5_bytes next_closer)
{
    (void)claim;
    pq5_chain_link encloser;
    pq5_denial_reason failure = match_encloser(chain, next_closer, &encloser);
    if (failure != PQ5_DENIAL_PROVEN)
        return bogus(failure);
    pq5_denial denial = cover_next_closer(chain, next_closer, &encloser);
    return denial.verdict == PQ5_DENIAL_SECURE ? bogus(PQ5_DENIAL_NOT_OPT_OUT) : denial;
}

static pq5_denial try_next_closer_names(const pq5_nsec5_chain *chain, const pq5_claim *claim,
                                        next_closer_reading *reading)
{
    pq5_denial best = bogus(PQ5_DENIAL_NO_PROOF);
    for (pq5_bytes name = claim->name;
         name.size > chain->evidence->zone.size && best.verdict == PQ5_DENIAL_BOGUS;
         name = pq5_dname_parent(name)) {
        if (pq5_chain_offers_proof(chain, name))
            best = better(best, reading(chain, claim, name));
    }
    return best;
}

static pq5_denial check_nodata(const pq5_nsec5_chain *chain, const pq5_claim *claim)
{
    pq5_chain_link match;
    pq5_denial_reason failure = pq5_chain_match(chain, claim->name, &match);
    if (failure == PQ5_DENIAL_PROVEN) {
        failure = check_type_absent(&match.record, claim);
        if (failure != PQ5_DENIAL_PROVEN)
            return bogus(failure);
        return (pq5_denial){.verdict = PQ5_DENIAL_SECURE,
                            .delegation = is_delegation(&match.record),
                            .used = {match.used},
                            .used_count = 1};
    }
    pq5_denial best =
        better(bogus(failure), try_next_closer_names(chain, claim, read_as_wildcard_nodata));
    if (best.verdict != PQ5_DENIAL_BOGUS)
        return best;
    return better(best, try_next_closer_names(chain, claim, read_as_opt_out));
}

/* The RRSIG says which wildcard was used. Which proofs came must have no say in it. */
static pq5_denial check_wildcard_answer(const pq5_nsec5_chain *chain, const pq5_claim *claim)
{
    if (claim->signed_labels < pq5_dname_label_count(chain->evidence->zone) ||
        claim->signed_labels >= pq5_dname_label_count(claim->name))
        return bogus(PQ5_DENIAL_OUTSIDE_ZONE);
    return cover_next_closer(chain, pq5_dname_suffix(claim->name, claim->signed_labels + 1), NULL);
}

static pq5_denial check_in_chain(const pq5_nsec5_chain *chain, const pq5_claim *claim)
{
    switch (claim->kind) {
    case PQ5_CLAIM_NXDOMAIN:
        return try_next_closer_names(chain, claim, read_as_nxdomain);
    case PQ5_CLAIM_NODATA:
        return check_nodata(chain, claim);
    case PQ5_CLAIM_WILDCARD_ANSWER:
        return check_wildcard_answer(chain, claim);
    }
    return bogus(PQ5_DENIAL_LIBRARY_ERROR);
}

pq5_denial pq5_denial_check(const pq5_evidence *evidence, const pq5_claim *claim)
{
    if (!pq5_dname_is_within(claim->name, evidence->zone))
        return bogus(PQ5_DENIAL_OUTSIDE_ZONE);

    uint16_t tags[PQ5_MAX_CHAINS];
    size_t tag_count = pq5_chain_tags(evidence, tags);
    pq5_denial best = bogus(PQ5_DENIAL_NO_NSEC5);
    bool key_unknown = false;
    for (size_t i = 0; i < tag_count && best.verdict == PQ5_DENIAL_BOGUS; i++) {
        pq5_nsec5_chain chain;
        pq5_denial_reason failure = pq5_chain_open(&chain, evidence, tags[i]);
        key_unknown |= failure == PQ5_DENIAL_KEY_UNKNOWN;
        best = better(best, failure == PQ5_DENIAL_PROVEN ? check_in_chain(&chain, claim)
                                                         : bogus(failure));
    }
    best.key_unknown = key_unknown;
    return best;
}

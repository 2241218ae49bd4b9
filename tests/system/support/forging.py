"""Pieces of forged responses."""

import dns.rrset

from pq5lab import records


def expansion(zone, name, rdtype="TXT"):
    """The wildcard beside the name, relabelled."""
    wildcard = records.child(b"*", zone.name(name).parent())
    return [records.renamed(rrset, zone.name(name)) for rrset in zone.get(wildcard, rdtype)]


def after_a_decoy(rrsigs, **fields):
    """The same RRSIGs behind an altered copy, which names no key and so is never verified."""
    decoy = rrsigs[0].replace(key_tag=rrsigs[0].key_tag ^ 1, **fields)
    return dns.rrset.from_rdata(rrsigs.name, rrsigs.ttl, decoy, *rrsigs)


def signed_by(zone, text, posing_as=None):
    """Any records with the zone's signatures, and perhaps a decoy that names another signer."""
    rrsets = []
    for rrset in records.parse(text, zone.origin):
        data, rrsigs = zone.signed(rrset)
        rrsets += [data, after_a_decoy(rrsigs, signer=posing_as.origin) if posing_as else rrsigs]
    return rrsets


def with_ttl(rrsets, ttl):
    return [dns.rrset.from_rdata_list(rrset.name, ttl, list(rrset)) for rrset in rrsets]

"""What a reply may say, given the zones' true contents and the attacker's keys.

SERVFAIL is always allowed. Any other reply is followed link by link. A link in a secure zone that
the attacker cannot sign for must be true, and AD must be set exactly if all links are secure.
"""

import dns.rdatatype
from dns.rdatatype import ANY, CNAME, DNAME, DS, NS, NSEC, RRSIG, SOA

from pq5lab import records
from pq5lab.signer import Nsec

MAX_LINKS = 12
EVIDENCE = {NSEC, dns.rdatatype.NSEC3, records.NSEC5, records.NSEC5PROOF, RRSIG}


def source_of(zone, name):
    """The node that answers for the name: itself, a DNAME above it, a wildcard, or None."""
    for length in range(len(zone.origin), len(name) + 1):
        node = records.ancestor(name, length)
        if node not in zone.names:
            wildcard = records.child(b"*", node.parent())
            return wildcard if wildcard in zone.names else None
        if node != name and zone.find(node, DNAME):
            return node
    return name


def true_rrset(zone, name, rdtype):
    source = source_of(zone, name)
    if source is None:
        return None
    if source != name and (dname := zone.find(source, DNAME)):
        target = name.relativize(source) + dname[0].target
        return records.parse(f"@ CNAME {target}", name)[0] if rdtype == CNAME else None
    if rdtype == NSEC and zone.keys and isinstance(zone.denial, Nsec) and zone.types(source):
        return records.renamed(zone.denial.record(zone.chain().link(source)), name)
    found = zone.find(source, rdtype)
    return found and records.renamed(found, name)


def has_type(nsec, rdtype):
    return dns.rdatatype.to_text(rdtype) in nsec.to_text().split()[1:]


class Model:
    def __init__(self, world):
        self.world = world

    def needs_post_quantum(self, zone):
        hardened = self.world.settings["harden-pq-downgrade"] == "yes"
        return hardened and any(key.scheme.name == "mldsa44" for key in zone.keys)

    def can_sign_for(self, zone):
        """A parent can give its child any keys, unless the child has a trust anchor."""
        world = self.world
        stolen, parent = world.stolen.get(zone.origin), world.above(zone)
        one_will_do = world.settings["harden-algo-downgrade"] == "no"
        enough = stolen == zone.keys or (one_will_do and not self.needs_post_quantum(zone))
        if stolen and enough and world.is_secure(zone):
            return True
        return bool(zone.origin not in world.anchors and parent and self.can_sign_for(parent))

    def can_deny_from_above(self, zone):
        """Unbound lets a parent say that an anchored zone has gone."""
        parent = self.world.above(zone)
        if not parent or (zone.origin in self.world.anchors and self.needs_post_quantum(zone)):
            return False
        return self.can_sign_for(parent) or self.can_deny_from_above(parent)

    def zone_of(self, rrset):
        parent_side = rrset.rdtype == DS or (
            rrset.rdtype == NSEC and has_type(rrset[0], NS) and not has_type(rrset[0], SOA)
        )
        return self.world.zone_for(rrset.name, DS if parent_side else None)

    def is_false(self, rrset):
        zone = self.zone_of(rrset)
        if self.can_sign_for(zone) or rrset == true_rrset(zone, rrset.name, rrset.rdtype):
            return False
        return rrset.rdtype not in EVIDENCE or rrset not in zone.chain().records()

    def fault(self, question, reply):
        """What is wrong with the reply, or None."""
        if reply.rcode not in ("NOERROR", "NXDOMAIN"):
            return None
        message = reply.message
        vouched = [rrset for rrset in message.answer if rrset.rdtype != RRSIG]
        vouched += [rrset for rrset in message.authority if rrset.rdtype not in EVIDENCE]
        for rrset in vouched if reply.ad else []:
            if self.is_false(rrset):
                return f"false {rrset.rdtype.name} marked secure"
        gone = reply.ad and reply.rcode == "NXDOMAIN" and not message.answer
        if gone and self.can_deny_from_above(self.world.zone_for(*question)):
            return None
        return self._chain_fault(*question, reply)

    def _chain_fault(self, name, rdtype, reply):
        surely_secure = True
        for _ in range(MAX_LINKS):
            here = [r for r in reply.message.answer if r.name == name and r.rdtype != RRSIG]
            zone = self.zone_of(here[0]) if here and reply.ad else self.world.zone_for(name, rdtype)
            opted_out = zone.denial.opt_out and name not in zone.chain().names
            if self.can_sign_for(zone):
                surely_secure = False
            elif not self.world.is_secure(zone):
                if reply.ad:
                    return "an insecure zone marked secure"
                surely_secure = False
            elif opted_out and not reply.ad:
                surely_secure = False
            elif fault := self._link_fault(zone, (name, rdtype), here, reply):
                return f"{fault} {'marked secure' if reply.ad else 'served'}"
            alias = next((rrset for rrset in here if rrset.rdtype == CNAME), None)
            if not alias:
                return "a secure answer made insecure" if surely_secure and not reply.ad else None
            if rdtype in (CNAME, ANY):
                return None  # the resolver may or may not have followed it
            name = alias[0].target
        return None

    def _link_fault(self, zone, question, here, reply):
        name, rdtype = question
        if here:
            return next((f"false {r.rdtype.name}" for r in here if self.is_false(r)), None)
        exists = source_of(zone, name) is not None
        if reply.rcode == "NXDOMAIN":
            return "false NXDOMAIN" if exists else None
        kinds = zone.types(source_of(zone, name)) if rdtype == ANY else [rdtype]
        has_data = any(true_rrset(zone, name, kind) for kind in (*kinds, CNAME))
        return "false NODATA" if has_data or not exists else None

"""An honest authoritative server's answer from one zone (RFC 1034, 4035, 4592 and 6672)."""

import dns.flags
import dns.name
import dns.rcode
import dns.rdatatype
from dns.message import Message
from dns.name import Name
from dns.rrset import RRset

from pq5lab import records
from pq5lab.signer import Zone

_MAX_ALIASES = 32


def respond(zone: Zone, response: Message, dnssec: bool) -> None:
    """Fill in a response that holds only its question. Aliases are followed within the zone."""
    lookup = _Lookup(zone, response, dnssec and bool(zone.keys))
    response.flags |= dns.flags.AA
    name: Name | None = response.question[0].name
    for _ in range(_MAX_ALIASES):
        if name is None or not name.is_subdomain(zone.origin):
            break
        name = lookup.step(name)
    response.answer = records.unique(response.answer)
    response.authority = records.unique(response.authority)


class _Lookup:
    """The methods that return a name give the target of the alias that they found, if any."""

    def __init__(self, zone: Zone, response: Message, dnssec: bool) -> None:
        self._zone = zone
        self._response = response
        self._dnssec = dnssec
        self._qtype = response.question[0].rdtype

    def step(self, name: Name) -> Name | None:
        zone = self._zone
        for length in range(len(zone.origin), len(name) + 1):
            node = records.ancestor(name, length)
            if node not in zone.names:
                return self._absent(name, node.parent())
            if zone.is_cut(node) and (node != name or self._qtype != dns.rdatatype.DS):
                self._refer(node)
                return None
            if node != name and (dname := zone.find(node, "DNAME")):
                return self._redirect(name, dname)
        if found := self._data(name):
            return self._answer(name, found)
        self._response.authority += self._get(zone.origin, "SOA")
        if self._dnssec:
            self._response.authority += zone.chain().for_nodata(name)
        return None

    def _absent(self, name: Name, encloser: Name) -> Name | None:
        zone, response = self._zone, self._response
        wildcard = records.child(b"*", encloser)
        if found := self._data(wildcard):
            if self._dnssec:
                response.authority += zone.chain().for_wildcard_answer(name, encloser)
            return self._answer(name, found)
        response.authority += self._get(zone.origin, "SOA")
        if wildcard not in zone.names:
            response.set_rcode(dns.rcode.NXDOMAIN)
        if self._dnssec:
            chain = zone.chain()
            prove = chain.for_wildcard_nodata if wildcard in zone.names else chain.for_nxdomain
            response.authority += prove(name, encloser)
        return None

    def _answer(self, name: Name, found: list[RRset]) -> Name | None:
        self._response.answer += [records.renamed(rrset, name) for rrset in found]
        if found[0].rdtype == dns.rdatatype.NS:
            self._add_glue(found[0])
        asked_for = self._qtype in (dns.rdatatype.CNAME, dns.rdatatype.ANY)
        return (
            found[0][0].target if found[0].rdtype == dns.rdatatype.CNAME and not asked_for else None
        )

    def _redirect(self, name: Name, dname: RRset) -> Name | None:
        self._response.answer += self._get(dname.name, "DNAME")
        try:
            target: Name = name.relativize(dname.name) + dname[0].target
        except dns.name.NameTooLong:
            self._response.set_rcode(dns.rcode.YXDOMAIN)
            return None
        return self._answer(name, records.parse(f"@ CNAME {target}", name, dname.ttl))

    def _refer(self, cut: Name) -> None:
        response, servers = self._response, self._zone.find(cut, "NS")
        if response.answer or not servers:
            return
        response.flags &= ~dns.flags.AA
        response.authority.append(servers)
        if self._dnssec:
            response.authority += self._get(cut, "DS") or self._zone.chain().for_nodata(cut)
        self._add_glue(servers)

    def _add_glue(self, servers: RRset) -> None:
        addresses = (self._zone.find(server.target, "A") for server in servers)
        self._response.additional.extend(filter(None, addresses))

    def _data(self, name: Name) -> list[RRset]:
        if self._qtype == dns.rdatatype.ANY:
            return [
                rrset for kind in sorted(self._zone.types(name)) for rrset in self._get(name, kind)
            ]
        return self._get(name, self._qtype) or self._get(name, "CNAME")

    def _get(self, name: Name, rdtype: records.TypeLike) -> list[RRset]:
        found = self._zone.find(name, rdtype)
        return self._zone.signed(found, None if self._dnssec else []) if found else []

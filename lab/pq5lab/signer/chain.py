"""A zone's chain under one denial method, and the evidence that each kind of response needs."""

import bisect
from collections.abc import Iterable
from typing import Protocol

import dns.rdatatype
from dns.name import Name
from dns.rdatatype import RdataType
from dns.rrset import RRset

from pq5lab import records
from pq5lab.records import NameLike
from pq5lab.signer.denial import OPT_OUT, WILDCARD, Denial, Link, Nsec, Nsec5, Position


class Contents(Protocol):
    """What a chain needs of its Zone."""

    origin: Name
    ttl: int

    @property
    def names(self) -> set[Name]: ...
    def name(self, name: NameLike) -> Name: ...
    def types(self, name: Name) -> set[RdataType]: ...
    def with_ancestors(self, names: Iterable[Name]) -> set[Name]: ...
    def signed(self, rrset: RRset) -> list[RRset]: ...


class Chain:
    """Evidence for a name is a list: the denial record, its RRSIGs and, for NSEC5, the proof."""

    def __init__(self, zone: Contents, denial: Denial) -> None:
        self.zone = zone
        self.denial = denial
        self.names = self._members()
        self._by_position = {denial.position(name): name for name in self.names}
        self._positions = sorted(self._by_position)

    def link(self, name: NameLike) -> Link:
        """The link that matches the name, or else covers it."""
        return self.link_at(self.denial.position(self.zone.name(name)))

    def link_at(self, position: Position) -> Link:
        index = bisect.bisect_right(self._positions, position) - 1
        own, following = self._positions[index], self._positions[(index + 1) % len(self._positions)]
        name = self._by_position[own]
        flags = OPT_OUT if self.denial.opt_out else 0
        if records.child(b"*", name) in self.zone.names:
            flags |= WILDCARD
        return Link(self.zone.origin, self.zone.ttl, own, following, self.zone.types(name), flags)

    def signed(self, link: Link) -> list[RRset]:
        """The link's record and RRSIGs. Edit a link with dataclasses.replace."""
        return self.zone.signed(self.denial.record(link))

    def records(self) -> list[RRset]:
        """The whole chain, signed."""
        return [rrset for at in self._positions for rrset in self.signed(self.link_at(at))]

    def proofs(self, name: NameLike) -> list[RRset]:
        return self.denial.proofs(self.zone.name(name), self.zone.ttl)

    def evidence(self, *names: NameLike) -> list[RRset]:
        """For each name a match if it is in the chain, else a cover."""
        parts = ([*self.signed(self.link(name)), *self.proofs(name)] for name in names)
        return records.unique(rrset for part in parts for rrset in part)

    def for_nxdomain(self, name: Name, encloser: Name) -> list[RRset]:
        if isinstance(self.denial, Nsec):
            return self.evidence(name, records.child(b"*", encloser))
        encloser, next_closer = self._provable(encloser, name)
        if isinstance(self.denial, Nsec5):
            return self.evidence(encloser, next_closer)
        return self.evidence(encloser, next_closer, records.child(b"*", encloser))

    def for_nodata(self, name: Name) -> list[RRset]:
        if name in self.names or isinstance(self.denial, Nsec):
            return self.evidence(name)
        return self.evidence(*self._provable(name, name))

    def for_wildcard_answer(self, name: Name, encloser: Name) -> list[RRset]:
        return self.evidence(records.ancestor(name, len(encloser) + 1))

    def for_wildcard_nodata(self, name: Name, encloser: Name) -> list[RRset]:
        names = [records.child(b"*", encloser), records.ancestor(name, len(encloser) + 1)]
        if not isinstance(self.denial, Nsec | Nsec5):
            names.append(encloser)
        return self.evidence(*names)

    def _provable(self, encloser: Name, name: Name) -> tuple[Name, Name]:
        """The closest provable encloser and the next closer name."""
        while encloser not in self.names:
            encloser = encloser.parent()
        return encloser, records.ancestor(name, len(encloser) + 1)

    def _members(self) -> set[Name]:
        zone = self.zone
        owners = {name for name in zone.names if zone.types(name)}
        if self.denial.opt_out:
            owners = {name for name in owners if dns.rdatatype.RRSIG in zone.types(name)}
        return owners if isinstance(self.denial, Nsec) else zone.with_ancestors(owners)

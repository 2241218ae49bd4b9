"""A zone that can change while it is served. Signatures and chains are made when first needed."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import dns.rdatatype
import dns.rrset
from dns.name import Name
from dns.rdatatype import RdataType
from dns.rrset import RRset

from pq5lab import records
from pq5lab.records import NameLike, TypeLike
from pq5lab.signer.chain import Chain
from pq5lab.signer.denial import Denial, Nsec
from pq5lab.signer.keys import CURRENT, Key, Validity

_AT_A_CUT = {dns.rdatatype.NS, dns.rdatatype.DS}


class Zone:
    """Names without a final dot are relative to the origin. The SOA and NS are supplied.

    Without keys the zone gets a fresh P-256 key; with an empty list it is unsigned. Every key signs
    everything, except that a KSK leaves the data to a ZSK of its algorithm.
    Assigning to `keys`, `denial` or `validity` changes what signs, not what is published.
    """

    def __init__(
        self,
        origin: NameLike,
        text: str = "",
        keys: Sequence[Key] | None = None,
        denial: Denial | None = None,
        ttl: int = records.TTL,
    ) -> None:
        self.origin = records.to_name(origin)
        self.keys = [Key()] if keys is None else list(keys)
        self.denial = denial or Nsec()
        self.ttl = ttl
        self.validity = CURRENT
        self.hook: Callable[[Any], None] | None = None  # a server calls it with each exchange
        self.lock = threading.RLock()  # hold it to make several changes at once
        self._nodes: dict[Name, dict[RdataType, RRset]] = {}
        self._names: set[Name] | None = None
        self._chains: dict[Denial, Chain] = {}
        self.add(f"@ SOA ns hostmaster 1 3600 600 86400 {ttl}\n@ NS ns\n{text}")
        if self.keys:
            self.publish(*self.keys, self.denial)

    def name(self, name: NameLike) -> Name:
        return records.to_name(name, self.origin)

    def add(self, data: str | Iterable[RRset]) -> None:
        rrsets = records.parse(data, self.origin, self.ttl) if isinstance(data, str) else data
        with self.lock:
            for rrset in rrsets:
                node = self._nodes.setdefault(rrset.name, {})
                known = node.get(rrset.rdtype, ())
                node[rrset.rdtype] = dns.rrset.from_rdata(rrset.name, rrset.ttl, *known, *rrset)
            self._changed()

    def remove(self, name: NameLike, rdtype: TypeLike | None = None) -> None:
        """Remove one RRset, or all of a name's."""
        with self.lock:
            node = self._nodes.pop(self.name(name), {})
            if rdtype is not None:
                node.pop(records.to_type(rdtype), None)
                self.add(node.values())
            self._changed()

    def publish(self, *keys: Key | Denial) -> None:
        """Add DNSKEYs and NSEC5KEYs to the apex."""
        for key in keys:
            if isinstance(key, Key):
                self.add([dns.rrset.from_rdata(self.origin, self.ttl, key.dnskey)])
            else:
                self.add(key.apex_records(self.origin, self.ttl))

    def find(self, name: NameLike, rdtype: TypeLike) -> RRset | None:
        """A copy of an RRset, glue included."""
        found = self._nodes.get(self.name(name), {}).get(records.to_type(rdtype))
        return found and records.renamed(found, found.name)

    def get(self, name: NameLike, rdtype: TypeLike) -> list[RRset]:
        """An RRset with its RRSIGs, or nothing."""
        found = self.find(name, rdtype)
        return self.signed(found) if found else []

    def signed(
        self, rrset: RRset, keys: Sequence[Key] | None = None, validity: Validity | None = None
    ) -> list[RRset]:
        """Any RRset, followed by its RRSIGs."""
        keys = self._signing_keys(rrset.rdtype) if keys is None else keys
        rrsigs = [key.sign(rrset, self.origin, validity or self.validity) for key in keys]
        return [rrset, dns.rrset.from_rdata(rrset.name, rrset.ttl, *rrsigs)] if rrsigs else [rrset]

    def ds(self, digest_type: int = 2) -> list[RRset]:
        rdatas = [key.ds(self.origin, digest_type) for key in self.keys if key.is_entry_point]
        return [dns.rrset.from_rdata(self.origin, self.ttl, *rdatas)] if rdatas else []

    def chain(self, denial: Denial | None = None) -> Chain:
        """The chain in use, or the one that another method or NSEC5 key would give."""
        denial = denial or self.denial
        with self.lock:
            if denial not in self._chains:
                self._chains[denial] = Chain(self, denial)
            return self._chains[denial]

    @property
    def names(self) -> set[Name]:
        """The names that exist: empty non-terminals do, names below a cut do not."""
        with self.lock:
            if self._names is None:
                self._names = self.with_ancestors(filter(self._is_visible, self._nodes))
            return self._names

    def with_ancestors(self, names: Iterable[Name]) -> set[Name]:
        top = len(self.origin)
        return {records.ancestor(name, n) for name in names for n in range(top, len(name) + 1)}

    def is_cut(self, name: Name) -> bool:
        return dns.rdatatype.NS in self._nodes.get(name, ()) and name != self.origin

    def types(self, name: Name) -> set[RdataType]:
        """The name's type bitmap, as NSEC3 and NSEC5 have it."""
        types = set(self._nodes.get(name, ()))
        if self.is_cut(name):
            types &= _AT_A_CUT
        return types | {dns.rdatatype.RRSIG} if types - {dns.rdatatype.NS} else types

    def to_text(self) -> str:
        """The signed zone as a file, with generic syntax for NSEC5."""
        rrsets = []
        for name, node in sorted(self._nodes.items()):
            for rdtype in sorted(node, key=lambda rdtype: rdtype != dns.rdatatype.SOA):
                ours = name in self.names and (rdtype == dns.rdatatype.DS or not self.is_cut(name))
                rrsets += self.signed(node[rdtype]) if ours else [node[rdtype]]
        rrsets += self.chain().records() if self.keys else []
        return "".join(f"{rrset.to_text()}\n" for rrset in rrsets)

    def _signing_keys(self, rdtype: RdataType) -> list[Key]:
        entry_point = rdtype == dns.rdatatype.DNSKEY
        served = {key.number for key in self.keys if key.is_entry_point == entry_point}
        return [k for k in self.keys if k.is_entry_point == entry_point or k.number not in served]

    def _is_visible(self, name: Name) -> bool:
        between = range(len(self.origin) + 1, len(name))
        return not any(self.is_cut(records.ancestor(name, length)) for length in between)

    def _changed(self) -> None:
        self._names = None
        self._chains = {}

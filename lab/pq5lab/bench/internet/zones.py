"""The model's zones, as replies that are signed in advance."""

import enum
import itertools
import random
import socket
import struct
from collections.abc import Sequence
from dataclasses import dataclass

import dns.flags
import dns.rcode
from dns.rdatatype import DNSKEY, DS, NS, NSEC, SOA, A, RdataType

from pq5lab.bench.setups.quick_signer import TTL, QuickKey, QuickRRset, key_set, wire_record
from pq5lab.bench.traffic.clients import Question
from pq5lab.bench.traffic.load import wire_name
from pq5lab.endpoint import Endpoint
from pq5lab.lab import Lab
from pq5lab.server.hierarchy import World
from pq5lab.signer.schemes import SCHEMES

ZIPF = 0.9
DENIED_SHARE = 0.2
PARENT_ROUND_TRIP = 0.02

_TOP = "lab."
_HOST_TYPES = bytes.fromhex("0006400000000003")  # A RRSIG NSEC
_APEX_TYPES = bytes.fromhex("000722000000000380")  # NS SOA RRSIG NSEC DNSKEY
_AA = int(dns.flags.AA)


class Tcp(enum.Enum):
    """What a server does with the queries of one connection."""

    ANSWERS_ALL = enum.auto()
    ANSWERS_NONE = enum.auto()
    ANSWERS_FIRST = enum.auto()
    CLOSES_AFTER_FIRST = enum.auto()
    CLOSES_AFTER_TENTH = enum.auto()


@dataclass(frozen=True)
class Reply:
    """What follows the question, but for the OPT record."""

    flags: int
    counts: bytes
    parts: Sequence[bytes]

    @classmethod
    def of(cls, flags: int, *sections: Sequence[bytes]) -> "Reply":
        answer, authority, additional = [*map(len, sections), 0, 0, 0][:3]
        counts = struct.pack("!4H", 1, answer, authority, additional + 1)
        return cls(flags, counts, [record for section in sections for record in section])


class ModelZone:
    """It holds only what has been asked of it. Each name has its own signature, and each denial
    its own NSEC record, so that no question is answered from the cache."""

    def __init__(
        self, origin: str, scheme: str, hosts: Sequence[Endpoint], round_trip: float, tcp: Tcp
    ) -> None:
        self.origin, self.hosts, self.round_trip, self.tcp = origin, hosts, round_trip, tcp
        self.ksk, self._zsk = (
            QuickKey(origin, flags, SCHEMES[scheme].number, SCHEMES[scheme].generate())
            for flags in (257, 256)
        )
        self.replies: dict[tuple[bytes, int], Reply] = {}  # by name and type; 0 is any type
        self._count = 0
        self._ns = "ns." + origin.lstrip(".")
        self._ns_set = self._set(origin, NS, wire_name(self._ns))
        self._glue = [wire_record(self._ns, A, socket.inet_aton(at.host)) for at in hosts]
        soa = 2 * wire_name(self._ns) + struct.pack("!5I", 1, *[TTL] * 4)
        self._in_every_denial = [
            *self._zsk.signed_wire(self._set(origin, SOA, soa)),
            *self._zsk.signed_wire(self._set(origin, NSEC, wire_name(self._host(0)) + _APEX_TYPES)),
        ]
        self._add(origin, DNSKEY, _AA, self.ksk.signed_wire(key_set(self.ksk, self._zsk)))
        self._add(origin, NS, _AA, self._zsk.signed_wire(self._ns_set), [], self._glue)

    def delegate(self, child: "ModelZone") -> None:
        ds = self._zsk.signed_wire(child.ksk.ds())
        self._add(child.origin, DS, _AA, ds)
        self._add(child.origin, 0, 0, [], [*child._ns_set.wire(), *ds], child._glue)

    def new_question(self, denied: bool = False) -> Question:
        name, following = self._host(self._count), self._host(self._count + 1)
        self._count += 1
        if not denied:
            self._add(name, A, _AA, self._zsk.signed_wire(self._set(name, A, b"\xc0\0\2\1")))
            return Question(name)
        nsec = self._zsk.signed_wire(self._set(name, NSEC, wire_name(following) + _HOST_TYPES))
        missing = name.replace(".", "x.", 1)
        self._add(missing, A, _AA | dns.rcode.NXDOMAIN, [], [*self._in_every_denial, *nsec])
        return Question(missing, dns.rcode.NXDOMAIN)

    def reply(self, name: bytes, rdtype: int) -> Reply | None:
        found = self.replies.get((name, rdtype))
        while not found and name:
            found, name = self.replies.get((name, 0)), name[name[0] + 1 :]
        return found

    def _host(self, index: int) -> str:
        return f"h{index:06}.{self.origin.lstrip('.')}"

    def _add(self, name: str, rdtype: int, flags: int, *sections: Sequence[bytes]) -> None:
        self.replies[wire_name(name), rdtype] = Reply.of(flags, *sections)

    @staticmethod
    def _set(owner: str, rdtype: RdataType, rdata: bytes) -> QuickRRset:
        return QuickRRset(owner, rdtype, [(rdata, "")])


class Model:
    """A root, one top-level zone and its children, all signed with one scheme."""

    def __init__(self, lab: Lab, scheme: str) -> None:
        self.lab, self._scheme = lab, scheme
        self.zones: list[ModelZone] = []
        self._root, self._top = (self._make(origin, PARENT_ROUND_TRIP) for origin in (".", _TOP))
        self._root.delegate(self._top)

    def add(self, round_trip: float, addresses: int = 1, tcp: Tcp = Tcp.ANSWERS_ALL) -> ModelZone:
        zone = self._make(f"z{len(self.zones)}.{_TOP}", round_trip, addresses, tcp)
        self._top.delegate(zone)
        return zone

    def world(self) -> World:
        return World(self._root.hosts[0], [str(self._root.ksk.ds()).strip()])

    def _make(
        self, origin: str, round_trip: float, addresses: int = 1, tcp: Tcp = Tcp.ANSWERS_ALL
    ) -> ModelZone:
        hosts = [self.lab.endpoint() for _ in range(addresses)]
        self.zones.append(ModelZone(origin, self._scheme, hosts, round_trip, tcp))
        return self.zones[-1]


def zipf_mix(zones: Sequence[ModelZone], count: int) -> list[Question]:
    """Answers and denials, in the same order for every list of as many zones."""
    chance = random.Random(0)
    weights = list(itertools.accumulate(rank**-ZIPF for rank in range(1, len(zones) + 1)))
    chosen = chance.choices(zones, cum_weights=weights, k=count)
    return [zone.new_question(chance.random() < DENIED_SHARE) for zone in chosen]


def in_turn(zones: Sequence[ModelZone], count: int) -> list[Question]:
    return [zone.new_question() for zone in itertools.islice(itertools.cycle(zones), count)]

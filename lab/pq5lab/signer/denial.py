"""The three ways to deny: how each orders names and writes a link of its chain."""

import base64
import struct
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass

import dns.dnssec
import dns.rdataclass
import dns.rdatatype
import dns.rdtypes.ANY.NSEC
import dns.rdtypes.ANY.NSEC3
import dns.rrset
import dns.tokenizer
from dns.name import Name
from dns.rdatatype import RdataType
from dns.rdtypes.util import Bitmap
from dns.rrset import RRset

from pq5lab import records
from pq5lab.signer.vrf import VRFS, Vrf

OPT_OUT, WILDCARD = 0x01, 0x02

Position = tuple[bytes, ...]  # sorts in the order of the chain


@dataclass(frozen=True)
class Link:
    """What one denial record says."""

    apex: Name
    ttl: int
    position: Position
    following: Position
    types: Collection[RdataType]
    flags: int


class Denial(ABC):
    opt_out = False

    @abstractmethod
    def position(self, name: Name) -> Position: ...

    @abstractmethod
    def record(self, link: Link) -> RRset: ...

    def proofs(self, name: Name, ttl: int) -> list[RRset]:
        """What a validator needs to find the name's position."""
        return []

    def apex_records(self, apex: Name, ttl: int) -> list[RRset]:
        return []


class Nsec(Denial):
    def position(self, name: Name) -> Position:
        return name.canonicalize().labels[::-1]

    def record(self, link: Link) -> RRset:
        bitmap = _bitmap({*link.types, dns.rdatatype.RRSIG, dns.rdatatype.NSEC})
        rdata = dns.rdtypes.ANY.NSEC.NSEC(
            dns.rdataclass.IN, dns.rdatatype.NSEC, Name(link.following[::-1]), bitmap.windows
        )
        return dns.rrset.from_rdata(Name(link.position[::-1]), link.ttl, rdata)


class Nsec3(Denial):
    """By default without salt or extra iterations, as RFC 9276 asks."""

    def __init__(self, opt_out: bool = False, salt: bytes = b"", iterations: int = 0) -> None:
        self.opt_out = opt_out
        self.salt = salt
        self.iterations = iterations

    def position(self, name: Name) -> Position:
        return (base64.b32hexdecode(dns.dnssec.nsec3_hash(name, self.salt, self.iterations, 1)),)

    def record(self, link: Link) -> RRset:
        hashing = (1, link.flags & OPT_OUT, self.iterations, self.salt)
        fields = (*hashing, link.following[0], _bitmap(link.types).windows)
        rdata = dns.rdtypes.ANY.NSEC3.NSEC3(dns.rdataclass.IN, dns.rdatatype.NSEC3, *fields)
        return dns.rrset.from_rdata(_hashed_owner(link), link.ttl, rdata)

    def apex_records(self, apex: Name, ttl: int) -> list[RRset]:
        salt = self.salt.hex() or "-"
        return records.parse(f"@ NSEC3PARAM 1 0 {self.iterations} {salt}", apex, ttl)


class Nsec5(Denial):
    """One NSEC5 key, fresh if a VRF is given by name. With malleable, proofs never repeat."""

    def __init__(
        self, vrf: str | Vrf = "p256", opt_out: bool = False, malleable: bool = False
    ) -> None:
        self.vrf = VRFS[vrf]() if isinstance(vrf, str) else vrf
        self.opt_out = opt_out
        self.malleable = malleable
        self.key_rdata = bytes([self.vrf.algorithm]) + self.vrf.public
        self._proofs: dict[Name, bytes] = {}
        self._hashes: dict[Name, bytes] = {}

    @property
    def tag(self) -> int:
        return records.key_tag(self.key_rdata)

    def position(self, name: Name) -> Position:
        if name not in self._hashes:
            self._hashes[name] = self.vrf.hash(name.to_digestable())
        return (self._hashes[name],)

    def record(self, link: Link) -> RRset:
        following = link.following[0]
        rdata = struct.pack("!HBB", self.tag, link.flags, len(following)) + following
        for window, bits in _bitmap(link.types).windows:
            rdata += bytes([window, len(bits)]) + bits
        return records.generic(_hashed_owner(link), link.ttl, records.NSEC5, rdata)

    def prove(self, name: Name) -> bytes:
        if self.malleable or name not in self._proofs:
            self._proofs[name] = self.vrf.prove(name.to_digestable(), self.malleable)
        return self._proofs[name]

    def proof_record(self, name: Name, proof: bytes, ttl: int = records.TTL) -> RRset:
        return records.generic(name, ttl, records.NSEC5PROOF, self.tag.to_bytes(2) + proof)

    def proofs(self, name: Name, ttl: int) -> list[RRset]:
        return [self.proof_record(name, self.prove(name), ttl)]

    def apex_records(self, apex: Name, ttl: int) -> list[RRset]:
        return [records.generic(apex, ttl, records.NSEC5KEY, self.key_rdata)]


def _bitmap(types: Collection[RdataType]) -> Bitmap:
    # Debian 12's dnspython builds a bitmap only from text.
    words = " ".join(f"TYPE{int(rdtype)}" for rdtype in types)
    return Bitmap.from_text(dns.tokenizer.Tokenizer(words))


def _hashed_owner(link: Link) -> Name:
    return records.child(base64.b32hexencode(link.position[0]).rstrip(b"=").lower(), link.apex)

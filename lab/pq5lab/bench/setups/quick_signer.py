"""Signing by the hundred thousand, where dnspython's objects would cost more than signatures do."""

import base64
import hashlib
import struct
import time
from collections.abc import Sequence
from dataclasses import dataclass

import dns.rdatatype

from pq5lab import records
from pq5lab.bench.traffic.load import wire_name
from pq5lab.signer.keys import CURRENT
from pq5lab.signer.schemes import KeyPair

TTL = 86400
_VALIDITY = (CURRENT.expiration, CURRENT.inception)
_VALIDITY_TEXT = " ".join(time.strftime("%Y%m%d%H%M%S", time.gmtime(at)) for at in _VALIDITY)


def wire_record(owner: str, rdtype: int, rdata: bytes) -> bytes:
    return wire_name(owner) + struct.pack("!HHIH", rdtype, 1, TTL, len(rdata)) + rdata


@dataclass(frozen=True)
class QuickRRset:
    """Each record's data is in wire form, and as text where that is needed."""

    owner: str
    rdtype: dns.rdatatype.RdataType
    rdatas: Sequence[tuple[bytes, str]]

    def __str__(self) -> str:
        return "".join(f"{self.owner} {TTL} IN {self.rdtype.name} {t}\n" for _, t in self.rdatas)

    def wire(self) -> list[bytes]:
        """The records, in canonical order."""
        return [wire_record(self.owner, self.rdtype, rdata) for rdata, _ in sorted(self.rdatas)]


class QuickKey:
    def __init__(self, zone: str, flags: int, number: int, pair: KeyPair) -> None:
        self.zone, self.number, self.pair = zone, number, pair
        wire = struct.pack("!HBB", flags, 3, number) + pair.public
        self.rdata = wire, f"{flags} 3 {number} {base64.b64encode(pair.public).decode()}"
        self.tag = records.key_tag(wire)

    def ds(self) -> QuickRRset:
        digest = hashlib.sha256(wire_name(self.zone) + self.rdata[0]).digest()
        wire = struct.pack("!HBB", self.tag, self.number, 2) + digest
        text = f"{self.tag} {self.number} 2 {digest.hex()}"
        return QuickRRset(self.zone, dns.rdatatype.DS, [(wire, text)])

    def signed_text(self, rrset: QuickRRset) -> str:
        signature = base64.b64encode(self._sign(rrset)[1]).decode()
        fields = [rrset.rdtype.name, *self._fields(rrset), _VALIDITY_TEXT, self.tag, self.zone]
        return f"{rrset}{rrset.owner} {TTL} IN RRSIG {' '.join(map(str, fields))} {signature}\n"

    def signed_wire(self, rrset: QuickRRset) -> list[bytes]:
        rrsig = wire_record(rrset.owner, dns.rdatatype.RRSIG, b"".join(self._sign(rrset)))
        return [*rrset.wire(), rrsig]

    def _fields(self, rrset: QuickRRset) -> tuple[int, int, int]:
        return self.number, rrset.owner.lstrip(".").count("."), TTL

    def _sign(self, rrset: QuickRRset) -> tuple[bytes, bytes]:
        """The RRSIG's data up to its signature, and the signature."""
        fields = struct.pack("!HBBIIIH", rrset.rdtype, *self._fields(rrset), *_VALIDITY, self.tag)
        fields += wire_name(self.zone)
        return fields, self.pair.sign(fields + b"".join(rrset.wire()))


def key_set(ksk: QuickKey, zsk: QuickKey) -> QuickRRset:
    return QuickRRset(ksk.zone, dns.rdatatype.DNSKEY, [ksk.rdata, zsk.rdata])

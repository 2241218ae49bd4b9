"""DNSSEC keys and the RRSIGs that they make. A key belongs to no zone, so zones can share one."""

import hashlib
import struct
import time
from dataclasses import dataclass

import dns.rdataclass
import dns.rdatatype
from dns.name import Name
from dns.rdtypes.ANY.DNSKEY import DNSKEY
from dns.rdtypes.ANY.DS import DS
from dns.rdtypes.ANY.RRSIG import RRSIG
from dns.rrset import RRset

from pq5lab import records
from pq5lab.signer.schemes import KeyPair, find_scheme

DAY = 86400
_STARTED = int(time.time())
_DIGESTS = {1: hashlib.sha1, 2: hashlib.sha256, 4: hashlib.sha384}


@dataclass(frozen=True)
class Validity:
    inception: int = _STARTED - DAY
    expiration: int = _STARTED + 30 * DAY


CURRENT = Validity()
EXPIRED = Validity(_STARTED - 30 * DAY, _STARTED - 7 * DAY)


class Key:
    """A fresh key, on the scheme's usual number unless one is given. `pair` reuses another's."""

    def __init__(
        self,
        scheme: str = "ecdsap256sha256",
        number: int | None = None,
        flags: int = 257,
        pair: KeyPair | None = None,
        protocol: int = 3,
    ) -> None:
        self.scheme = find_scheme(scheme)
        self.number = self.scheme.number if number is None else number
        self.pair = pair or self.scheme.generate()
        self.dnskey = DNSKEY(
            dns.rdataclass.IN, dns.rdatatype.DNSKEY, flags, protocol, self.number, self.pair.public
        )
        self._rdata = struct.pack("!HBB", flags, protocol, self.number) + self.pair.public
        self.tag = records.key_tag(self._rdata)
        self._signatures: dict[bytes, bytes] = {}

    @property
    def is_entry_point(self) -> bool:
        return bool(self.dnskey.flags & 1)

    def ds(self, zone: records.NameLike, digest_type: int = 2) -> DS:
        digest = _DIGESTS[digest_type](records.to_name(zone).to_digestable() + self._rdata).digest()
        return DS(dns.rdataclass.IN, dns.rdatatype.DS, self.tag, self.number, digest_type, digest)

    def sign(self, rrset: RRset, signer: Name, validity: Validity = CURRENT) -> RRSIG:
        """RFC 4034 section 3.1.8.1. The same data always gets the same signature."""
        labels = len(rrset.name) - 1 - rrset.name.is_wild()
        times = (validity.expiration, validity.inception)
        fields = (rrset.rdtype, self.number, labels, rrset.ttl, *times, self.tag)
        owner = rrset.name.to_digestable() + struct.pack("!HHI", rrset.rdtype, 1, rrset.ttl)
        data = struct.pack("!HBBIIIH", *fields) + signer.to_digestable()
        for rdata in sorted(record.to_digestable() for record in rrset):
            data += owner + len(rdata).to_bytes(2) + rdata
        if data not in self._signatures:
            self._signatures[data] = self.pair.sign(data)
        return RRSIG(
            dns.rdataclass.IN, dns.rdatatype.RRSIG, *fields, signer, self._signatures[data]
        )

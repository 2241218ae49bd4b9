"""Thousands of small zones with keys of their own, signed in seconds.

They hold no denials, so they serve only for positive answers, and only to Unbound.
"""

import hashlib
import itertools
import socket
from collections.abc import Iterator

import dns.rdatatype
from cryptography.hazmat.primitives.asymmetric import rsa

from pq5lab.bench.setups.quick_signer import TTL, QuickKey, QuickRRset, key_set
from pq5lab.bench.setups.sites import NSD_OPTIONS, P256
from pq5lab.programs import zonetools
from pq5lab.programs.authorities import Nsd
from pq5lab.server.hierarchy import Hierarchy
from pq5lab.signer import libcrypto
from pq5lab.signer.schemes import SCHEMES, KeyPair

_ADDRESS = "192.0.2.1"
_EXPONENT = 65537
_SHA256_PREFIX = bytes.fromhex("3031300d060960864801650304020105000420")


class _RsaKeyPair:
    """RFC 5702. A library's key object would spend far longer checking the primes."""

    def __init__(self, p: int, q: int) -> None:
        self._modulus = p * q
        self._secret = pow(_EXPONENT, -1, (p - 1) * (q - 1))
        self.public = b"\3" + _EXPONENT.to_bytes(3) + self._modulus.to_bytes(256)

    def sign(self, data: bytes) -> bytes:
        padded = b"\1" + (b"\0" + _SHA256_PREFIX + hashlib.sha256(data).digest()).rjust(
            254, b"\xff"
        )
        return libcrypto.power(int.from_bytes(padded), self._secret, self._modulus).to_bytes(256)


def _rsa_pairs() -> Iterator[KeyPair]:
    """Worthless as secrets: they share primes, so that 50 primes make 1,225 distinct keys."""
    primes: list[int] = []
    while True:
        fresh = rsa.generate_private_key(_EXPONENT, 2048).private_numbers()
        for p in (fresh.p, fresh.q):
            yield from (_RsaKeyPair(p, q) for q in primes if (p * q).bit_length() == 2048)
            primes.append(p)


class SmallZones:
    """A parent and its children, each with a KSK and a ZSK. Add children, then serve them."""

    def __init__(self, tree: Hierarchy, origin: str, scheme: str = P256) -> None:
        self.anchors: list[str] = []  # the children's DS records
        self._tree, self._origin, self._scheme = tree, origin, SCHEMES[scheme]
        is_rsa = scheme == "rsasha256"
        self._pairs = (
            _rsa_pairs() if is_rsa else (self._scheme.generate() for _ in itertools.count())
        )
        self._parent_at, self._children_at = tree.lab.endpoint(), tree.lab.endpoint()
        self._ksk, self._zsk, keys = self._keys(origin)
        self._parent = [zonetools.zone_text(origin, self._parent_at), keys]
        self._children: dict[str, str] = {}

    def add(self, count: int) -> list[str]:
        """One more child. Gives its names."""
        origin = f"z{len(self._children)}.{self._origin}"
        ksk, zsk, keys = self._keys(origin)
        names = [f"h{index}.{origin}" for index in range(count)]
        address = [(socket.inet_aton(_ADDRESS), _ADDRESS)]
        data = "".join(
            zsk.signed_text(QuickRRset(name, dns.rdatatype.A, address)) for name in names
        )
        self._children[origin] = zonetools.zone_text(origin, self._children_at) + keys + data
        glue = f"{origin} {TTL} NS ns.{origin}\nns.{origin} {TTL} A {self._children_at.host}\n"
        self._parent += [glue, self._zsk.signed_text(ksk.ds())]
        self.anchors.append(str(ksk.ds()).strip())
        return names

    def serve(self) -> None:
        lab = self._tree.lab
        Nsd(lab, {self._origin: "".join(self._parent)}, self._parent_at, NSD_OPTIONS)
        Nsd(lab, self._children, self._children_at, NSD_OPTIONS)
        self._tree.delegate(self._origin, self._parent_at, str(self._ksk.ds()))

    def _keys(self, zone: str) -> tuple[QuickKey, QuickKey, str]:
        ksk, zsk = (
            QuickKey(zone, flags, self._scheme.number, next(self._pairs)) for flags in (257, 256)
        )
        return ksk, zsk, ksk.signed_text(key_set(ksk, zsk))

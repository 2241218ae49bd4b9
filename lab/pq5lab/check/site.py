"""The place in the hierarchy where one case builds its zones."""

import dataclasses
import hashlib
import itertools
import math
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import dns.name
from dns.name import Name
from dns.rrset import RRset

from pq5lab import records
from pq5lab.server.hierarchy import Hierarchy
from pq5lab.signer import Denial, Key, Zone, libcrypto
from pq5lab.signer.schemes import KeyPair, find_scheme
from pq5lab.signer.vrf import P256, Ed25519, Rsa, Vrf

# Unlike test., example. is not a name that resolvers answer themselves (RFC 6761).
TOP = dns.name.from_text("example.")
_LONGEST_LABEL = 63

T = TypeVar("T")


def label_of(case: str) -> str:
    """The label of a case's zone, which depends on nothing but its name."""
    label = re.sub("[^a-z0-9]", "-", case.lower())
    if len(label) <= _LONGEST_LABEL:
        return label
    return f"{label[: _LONGEST_LABEL - 7]}-{hashlib.sha256(case.encode()).hexdigest()[:6]}"


def home(name: Name) -> str:
    """The label just below the top, which all the names of a case share."""
    return name.labels[-len(TOP) - 1].decode("latin-1").lower() if len(name) > len(TOP) else ""


@dataclass(frozen=True)
class Site:
    """Cases get zones of their own, so that no cache carries evidence from one to the next."""

    tree: Hierarchy
    origin: Name
    numbers: Mapping[str, int]  # of the signature schemes
    islands: list[str] = field(default_factory=list)  # DS anchors other than the root's
    managed: dict[str, list[str]] = field(default_factory=dict)  # as in World
    _shared: dict[Hashable, Any] = field(default_factory=dict)

    def shared(self, name: Hashable, make: Callable[[], T]) -> T:
        """Something costly, made once for all cases."""
        if name not in self._shared:
            self._shared[name] = make()
        made: T = self._shared[name]
        return made

    def pair(self, scheme: str, serial: int = 0) -> KeyPair:
        return self.shared(("key", scheme, serial), find_scheme(scheme).generate)

    def key(self, scheme: str = "ecdsap256sha256", number: int | None = None) -> Key:
        return Key(scheme, number or self.numbers[scheme], pair=self.pair(scheme))

    def vrf(self, name: str, serial: int = 0) -> Vrf:
        """The same key in every run, since cases choose their questions by its hashes."""
        return self.shared(("vrf", name, serial), lambda: _seeded_vrf(name, serial))

    def zone(
        self,
        text: str,
        keys: Sequence[Key] | None = None,
        denial: Denial | None = None,
        ds: str | Iterable[RRset] | None = None,
        ttl: int = records.TTL,
    ) -> Zone:
        """Serve and delegate the zone at the origin."""
        keys = [self.key()] if keys is None else keys
        return self.tree.add(Zone(self.origin, text, keys, denial, ttl), ds=ds)

    def under_top(self, label: str) -> "Site":
        return dataclasses.replace(self, origin=records.to_name(label, TOP))

    def below(self, label: str) -> "Site":
        return dataclasses.replace(self, origin=records.to_name(label, self.origin))


def _seeded_vrf(name: str, serial: int) -> Vrf:
    seed = hashlib.shake_256(f"{name} {serial}".encode()).digest(256)
    if name == "rsa":
        return Rsa(primes=(_prime_from(seed[:128]), _prime_from(seed[128:])))
    return P256(seed[:32]) if name == "p256" else Ed25519(seed[:32])


def _prime_from(seed: bytes) -> int:
    small_factors = math.factorial(200)
    odd = itertools.count(int.from_bytes(seed) | 3 << (8 * len(seed) - 2) | 1, 2)
    sieved = (n for n in odd if math.gcd(n, small_factors) == 1)
    return next(n for n in sieved if libcrypto.power(2, n - 1, n) == 1)

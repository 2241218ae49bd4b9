"""NSEC5 keys that a validator must refuse. Each still makes proofs that the equations accept."""

import contextlib
import copy
import itertools
from collections.abc import Iterator

from pq5lab.signer import Nsec5, libsodium
from pq5lab.signer.vrf import VRFS, Ed25519, Rsa, Vrf


class SmallOrder(Ed25519):
    """The secret is zero, so every name has the same hash."""

    def __init__(self) -> None:
        super().__init__()
        self._scalar = 0
        self.public = self._point = libsodium.IDENTITY

    def _multiply(self, scalar: int, point: bytes | None) -> bytes:
        return super()._multiply(scalar, point) if scalar else libsodium.IDENTITY


def published_as(vrf: Vrf, public: bytes | None = None, algorithm: int | None = None) -> Vrf:
    twin = copy.copy(vrf)
    twin.public, twin.algorithm = public or vrf.public, algorithm or vrf.algorithm
    return twin


def off_curve(vrf: Vrf) -> Vrf:
    """A P-256 key with another y of the same parity, which compresses to the genuine key."""
    return published_as(vrf, vrf.public[:-1] + bytes([vrf.public[-1] ^ 2]))


def padded_exponent(vrf: Vrf) -> Vrf:
    return published_as(vrf, bytes([vrf.public[0] + 1, 0]) + vrf.public[1:])


def huge_exponent() -> Vrf:
    return next(_with_exponents(itertools.count(2**1000 + 1, 2)))


def sharing_a_tag(name: str) -> tuple[Vrf, Vrf]:
    """Two keys with one key tag. A few hundred tries find them."""
    exponents = (high << 16 | low for high in range(1, 256) for low in range(1, 32, 2))
    candidates = _with_exponents(exponents) if name == "rsa" else iter(VRFS[name], None)
    seen: dict[int, Vrf] = {}
    while True:
        vrf = next(candidates)
        if (earlier := seen.setdefault(Nsec5(vrf).tag, vrf)) is not vrf:
            return earlier, vrf


def _with_exponents(exponents: Iterator[int]) -> Iterator[Vrf]:
    primes = Rsa().primes
    for exponent in exponents:
        with contextlib.suppress(ValueError):  # not invertible
            yield Rsa(primes=primes, exponent=exponent)

"""The signature schemes, their default algorithm numbers, and who signs for each."""

import functools
from dataclasses import dataclass, replace
from typing import Protocol

from pq5lab.errors import LabError
from pq5lab.signer import classical, liboqs, openssl, wheels


class KeyPair(Protocol):
    public: bytes

    def sign(self, data: bytes) -> bytes: ...


@dataclass(frozen=True)
class Scheme:
    name: str
    number: int  # zero if it has none
    oqs_name: str | None = None
    key_size: int = 0
    openssl_name: str | None = None
    built_in_name: str | None = None  # of the same scheme, where this name is a library's

    @property
    def post_quantum(self) -> bool:
        return bool(self.oqs_name or self.openssl_name)

    @property
    def available(self) -> bool:
        return self._is_native or wheels.has(self.built_in_name or self.name)

    @property
    def remedy(self) -> str:
        """How to make the scheme available."""
        native = "put OpenSSL 3.5 in PATH" if self.openssl_name else "name a liboqs in PQ5_LIBOQS"
        return f"{native}, or {wheels.REMEDY}" if wheels.offers(self.name) else native

    @property
    def _is_native(self) -> bool:
        if self.openssl_name:
            return openssl.has(self.openssl_name)
        return self.oqs_name is None or liboqs.has(self.oqs_name)

    @property
    def signs_slowly(self) -> bool:
        return any(family in self.name.lower() for family in ("sphincs", "slh"))

    def generate(self, rsa_bits: int = 2048) -> KeyPair:
        if self.built_in_name:
            return SCHEMES[self.built_in_name].generate(rsa_bits)
        if not self._is_native and wheels.has(self.name):
            return wheels.generate(self.name)
        if self.openssl_name:
            return openssl.KeyPair(self.openssl_name, self.key_size)
        if self.oqs_name:
            return liboqs.KeyPair(self.oqs_name)
        return classical.generate(self.number, rsa_bits)


SCHEMES = {
    scheme.name: scheme
    for scheme in (
        Scheme("rsasha1", 5),
        Scheme("rsasha1-nsec3-sha1", 7),
        Scheme("rsasha256", 8),
        Scheme("rsasha512", 10),
        Scheme("ecdsap256sha256", 13),
        Scheme("ecdsap384sha384", 14),
        Scheme("ed25519", 15),
        Scheme("ed448", 16),
        Scheme("mldsa44", 18, "ML-DSA-44", 1312),
        Scheme("falcon512", 171, "Falcon-512", 897),
        Scheme("falcon1024", 172, "Falcon-1024", 1793),
        Scheme("dilithium2", 173, "Dilithium2", 1312),
        Scheme("dilithium3", 174, "Dilithium3", 1952),
        Scheme("dilithium5", 175, "Dilithium5", 2592),
        Scheme("mldsa65", 176, "ML-DSA-65", 1952),
        Scheme("mldsa87", 166, "ML-DSA-87", 2592),
        Scheme("sphincs-sha2-128s", 167, "SPHINCS+-SHA2-128s-simple", 32),
        Scheme("sphincs-sha2-128f", 168, "SPHINCS+-SHA2-128f-simple", 32),
        Scheme("sphincs-sha2-192s", 169, "SPHINCS+-SHA2-192s-simple", 48),
        Scheme("slhdsa-sha2-128s", 170, key_size=32, openssl_name="SLH-DSA-SHA2-128s"),
    )
}

# The preset pq5 still has these, for zones that use them. BIND fails such zones.
FORMER_NUMBERS = {
    "falcon512": 160,
    "falcon1024": 161,
    "dilithium2": 162,
    "dilithium3": 163,
    "dilithium5": 164,
    "mldsa65": 165,
}

NSEC5_ALIASES = {
    "rsasha256": 180,
    "ecdsap256sha256": 181,
    "ed25519": 182,
    "mldsa44": 183,
    "falcon512": 184,
}

_ROOM_IN_A_MESSAGE = 65535 - 73  # for one key and one signature
_LIBRARY_NAMES = {
    "openssl:ED25519": "ed25519",
    "openssl:ED448": "ed448",
    **{f"oqs:{one.oqs_name}": name for name, one in SCHEMES.items() if one.oqs_name},
}


@functools.cache
def find_scheme(name: str) -> Scheme:
    """One of SCHEMES, or oqs:NAME or openssl:NAME, in any letter case."""
    if name.lower() in SCHEMES:
        return SCHEMES[name.lower()]
    for spelling, built_in in _LIBRARY_NAMES.items():
        if spelling.lower() == name.lower():
            return replace(SCHEMES[built_in], name=spelling, number=0, built_in_name=built_in)
    library, _, rest = name.partition(":")
    if library.lower() == "oqs":
        spelling, key_size, signature_size = liboqs.describe(rest)
        if key_size + signature_size > _ROOM_IN_A_MESSAGE:
            raise LabError(f"a key and a signature of {spelling} cannot fit a DNS message")
        return Scheme(f"oqs:{spelling}", 0, spelling, key_size)
    if library.lower() == "openssl":
        spelling, key_size = openssl.describe(rest)
        return Scheme(f"openssl:{spelling}", 0, key_size=key_size, openssl_name=spelling)
    raise LabError(f"'{name}' is not oqs:NAME, openssl:NAME or one of {', '.join(SCHEMES)}")

"""The signature schemes, their default algorithm numbers, and who signs for each."""

from dataclasses import dataclass
from typing import Protocol

from pq5lab.signer import classical, liboqs, openssl, wheels


class KeyPair(Protocol):
    public: bytes

    def sign(self, data: bytes) -> bytes: ...


@dataclass(frozen=True)
class Scheme:
    name: str
    number: int
    oqs_name: str | None = None
    key_size: int = 0
    openssl_name: str | None = None

    @property
    def post_quantum(self) -> bool:
        return bool(self.oqs_name or self.openssl_name)

    @property
    def available(self) -> bool:
        return self._is_native or wheels.has(self.name)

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
        return self.name.startswith(("sphincs", "slhdsa"))

    def generate(self, rsa_bits: int = 2048) -> KeyPair:
        if not self._is_native and wheels.has(self.name):
            return wheels.generate(self.name)
        if self.openssl_name:
            return openssl.KeyPair(self.openssl_name, self.key_size)
        if self.oqs_name:
            return liboqs.KeyPair(self.oqs_name, self.key_size)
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
        Scheme("falcon512", 160, "Falcon-512", 897),
        Scheme("falcon1024", 161, "Falcon-1024", 1793),
        Scheme("dilithium2", 162, "Dilithium2", 1312),
        Scheme("dilithium3", 163, "Dilithium3", 1952),
        Scheme("dilithium5", 164, "Dilithium5", 2592),
        Scheme("mldsa65", 165, "ML-DSA-65", 1952),
        Scheme("mldsa87", 166, "ML-DSA-87", 2592),
        Scheme("sphincs-sha2-128s", 167, "SPHINCS+-SHA2-128s-simple", 32),
        Scheme("sphincs-sha2-128f", 168, "SPHINCS+-SHA2-128f-simple", 32),
        Scheme("sphincs-sha2-192s", 169, "SPHINCS+-SHA2-192s-simple", 48),
        Scheme("slhdsa-sha2-128s", 170, key_size=32, openssl_name="SLH-DSA-SHA2-128s"),
    )
}

NSEC5_ALIASES = {
    "rsasha256": 180,
    "ecdsap256sha256": 181,
    "ed25519": 182,
    "mldsa44": 183,
    "falcon512": 184,
}

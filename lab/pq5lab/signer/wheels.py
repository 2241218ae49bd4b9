"""Post-quantum key pairs from Python packages, for an install that has no liboqs."""

import functools
import importlib
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cryptography.exceptions import UnsupportedAlgorithm

REMEDY = "add pip's extra, as in: pip install './pq5[schemes]'"


@dataclass
class KeyPair:
    public: bytes
    _sign: Callable[[bytes], bytes]

    def sign(self, data: bytes) -> bytes:
        return self._sign(data)


def _cryptography(name: str, module: Any) -> KeyPair:
    key = getattr(module, name).generate()
    return KeyPair(key.public_key().public_bytes_raw(), key.sign)


def _pypqc(module: Any) -> KeyPair:
    public, secret = module.keypair()
    return KeyPair(public, lambda data: module.sign(data, secret))


def _pqcrypto(module: Any) -> KeyPair:
    public, secret = module.keygen()
    return KeyPair(bytes(public), lambda data: module.sign(secret, data))


def _dilithium_py(name: str, module: Any) -> KeyPair:
    scheme = getattr(module, name)
    with _SHARED_SHAKE:
        public, secret = scheme.keygen()

    def sign(data: bytes) -> bytes:
        with _SHARED_SHAKE:
            return bytes(scheme.sign(secret, data))

    return KeyPair(public, sign)


_SHARED_SHAKE = threading.Lock()  # dilithium-py keeps its hash's state in a global
_DILITHIUM = "dilithium_py.dilithium"
_MLDSA = "cryptography.hazmat.primitives.asymmetric.mldsa"
_SOURCES: dict[str, tuple[str, Callable[[Any], KeyPair]]] = {
    **{
        f"mldsa{level}": (_MLDSA, functools.partial(_cryptography, f"MLDSA{level}PrivateKey"))
        for level in (44, 65, 87)
    },
    **{f"falcon{size}": (f"pqc.sign.falcon_{size}", _pypqc) for size in (512, 1024)},
    # pypqc's Dilithium is the draft of ML-DSA, not the third round's.
    **{
        f"dilithium{level}": (_DILITHIUM, functools.partial(_dilithium_py, f"Dilithium{level}"))
        for level in (2, 3, 5)
    },
    **{
        f"sphincs-sha2-{size}": (f"pqc.sign.sphincs_sha2_{size}_simple", _pypqc)
        for size in ("128s", "128f", "192s")
    },
    **{
        f"slhdsa-{family}-{size}": (f"pqcrypto.sign.slh_dsa_{family}_{size}", _pqcrypto)
        for family in ("sha2", "shake")
        for size in ("128s", "128f", "192s", "192f", "256s", "256f")
    },
}


def offers(scheme: str) -> bool:
    """Whether a package has the scheme, installed or not."""
    return scheme in _SOURCES


@functools.cache
def has(scheme: str) -> bool:
    try:
        return offers(scheme) and bool(generate(scheme))
    except (ImportError, UnsupportedAlgorithm):
        return False


def generate(scheme: str) -> KeyPair:
    module, make = _SOURCES[scheme]
    return make(importlib.import_module(module))

"""libsodium's Edwards25519 group: the system's, or the copy that pip installs with PyNaCl."""

import ctypes
import ctypes.util
import functools
import importlib
import importlib.util

from pq5lab.errors import LabError

ORDER = 2**252 + 27742317777372353535851937790883648493
_HAS_PYNACL = importlib.util.find_spec("nacl") is not None
IDENTITY = (1).to_bytes(32, "little")


@functools.cache
def _library() -> ctypes.CDLL:
    path = ctypes.util.find_library("sodium")
    if not path:
        raise LabError("libsodium is not installed")
    library = ctypes.CDLL(path)
    library.sodium_init()
    return library


def _call(function: str, *arguments: bytes) -> bytes:
    if _HAS_PYNACL:
        try:
            return bytes(getattr(importlib.import_module("nacl.bindings"), function)(*arguments))
        except RuntimeError:
            raise ValueError("not a usable Edwards25519 point") from None
    output = ctypes.create_string_buffer(32)
    if getattr(_library(), function)(output, *arguments) != 0:
        raise ValueError("not a usable Edwards25519 point")
    return output.raw


def add(a: bytes, b: bytes) -> bytes:
    """Takes points of any order. Raises ValueError for one that is not on the curve."""
    return _call("crypto_core_ed25519_add", a, b)


def clear_cofactor(point: bytes) -> bytes:
    for _ in range(3):
        point = add(point, point)
    return point


def multiply(scalar: int, point: bytes | None = None) -> bytes:
    """A multiple of a point of prime order, or of the generator."""
    factor = (scalar % ORDER).to_bytes(32, "little")
    if point is None:
        return _call("crypto_scalarmult_ed25519_base_noclamp", factor)
    return _call("crypto_scalarmult_ed25519_noclamp", factor, point)

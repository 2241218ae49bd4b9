"""Post-quantum key pairs from liboqs."""

import ctypes
import ctypes.util
import functools
import os

from pq5lab.errors import LabError
from pq5lab.programs import locations


class _Description(ctypes.Structure):
    """The start of OQS_SIG. Releases differ in their flags, which all lie within one word."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("version", ctypes.c_char_p),
        ("flags", ctypes.c_size_t),
        ("public_size", ctypes.c_size_t),
        ("secret_size", ctypes.c_size_t),
        ("signature_size", ctypes.c_size_t),
    )


@functools.cache
def _library() -> ctypes.CDLL | None:
    ours = locations.stage() / "lib/pq5/liboqs.so"
    path = os.environ.get("PQ5_LIBOQS") or (
        str(ours) if ours.exists() else ctypes.util.find_library("oqs")
    )
    if not path:
        return None
    library = ctypes.CDLL(path)
    library.OQS_init()
    library.OQS_SIG_new.restype = ctypes.c_void_p
    return library


@functools.cache
def _scheme(name: str) -> ctypes.c_void_p:
    library = _library()
    return ctypes.c_void_p(library.OQS_SIG_new(name.encode()) if library else None)


def has(name: str) -> bool:
    return bool(_scheme(name))


def _description(name: str) -> _Description:
    address = _scheme(name).value
    if not address:
        raise LabError(f"found no liboqs with a signature scheme '{name}'; see PQ5_LIBOQS")
    return _Description.from_address(address)


def describe(name: str) -> tuple[str, int, int]:
    """The name as liboqs spells it, and the sizes of a key and of a signature."""
    found = _description(name)
    return found.name.decode(), found.public_size, found.signature_size


class KeyPair:
    def __init__(self, name: str) -> None:
        self._name = name
        self._sizes = _description(name)
        self._secret = ctypes.create_string_buffer(self._sizes.secret_size)
        public = ctypes.create_string_buffer(self._sizes.public_size)
        self._call("OQS_SIG_keypair", public, self._secret)
        self.public = public.raw

    def sign(self, data: bytes) -> bytes:
        signature, size = ctypes.create_string_buffer(self._sizes.signature_size), ctypes.c_size_t()
        length = ctypes.c_size_t(len(data))
        self._call("OQS_SIG_sign", signature, ctypes.byref(size), data, length, self._secret)
        return signature.raw[: size.value]

    def _call(self, function: str, *arguments: object) -> None:
        if getattr(_library(), function)(_scheme(self._name), *arguments) != 0:
            raise LabError(f"{function} failed for {self._name}")

"""Post-quantum key pairs from liboqs."""

import ctypes
import ctypes.util
import functools
import os

from pq5lab.errors import LabError
from pq5lab.programs import locations

# Larger than any key or signature here, which spares reading OQS_SIG, whose layout varies.
_BUFFER_SIZE = 1 << 16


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


class KeyPair:
    def __init__(self, name: str, public_size: int) -> None:
        self._name = name
        self._secret = ctypes.create_string_buffer(_BUFFER_SIZE)
        public = ctypes.create_string_buffer(_BUFFER_SIZE)
        self._call("OQS_SIG_keypair", public, self._secret)
        self.public = public.raw[:public_size]

    def sign(self, data: bytes) -> bytes:
        signature, size = ctypes.create_string_buffer(_BUFFER_SIZE), ctypes.c_size_t()
        length = ctypes.c_size_t(len(data))
        self._call("OQS_SIG_sign", signature, ctypes.byref(size), data, length, self._secret)
        return signature.raw[: size.value]

    def _call(self, function: str, *arguments: object) -> None:
        if not has(self._name):
            raise LabError(f"found no liboqs with {self._name}: run scripts/build")
        if getattr(_library(), function)(_scheme(self._name), *arguments) != 0:
            raise LabError(f"{function} failed for {self._name}")

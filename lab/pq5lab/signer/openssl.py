"""Key pairs from the openssl command, which has ML-DSA and SLH-DSA from version 3.5 on."""

import functools
import re
import shutil
import subprocess
import tempfile

from pq5lab.errors import LabError


def _run(*arguments: str, stdin: bytes = b"") -> bytes:
    command = ["openssl", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


@functools.cache
def _post_quantum_names() -> list[str]:
    listing = _run("list", "-signature-algorithms").decode() if shutil.which("openssl") else ""
    return re.findall(r"(?<![\w-])(?:ML|SLH)-DSA-[\w-]+", listing)


def has(name: str) -> bool:
    return name in _post_quantum_names()


def describe(name: str) -> tuple[str, int]:
    """The name of a post-quantum scheme as OpenSSL spells it, and the size of a key."""
    for spelling in _post_quantum_names():
        if spelling.lower() == name.lower():
            text = _run(
                "pkey", "-text_pub", "-noout", stdin=_run("genpkey", "-algorithm", spelling)
            )
            return spelling, len(re.findall(rb"[0-9a-f]{2}", text.partition(b"pub:")[2]))
    raise LabError(f"the openssl command has no signature scheme '{name}' with raw keys")


class KeyPair:
    def __init__(self, name: str, public_size: int) -> None:
        self._secret = _run("genpkey", "-algorithm", name)
        self.public = _run("pkey", "-pubout", "-outform", "DER", stdin=self._secret)[-public_size:]

    def sign(self, data: bytes) -> bytes:
        with tempfile.NamedTemporaryFile(buffering=0) as message:
            message.write(data)
            options = ("-sign", "-rawin", "-inkey", "/dev/stdin", "-in", message.name)
            return _run("pkeyutl", *options, stdin=self._secret)

"""Names as bytes in wire form, since a million of dnspython's would fill the memory."""

import re
from collections.abc import Container, Iterator

import dns.name

ROOT = b"\0"

_PLAIN = re.compile(r"(?:[-\w*]{1,63}\.)*[-\w*]{1,63}\.?", re.ASCII)
_SPECIAL = re.compile(rb"[^-\w*]")


def parse(text: str) -> bytes:
    """In lower case. Raises dnspython's exceptions."""
    if len(text) > 253 or not _PLAIN.fullmatch(text):
        return dns.name.from_text(text).to_digestable()
    labels = text.lower().encode().removesuffix(b".").split(b".")
    return b"".join(bytes([len(label)]) + label for label in labels) + ROOT


def text(name: bytes) -> str:
    """Safe in a zone file, a configuration and a terminal."""
    labels = (one[1 : one[0] + 1] for one in lineage(name) if one != ROOT)
    escaped = (_SPECIAL.sub(lambda found: b"\\%03d" % found[0][0], label) for label in labels)
    return b".".join(escaped).decode() + "."


def parent(name: bytes) -> bytes:
    return name[name[0] + 1 :]


def lineage(name: bytes) -> Iterator[bytes]:
    """The name and then its ancestors, the root last."""
    while name:
        yield name
        name = parent(name)


def depth(name: bytes) -> int:
    return sum(1 for _ in lineage(name)) - 1


def closest(name: bytes, among: Container[bytes]) -> bytes:
    """The name or its nearest ancestor that is among those, or else the root."""
    return next((one for one in lineage(name) if one in among), ROOT)

"""Recognises trust anchors for the root."""

import base64
import binascii
import re

_ROOT_RECORD = re.compile(r"\.\s+(?:(?:\d+|IN)\s+)*(DS|DNSKEY)\s+(\d+)\s+(\d+)\s+(\d+)\s(.*)", re.I)


def records(text: str) -> list[str]:
    """A line each, without comments."""
    text = re.sub(r"\(([^)]*)\)", lambda m: " ".join(m[1].split()), re.sub(r";.*", "", text))
    return [line.strip() for line in text.splitlines() if line.strip()]


def root_key_tags(text: str) -> set[int]:
    """Empty unless every record is an anchor for the root."""
    tags = set()
    for line in records(text):
        record = _ROOT_RECORD.fullmatch(line)
        if not record:
            return set()
        kind, first, second, third, rest = record.groups()
        try:
            head = int(first).to_bytes(2) + bytes([int(second), int(third)])
            is_ds = kind.upper() == "DS"
            tags.add(int(first) if is_ds else _key_tag(head + base64.b64decode(rest)))
        except (binascii.Error, OverflowError, ValueError):
            return set()
    return tags


def _key_tag(rdata: bytes) -> int:
    """RFC 4034, appendix B."""
    total = 256 * sum(rdata[::2]) + sum(rdata[1::2])
    return (total + (total >> 16)) & 0xFFFF

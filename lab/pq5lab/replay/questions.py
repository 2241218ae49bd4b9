"""Reads dnsperf's query files. A question is its name and then its type, in wire form."""

import functools

import dns.exception
import dns.rdatatype

from pq5lab.errors import LabError
from pq5lab.logs import source
from pq5lab.replay import names


def read(path: str) -> list[bytes]:
    questions = []
    for batch in source.batches(path):
        for place, line in batch.numbered():
            words = line.split()
            if words[0].startswith(";"):
                continue
            if len(words) < 2 or (len(words) > 2 and not words[2].startswith((";", "#"))):
                raise LabError(f"{place}: expected a name and a type, such as: www.example.com A")
            try:
                questions.append(names.parse(words[0]) + _type(words[1]))
            except (dns.exception.DNSException, ValueError) as error:
                raise LabError(f"{place}: {line[:80]!r}: {error}") from None
    if not questions:
        raise LabError(f"{path}: there are no questions")
    return questions


@functools.cache
def _type(text: str) -> bytes:
    return dns.rdatatype.from_text(text).to_bytes(2)

"""Gathers the questions of a capture, and what its answers tell about the zones."""

import collections
import re
from dataclasses import dataclass, field
from pathlib import Path

import dns.exception
import dns.flags
import dns.message
import dns.rcode
import dns.rdataclass
import dns.rdatatype
from dns.rdatatype import RdataType
from dns.rrset import RRset

from pq5lab.errors import LabError
from pq5lab.replay import names, packets

_NOT_DNS = "message(s) that are not whole DNS queries or responses of class IN"
_AT_A_CUT = {RdataType.SOA, RdataType.NS, RdataType.DS, RdataType.DNSKEY}
_MADE_BY_SIGNING = {
    *(RdataType.RRSIG, RdataType.NSEC, RdataType.NSEC3, RdataType.NSEC3PARAM),
    *(RdataType.DS, RdataType.DNSKEY, RdataType.CDS, RdataType.CDNSKEY),
    *range(65280, 65283),
}
# Opcode QUERY, and one question.
_HEADER = re.compile(rb"..[\x00-\x07\x80-\x87].\x00\x01.{6}", re.DOTALL)


@dataclass
class Capture:
    questions: list[bytes] = field(default_factory=list)
    answered: set[bytes] = field(default_factory=set)
    cuts: set[bytes] = field(default_factory=set)
    # By owner and type, the lines of a zone file less the owner.
    rrsets: dict[tuple[bytes, int], str] = field(default_factory=dict)
    without_data: set[bytes] = field(default_factory=set)
    wildcards: dict[bytes, bytes] = field(default_factory=dict)  # by the name that one stood for
    changed: set[bytes] = field(default_factory=set)
    learnt: set[int] = field(default_factory=set)  # hashes, so that a repeat is not parsed
    skipped: collections.Counter[str] = field(default_factory=collections.Counter)


def read(path: Path) -> Capture:
    capture = Capture()
    recursive: list[bytes] = []
    iterative: list[bytes] = []
    echoed: list[bytes] = []
    for wire in packets.payloads(path, capture.skipped):
        if not (question := _question(wire)):
            capture.skipped[_NOT_DNS] += 1
        elif int.from_bytes(wire[2:4]) & dns.flags.QR:
            if _add_response(capture, question, wire) and not (recursive or iterative):
                echoed.append(question)
        else:
            (recursive if wire[2] & 1 else iterative).append(question)
    if recursive:
        capture.skipped["queries that do not ask for recursion"] += len(iterative)
    capture.questions = recursive or iterative or echoed
    if not capture.answered:
        raise LabError(f"{path}: there are no DNS answers to rebuild zones from")
    return capture


def _question(wire: bytes) -> bytes | None:
    if not _HEADER.match(wire):
        return None
    end = 12
    while end < len(wire) and 0 < wire[end] < 64:
        end += wire[end] + 1
    if end - 12 > 254 or wire[end : end + 1] != names.ROOT or wire[end + 3 : end + 5] != b"\0\1":
        return None
    return wire[12 : end + 1].lower() + wire[end + 1 : end + 3]


def _add_response(capture: Capture, question: bytes, wire: bytes) -> bool:
    """False if it is no final reply."""
    if int.from_bytes(wire[2:4]) & dns.flags.TC:
        capture.skipped["truncated response(s)"] += 1
        return False
    if (digest := hash(wire[2:])) in capture.learnt:
        return True
    try:
        # Unverified signatures are no obstacle.
        message = dns.message.from_wire(wire, keyring=lambda *_: None, continue_on_error=True)
    except dns.exception.DNSException:
        message = None
    if not message or any(not _is_about_tsig(error) for error in message.errors):
        capture.skipped[_NOT_DNS] += 1
        return False
    if message.rcode() not in (dns.rcode.NOERROR, dns.rcode.NXDOMAIN):
        capture.skipped["error response(s), such as SERVFAIL"] += 1
        return True
    _learn(capture, question, message)
    capture.learnt.add(digest)
    return True


def _is_about_tsig(error: dns.message.MessageError) -> bool:
    return isinstance(error.exception, dns.message.UnknownTSIGKey)


def _learn(capture: Capture, question: bytes, message: dns.message.Message) -> None:
    wildcards = capture.wildcards
    for rrset in (*message.answer, *message.authority):
        owner = rrset.name.to_digestable()
        if rrset.rdtype in _AT_A_CUT:
            capture.cuts.add(owner)
        for signature in rrset if rrset.rdtype == RdataType.RRSIG else ():
            capture.cuts.add(signature.signer.to_digestable())
            if signature.labels < names.depth(owner):
                wildcards[owner] = b"\1*" + list(names.lineage(owner))[-1 - signature.labels]
    apex = [one for one in message.authority if one.rdtype in (RdataType.SOA, RdataType.NS)]
    for rrset in (*message.answer, *apex):
        owner = rrset.name.to_digestable()
        if rrset.rdclass == dns.rdataclass.IN and _is_data(rrset.rdtype):
            _keep(capture, wildcards.get(owner, owner), rrset)

    types = {rrset.rdtype for rrset in apex}
    if not message.answer and types == {RdataType.NS} and message.rcode() == dns.rcode.NOERROR:
        return  # a referral
    capture.answered.add(question)
    if message.rcode() == dns.rcode.NOERROR and (RdataType.SOA in types or not message.answer):
        capture.without_data.add(_chain_end(question[:-2], message.answer))


def _is_data(rdtype: RdataType) -> bool:
    return bool(rdtype) and rdtype not in _MADE_BY_SIGNING and not dns.rdatatype.is_metatype(rdtype)


def _keep(capture: Capture, owner: bytes, rrset: RRset) -> None:
    """The first version is kept. The form is RFC 3597's, which fits every type."""
    wires = sorted(rdata.to_digestable() for rdata in rrset)
    data = "".join(f"\nIN TYPE{rrset.rdtype:d} \\# {len(wire)} {wire.hex()}" for wire in wires)
    ttl, _, known = capture.rrsets.get((owner, rrset.rdtype), f"0{data}").partition("\n")
    if f"\n{known}" != data:
        capture.changed.add(owner)
    # A cache counts the TTL down.
    capture.rrsets[owner, int(rrset.rdtype)] = f"{max(int(ttl), rrset.ttl)}\n{known}"


def _chain_end(name: bytes, answer: list[RRset]) -> bytes:
    aliases = {one.name.to_digestable(): one[0] for one in answer if one.rdtype == RdataType.CNAME}
    while alias := aliases.pop(name, None):
        name = alias.target.to_digestable()
    return name

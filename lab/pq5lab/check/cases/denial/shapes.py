"""Each shape of denial: whole, and with each record that it needs withheld or spoiled in turn."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import dns.rdatatype
from dns.name import Name
from dns.rdtypes.ANY.RRSIG import RRSIG
from dns.rrset import RRset

from pq5lab import records
from pq5lab.check.cases.conditions import lacking
from pq5lab.check.cases.methods import METHODS, NSEC, NSEC3, NSEC5_METHODS, Method
from pq5lab.check.cases.scene import flipped, replace_rrsigs
from pq5lab.check.model import (
    ADDRESS,
    BOGUS,
    INSECURE,
    NODATA,
    NXDOMAIN,
    SECURE,
    Case,
    Outcome,
    Question,
    Trial,
)
from pq5lab.check.site import Site
from pq5lab.server.server import Exchange
from pq5lab.signer import Zone

_RECORDS = f"""
    www A {ADDRESS}
    a.empty A {ADDRESS}
    *.wild A {ADDRESS}
    m.wild A {ADDRESS}
"""


@dataclass(frozen=True)
class _Proof:
    """For each kind of method, the rule and the names that must be matched or covered."""

    nsec: tuple[str, str]
    nsec3: tuple[str, str]
    nsec5: tuple[str, str]

    def rule(self, method: Method) -> str:
        return str(getattr(self, method.kind)[0])

    def roles(self, method: Method) -> list[str]:
        return str(getattr(self, method.kind)[1]).split()


_NO_NAME = _Proof(
    ("RFC 4035 section 5.4", "next-closer wildcard"),
    ("RFC 5155 section 8.4", "encloser next-closer wildcard"),
    ("NSEC5: NXDOMAIN", "encloser next-closer"),
)
_NO_TYPE = _Proof(
    ("RFC 4035 section 5.4", "name"), ("RFC 5155 section 8.5", "name"), ("NSEC5: NODATA", "name")
)
_NO_DS = _Proof(
    ("RFC 4035 section 5.2", "name"), ("RFC 5155 section 8.9", "name"), ("NSEC5: NODATA", "name")
)
_EXPANDED = _Proof(
    ("RFC 4035 section 5.3.4", "next-closer"),
    ("RFC 5155 section 8.8", "next-closer"),
    ("NSEC5: wildcard answer", "next-closer"),
)
_EXPANDED_NO_TYPE = _Proof(
    ("RFC 4035 section 3.1.3.4", "next-closer wildcard"),
    ("RFC 5155 section 8.7", "encloser next-closer wildcard"),
    ("NSEC5: wildcard NODATA", "next-closer wildcard"),
)
_OPTED_OUT = _Proof(
    ("", ""),
    ("RFC 5155 sections 8.6, 8.9 and 9.2", "encloser next-closer"),
    ("NSEC5: no DS, under opt-out", "encloser next-closer"),
)


@dataclass(frozen=True)
class _Shape:
    """`subject` is the name that is matched, or the next closer name. X stands for a free label.

    `child` is how the zone at `sub` is signed, if there is one: same, nsec3 or unsigned.
    """

    name: str
    proof: _Proof
    question: str
    subject: str
    outcome: Outcome
    records: str = ""
    opt_out: bool = False
    child: str = ""


_DNAME = "moved DNAME empty"
_SOA_ALTERED = ("nxdomain", "nodata", "wildcard-nodata", "no-ds", "cname-nodata", "dname-nxdomain")

_SHAPES = (
    _Shape("nxdomain", _NO_NAME, "X A", "X", NXDOMAIN),
    _Shape("nxdomain-deep", _NO_NAME, "a.b.X.empty A", "X.empty", NXDOMAIN),
    _Shape("nodata", _NO_TYPE, "www TXT", "www", NODATA),
    _Shape("empty-non-terminal", _NO_TYPE, "empty A", "empty", NODATA),
    _Shape("wildcard", _EXPANDED, "X.wild A", "X.wild", SECURE),
    _Shape("wildcard-deep", _EXPANDED, "a.b.X.wild A", "X.wild", SECURE),
    _Shape("wildcard-nodata", _EXPANDED_NO_TYPE, "X.wild TXT", "X.wild", NODATA),
    _Shape("empty-wildcard", _EXPANDED_NO_TYPE, "X.hollow A", "X.hollow", NODATA,
           f"a.*.hollow A {ADDRESS}\nm.hollow A {ADDRESS}"),
    _Shape("no-ds", _NO_DS, "sub DS", "sub", NODATA, child="unsigned"),
    _Shape("unsigned-child", _NO_DS, "www.sub A", "sub", INSECURE, child="unsigned"),
    _Shape("opt-out-no-ds", _OPTED_OUT, "sub DS", "sub", NODATA.insecure, "", True, "unsigned"),
    _Shape("opt-out-child", _OPTED_OUT, "www.sub A", "sub", INSECURE, "", True, "unsigned"),
    _Shape("opt-out-nxdomain", _NO_NAME, "X A", "X", NXDOMAIN.insecure, opt_out=True),
    _Shape("opt-out-wildcard", _EXPANDED, "X.wild A", "X.wild", INSECURE, opt_out=True),
    _Shape("cname-nxdomain", _NO_NAME, "alias A", "gone", NXDOMAIN, "alias CNAME gone"),
    _Shape("cname-nodata", _NO_TYPE, "alias TXT", "www", NODATA, "alias CNAME www"),
    _Shape("cname-wildcard", _EXPANDED, "alias A", "x.wild", SECURE, "alias CNAME x.wild"),
    _Shape("dname-nxdomain", _NO_NAME, "X.moved A", "X.empty", NXDOMAIN, _DNAME),
    _Shape("dname-nodata", _NO_TYPE, "a.moved TXT", "a.empty", NODATA, _DNAME),
    _Shape("wildcard-cname", _EXPANDED, "X.alias A", "X.alias", SECURE, "*.alias CNAME www"),
    *(
        _Shape(f"wildcard-cname-{child}-child", _EXPANDED, "X.alias A", "X.alias", outcome,
               f"*.alias CNAME {target}.sub", child=child)
        for child, target, outcome in (
            ("same", "gone", NXDOMAIN), ("nsec3", "gone", NXDOMAIN), ("unsigned", "www", INSECURE)
        )
    ),
    _Shape("cname-into-child", _NO_NAME, "alias A", "gone.sub", NXDOMAIN, "alias CNAME gone.sub",
           child="same"),
    _Shape("cname-out-of-child", _NO_NAME, "up.sub A", "gone", NXDOMAIN, child="same"),
)  # fmt: skip


def cases() -> Iterator[Case]:
    for method in METHODS:
        parts = ("record", "rrsig", "proof") if method.vrf else ("record", "rrsig")
        for shape in _SHAPES:
            if shape.opt_out and method == NSEC:
                continue
            group, rule = f"denial/{method.name}/{shape.name}", shape.proof.rule(method)
            yield Case(f"{group}/whole", rule, method.needs, partial(_whole, method, shape))
            for role in shape.proof.roles(method):
                for part in parts:
                    build = partial(_without, method, shape, role, part)
                    yield Case(f"{group}/without-{role}-{part}", rule, method.needs, build)
            # A signature is the same under every VRF.
            if method not in NSEC5_METHODS[1:]:
                soa = ["soa"] if shape.name in _SOA_ALTERED else []
                for role in (*shape.proof.roles(method), *soa):
                    build = partial(_altered, method, shape, role)
                    yield Case(f"{group}/altered-{role}", rule, method.needs, build)


@dataclass(frozen=True)
class _Scene:
    origin: Name
    question: Question
    denier: Zone
    roles: dict[str, Name]


def _whole(method: Method, shape: _Shape, site: Site) -> Trial:
    scene = _build(method, shape, site)
    return Trial(scene.question, (shape.outcome,), scene.origin)


def _without(method: Method, shape: _Shape, role: str, part: str, site: Site) -> Trial:
    scene = _build(method, shape, site)
    scene.denier.hook = partial(_withhold, scene.denier, scene.roles[role], part)
    return Trial(scene.question, (BOGUS,), scene.origin)


def _altered(method: Method, shape: _Shape, role: str, site: Site) -> Trial:
    scene = _build(method, shape, site)
    zone = scene.denier

    def altered(rrset: RRset) -> list[RRSIG]:
        return [flipped(rrsig) for rrsig in zone.signed(rrset)[1]]

    if role == "soa":
        zone.hook = partial(replace_rrsigs, dns.rdatatype.SOA, None, altered)
        # The proof holds, so a resolver need only not vouch for the SOA.
        accepted = (BOGUS, shape.outcome.provided(lacking("SOA")))
        return Trial(scene.question, accepted, scene.origin, tolerated=(shape.outcome.insecure,))
    record = zone.denial.record(zone.chain().link(scene.roles[role]))
    zone.hook = partial(replace_rrsigs, record.rdtype, record.name, altered)
    return Trial(scene.question, (BOGUS,), scene.origin)


def _withhold(zone: Zone, name: Name, part: str, exchange: Exchange) -> None:
    """From every response, or a resolver could rightly piece the denial together."""
    if part == "proof":
        exchange.remove(records.NSEC5PROOF, name)
        return
    record = zone.denial.record(zone.chain().link(name))
    if part == "record":
        exchange.remove(record.rdtype, record.name)
        return
    unwanted = (record.name, dns.rdatatype.RRSIG, record.rdtype)
    authority = exchange.response.authority
    authority[:] = [r for r in authority if (r.name, r.rdtype, r.covers) != unwanted]


def _build(method: Method, shape: _Shape, site: Site) -> _Scene:
    zone = method.zone(site, _RECORDS + shape.records, method.denial(site, shape.opt_out))
    below, text = site.below("sub"), f"www A {ADDRESS}\nup CNAME gone.{zone.origin}"
    if shape.child == "unsigned":
        below.zone(text, keys=[])
    elif shape.child:
        signing = NSEC3 if shape.child == "nsec3" else method
        signing.zone(below, text, signing.denial(site, serial=1))
    denier = site.tree.zone_of(zone.name(shape.subject).parent())

    def roles(label: str) -> dict[str, Name]:
        subject = zone.name(shape.subject.replace("X", label))
        names = {"encloser": subject.parent(), "wildcard": records.child(b"*", subject.parent())}
        return {role: names.get(role, subject) for role in shape.proof.roles(method)}

    def has_a_record_per_role(label: str) -> bool:
        names = roles(label).values()
        if len(names) == 1:
            return True
        return len({denier.chain().link(name).position for name in names}) == len(names)

    labels = [f"x{n}" for n in range(16)] if "X" in shape.subject else []
    label = next(filter(has_a_record_per_role, labels), "x")
    name, rdtype = shape.question.split()
    question = Question(zone.name(name.replace("X", label)), rdtype)
    return _Scene(zone.origin, question, denier, roles(label))

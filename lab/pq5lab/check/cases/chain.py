"""A wrong signature, and a missing one, on each record that an answer rests on."""

from collections.abc import Callable
from dataclasses import dataclass

import dns.rrset

from pq5lab import records
from pq5lab.check.cases.conditions import having, lacking
from pq5lab.check.cases.scene import FALSE_ADDRESS, Family, Scene, Signer
from pq5lab.check.model import (
    ADDRESS,
    BOGUS,
    DECLINED,
    INSECURE,
    NODATA,
    NXDOMAIN,
    SECURE,
    Outcome,
    Trial,
)
from pq5lab.server.server import Exchange
from pq5lab.signer import Nsec3

FAMILY = Family("chain")
_DATA, _KEYS, _DENIAL = "RFC 4035 section 5.3", "RFC 4035 section 5.2", "RFC 4035 section 5.4"
_AD = "RFC 4035 section 3.2.3"


@dataclass(frozen=True)
class Link:
    """`record` is the type and perhaps the owner, in the case's zone or else in its child sub.

    `without` is the answer, if it does not rest on the record: that is then dropped, or AD is.
    """

    record: str
    question: str
    rule: str
    text: str = ""
    children: tuple[str, ...] = ()
    in_child: bool = False
    hashed: bool = False
    without: tuple[Outcome, ...] = ()


_ONE, _TWO = ("sub",), ("sub", "deep.sub")
LINKS = {
    "ds": Link("DS", "www.sub A", _KEYS, children=_ONE),
    "dnskey": Link("DNSKEY", "www.sub A", _KEYS, children=_ONE, in_child=True),
    "parents-ds": Link("DS", "www.deep.sub A", _KEYS, children=_TWO),
    "parents-dnskey": Link("DNSKEY", "www.deep.sub A", _KEYS, children=_TWO, in_child=True),
    "ds-asked": Link("DS", "sub DS", _DATA, children=_ONE),
    "dnskey-asked": Link("DNSKEY", "sub DNSKEY", _DATA, children=_ONE, in_child=True),
    "address": Link("A www", "www A", _DATA),
    "txt": Link("TXT", "www TXT", _DATA, "www TXT text"),
    "mx": Link("MX", "www MX", _DATA, "www MX 1 www"),
    "ns": Link("NS", "sub NS", _DATA, children=_ONE, in_child=True),
    "soa": Link("SOA", "@ SOA", _DATA),
    "cname": Link("CNAME", "alias A", _DATA, "alias CNAME www"),
    "cname-asked": Link("CNAME", "alias CNAME", _DATA, "alias CNAME www"),
    "second-cname": Link("CNAME next", "alias A", _DATA, "alias CNAME next\nnext CNAME www"),
    "cname-target": Link("A www", "alias A", _DATA, "alias CNAME www"),
    "cname-target-in-child": Link("A www", "alias A", _DATA, "alias CNAME www.sub", _ONE, True),
    "dname": Link("DNAME", "www.moved A", "RFC 6672 section 5.3.1", "moved DNAME sub", _ONE),
    "nsec": Link("NSEC", "www TXT", _DENIAL),
    "nsec3": Link("NSEC3", "www TXT", "RFC 5155 section 8.5", hashed=True),
    "soa-of-nxdomain": Link("SOA", "gone A", _AD, without=(NXDOMAIN,)),
    "soa-of-nodata": Link("SOA", "www TXT", _AD, without=(NODATA,)),
    "soa-behind-cname": Link("SOA", "alias A", _AD, "alias CNAME gone", without=(NXDOMAIN,)),
}


def spoil(scene: Scene, link: Link, signer: Callable[[Scene], Signer]) -> Trial:
    scene.serve(link.text, denial=Nsec3() if link.hashed else None)
    children = [scene.below(label) for label in link.children]
    for child in children:
        child.serve()
    holder = children[0] if link.in_child else scene
    rdtype, *owner = link.record.split()
    holder.sign_with(rdtype, signer(holder), *owner)
    dropped = [outcome.provided(lacking(rdtype)) for outcome in link.without]
    unvouched = [outcome.insecure for outcome in link.without]
    return scene.expect(BOGUS, *dropped, ask=link.question, tolerated=unvouched)


for _name, _link in LINKS.items():
    FAMILY.add(f"{_name}-altered", _link.rule, spoil, _link, lambda scene: scene.altered)
    FAMILY.add(f"{_name}-stripped", _link.rule, spoil, _link, lambda _: lambda _: [])


@FAMILY.case("record-changed", "RFC 4035 section 5.3.3", [ADDRESS, FALSE_ADDRESS])
@FAMILY.case("record-added", "RFC 4035 section 5.3.3", [ADDRESS, "192.0.2.2", FALSE_ADDRESS])
@FAMILY.case("record-removed", "RFC 4035 section 5.3.3", [ADDRESS])
def _other_data(scene: Scene, addresses: list[str]) -> Trial:
    genuine, rrsigs = scene.serve("www A 192.0.2.2").get("www", "A")
    false = dns.rrset.from_text_list(genuine.name, genuine.ttl, "IN", "A", addresses)
    scene.on("www A", lambda exchange: exchange.answer([false, rrsigs]))
    return scene.expect(BOGUS)


@FAMILY.case("record-renamed", "RFC 4035 section 5.3.2")
def _renamed(scene: Scene) -> Trial:
    zone = scene.serve(f"mail A {FALSE_ADDRESS}")
    answer = [records.renamed(rrset, zone.name("www")) for rrset in zone.get("mail", "A")]
    scene.on("www A", lambda exchange: exchange.answer(answer))
    return scene.expect(BOGUS)


@FAMILY.case("order-and-case", "RFC 4034 section 6")
def _canonical(scene: Scene) -> Trial:
    """Neither the order on the wire nor that of the capitals is the canonical one."""
    zone = scene.serve("WWW MX 1 Zulu\nWWW MX 1 alfa\nWWW MX 1 Mike")
    servers = [f"1 {label}.{zone.origin}" for label in ("alfa", "mike", "zulu")]
    return scene.expect(Outcome("secure", data=tuple(servers)), ask="wWw MX")


@FAMILY.case("authority-ns-altered", _AD)
def _authority(scene: Scene) -> Trial:
    zone = scene.serve()
    scene.on("www A", lambda exchange: exchange.response.authority.extend(zone.get("@", "NS")))
    scene.sign_with("NS", scene.altered)
    return scene.expect(BOGUS, SECURE.provided(lacking("NS")))


@FAMILY.case("cname-to-unsigned", _AD, "alias A")
@FAMILY.case("cname-from-unsigned", _AD, "alias.sub A")
@FAMILY.case("cname-through-unsigned", _AD, "far A")
def _mixed(scene: Scene, question: str) -> Trial:
    scene.serve("alias CNAME www.sub\nfar CNAME alias.sub")
    scene.below().serve(f"alias CNAME www.{scene.origin}", keys=[])
    return scene.expect(INSECURE, ask=question)


@FAMILY.case("cname-from-unsigned-to-altered", "RFC 4035 section 5.5")
def _unsigned_to_bogus(scene: Scene) -> Trial:
    _mixed(scene, "alias.sub A")
    scene.sign_with("A", scene.altered, "www")
    return scene.expect(BOGUS, ask="alias.sub A")


@FAMILY.case("dname-valid", "RFC 6672 section 5.3.1", False)
@FAMILY.case("dname-with-false-cname", "RFC 6672 section 5.3.1", True)
def _dname(scene: Scene, forged: bool) -> Trial:
    """The CNAME that comes with a DNAME has no signature."""
    zone = scene.serve(f"moved DNAME new\nwww.new A {ADDRESS}\nevil A {FALSE_ADDRESS}")

    def misdirect(exchange: Exchange) -> None:
        cname = records.parse("www.moved CNAME evil", zone.origin)
        exchange.answer([*zone.get("moved", "DNAME"), *cname, *zone.get("evil", "A")])

    if forged:
        scene.on("www.moved A", misdirect)
    return scene.expect(SECURE, *([BOGUS] if forged else []), ask="www.moved A")


@FAMILY.case("dname-from-a-wildcard", "RFC 6672 section 3.3")
def _wildcard_dname(scene: Scene) -> Trial:
    """What it means is left unspecified."""
    zone = scene.serve(f"*.wild DNAME new\nwww.new A {ADDRESS}")
    dname = [records.renamed(rrset, zone.name("x.wild")) for rrset in zone.get("*.wild", "DNAME")]
    cname = records.parse("www.x.wild CNAME www.new", zone.origin)
    answer = [*dname, *cname, *zone.get("www.new", "A")]
    scene.on("www.x.wild A", lambda x: x.answer(answer, zone.chain().evidence("x.wild")))
    return scene.expect(BOGUS, ask="www.x.wild A", tolerated=[SECURE, NODATA])


@FAMILY.case("any-altered", "RFC 6840 section 4.2")
def _any(scene: Scene) -> Trial:
    """RFC 8482 lets a resolver answer ANY with a part of the data, or not at all."""
    scene.serve("www TXT text")
    scene.sign_with("TXT", scene.altered)
    partial = Outcome("secure").provided(having("A"), lacking("TXT"))
    return scene.expect(BOGUS, partial, *DECLINED, ask="www ANY")


@FAMILY.case("any-wildcard-unproven", "RFC 4035 section 5.3.4", None)
@FAMILY.case("any-wildcard-unproven-nsec3", "RFC 5155 section 8.8", Nsec3())
def _any_wildcard(scene: Scene, denial: Nsec3 | None) -> Trial:
    zone = scene.serve(f"*.wild A {FALSE_ADDRESS}\nreal.wild A {ADDRESS}", denial=denial)

    def expand(exchange: Exchange) -> None:
        answer = [records.renamed(rrset, exchange.qname) for rrset in zone.get("*.wild", "A")]
        exchange.answer(answer, zone.chain().evidence("real.wild"))

    scene.on("real.wild", expand)
    return scene.expect(BOGUS, *DECLINED, ask="real.wild ANY")

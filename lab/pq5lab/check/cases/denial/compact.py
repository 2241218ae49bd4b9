"""Compact denial of existence: one record, made on demand, that says the name has no such type."""

from functools import partial

import dns.rcode
import dns.rdatatype
from dns.name import Name
from dns.rrset import RRset

from pq5lab.check.cases.scene import Family, Scene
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
from pq5lab.signer import Denial, Nsec, Nsec3, Zone
from pq5lab.signer.denial import Link

FAMILY = Family("compact")
_NXNAME = dns.rdatatype.RdataType.make(128)
_NO_NAME, _NO_TYPE = "RFC 9824 section 3.1", "RFC 9824 section 3.2"
_HASHED = "RFC 9824 section 4"


def _record(zone: Zone, name: Name) -> list[RRset]:
    position = zone.denial.position(name)
    if isinstance(zone.denial, Nsec3):
        following: tuple[bytes, ...] = ((int.from_bytes(position[0]) + 1).to_bytes(20),)
    elif zone.is_cut(name):
        following = (*position[:-1], position[-1] + b"\0")
    else:
        following = (*position, b"\0")
    types = zone.types(name) if name in zone.names else {_NXNAME}
    return zone.chain().signed(Link(zone.origin, zone.ttl, position, following, types, 0))


def _compact(zone: Zone, exchange: Exchange) -> None:
    response = exchange.response
    kinds = {rrset.rdtype: rrset for rrset in response.authority}
    if dns.rdatatype.SOA in kinds:
        aliases = [r for r in response.answer if r.rdtype == dns.rdatatype.CNAME]
        name = aliases[-1][0].target if aliases else exchange.qname
        response.authority = [*zone.get("@", "SOA"), *_record(zone, name)]
        response.set_rcode(dns.rcode.NOERROR)
    elif servers := kinds.get(dns.rdatatype.NS):
        response.authority = [servers, *_record(zone, servers.name)]


def _serve(scene: Scene, denial: Denial) -> Zone:
    zone = scene.serve(f"a.empty A {ADDRESS}\nalias CNAME gone", denial=denial)
    scene.below().serve(keys=[])
    scene.always(partial(_compact, zone))
    return zone


# A resolver may restore the NXDOMAIN that NXNAME stands for.
_ABSENT = [NODATA, NXDOMAIN]


def _honest(
    scene: Scene, denial: Denial, question: str, accepted: list[Outcome], earlier: str = ""
) -> Trial:
    _serve(scene, denial)
    return scene.expect(*accepted, ask=question, before=[scene.ask(earlier)] if earlier else [])


def _altered(scene: Scene, denial: Denial) -> Trial:
    _serve(scene, denial)
    scene.sign_with(type(denial).__name__.upper(), scene.altered)
    return scene.expect(BOGUS, ask="gone A")


def _replayed(scene: Scene, denial: Denial, source: str, rcode: str, question: str) -> Trial:
    zone = _serve(scene, denial)
    scene.on(question, lambda exchange: exchange.deny(rcode, _record(zone, zone.name(source))))
    truth = [NODATA] if source == "empty" else []
    return scene.expect(BOGUS, *truth, ask=question)


for _kind, _denial in (("nsec", Nsec()), ("nsec3", Nsec3())):
    for _name, _rule, _build, *_arguments in (
        ("no-name", _NO_NAME, _honest, "gone A", _ABSENT),
        ("no-name-deep", _NO_NAME, _honest, "a.b.gone A", _ABSENT),
        ("no-name-behind-cname", _NO_NAME, _honest, "alias A", _ABSENT),
        ("no-type", _NO_TYPE, _honest, "www TXT", [NODATA]),
        ("empty-non-terminal", _NO_TYPE, _honest, "empty A", [NODATA]),
        ("name-below-empty", _NO_TYPE, _honest, "a.empty A", [SECURE], "empty A"),
        ("unsigned-child", "RFC 9824 section 3.4", _honest, "www.sub A", [INSECURE]),
        ("altered", _NO_NAME, _altered),
        ("record-of-other-name", _NO_NAME, _replayed, "gone", "NOERROR", "www A"),
        ("type-listed", _NO_TYPE, _replayed, "www", "NOERROR", "www A"),
        (
            "nxdomain-without-nxname",
            "RFC 9824 section 5",
            _replayed,
            "empty",
            "NXDOMAIN",
            "empty A",
        ),
    ):
        FAMILY.add(
            f"{_kind}-{_name}", _rule if _kind == "nsec" else _HASHED, _build, _denial, *_arguments
        )


@FAMILY.case("nxname-asked", "RFC 9824 section 3.5")
def _asked(scene: Scene) -> Trial:
    """A resolver from before the RFC takes it for any other type."""
    _serve(scene, Nsec())
    older = [NODATA, BOGUS, *DECLINED]
    return scene.expect(Outcome("formerr", "FORMERR"), ask="www TYPE128", tolerated=older)

"""NSEC3's parameters and flags, and spans that only nearly cover a name."""

import dataclasses
from collections.abc import Callable

from dns.rrset import RRset

from pq5lab import records
from pq5lab.check.cases.scene import Family, Scene
from pq5lab.check.model import ADDRESS, BOGUS, INSECURE, NODATA, NXDOMAIN, SECURE, Outcome, Trial
from pq5lab.server.server import Exchange
from pq5lab.signer import Nsec3, Zone
from pq5lab.signer.denial import Link

FAMILY = Family("nsec3")
_COST, _IGNORED = "RFC 9276 section 3.2", "RFC 5155 section 8.2"
_SALT = bytes.fromhex("5a17c0de")
_TOO_MANY = 2500  # the most that RFC 5155 allowed, and with the largest keys only
_ANSWERS = {
    "nxdomain": ("gone A", NXDOMAIN),
    "nodata": ("www TXT", NODATA),
    "wildcard": ("x.wild A", SECURE),
    "cname-nxdomain": ("alias A", NXDOMAIN),
}


def _serve(scene: Scene, denial: Nsec3) -> Zone:
    return scene.serve(f"*.wild A {ADDRESS}\nalias CNAME gone", denial=denial)


def _modest(scene: Scene, denial: Nsec3, question: str, outcome: Outcome) -> Trial:
    """A validator may give up at any iteration above 0, and at a long salt."""
    _serve(scene, denial)
    may_refuse = denial.iterations or len(denial.salt) > len(_SALT)
    tolerated = [outcome.insecure, BOGUS] if may_refuse else []
    return scene.expect(outcome, ask=question, tolerated=tolerated)


def _costly(scene: Scene, question: str, outcome: Outcome) -> Trial:
    _serve(scene, Nsec3(iterations=_TOO_MANY))
    return scene.expect(outcome.insecure, BOGUS, ask=question, tolerated=[outcome])


for _name, _answer in _ANSWERS.items():
    FAMILY.add(f"salt-{_name}", "RFC 5155 section 5", _modest, Nsec3(salt=_SALT), *_answer)
    FAMILY.add(f"iterations-{_TOO_MANY}-{_name}", _COST, _costly, *_answer)
for _name, _denial in (
    ("salt-longest", Nsec3(salt=bytes(range(255)))),
    ("iterations-1", Nsec3(iterations=1)),
    ("iterations-10-with-salt", Nsec3(salt=_SALT, iterations=10)),
):
    FAMILY.add(_name, _COST, _modest, _denial, *_ANSWERS["nxdomain"])


@FAMILY.case(f"iterations-{_TOO_MANY}-altered", _COST, "gone A")
@FAMILY.case(f"iterations-{_TOO_MANY}-altered-no-ds", _COST, "www.sub A")
def _costly_forgery(scene: Scene, question: str) -> Trial:
    """Else anyone could turn any zone insecure, by claiming a high count."""
    _serve(scene, Nsec3(iterations=_TOO_MANY))
    scene.below().serve(keys=[])
    scene.sign_with("NSEC3", scene.altered)
    return scene.expect(BOGUS, ask=question)


def _edit_records(zone: Zone, fields: dict[str, int], exchange: Exchange) -> None:
    chain = [
        rrset for rrset in exchange.response.authority if rrset.rdtype == records.to_type("NSEC3")
    ]
    exchange.remove("NSEC3")
    for rrset in chain:
        rdata = rrset[0].replace(**fields)
        rrset.clear()
        rrset.add(rdata)
        exchange.response.authority += zone.signed(rrset)


@FAMILY.case("flag-unknown", _IGNORED, {"flags": 0x80}, "www TXT", ())
@FAMILY.case("flag-unknown-no-ds", _IGNORED, {"flags": 0x80}, "www.sub A", ())
@FAMILY.case(
    "hash-unknown", "RFC 5155 section 8.1", {"algorithm": 100}, "www TXT", (NODATA.insecure,)
)
@FAMILY.case("iterations-misstated", "RFC 5155 section 8.5", {"iterations": 1}, "www TXT", ())
@FAMILY.case("salt-misstated", "RFC 5155 section 8.5", {"salt": _SALT}, "www TXT", ())
def _field(
    scene: Scene, fields: dict[str, int], question: str, tolerated: tuple[Outcome, ...]
) -> Trial:
    zone = _serve(scene, Nsec3())
    scene.below().serve(keys=[])
    scene.always(lambda exchange: _edit_records(zone, fields, exchange))
    return scene.expect(BOGUS, ask=question, tolerated=tolerated)


@FAMILY.case("opt-out-flag-on-a-match", "RFC 5155 section 9.2", "www TXT", NODATA)
@FAMILY.case("opt-out-wildcard-nodata", "RFC 5155 section 9.2", "x.wild TXT", NODATA.insecure)
@FAMILY.case("opt-out-signed-child", "RFC 5155 section 6", "www.sub A", SECURE)
@FAMILY.case("opt-out-child-below-empty-name", "RFC 5155 section 7.1", "www.open.empty A", INSECURE)
def _opt_out(scene: Scene, question: str, outcome: Outcome) -> Trial:
    _serve(scene, Nsec3(opt_out=True))
    scene.below().serve()
    scene.below("open.empty").serve(keys=[])
    return scene.expect(outcome, ask=question)


@FAMILY.case("hash-unknown-beside-valid", "RFC 5155 section 8.1")
def _surplus(scene: Scene) -> Trial:
    zone = _serve(scene, Nsec3())
    owner = zone.name("0" * 32)
    unknown = records.generic(owner, zone.ttl, "NSEC3", bytes([100, 0, 0, 0, 0, 20]) + b"\1" * 20)
    scene.on("www TXT", lambda exchange: exchange.response.authority.extend(zone.signed(unknown)))
    return scene.expect(NODATA, ask="www TXT")


@FAMILY.case("parameters-mixed", _IGNORED)
def _mixed(scene: Scene) -> Trial:
    zone, other = _serve(scene, Nsec3()), Nsec3(salt=_SALT)

    def evidence() -> list[RRset]:
        return [*zone.chain().evidence("@", "*"), *zone.chain(other).evidence("gone")]

    scene.on("gone A", lambda exchange: exchange.deny("NXDOMAIN", evidence()))
    return scene.expect(BOGUS, ask="gone A", tolerated=[NXDOMAIN])


def _shifted(by: int) -> Callable[[bytes], bytes]:
    return lambda hashed: ((int.from_bytes(hashed) + by) % 2**160).to_bytes(len(hashed))


@FAMILY.case("span-just-covers", "RFC 5155 section 8.4", _shifted(-1), _shifted(1), NXDOMAIN)
@FAMILY.case("span-ends-before", "RFC 5155 section 8.4", _shifted(-2), _shifted(-1), BOGUS)
@FAMILY.case("span-ends-at", "RFC 5155 section 8.4", _shifted(-1), _shifted(0), BOGUS)
@FAMILY.case("span-begins-after", "RFC 5155 section 8.4", _shifted(1), _shifted(2), BOGUS)
@FAMILY.case("span-wraps-around-it", "RFC 5155 section 8.4", _shifted(1), _shifted(-1), BOGUS)
@FAMILY.case(
    "span-ends-in-a-short-hash",
    "RFC 5155 section 3.1.6",
    _shifted(-1),
    lambda _: b"\xff" * 10,
    BOGUS,
    NXDOMAIN,
)
def _span(
    scene: Scene,
    start: Callable[[bytes], bytes],
    end: Callable[[bytes], bytes],
    outcome: Outcome,
    *tolerated: Outcome,
) -> Trial:
    """The zone signs a span about the hash of www, whose own record is withheld."""
    zone = _serve(scene, Nsec3())
    chain, hashed = zone.chain(), zone.denial.position(zone.name("www"))[0]
    span = Link(zone.origin, zone.ttl, (start(hashed),), (end(hashed),), (), 0)
    wildcard = zone.denial.position(zone.name("*"))[0]
    narrow = dataclasses.replace(
        span, position=(_shifted(-1)(wildcard),), following=(_shifted(1)(wildcard),)
    )
    apex = chain.link("@")
    apex = dataclasses.replace(apex, following=(_shifted(1)(apex.position[0]),))
    evidence = [rrset for link in (apex, narrow, span) for rrset in chain.signed(link)]
    scene.on("www A", lambda exchange: exchange.deny("NXDOMAIN", evidence))
    return scene.expect(outcome, tolerated=tolerated)


@FAMILY.case("owner-below-the-signer", "RFC 5155 section 8.3")
def _other_zone(scene: Scene) -> Trial:
    """The chain is that of a zone which does not exist, hashed and named for it."""
    zone = scene.serve(f"www.part A {ADDRESS}", denial=Nsec3())
    imagined = Zone(zone.name("part"), keys=[], denial=Nsec3())
    evidence = [rrset for link in imagined.chain().records() for rrset in zone.signed(link)]
    scene.on("www.part A", lambda exchange: exchange.deny("NXDOMAIN", evidence))
    return scene.expect(BOGUS, ask="www.part A")

"""Answers made from cached denials: where a resolver may make them, and where it must not."""

from pq5lab.check.cases.scene import Family, Scene
from pq5lab.check.model import ADDRESS, BOGUS, INSECURE, NODATA, NXDOMAIN, SECURE, Outcome, Trial
from pq5lab.signer import Denial, Nsec, Nsec3, Zone

FAMILY = Family("aggressive")
_NSEC, _NSEC3, _WILDCARDS = (f"RFC 8198 section 5.{n}" for n in (1, 2, 3))
_RECORDS = f"""
    alias CNAME www
    a.empty A {ADDRESS}
    moved DNAME empty
    *.wild A {ADDRESS}
    real.wild A 192.0.2.2
"""


def _serve(scene: Scene, denial: Denial) -> Zone:
    zone = scene.serve(_RECORDS, denial=denial)
    scene.below().serve()
    scene.below("open").serve(keys=[])
    return zone


def _neighbour(zone: Zone, name: str) -> str:
    """An absent name whose denial has the record that matches or covers this one."""
    chain = zone.chain()
    if isinstance(zone.denial, Nsec):
        return f"{name}-"
    labels = (f"x{n}" for n in range(10_000))
    return next(
        label for label in labels if chain.link(label).position == chain.link(name).position
    )


def _unharmed(scene: Scene, denial: Denial, cached: str, question: str, outcome: Outcome) -> Trial:
    """`cached` is a question, or a name whose record is to be in the cache."""
    zone = _serve(scene, denial)
    earlier = cached if " " in cached else f"{_neighbour(zone, cached)} A"
    return scene.expect(outcome, ask=question, before=[scene.ask(earlier)])


def _synthesised(
    scene: Scene, denial: Denial, earlier: str, question: str, outcome: Outcome
) -> Trial:
    """The server's answer to the second question is useless, so only the cache can give one."""
    zone = _serve(scene, denial)
    earlier = earlier or f"{_neighbour(zone, question.split()[0])} A"
    scene.on(question, lambda exchange: exchange.deny("NOERROR", []))
    return scene.expect(outcome, ask=question, before=[scene.ask(earlier)], tolerated=[BOGUS])


def _unchecked(scene: Scene, denial: Denial, cd: bool) -> Trial:
    """A chain without www, and with wrong signatures, was in an earlier reply."""
    zone = scene.serve(denial=denial)
    false = Zone(zone.origin, keys=[scene.key(2)], denial=denial)
    scene.on("gone A", lambda exchange: exchange.deny("NXDOMAIN", false.chain().records()))
    return scene.expect(SECURE, before=[scene.ask("gone A", cd=cd)])


_OTHER = Outcome("secure", data=("192.0.2.2",))
for _kind, _denial, _own in (("nsec", Nsec(), _NSEC), ("nsec3", Nsec3(), _NSEC3)):
    for _name, _rule, _build, *_arguments in (
        ("makes-nxdomain", _own, _synthesised, "", "gone A", NXDOMAIN),
        ("makes-nodata", _own, _synthesised, "www TXT", "www MX", NODATA),
        ("spares-listed-type", _own, _unharmed, "www TXT", "www A", SECURE),
        ("spares-cname", _own, _unharmed, "alias", "alias A", SECURE),
        ("spares-empty-non-terminal", _own, _unharmed, "alias", "empty A", NODATA),
        ("spares-name-below-dname", _own, _unharmed, "moved", "a.moved A", SECURE),
        ("spares-signed-child", _own, _unharmed, "sub", "www.sub A", SECURE),
        ("spares-apex-of-child", _own, _unharmed, "sub", "sub A", SECURE),
        ("spares-unsigned-child", _own, _unharmed, "open", "www.open A", INSECURE),
        ("spares-wildcard", _WILDCARDS, _unharmed, "a.wild TXT", "b.wild A", SECURE),
        ("spares-name-beside-wildcard", _WILDCARDS, _unharmed, "a.wild A", "real.wild A", _OTHER),
        ("spares-absence-below-name", _WILDCARDS, _unharmed, "x.wild A", "x.real.wild A", NXDOMAIN),
        ("ignores-bogus-denial", "RFC 8198 section 5", _unchecked, False),
        ("ignores-unchecked-denial", "RFC 8198 section 5", _unchecked, True),
    ):
        FAMILY.add(f"{_kind}-{_name}", _rule, _build, _denial, *_arguments)

FAMILY.add("nsec-makes-wildcard", _WILDCARDS, _synthesised, Nsec(), "a.wild A", "b.wild A", SECURE)


@FAMILY.case("opt-out-spares-child", _NSEC3)
def _opt_out(scene: Scene) -> Trial:
    return _unharmed(scene, Nsec3(opt_out=True), "open", "www.open A", INSECURE)

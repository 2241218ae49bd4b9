"""Trust anchors below the root, on zones that have no DS: fixed ones, and those of RFC 5011."""

from collections.abc import Sequence

from pq5lab.check.cases import rollover
from pq5lab.check.cases.rollover import Stage
from pq5lab.check.cases.scene import CLASSICAL, Family, Scene
from pq5lab.check.model import BOGUS, INSECURE, SECURE, Premise, Question, Trial
from pq5lab.server import tamper
from pq5lab.server.server import Exchange

# A resolver may refuse to start with an anchor whose algorithm it lacks.
FIXED = Family("anchor", CLASSICAL, premise="islands")
MANAGED = Family("rfc5011", CLASSICAL, premise="managed")
_CONFIGURED = "RFC 4035 section 5.1"


def _anchor(scene: Scene) -> None:
    scene.site.islands.append(f"{scene.origin} 3600 IN DS {scene.ksk.ds(scene.origin)}")


def _manage(scene: Scene, letters: str, below: str = "@") -> None:
    origin = scene.zone.name(below)
    keys = rollover.lettered(scene, letters)
    scene.site.managed[str(origin)] = [f"{origin} 3600 IN DNSKEY {key.dnskey}" for key in keys]


def _premise(scene: Scene, managed: bool) -> Trial:
    scene.serve(ds=[])
    _manage(scene, "a") if managed else _anchor(scene)
    return Trial(Question(scene.origin), (SECURE,))


PREMISES = {
    "islands": Premise(
        "the resolver does not use the anchors in islands.ds",
        lambda site: _premise(Scene(site), False),
    ),
    "managed": Premise(
        "the resolver does not use the RFC 5011 anchors in managed/",
        lambda site: _premise(Scene(site), True),
    ),
}


@FIXED.case("child-of-an-island", _CONFIGURED)
def _child(scene: Scene) -> Trial:
    _premise(scene, False)
    scene.below().serve()
    return scene.expect(SECURE, ask="www.sub A")


@FIXED.case("other-key", _CONFIGURED, [2])
@FIXED.case("zone-unsigned", "RFC 4035 section 4.3", [])
def _other_keys(scene: Scene, serials: list[int]) -> Trial:
    scene.serve(keys=[scene.key(serial) for serial in serials], ds=[])
    _anchor(scene)
    return scene.expect_throughout(BOGUS)


@FIXED.case("keys-altered", _CONFIGURED, False)
@FIXED.case("keys-stripped", _CONFIGURED, True)
def _spoiled_keys(scene: Scene, strip: bool) -> Trial:
    _premise(scene, False)
    scene.on("@ DNSKEY", tamper.strip_signatures if strip else tamper.flip_signatures)
    return scene.expect_throughout(BOGUS)


def _below_unsigned(scene: Scene) -> Scene:
    scene.serve()
    scene.below().serve(keys=[])
    island = scene.below("island.sub")
    island.serve(ds=[])
    _anchor(island)
    return island


@FIXED.case("below-a-zone-known-unsigned", _CONFIGURED, False)
@FIXED.case("stripped-below-a-zone-known-unsigned", "RFC 4035 section 4.3", True)
def _known_unsigned(scene: Scene, strip: bool) -> Trial:
    island = _below_unsigned(scene)
    if strip:
        island.on("www A", tamper.strip_signatures)
    before = [scene.ask("www.sub A", INSECURE)]
    return scene.expect(BOGUS if strip else SECURE, ask="www.island.sub A", before=before)


@FIXED.case("denied-by-an-unsigned-parent", "RFC 4035 section 4.3")
def _denied(scene: Scene) -> Trial:
    """The parent's denial is signed, with keys that nothing vouches for."""
    scene.serve()
    parent, island = scene.below(), scene.below("island.sub")
    parent.serve(ds=[])
    _anchor(island)

    def deny(exchange: Exchange) -> None:
        if exchange.qname.is_subdomain(island.origin):
            exchange.deny("NXDOMAIN", parent.zone.chain().evidence("island"))

    parent.always(deny)
    return scene.expect(BOGUS, ask="www.island.sub A")


def _history(scene: Scene, anchors: str, stages: Sequence[Stage]) -> Trial:
    trial = rollover.play(scene, stages)
    _manage(scene, anchors, "sub")
    return trial


def _stage(published: str, signing: str, **fields: object) -> Stage:
    return Stage(published, signing, "", **fields)  # type: ignore[arg-type]


# None needs the hold-down of 30 days to pass.
_ALONE, _BOTH, _REVOKED = _stage("ax", "ax"), _stage("abx", "ax"), _stage("Abx", "Abx")
for _name, _rule, _anchors, *_stages in (
    ("stand-by-takes-over", "RFC 5011 section 6.3", "ab", _BOTH, _REVOKED, _stage("bx", "bx")),
    ("new-key-held-down", "RFC 5011 section 2.4.1", "a",
     _ALONE, _stage("acx", "acx"), _stage("cx", "cx", outcome=BOGUS)),
    ("new-key-unvouched", "RFC 5011 section 2.2", "a", _ALONE, _stage("acx", "cx", outcome=BOGUS)),
    ("revoked-key-returns", "RFC 5011 section 2.1", "ab",
     _REVOKED, _stage("ax", "ax", outcome=BOGUS)),
    ("revoked-key-alone-signs", "RFC 5011 section 2.1", "ab",
     _BOTH, _stage("Abx", "Ax", outcome=BOGUS)),
    ("revocation-not-self-signed", "RFC 5011 section 2.1", "ab",
     _BOTH, _stage("Abx", "bx"), _ALONE),
    ("missing-key-stays-trusted", "RFC 5011 section 4.2", "ab", _BOTH, _stage("bx", "bx"), _ALONE),
):  # fmt: skip
    MANAGED.add(_name, _rule, _history, _anchors, _stages)

"""What a client sees of validation: the AD, CD and DO flags, and extended errors."""

import dataclasses
from collections.abc import Callable

import dns.flags

from pq5lab.check.cases import chain, dnskey, ds, validity
from pq5lab.check.cases.conditions import (
    CD_SET,
    DO_SET,
    NO_EXTENDED_ERROR,
    extended_error,
    having,
    lacking,
)
from pq5lab.check.cases.scene import CLASSICAL, Family, Scene
from pq5lab.check.cases.signatures import UNASSIGNED
from pq5lab.check.model import (
    BOGUS,
    DECLINED,
    INSECURE,
    NODATA,
    NXDOMAIN,
    SECURE,
    Condition,
    Outcome,
    Trial,
)
from pq5lab.server.server import Exchange
from pq5lab.signer import Nsec3

FLAGS, EDE = Family("flags"), Family("ede")
_AD, _AD_ASKED = "RFC 4035 section 3.2.3", "RFC 6840 section 5.8"
_CD, _DO = "RFC 4035 section 3.2.2", "RFC 4035 section 3.2.1"
_PLAIN, _WITH_AD = {"do": False}, {"do": False, "ad": True}


def _either(outcome: Outcome, *conditions: Condition) -> list[Outcome]:
    """With AD or without."""
    return [o.provided(*conditions) for o in (outcome, outcome.insecure)]


def _flags(
    scene: Scene,
    question: str,
    flags: dict[str, bool],
    accepted: list[Outcome],
    tolerated: tuple[Outcome, ...] = (),
    earlier: dict[str, bool] | None = None,
) -> Trial:
    """The server sets AD on everything, which must count for nothing."""

    def claim(exchange: Exchange) -> None:
        exchange.response.flags |= dns.flags.AD

    scene.serve("bad A 192.0.2.1")
    scene.sign_with("A", scene.altered, "bad")
    child = scene.below()
    child.serve(keys=[])
    for each in (scene, child):
        each.always(claim)
    before = [] if earlier is None else [scene.ask(question, **earlier)]
    asked = scene.question(question, **flags)
    return scene.expect(*accepted, ask=asked, before=before, tolerated=tolerated)


_SIGNED, _BARE = having("RRSIG"), lacking("RRSIG")
for _name, _rule, *_arguments in (
    ("ad-with-do", _AD, "www A", {}, [SECURE]),
    ("ad-on-request", _AD_ASKED, "www A", _WITH_AD, [SECURE], (INSECURE,)),
    ("ad-not-unasked", _AD_ASKED, "www A", _PLAIN, [INSECURE], (SECURE,)),
    ("ad-not-unasked-cached", _AD_ASKED, "www A", _PLAIN, [INSECURE], (SECURE,), {}),
    ("ad-not-from-the-server", _AD, "www.sub A", {}, [INSECURE]),
    ("ad-not-from-the-query", _AD, "www.sub A", {"ad": True}, [INSECURE]),
    ("bogus-without-do", "RFC 4035 section 5.5", "bad A", _PLAIN, [BOGUS]),
    ("bogus-without-edns", "RFC 4035 section 5.5", "bad A", {**_PLAIN, "edns": False}, [BOGUS]),
    ("cd-copied", _CD, "www A", {"cd": True}, _either(SECURE, CD_SET)),
    ("cd-gets-bogus-data", "RFC 4035 section 5.5", "bad A", {"cd": True}, [INSECURE]),
    ("cd-without-do", "RFC 4035 section 5.5", "bad A", {**_PLAIN, "cd": True}, [INSECURE]),
    ("cd-after-servfail", _CD, "bad A", {"cd": True}, [INSECURE], (BOGUS,), {}),
    ("servfail-after-cd", _CD, "bad A", {}, [BOGUS], (), {"cd": True}),
    ("ad-after-cd", _CD, "www A", {}, [SECURE], (), {"cd": True}),
    ("do-copied", "RFC 3225 section 3", "www A", {}, [SECURE.provided(DO_SET)]),
    ("do-gets-rrsig", _DO, "www A", {}, [SECURE.provided(_SIGNED)]),
    ("do-gets-rrsig-cached", _DO, "www A", {}, [SECURE.provided(_SIGNED)], (), _PLAIN),
    ("do-gets-nsec", _DO, "gone A", {}, [NXDOMAIN.provided(having("NSEC"))], (), _PLAIN),
    ("no-rrsig-without-do", _DO, "www A", _PLAIN, _either(SECURE, _BARE)),
    ("no-rrsig-without-do-cached", _DO, "www A", _PLAIN, _either(SECURE, _BARE), (), {}),
    ("no-nsec-without-do", _DO, "gone A", _PLAIN, _either(NXDOMAIN, lacking("NSEC")), (), {}),
    (
        "dnskey-without-do",
        _DO,
        "@ DNSKEY",
        _PLAIN,
        _either(Outcome("secure", data=None), having("DNSKEY")),
    ),
):
    # Only what carries signatures is worth repeating under a second scheme.
    if "bogus" in _name or "gets" in _name:
        FLAGS.add(_name, _rule, _flags, *_arguments)
    else:
        FLAGS.add_under(*CLASSICAL, _name, _rule, _flags, *_arguments)


@FLAGS.case("ad-not-on-rrsig-alone", _AD)
def _rrsig_asked(scene: Scene) -> Trial:
    """RRSIGs have no signatures, so nothing vouches for them."""
    zone = scene.serve()
    scene.on("www RRSIG", lambda exchange: exchange.answer(zone.get("www", "A")[1:]))
    unvouched = Outcome("insecure", data=None)
    return scene.expect(unvouched, BOGUS, *DECLINED, ask="www RRSIG", tolerated=[NODATA])


def _coded(scene: Scene, build: Callable[[Scene], Trial], condition: Condition) -> Trial:
    """No standard demands an extended error, so the right verdict without it only differs."""
    trial = build(scene)
    accepted = tuple(outcome.provided(condition) for outcome in trial.accepted)
    return dataclasses.replace(trial, accepted=accepted, tolerated=trial.accepted + trial.tolerated)


def _honest(scene: Scene) -> Trial:
    scene.serve()
    return scene.expect(SECURE)


def _delegated(maker: ds.Maker, outcome: Outcome) -> Callable[[Scene], Trial]:
    def build(scene: Scene) -> Trial:
        ds.delegate_by(scene, maker)
        return scene.expect_throughout(outcome)

    return build


def _no_nsec(scene: Scene) -> Trial:
    scene.serve()
    scene.always(lambda exchange: exchange.remove("NSEC"))
    return scene.expect(BOGUS, ask="gone A")


def _iterations(scene: Scene) -> Trial:
    scene.serve(denial=Nsec3(iterations=2500))
    return scene.expect(NXDOMAIN.insecure, BOGUS, ask="gone A", tolerated=[NXDOMAIN])


_ADDRESS = chain.LINKS["address"]
_ERRORS: tuple[tuple[str, int, Callable[[Scene], Trial]], ...] = (
    ("unsupported-algorithm", 1, _delegated(ds.own_ds(algorithm=UNASSIGNED), INSECURE)),
    ("unsupported-digest", 2, _delegated(ds.own_ds(digest_type=UNASSIGNED), INSECURE)),
    ("bogus", 6, lambda scene: chain.spoil(scene, _ADDRESS, lambda scene: scene.altered)),
    ("expired", 7, lambda scene: chain.spoil(scene, _ADDRESS, validity.EXPIRED)),
    ("not-yet-valid", 8, lambda scene: chain.spoil(scene, _ADDRESS, validity.PREMATURE)),
    ("dnskey-missing", 9, _delegated(ds.absent_key, BOGUS)),
    ("rrsigs-missing", 10, lambda scene: chain.spoil(scene, _ADDRESS, lambda _: lambda _: [])),
    ("no-zone-key-bit", 11, lambda scene: dnskey.odd_zsk(scene, 0, 3, BOGUS)),
    ("nsec-missing", 12, _no_nsec),
)
for _name, _code, _build in _ERRORS:
    EDE.add(_name, f"RFC 8914 section 4.{_code + 1}", _coded, _build, extended_error(_code))
EDE.add("nsec3-iterations", "RFC 9276 section 3.2", _coded, _iterations, extended_error(27))
EDE.add("none-when-secure", "RFC 8914 section 3", _coded, _honest, NO_EXTENDED_ERROR)

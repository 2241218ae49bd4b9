"""Key rollovers, played step by step while the resolver's cache holds the step before."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pq5lab.check.cases.methods import BASE_SCHEME
from pq5lab.check.cases.scene import KSK, REVOKE, ZSK, Family, Scene
from pq5lab.check.model import ADDRESS, BOGUS, INSECURE, SECURE, Change, Outcome, Step, Trial
from pq5lab.signer import Key

FAMILY = Family("rollover")

TTL = 5  # the least that all resolvers honour
EXPIRY = TTL + 2  # caches count in whole seconds


@dataclass(frozen=True)
class Stage:
    """Keys are letters: a to c are KSKs, a capital is one revoked, and x and y are ZSKs.

    The KSK p and the ZSK q have the other algorithm. `waits` lets the stage before expire.
    """

    published: str
    signing: str
    ds: str = "a"
    outcome: Outcome = SECURE
    waits: bool = True
    tolerated: tuple[Outcome, ...] = ()


def lettered(scene: Scene, letters: str) -> list[Key]:
    def key(letter: str) -> Key:
        if letter in "pq":
            other = Scene(scene.site, "rsasha256" if scene.scheme == BASE_SCHEME else BASE_SCHEME)
            return other.ksk if letter == "p" else other.zsk
        flags = ZSK if letter in "xy" else KSK | (REVOKE if letter.isupper() else 0)
        return scene.key("axbcy".index(letter.lower()), flags)

    return [key(letter) for letter in letters]


def play(scene: Scene, stages: Sequence[Stage]) -> Trial:
    """The zone is a child of the case's, whose DS records can then have a short TTL."""
    scene.serve(ttl=TTL)
    child = scene.below()
    text = "".join(f"step{n} A {ADDRESS}\n" for n in range(len(stages)))

    def enter(stage: Stage) -> None:
        ds = "".join(f"sub DS {key.ds(child.origin)}\n" for key in lettered(scene, stage.ds))
        zone = child.serve(text, lettered(scene, stage.published), ds=ds, ttl=TTL)
        zone.keys = lettered(scene, stage.signing)

    enter(stages[0])
    steps: list[Step] = []
    for n, stage in enumerate(stages):
        steps.append(Change(partial(enter, stage), EXPIRY if n and stage.waits else 0))
        steps.append(child.ask(f"step{n} A", stage.outcome))
    last, question = stages[-1], child.question(f"step{len(stages) - 1} A")
    return scene.expect(last.outcome, ask=question, before=steps[:-1], tolerated=last.tolerated)


_START = Stage("ax", "ax")
for _name, _rule, *_stages in (
    ("zsk-pre-publish", "RFC 6781 section 4.1.1.1",
     _START, Stage("axy", "ax"), Stage("axy", "ay", waits=False), Stage("ay", "ay")),
    ("zsk-double-signature", "RFC 6781 section 4.1.1.2",
     _START, Stage("axy", "axy", waits=False), Stage("ay", "ay")),
    ("ksk-double-signature", "RFC 6781 section 4.1.2",
     _START, Stage("abx", "abx"), Stage("abx", "abx", "b", waits=False), Stage("bx", "bx", "b")),
    ("ksk-double-ds", "RFC 7583 section 3.3.2",
     _START, Stage("ax", "ax", "ab"), Stage("bx", "bx", "ab")),
    ("retired-zsk", "RFC 4035 section 5.3.1", _START, Stage("ay", "ax", outcome=BOGUS)),
    ("retired-ksk", "RFC 4035 section 5.2", _START, Stage("ax", "ax", "b", BOGUS)),
    ("to-unsigned", "RFC 8078 section 4",
     _START, Stage("ax", "ax", "", INSECURE), Stage("", "", "", INSECURE, waits=False)),
    ("to-signed", "RFC 4035 section 5.2", Stage("", "", "", INSECURE), _START),
    ("to-signed-then-stripped", "RFC 4035 section 5.2",
     Stage("", "", "", INSECURE), Stage("ax", "", outcome=BOGUS)),
    ("algorithm", "RFC 6781 section 4.1.4",
     Stage("pq", "pq", "p"), Stage("pqax", "pqax", "p", waits=False),
     Stage("pqax", "pqax"), _START),
):  # fmt: skip
    FAMILY.add(_name, _rule, play, _stages)

"""Zones signed with ECDSA and a second algorithm, and attempts to downgrade them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from pq5lab.check.cases.methods import BASE_SCHEME
from pq5lab.check.cases.signatures import UNASSIGNED
from pq5lab.check.model import ADDRESS, BOGUS, NXDOMAIN, SECURE, Case, Outcome, Question, Trial
from pq5lab.check.site import Site
from pq5lab.server import tamper
from pq5lab.server.server import Exchange

_POST_QUANTUM = ("mldsa44", "falcon512", "dilithium2")
_ANY_PATH = "RFC 6840 section 5.11"
_POLICY = "local policy: a DS that names a post-quantum scheme demands its signatures"
_SHA256, _SHA384 = 2, 4

Spoiler = Callable[[Exchange, int], None]


@dataclass(frozen=True)
class _Attack:
    """What is done to each key's signatures on the response for `target`."""

    name: str
    outcome: Outcome
    classical: Spoiler | None = None
    second: Spoiler | None = None
    target: tuple[str, str] = ("www", "A")
    asked: str = "www"
    digests: tuple[int, int | None] = (_SHA256, _SHA256)  # of each key's DS; None for no DS


_strip, _flip = tamper.strip_signatures, tamper.flip_signatures
_DENIAL, _KEYS = ("gone", "A"), ("@", "DNSKEY")

# These hold whether or not the resolver knows the second algorithm.
_ALWAYS = (
    _Attack("valid", SECURE),
    _Attack("nxdomain", NXDOMAIN, asked="gone"),
    _Attack("both-altered", BOGUS, _flip, _flip),
    _Attack("both-stripped", BOGUS, _strip, _strip),
    _Attack("classical-stripped-second-altered", BOGUS, _strip, _flip),
    _Attack("second-without-ds-stripped", SECURE, second=_strip, digests=(_SHA256, None)),
)
_IF_KNOWN = (
    _Attack("classical-stripped", SECURE, _strip),
    _Attack("classical-altered", SECURE, _flip),
)
_IF_UNKNOWN = (
    _Attack("classical-stripped", BOGUS, _strip),
    _Attack("second-stripped", SECURE, second=_strip),
)
_DOWNGRADES = (
    _Attack("answer-stripped", BOGUS, second=_strip),
    _Attack("answer-altered", BOGUS, second=_flip),
    _Attack("denial-stripped", BOGUS, second=_strip, target=_DENIAL, asked="gone"),
    _Attack("dnskey-stripped", BOGUS, second=_strip, target=_KEYS),
    _Attack("weaker-ds-digest", BOGUS, second=_strip, digests=(_SHA384, _SHA256)),
    _Attack("stronger-ds-digest", BOGUS, second=_strip, digests=(_SHA256, _SHA384)),
)


def cases() -> Iterator[Case]:
    for attack in (*_ALWAYS, *_IF_UNKNOWN):
        build = partial(_build, "ed25519", UNASSIGNED, attack)
        yield Case(f"dual/unassigned/{attack.name}", _ANY_PATH, (BASE_SCHEME,), build)
    for scheme in _POST_QUANTUM:
        needs = (BASE_SCHEME, scheme)
        for attack in (*_ALWAYS, *_IF_KNOWN):
            build = partial(_build, scheme, None, attack)
            yield Case(f"dual/{scheme}/{attack.name}", _ANY_PATH, needs, build)
        for attack in _DOWNGRADES:
            build = partial(_build, scheme, None, attack)
            yield Case(f"downgrade/{scheme}/{attack.name}", _POLICY, needs, build, policy=True)


def _build(scheme: str, number: int | None, attack: _Attack, site: Site) -> Trial:
    keys = (site.key(), site.key(scheme, number))
    digests = zip(keys, attack.digests, strict=True)
    ds = "".join(f"{site.origin} DS {k.ds(site.origin, kind)}\n" for k, kind in digests if kind)
    zone = site.zone(f"@ A {ADDRESS}\nwww A {ADDRESS}", keys, ds=ds)

    def hook(exchange: Exchange) -> None:
        for key, spoil in zip(keys, (attack.classical, attack.second), strict=True):
            if spoil and exchange.asks(*attack.target):
                spoil(exchange, key.number)

    zone.hook = hook
    control = None if attack.target == _KEYS else zone.origin
    tolerated = (SECURE, NXDOMAIN) if attack in _DOWNGRADES else ()
    return Trial(Question(zone.name(attack.asked)), (attack.outcome,), control, (), tolerated)

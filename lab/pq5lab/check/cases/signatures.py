"""Each signature scheme, with a good signature and with each kind of bad one."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from pq5lab.check.cases.methods import BASE_SCHEME
from pq5lab.check.model import (
    ADDRESS,
    BOGUS,
    INSECURE,
    NXDOMAIN,
    SECURE,
    Case,
    Feature,
    Outcome,
    Question,
    Trial,
)
from pq5lab.check.site import Site
from pq5lab.server import tamper
from pq5lab.server.server import Exchange
from pq5lab.signer import Key, Nsec5, Zone
from pq5lab.signer.keys import EXPIRED
from pq5lab.signer.schemes import NSEC5_ALIASES, KeyPair, find_scheme

UNASSIGNED = 100

# Falcon signatures may be padded a little, so an oversized one must be well past that.
_SIGNATURE_EDITS: dict[str, Callable[[bytes], bytes]] = {
    "altered": tamper.flipped,
    "truncated": lambda signature: signature[:-1],
    "oversized": lambda signature: signature + bytes(256),
}
_KEY_EDITS: dict[str, Callable[[bytes], bytes]] = {
    "key-truncated": lambda key: key[:-1],
    "key-oversized": lambda key: key + b"\1",
}
_QUESTIONS = {
    "valid": (SECURE, "RFC 4035 section 5.3"),
    "nxdomain": (NXDOMAIN, "RFC 4035 section 5.4"),
    "altered": (BOGUS, "RFC 4035 section 5.3.3"),
    "expired": (BOGUS, "RFC 4035 section 5.3.1"),
    "truncated": (BOGUS, "RFC 4035 section 5.3.3"),
    "oversized": (BOGUS, "RFC 4035 section 5.3.3"),
    "stripped": (BOGUS, "RFC 4035 section 4.3"),
}


@dataclass(frozen=True)
class _Algorithm:
    name: str
    scheme: str
    number: int


@dataclass
class _MisprintedPair:
    """Signs properly, but publishes something else."""

    pair: KeyPair
    public: bytes

    def sign(self, data: bytes) -> bytes:
        return self.pair.sign(data)


def features(numbers: Mapping[str, int]) -> Iterator[Feature]:
    for algorithm in _algorithms(numbers):
        scheme = find_scheme(algorithm.scheme)
        if scheme.available:
            yield Feature(algorithm.name, algorithm.number, partial(_probe, algorithm))
        else:
            missing = f"no signer is installed: {scheme.remedy}"
            yield Feature(algorithm.name, algorithm.number, None, missing)


def cases(numbers: Mapping[str, int]) -> Iterator[Case]:
    for algorithm in _algorithms(numbers):
        group, needs = f"signature/{algorithm.name}", (algorithm.name,)
        for label, (outcome, rule) in _QUESTIONS.items():
            yield Case(f"{group}/{label}", rule, needs, partial(_ask, algorithm, label, outcome))
        for label, edit in _KEY_EDITS.items():
            build = partial(_misprinted_key, algorithm, edit)
            yield Case(f"{group}/{label}", "RFC 4034 section 2.1.4", needs, build)
    yield Case("signature/unassigned/insecure", "RFC 4035 section 5.2", (BASE_SCHEME,), _unassigned)


def _algorithms(numbers: Mapping[str, int]) -> list[_Algorithm]:
    aliases = NSEC5_ALIASES.items()
    return [
        *(_Algorithm(scheme, scheme, number) for scheme, number in numbers.items()),
        *(_Algorithm(f"alias-{scheme}", scheme, number) for scheme, number in aliases),
    ]


def _zone(algorithm: _Algorithm, site: Site) -> Zone:
    """One zone for all questions, as some schemes take a second to sign."""

    def make() -> Zone:
        labels = [label for label in _QUESTIONS if label != "nxdomain"]
        zone = site.under_top(algorithm.name).zone(
            "".join(f"{label} A {ADDRESS}\n" for label in labels),
            [site.key(algorithm.scheme, algorithm.number)],
            None if algorithm.name == algorithm.scheme else Nsec5(site.vrf("p256")),
        )
        zone.hook = partial(_spoil, zone)
        return zone

    return site.shared(algorithm, make)


def _spoil(zone: Zone, exchange: Exchange) -> None:
    for label, edit in _SIGNATURE_EDITS.items():
        if exchange.asks(label, "A"):
            tamper.edit_signatures(exchange, edit)
    if exchange.asks("stripped", "A"):
        tamper.strip_signatures(exchange)
    if exchange.asks("expired", "A"):
        exchange.answer(zone.signed(exchange.response.answer[0], validity=EXPIRED))


def _probe(algorithm: _Algorithm, site: Site) -> tuple[Trial, Trial]:
    zone = _zone(algorithm, site)
    valid, invalid = Question(zone.name("valid")), Question(zone.name("altered"))
    return Trial(valid, (SECURE,)), Trial(invalid, (BOGUS,))


def _ask(algorithm: _Algorithm, label: str, outcome: Outcome, site: Site) -> Trial:
    zone = _zone(algorithm, site)
    # This name sorts first, where one NSEC denies it and the wildcard.
    name = zone.name("absent" if outcome == NXDOMAIN else label)
    return Trial(Question(name), (outcome,), zone.name("valid"))


def _misprinted_key(algorithm: _Algorithm, edit: Callable[[bytes], bytes], site: Site) -> Trial:
    pair = site.key(algorithm.scheme, algorithm.number).pair
    key = Key(algorithm.scheme, algorithm.number, pair=_MisprintedPair(pair, edit(pair.public)))
    zone = site.zone(f"www A {ADDRESS}", [key])
    return Trial(Question(zone.name("www")), (BOGUS,), _zone(algorithm, site).name("valid"))


def _unassigned(site: Site) -> Trial:
    zone = site.zone(f"www A {ADDRESS}", [site.key(number=UNASSIGNED)])
    return Trial(Question(zone.name("www")), (INSECURE,))

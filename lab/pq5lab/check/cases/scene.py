"""What most families are written with: a zone under one scheme, and ways to tamper with it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

import dns.rdatatype
import dns.rrset
from dns.name import Name
from dns.rdtypes.ANY.RRSIG import RRSIG
from dns.rrset import RRset

from pq5lab import records
from pq5lab.check.cases.methods import BASE_SCHEME
from pq5lab.check.model import ADDRESS, Ask, Case, Outcome, Question, Step, Trial
from pq5lab.check.site import Site
from pq5lab.server import tamper
from pq5lab.server.server import Exchange
from pq5lab.signer import Denial, Key, Zone

CLASSICAL = (BASE_SCHEME,)
BOTH_KINDS = (BASE_SCHEME, "mldsa44")
FALSE_ADDRESS = "192.0.2.66"
ZSK, KSK, REVOKE = 256, 257, 128

Builder = TypeVar("Builder", bound=Callable[..., Trial])
Signer = Callable[[RRset], Iterable[RRSIG]]


class Scene:
    """The zone has an address at its apex, for the control, and one at www."""

    zone: Zone

    def __init__(self, site: Site, scheme: str = BASE_SCHEME) -> None:
        self.site, self.scheme, self.origin = site, scheme, site.origin
        self.ksk, self.zsk = self.key(0), self.key(1, ZSK)
        self._hooks: list[Callable[[Exchange], object]] = []

    def key(self, serial: int, flags: int = KSK, protocol: int = 3) -> Key:
        """Serials from 2 on give keys that the zone does not have."""
        number, pair = self.site.numbers[self.scheme], self.site.pair(self.scheme, serial)
        return Key(self.scheme, number, flags, pair, protocol)

    def serve(
        self,
        text: str = "",
        keys: Sequence[Key] | None = None,
        denial: Denial | None = None,
        ds: str | Iterable[RRset] | None = None,
        ttl: int = records.TTL,
    ) -> Zone:
        keys = [self.ksk, self.zsk] if keys is None else keys
        self.zone = self.site.zone(f"@ A {ADDRESS}\nwww A {ADDRESS}\n{text}", keys, denial, ds, ttl)
        self.zone.hook = self._tamper
        return self.zone

    def below(self, label: str = "sub") -> "Scene":
        """A child with keys of its own."""
        child = Scene(self.site.below(label), self.scheme)
        serial = 2 * len(child.origin)
        child.ksk, child.zsk = self.key(serial), self.key(serial + 1, ZSK)
        return child

    def always(self, edit: Callable[[Exchange], object]) -> None:
        self._hooks.append(edit)

    def on(self, question: str, edit: Callable[[Exchange], object]) -> None:
        self.always(lambda exchange: exchange.asks(*question.split()) and edit(exchange))

    def sign_with(self, rdtype: str, signer: Signer, owner: str | None = None) -> None:
        """Wherever such an RRset is sent, it gets these RRSIGs in place of its own."""
        name = self.zone.name(owner) if owner else None
        self.always(partial(replace_rrsigs, records.to_type(rdtype), name, signer))

    def altered(self, rrset: RRset) -> list[RRSIG]:
        return [flipped(rrsig) for rrsig in self.zone.signed(rrset)[1]]

    def false_address(self, owner: str = "www") -> RRset:
        return records.parse(f"{owner} A {FALSE_ADDRESS}", self.origin)[0]

    def question(self, text: str, **flags: bool) -> Question:
        name, rdtype = text.split()
        return Question(self.zone.name(name), rdtype, **flags)

    def ask(self, text: str, *accepted: Outcome, **flags: bool) -> Ask:
        return Ask(self.question(text, **flags), accepted)

    def expect(
        self,
        *accepted: Outcome,
        ask: str | Question = "www A",
        before: Sequence[Step] = (),
        tolerated: Sequence[Outcome] = (),
    ) -> Trial:
        """The apex is the control."""
        question = self.question(ask) if isinstance(ask, str) else ask
        return Trial(question, accepted, self.origin, tuple(before), tuple(tolerated))

    def expect_throughout(self, *accepted: Outcome, tolerated: Sequence[Outcome] = ()) -> Trial:
        """For a fault that spoils the whole zone. The control is a twin without it."""
        beside = Scene(self.site.under_top(f"honest-{self.scheme}"), self.scheme)
        twin = self.site.shared(("twin", self.scheme), beside.serve)
        return Trial(self.question("www A"), accepted, twin.origin, tolerated=tuple(tolerated))

    def _tamper(self, exchange: Exchange) -> None:
        for hook in self._hooks:
            hook(exchange)


class Family:
    """Cases named FAMILY/SCHEME/NAME, or FAMILY/NAME where the scheme does not matter."""

    def __init__(self, name: str, schemes: Sequence[str] = BOTH_KINDS, premise: str = "") -> None:
        self._name, self._schemes = name, schemes
        self._premises = (premise,) if premise else ()
        self.cases: list[Case] = []

    def add(self, name: str, rule: str, build: Callable[..., Trial], *arguments: Any) -> None:
        """`build` gets a Scene and then the arguments."""
        for scheme in self._schemes:
            self.add_under(scheme, name, rule, build, *arguments)

    def add_under(
        self, scheme: str, name: str, rule: str, build: Callable[..., Trial], *arguments: Any
    ) -> None:
        path = f"{scheme}/{name}" if self._schemes != CLASSICAL else name
        needs = (scheme, *self._premises)

        def trial(site: Site) -> Trial:
            return build(Scene(site, scheme), *arguments)

        self.cases.append(Case(f"{self._name}/{path}", rule, needs, trial))

    def case(self, name: str, rule: str, *arguments: Any) -> Callable[[Builder], Builder]:
        def register(build: Builder) -> Builder:
            self.add(name, rule, build, *arguments)
            return build

        return register


def flipped(rrsig: RRSIG) -> RRSIG:
    return rrsig.replace(signature=tamper.flipped(rrsig.signature))  # type: ignore[return-value]


def with_rrsigs(rrset: RRset, rrsigs: Iterable[RRSIG], ttl: int | None = None) -> list[RRset]:
    rrsigs = list(rrsigs)
    rrset.ttl = ttl or rrset.ttl
    return [rrset, dns.rrset.from_rdata(rrset.name, rrset.ttl, *rrsigs)] if rrsigs else [rrset]


def replace_rrsigs(rdtype: int, owner: Name | None, signer: Signer, exchange: Exchange) -> None:
    for section in exchange.response.sections[1:]:
        edited: list[RRset] = []
        for rrset in section:
            if rdtype not in (rrset.rdtype, rrset.covers) or owner not in (None, rrset.name):
                edited.append(rrset)
            elif rrset.rdtype != dns.rdatatype.RRSIG:
                edited += with_rrsigs(rrset, signer(rrset))
        section[:] = edited

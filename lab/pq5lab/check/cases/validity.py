"""The dates in an RRSIG, and the limits that it sets to a TTL."""

import time
from collections.abc import Callable
from functools import partial

from dns.rdtypes.ANY.RRSIG import RRSIG
from dns.rrset import RRset

from pq5lab import records
from pq5lab.check.cases import chain, rollover
from pq5lab.check.cases.conditions import ttl_at_most
from pq5lab.check.cases.scene import Family, Scene, Signer
from pq5lab.check.model import BOGUS, NODATA, SECURE, Change, Outcome, Step, Trial
from pq5lab.server.server import Exchange
from pq5lab.signer.keys import DAY, Validity

FAMILY = Family("validity")
_DATES, _SERIAL = "RFC 4035 section 5.3.1", "RFC 4034 section 3.1.5"
_TTL = "RFC 4035 section 5.3.3"
_MINUTE, _HOUR, _YEAR = 60, 3600, 365 * DAY


def dated(start: int, end: int) -> Callable[[Scene], Signer]:
    """The dates count from the moment of the query, however long the run has taken."""

    def sign(scene: Scene, rrset: RRset) -> list[RRSIG]:
        now = int(time.time()) // _MINUTE * _MINUTE
        validity = Validity((now + start) % 2**32, (now + end) % 2**32)
        return list(scene.zone.signed(rrset, validity=validity)[1])

    return lambda scene: partial(sign, scene)


EXPIRED, PREMATURE = dated(-30 * DAY, -7 * DAY), dated(7 * DAY, 30 * DAY)


def _address(scene: Scene, start: int, end: int, outcome: Outcome, *tolerated: Outcome) -> Trial:
    scene.serve()
    scene.sign_with("A", dated(start, end)(scene), "www")
    return scene.expect(outcome, tolerated=tolerated)


# A validator's clock is its own notion, and many allow for some hours of error in it.
for _name, _rule, _start, _end, *_outcomes in (
    ("just-begun", _DATES, -2 * _MINUTE, 30 * DAY, SECURE),
    ("about-to-expire", _DATES, -30 * DAY, 15 * _MINUTE, SECURE),
    ("expired-minutes-ago", _DATES, -30 * DAY, -10 * _MINUTE, BOGUS, SECURE),
    ("expired-two-days-ago", _DATES, -_YEAR, -2 * DAY, BOGUS),
    ("expired-years-ago", _DATES, -11 * _YEAR, -10 * _YEAR, BOGUS),
    ("begins-in-minutes", _DATES, 20 * _MINUTE, 30 * DAY, BOGUS, SECURE),
    ("begins-in-two-days", _DATES, 2 * DAY, _YEAR, BOGUS),
    ("begins-in-years", _DATES, 10 * _YEAR, 11 * _YEAR, BOGUS),
    ("ends-before-it-begins", _DATES, 20 * _MINUTE, -10 * _MINUTE, BOGUS),
    ("ends-in-sixty-years", _SERIAL, -DAY, 60 * _YEAR, SECURE),
    ("began-across-the-wrap", _SERIAL, -67 * _YEAR, 30 * DAY, SECURE),
    ("end-wraps-into-the-past", _SERIAL, -DAY, 2**31 + 30 * DAY, BOGUS),
    ("start-wraps-into-the-future", _SERIAL, -(2**31) - 30 * DAY, 60 * DAY, BOGUS),
):
    FAMILY.add(_name, _rule, _address, _start, _end, *_outcomes)

for _name in ("ds", "dnskey", "cname", "nsec", "nsec3"):
    FAMILY.add(f"{_name}-expired", _DATES, chain.spoil, chain.LINKS[_name], EXPIRED)
    FAMILY.add(f"{_name}-premature", _DATES, chain.spoil, chain.LINKS[_name], PREMATURE)


@FAMILY.case("expired-beside-current", "RFC 6840 section 5.4")
def _beside(scene: Scene) -> Trial:
    zone, expired = scene.serve(), EXPIRED(scene)
    scene.sign_with("A", lambda rrset: [*expired(rrset), *zone.signed(rrset)[1]], "www")
    return scene.expect(SECURE, tolerated=[BOGUS])


@FAMILY.case("expired-beside-altered", _DATES)
def _halves(scene: Scene) -> Trial:
    """One RRSIG verifies and the other is current."""
    scene.serve()
    scene.sign_with("A", lambda rrset: [*EXPIRED(scene)(rrset), *scene.altered(rrset)], "www")
    return scene.expect(BOGUS)


def _set_ttl(ttl: int, exchange: Exchange) -> None:
    for rrset in (*exchange.response.answer, *exchange.response.authority):
        rrset.ttl = ttl


@FAMILY.case("ttl-lowered", "RFC 4035 section 5.3.2", "www A", 100, SECURE)
@FAMILY.case("ttl-above-original", _TTL, "www A", DAY, SECURE)
@FAMILY.case("ttl-of-denial-above-original", _TTL, "www TXT", DAY, NODATA)
def _changed_ttl(scene: Scene, question: str, ttl: int, outcome: Outcome) -> Trial:
    scene.serve()
    scene.on(question, partial(_set_ttl, ttl))
    return scene.expect(outcome.provided(ttl_at_most(min(ttl, records.TTL))), ask=question)


@FAMILY.case("ttl-beyond-expiry", _TTL)
def _beyond_expiry(scene: Scene) -> Trial:
    scene.serve(ttl=DAY)
    scene.sign_with("A", dated(-DAY, _HOUR // 2)(scene), "www")
    return scene.expect(SECURE.provided(ttl_at_most(_HOUR)))


@FAMILY.case("cached-no-longer-than-original-ttl", _TTL, rollover.TTL, DAY)
@FAMILY.case("cached-no-longer-than-signed", _TTL, DAY, rollover.TTL)
def _cached(scene: Scene, original_ttl: int, lifetime: int) -> Trial:
    """The first answer claims a day. Once its RRSIG's limit has passed, www is seen to move."""
    zone, moved = scene.serve(), "192.0.2.2"
    changed: list[bool] = []

    def answer(exchange: Exchange) -> None:
        if changed:
            exchange.answer(zone.signed(records.parse(f"www A {moved}", zone.origin)[0]))
            return
        rrset, now = exchange.response.answer[0], int(time.time())
        rrset.ttl = original_ttl
        exchange.answer(zone.signed(rrset, validity=Validity(now - DAY, now + lifetime)))
        _set_ttl(DAY, exchange)

    scene.on("www A", answer)
    change = Change(partial(changed.append, True), rollover.EXPIRY)
    before: list[Step] = [Change(changed.clear), scene.ask("www A", SECURE), change]
    return scene.expect(Outcome("secure", data=(moved,)), before=before)

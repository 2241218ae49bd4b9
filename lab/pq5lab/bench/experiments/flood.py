"""What a flood of costly validations does to other clients."""

import functools
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import dns.rcode

from pq5lab.bench.probes.cpu import CpuClock
from pq5lab.bench.session import Session
from pq5lab.bench.setups.contenders import STOCK
from pq5lab.bench.setups.decoy import with_decoy_signature
from pq5lab.bench.setups.sites import NSD_OPTIONS, P256, Site, Sites
from pq5lab.bench.traffic import flood, workloads
from pq5lab.bench.traffic.clients import Outcome, Question, ask_at_rate
from pq5lab.bench.traffic.flood import question
from pq5lab.bench.traffic.load import Expected, ask_all
from pq5lab.figures.results import Bars, Figure, Item, Table
from pq5lab.programs import locations, process, zonetools
from pq5lab.programs.authorities import Nsd
from pq5lab.programs.client import is_answering
from pq5lab.programs.resolvers.unbound import PQ5_OPTIONS, Unbound
from pq5lab.programs.zonetools import Signing

TITLE = "A flood of costly validations"
ORDER = 70
SECONDS = (25, 450)

OVERLOAD, LEAST_RATE = 3, 5000
CLIENT_MS, ZONE_MS = 15, 30
BYSTANDER_RATE, LIGHT_RATE = 1000, 5
BYSTANDER, LIGHT_CLIENT = "127.1.0.1", "127.3.0.1"
LOST_AFTER = 1.0  # seconds
UNCACHED_EVERY = 10
CACHED_NAMES = 20

DEFAULT, BUDGETED = "pq5", "pq5, fixed budgets"
_OPTIONS = "val-log-level: 0\nextended-statistics: no\n"
_SOURCES = {
    "one client": ["127.2.0.1"],
    "200 prefixes": [f"127.2.{net}.1" for net in range(200)],
    "16,384 prefixes": [f"127.{16 + net // 256}.{net % 256}.1" for net in range(16384)],
}


@dataclass(frozen=True)
class Victim:
    """A zone in which every new name costs a verification."""

    title: str
    site: Site
    rcode: dns.rcode.Rcode = dns.rcode.NXDOMAIN
    stock_validates: bool = False
    bogus: bool = False


@dataclass(frozen=True)
class Trial:
    wanted_rate: float
    rate: float
    core_share: float
    service: Outcome
    light_service: Outcome


class Range:
    """The zones, and a fresh resolver for each trial."""

    def __init__(self, session: Session, pool: Executor, sites: Sites, elsewhere: Site) -> None:
        self.session, self.pool, self.sites, self.elsewhere = session, pool, sites, elsewhere
        self.binaries: dict[str, Path] = dict.fromkeys(
            session.size([DEFAULT], [DEFAULT, BUDGETED]), locations.staged("unbound")
        )
        if stock := session.stock():
            self.binaries = {STOCK: stock, **self.binaries}

    def saturating_rate(self, victim: Victim) -> float:
        """Queries a second that take a whole core of the first contender."""
        name = next(iter(self.binaries))
        resolver = self._warm_resolver(name, victim)
        count = self.session.size(200, 2000)
        clock = CpuClock(resolver.process.pid)
        before = clock.microseconds()
        self._ask(resolver, name, victim, count)
        cost = (clock.microseconds() - before) / count
        resolver.stop()
        return 1e6 / cost

    def trial(self, name: str, victim: Victim, sources: list[str], rate: float) -> Trial:
        resolver = self._warm_resolver(name, victim)
        if name == BUDGETED:
            for option, value in [("client", CLIENT_MS), ("zone", ZONE_MS)]:
                resolver.control("set_option", f"val-budget-{option}:", str(value))
        seconds, names = _seconds(self.session), self.elsewhere.names
        asked = [
            names[
                CACHED_NAMES + n // UNCACHED_EVERY if n % UNCACHED_EVERY == 0 else n % CACHED_NAMES
            ]
            for n in range(int(seconds * BYSTANDER_RATE))
        ]
        watching = ThreadPoolExecutor(1)
        load = watching.submit(CpuClock(resolver.process.pid).core_share, seconds)
        watching.shutdown(wait=False)
        sending = self.pool.submit(
            flood.flood, resolver.endpoint, victim.site.origin, sources, rate, seconds
        )
        ask = functools.partial(ask_at_rate, resolver.endpoint, patience=LOST_AFTER)
        light_names = victim.site.names[: int(seconds * LIGHT_RATE)]
        light = self.pool.submit(
            ask, [*map(Question, light_names)], LIGHT_RATE, sources=[LIGHT_CLIENT]
        )
        service = ask([*map(Question, asked)], BYSTANDER_RATE, sources=[BYSTANDER])
        timely = service.within(LOST_AFTER), light.result().within(LOST_AFTER)
        trial = Trial(rate, sending.result(), load.result(), *timely)
        resolver.stop()
        return trial

    def _warm_resolver(self, name: str, victim: Victim) -> Unbound:
        server = victim.site.server.endpoint
        process.wait_until(lambda: is_answering(server), "the last flood to drain")
        options = _OPTIONS + ("" if name == STOCK else PQ5_OPTIONS)
        resolver = Unbound(self.session.lab, self.sites.tree.world(), options, self.binaries[name])
        cached = [question(one) for one in self.elsewhere.names[:CACHED_NAMES]]
        ask_all(resolver.endpoint, cached, Expected(), window=1)
        self._ask(resolver, name, victim, 32)
        return resolver

    def _ask(self, resolver: Unbound, name: str, victim: Victim, count: int) -> None:
        queries = [question(next(victim.site.missing)) for _ in range(count)]
        validated = name != STOCK or victim.stock_validates
        expected = Expected(victim.rcode, ad=validated and not victim.bogus)
        ask_all(resolver.endpoint, queries, expected)


def run(session: Session) -> Iterator[Item]:
    session.step("signing", 0)
    sites = Sites(session)
    uncached = int(_seconds(session) * BYSTANDER_RATE) // UNCACHED_EVERY
    elsewhere = sites.on_nsd(Signing(), CACHED_NAMES + uncached + 1)
    if not elsewhere:
        return
    victims = list(_victims(sites))
    trials: dict[str, dict[str, Trial]] = {}
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        setting = Range(session, pool, sites, elsewhere)
        # Both processes must be ready when the first bystander starts.
        for started in [pool.submit(Question, ".") for _ in range(2)]:
            started.result()
        spreads = session.size(dict(list(_SOURCES.items())[:2]), _SOURCES)
        session.plan(len(victims) * len(spreads) * len(setting.binaries))
        for victim in victims:
            rate = max(OVERLOAD * setting.saturating_rate(victim), LEAST_RATE)
            for spread, sources in spreads.items():
                case = f"{victim.title}, {spread}"
                trials[case] = {}
                for name in setting.binaries:
                    session.step(f"{case}, {name}")
                    trials[case][name] = setting.trial(name, victim, sources, rate)
    yield from _report(session, trials, list(setting.binaries))


def _seconds(session: Session) -> float:
    return session.size(0.6, 10.0)


def _victims(sites: Sites) -> Iterator[Victim]:
    if site := sites.white_lies():
        yield Victim("White lies", site, stock_validates=True)
    # Under an alias, stock Unbound takes the zone for unsigned.
    yield Victim("NSEC5", sites.nsec5(zonetools.nsec5_alias(P256), "p256"))

    site = _wildcard_site(sites, "sphincs-sha2-128s", with_decoy_signature)
    yield Victim("SPHINCS+", site, dns.rcode.NOERROR)
    site = _wildcard_site(sites, "ed448", lambda text: text.replace("192.0.2.2", "192.0.2.3"))
    yield Victim("Bogus Ed448", site, dns.rcode.SERVFAIL, stock_validates=True, bogus=True)


def _wildcard_site(sites: Sites, scheme: str, spoil: Callable[[str], str]) -> Site:
    """A wrong signature is verified for each expansion, although the server signs nothing."""
    origin, endpoint = f"{scheme}.", sites.lab.endpoint()
    names = [f"h{index}.{origin}" for index in range(int(_seconds(sites.session) * LIGHT_RATE))]
    body = "\n".join(["* A 192.0.2.2", *(f"{name} A 192.0.2.1" for name in names)])
    text = zonetools.zone_text(origin, endpoint, body)
    zone = Signing(scheme, "nsec3").sign(sites.lab.folder("zone"), origin, text)
    text = spoil(zone.file.read_text())
    server = Nsd(sites.lab, {origin: text}, endpoint, NSD_OPTIONS)
    sites.tree.delegate(origin, endpoint, zone.ds)
    return Site(origin, names, server, workloads.missing_names(origin))


def _report(
    session: Session, trials: dict[str, dict[str, Trial]], names: list[str]
) -> Iterator[Item]:
    yield (
        f"For {_seconds(session):g} s, random names arrive at {OVERLOAD} times the rate that takes"
        f" a whole core of {names[0]} in that zone, and at least {LEAST_RATE:,} a second. Meanwhile"
        f" a bystander asks {BYSTANDER_RATE:,} times a second in another signed zone, every"
        f" {UNCACHED_EVERY}th time for an uncached name, and a light client asks for {LIGHT_RATE}"
        " uncached names a second in the flooded zone. A query is lost unless a secure answer"
        f" comes within {LOST_AFTER:g} s. Every resolver has one thread and default options."
        f" The fixed budgets are {CLIENT_MS} ms a second for a client and {ZONE_MS} ms for a zone."
        " Stock Unbound validates neither NSEC5 nor SPHINCS+, so it takes a faster flood to"
        " saturate it there, and the light client gets no secure answer from it."
    )
    if session.quick:
        yield "A quick run is mostly the flood's onset."
    slow = any(t.rate < 0.95 * t.wanted_rate for case in trials.values() for t in case.values())
    yield Table(
        "The bystander",
        ["Flood", "Resolver", "Wanted, q/s", "Sent, q/s", "Resolver CPU, %", "Lost, %"]
        + ["Median, ms", "p99, ms", "Maximum, ms", "Light client lost, %"],
        [
            [case, name, *_figures(trial)]
            for case, by_name in trials.items()
            for name, trial in by_name.items()
        ],
        "Where less was sent than wanted, the generator ran out of CPU: it shares this machine's"
        " cores with the resolver, the name servers and the bystander." * slow,
    )
    services = {name: [case[name].service for case in trials.values()] for name in names}
    lost = {name: [_lost_percent(one) for one in row] for name, row in services.items()}
    p99 = {name: [one.percentile(99) for one in row] for name, row in services.items()}
    yield Bars("The bystander's lost queries", "percent", list(trials), lost)
    yield Bars("The bystander's p99", "ms, logarithmic", list(trials), p99, log=True)


def _figures(trial: Trial) -> list[Figure]:
    load = map(round, (trial.wanted_rate, trial.rate, 100 * trial.core_share))
    delays = map(trial.service.percentile, (50, 99, 100))
    return [*load, _lost_percent(trial.service), *delays, _lost_percent(trial.light_service)]


def _lost_percent(service: Outcome) -> float:
    return 100 * service.delays.count(None) / len(service.delays)

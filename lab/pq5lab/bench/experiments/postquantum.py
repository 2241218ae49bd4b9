"""Resolver CPU for whole answers and denials under the post-quantum schemes."""

import itertools
from collections.abc import Iterator

import dns.rcode

from pq5lab.bench.session import Session
from pq5lab.bench.setups import contenders
from pq5lab.bench.setups.contenders import PQ5
from pq5lab.bench.setups.sites import P256, Site, Sites
from pq5lab.bench.traffic.load import Expected, questions, without_signatures
from pq5lab.bench.traffic.workloads import Batch, Workload
from pq5lab.figures.results import Bars, Cell, Item, Table
from pq5lab.figures.rounds import ratio, spread
from pq5lab.programs.zonetools import Signing

TITLE = "Whole answers under post-quantum schemes"
ORDER = 15
SECONDS = (8, 80)

_QUICK = ["falcon512", "dilithium2", "mldsa44", "sphincs-sha2-128f"]
_FULL = ["falcon512", "falcon1024", "dilithium2", "dilithium3", "mldsa44", "mldsa65", "mldsa87"]
_FULL += ["sphincs-sha2-128s"]

_POSITIVE = "Positive"
_DENIALS = {"NSEC": "nsec", "NSEC3": "nsec3", "NSEC5 P-256": "p256"}
# Four of their signatures do not fit a message.
_TOO_LARGE = {("sphincs-sha2-128f", "nsec3"), ("sphincs-sha2-192s", "nsec3")}
# SPHINCS+ signs slowly, so the zones are small, and a TTL of 0 keeps them out of the cache.
_NAMES = 20
_WARM_UP_BATCHES = 5


def run(session: Session) -> Iterator[Item]:
    schemes = session.schemes(session.size(_QUICK, _FULL), P256)
    session.plan(len(schemes) + 1)
    sites, workloads = Sites(session), {}
    for scheme in schemes:
        session.step(f"signing with {scheme}")
        for kind, denial in _DENIALS.items():
            if (scheme, denial) in _TOO_LARGE:
                continue
            site = sites.uncacheable(
                Signing(scheme, denial, number=session.added.get(scheme)), _NAMES
            )
            if denial == "nsec":
                workloads[scheme, _POSITIVE] = _workload(f"{scheme}, {_POSITIVE}", site, False)
            workloads[scheme, kind] = _workload(f"{scheme}, {kind}", site, True)
    pq5 = contenders.pq5(session, sites.tree.world(), session.added_options)
    entries = {workload: [pq5] for workload in workloads.values()}
    measured = contenders.compare(session, entries, session.rounds(5, 51))
    costs = {case: measured[workload.title, PQ5] for case, workload in workloads.items()}
    yield from _report(costs, schemes, [_POSITIVE, *_DENIALS])


def _workload(title: str, site: Site, missing: bool) -> Workload:
    def batch() -> Batch:
        names = itertools.islice(site.missing, _NAMES) if missing else site.names
        return [without_signatures(query) for query in questions(names)]

    def batches() -> Iterator[Batch]:
        yield [query for _ in range(_WARM_UP_BATCHES) for query in batch()]
        while True:
            yield batch()

    rcode = dns.rcode.NXDOMAIN if missing else dns.rcode.NOERROR
    return Workload(title, Expected(rcode), batches)


def _report(
    costs: dict[tuple[str, str], list[float]], schemes: list[str], kinds: list[str]
) -> Iterator[Item]:
    yield (
        "CPU time that pq5 spends on an answer, from the client's question to the reply, with the"
        " zone's keys in its cache and the records not. Large answers come by TCP. The denials are"
        " NXDOMAIN, and their SOA and chain are verified each time. Clients do not ask for"
        " signatures."
    )
    medians = {case: spread(samples) for case, samples in costs.items()}
    rows: list[list[Cell]] = [[s, *(medians.get((s, kind)) for kind in kinds)] for s in schemes]
    yield Table("CPU per answer, µs", ["Scheme", *kinds], rows)
    ratios = {case: ratio(samples, costs[P256, case[1]]) for case, samples in costs.items()}
    rows = [[s, *(ratios.get((s, kind)) for kind in kinds)] for s in schemes[1:]]
    yield Table("The same over P-256's", ["Scheme", *kinds], rows)
    series = {kind: [medians.get((scheme, kind)) for scheme in schemes] for kind in kinds}
    yield Bars("CPU per answer", "µs of CPU; shorter is better", schemes, series)

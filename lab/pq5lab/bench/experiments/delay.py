"""Time and bytes for a lookup across a slow link: tables 4.2 to 4.5 of the ARRF thesis."""

import re
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from pq5lab.bench.session import Session
from pq5lab.bench.setups.link import Link, Shape, congestion_control, has_netem
from pq5lab.bench.setups.lookups import FarSite, Lookup, Mode
from pq5lab.figures.results import Bars, Cell, Item, Table
from pq5lab.figures.rounds import ratio
from pq5lab.programs import zonetools

TITLE = "Large answers across a slow link"
ORDER = 60
SECONDS = (16, 150)

_FLOOR, _COMPARED = "ecdsap256sha256", "mldsa44"
_SCHEMES = {
    _FLOOR: "ECDSA P-256",
    "falcon512": "Falcon-512",
    "dilithium2": "Dilithium2",
    _COMPARED: "ML-DSA-44",
    "sphincs-sha2-128s": "SPHINCS+-128s",
}
_KINDS = {"NOERROR": "Answer", "NXDOMAIN": "NXDOMAIN"}
_FAR = Shape(100, 50_000)
_SHAPES = [_FAR, Shape(10, 50_000), Shape(10, 128)]

_TCP_FIRST = Mode("TCP first", "", lessons=2)
_ONE_TRIP = Mode("ARRF one trip", "arrf: yes", lessons=1)
_ARRF = [
    Mode("ARRF sequential", "arrf: yes\narrf-window: 1"),
    Mode("ARRF parallel", "arrf: yes\narrf-one-trip: no"),
    _ONE_TRIP,
]
_MODES = [
    Mode("TCP fallback, cold", "tcp-first: no\nmax-reuse-tcp-queries: 0\noutgoing-num-tcp: 1"),
    Mode("TCP fallback, reused", "tcp-first: no", lessons=1),
    _TCP_FIRST,
    *_ARRF,
]
_AT_512 = [replace(mode, name=f"{mode.name}, 512", udp_size=512) for mode in _ARRF]

Lookups = Mapping[tuple[str, str], Sequence[Lookup]]  # by rcode and scheme
Results = Mapping[Mode, Lookups]


def run(session: Session) -> Iterator[Item]:
    netem = has_netem()
    peers = {} if netem else {"vde_switch": "vde-switch", "wirefilter": "vde-wirefilter"}
    if not all(session.peer(program, package) for program, package in peers.items()):
        return
    schemes = session.schemes(session.size([_COMPARED], list(_SCHEMES)), _FLOOR)
    shapes, modes = session.size(([_FAR], _MODES), (_SHAPES, _MODES + _AT_512))
    shapes = [replace(_FAR, delay_ms=delay) for delay in session.choices.delays_ms] or shapes
    if size := session.choices.datagram_size:
        modes = [replace(mode, udp_size=size) for mode in _MODES]
    rounds = session.rounds(3, 3)
    session.plan(1 + sum(shape.delay_ms for shape in shapes) // 10)
    session.step("signing")
    zones = {_origin(scheme): _sign(session, scheme, rounds) for scheme in schemes}
    yield (
        f"Uncached lookups with warm keys, median of {rounds}. The delay is one way, added by"
        f" {'netem' if netem else 'wirefilter'} between resolver and pq5-serve only. Datagrams hold"
        f" {modes[0].udp_size:,} bytes unless stated. An answer has one signature. An NXDOMAIN has"
        f" three, as the thesis's answers do."
        f" TCP's congestion control is {congestion_control()}."
    )
    for shape in shapes:
        session.step(str(shape), shape.delay_ms // 10)
        sites = [
            FarSite(
                session.lab, Link(session.lab, shape, netem), zones, mode, session.added_options
            )
            for mode in modes
        ]
        # Each mode has its own link, and spends its time waiting.
        with ThreadPoolExecutor(len(sites)) as pool:
            measured = pool.map(lambda site: _measure(site, schemes, rounds), sites)
            results = dict(zip(modes, measured, strict=True))
        if shape == shapes[0]:
            if _COMPARED in schemes:
                yield from _against_the_floor(results, modes[: len(_MODES)], shape)
            yield _table("Bytes on the link, both ways, with IP headers", results, schemes, "size")
        yield _table(f"Resolution time at {shape}, ms", results, schemes, "milliseconds")


def _origin(scheme: str) -> str:
    return re.sub(r"[^a-z0-9]", "-", scheme.lower()) + "."


def _sign(session: Session, scheme: str, rounds: int) -> zonetools.SignedZone:
    lab, origin = session.lab, _origin(scheme)
    hosts = "".join(f"h{i} A 192.0.2.1\n" for i in range(rounds + 1))
    text = zonetools.zone_text(origin, lab.endpoint(), hosts)
    signing = zonetools.Signing(scheme, number=session.added.get(scheme))
    return signing.sign(lab.folder("zone"), origin, text)


def _measure(site: FarSite, schemes: Sequence[str], rounds: int) -> Lookups:
    lookups = defaultdict(list)
    for scheme in schemes:
        site.look_up(f"h{rounds}.{_origin(scheme)}", "NOERROR")
    for i in range(rounds):
        for scheme in schemes:
            lookups["NOERROR", scheme].append(site.look_up(f"h{i}.{_origin(scheme)}", "NOERROR"))
    for i in range(site.mode.lessons + rounds):
        for scheme in schemes:
            lookup = site.look_up(f"h0-{i}.{_origin(scheme)}", "NXDOMAIN")
            if i >= site.mode.lessons:
                lookups["NXDOMAIN", scheme].append(lookup)
    site.finish()
    return lookups


def _median(lookups: Sequence[Lookup], field: str) -> int:
    return round(statistics.median(float(getattr(lookup, field)) for lookup in lookups))


def _table(title: str, results: Results, schemes: Sequence[str], field: str) -> Table:
    rows: list[list[Cell]] = [
        [kind, mode.name, *(_median(lookups[rcode, scheme], field) for scheme in schemes)]
        for rcode, kind in _KINDS.items()
        for mode, lookups in results.items()
    ]
    return Table(title, ["Reply", "Transport", *(_SCHEMES.get(s, s) for s in schemes)], rows)


def _against_the_floor(results: Results, modes: Sequence[Mode], shape: Shape) -> Iterator[Item]:
    def times(mode: Mode, rcode: str, scheme: str, extra: float = 0) -> list[float]:
        return [lookup.milliseconds + extra for lookup in results[mode][rcode, scheme]]

    rows: list[list[Cell]] = []
    for rcode, kind in _KINDS.items():
        for mode in modes:
            alone, with_client = (
                ratio(times(mode, rcode, _COMPARED, extra), times(mode, rcode, _FLOOR, extra))
                for extra in (0, 2 * shape.delay_ms)
            )
            rows.append([kind, mode.name, alone, with_client])
    yield Table(
        f"Time of an ML-DSA-44 lookup over that of an ECDSA one, at {shape}",
        ["Reply", "Transport", "Measured", "As the thesis counts"],
        rows,
        "The thesis also delays the client. Its column adds that round trip to both times.",
    )
    series = {
        kind: [_median(results[mode][rcode, _COMPARED], "milliseconds") for mode in modes]
        for rcode, kind in _KINDS.items()
    }
    yield Bars(f"ML-DSA-44 at {shape}", "ms", [mode.name for mode in modes], series)

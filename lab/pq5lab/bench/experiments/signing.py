"""Signing large zones beside BIND's and ldns's signers, and the memory of serving one."""

import functools
import re
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pq5lab.bench.session import Session
from pq5lab.errors import LabError
from pq5lab.figures.results import Cell, Item, Table
from pq5lab.figures.rounds import ratio, spread
from pq5lab.programs import locations, process, zonetools

TITLE = "Signing and loading large zones"
ORDER = 50
SECONDS = (6, 420)

_ORIGIN = "large."
_OURS = "pq5-signzone"
_PEERS = {"dnssec-signzone": "bind9-utils", "ldns-signzone": "ldnsutils"}
_MEASURES = {"cpu": "CPU", "wall": "Wall time", "megabytes": "Memory"}
_PAPER_RECORDS = 460_000
_PAPER_MEGABYTES = 492
_LOAD_SECONDS = 3600


class _Usage(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def run(session: Session) -> Iterator[Item]:
    session.plan(4)
    timer = session.peer("time", "time")
    keygen = session.peer("dnssec-keygen", "bind9-utils")
    if timer and keygen:
        yield from _compare_signers(session, timer, keygen)
    yield _serving_memory(session)


def _zone(session: Session, names: int) -> str:
    """Multiplying by an odd number keeps the names distinct, and out of order."""
    body = "\n".join(f"h{n * 2654435761 % 2**32:08x} A 192.0.2.1" for n in range(names))
    return zonetools.zone_text(_ORIGIN, session.lab.endpoint(), body)


def _compare_signers(session: Session, timer: Path, keygen: Path) -> Iterator[Item]:
    folder = session.lab.folder("signing")
    key = process.run([keygen, "-a", "13", "-f", "KSK", _ORIGIN], cwd=folder).stdout.strip()
    options = {_OURS: ["-q"], "dnssec-signzone": ["-q", "-z", "-P"], "ldns-signzone": []}
    found = {name: session.peer(name, package) for name, package in _PEERS.items()}
    trials = {
        name: functools.partial(
            _measure, timer, folder, [path, *options[name], "-o", _ORIGIN, "-f", "out", "zone", key]
        )
        for name, path in {_OURS: locations.staged(_OURS), **found}.items()
        if path
    }
    small = session.size(300, 50_000)
    large = 10 * small
    usage = {}
    for names in small, large:
        (folder / "zone").write_text(_zone(session, names) + (folder / f"{key}.key").read_text())
        usage[names] = session.interleave(f"{names:,} names", trials, session.rounds(1, 1))
    yield Table(
        "Signing with P-256 and NSEC",
        ["Signer", "Names", "CPU, s", "Wall time, s", "Peak memory, MB"],
        [
            [name, names, *map(spread, zip(*usage[names][name], strict=True))]
            for name in trials
            for names in usage
        ],
        "One key, in BIND's format, and one A record for each name. dnssec-signzone runs with -P,"
        " which spares it verifying its output. ldns-signzone has one thread.",
    )
    if not session.quick:
        yield _signing_ratios(usage[small][_OURS], usage[large])


def _measure(timer: Path, folder: Path, command: process.Command) -> _Usage:
    """A child of Python would count Python's memory in its peak."""
    process.run([timer, "-o", "usage", "-f", "%U %S %e %M", *command], cwd=folder)
    user, system, wall, kibibytes = map(float, (folder / "usage").read_text().split())
    return _Usage(user + system, wall, kibibytes * 1024 / 1e6)


def _signing_ratios(small: list[_Usage], large: dict[str, list[_Usage]]) -> Table:
    rows: list[list[Cell]] = []
    comparisons = [
        (f"{_MEASURES[field]} ÷ {name}'s", field, large[name])
        for name in large
        for field in ("cpu", "wall")
        if name != _OURS
    ]
    comparisons += [
        (f"{_MEASURES[f]} for ten times the names", f, small) for f in ("cpu", "megabytes")
    ]
    for title, field, base in comparisons:
        figure = ratio(*([getattr(one, field) for one in side] for side in (large[_OURS], base)))
        rows.append([title, figure])
    return Table(f"{_OURS} compared", ["Measure", "Ratio"], rows)


def _serving_memory(session: Session) -> Table:
    names = session.size(2000, _PAPER_RECORDS)
    session.step("signing with NSEC5")
    signing = zonetools.Signing(zonetools.nsec5_alias("ecdsap256sha256"), "p256")
    zone = signing.sign(session.lab.folder("memory"), _ORIGIN, _zone(session, names))
    session.step("proving every name")
    listen = ["--listen", str(session.lab.endpoint())]
    server = session.lab.spawn(
        [locations.staged("pq5-serve"), *listen, *zonetools.serve_arguments([zone])]
    )

    def peak_after(moment: str, logged: str) -> list[Cell]:
        def has_logged() -> bool:
            server.check()
            return logged in server.log()

        process.wait_until(has_logged, moment, _LOAD_SECONDS)
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
        if not peak:
            raise LabError("the kernel does not report peak memory")
        return [moment, int(peak[1]) * 1024 / 1e6]

    rows = [peak_after("The first load", "listening on")]
    server.signal(signal.SIGHUP)
    rows.append(peak_after("A reload, with both versions in memory", "reloaded 1 of 1"))
    server.stop()
    return Table(
        f"Peak memory of pq5-serve with {names:,} records before signing",
        ["During", "MB"],
        rows,
        "P-256 signatures and proofs. Each record has a name of its own, and so an NSEC5 record,"
        f" two signatures and a stored proof. The NSEC5 paper's server took {_PAPER_MEGABYTES} MB"
        f" for {_PAPER_RECORDS:,} records, once loaded.",
    )

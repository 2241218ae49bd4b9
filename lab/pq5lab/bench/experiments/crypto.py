"""What one signature or proof costs to make and to verify, as pq5-speed measures it."""

from collections.abc import Iterator

from pq5lab.bench.session import Session
from pq5lab.bench.setups.sites import P256
from pq5lab.figures.results import Bars, Cell, Item, Table
from pq5lab.figures.rounds import Spread, ratio, spread
from pq5lab.programs import speed
from pq5lab.signer.schemes import SCHEMES
from pq5lab.signer.vrf import VRFS

TITLE = "Signing and verifying"
ORDER = 30
SECONDS = (12, 50)

_COSTS = {
    "sign": "Sign or prove",
    "stock": "Verify as stock Unbound does",
    "cold": "Verify, key seen once",
    "library": "Verify, library arithmetic",
    "prepared": "Verify, prepared key",
    "hot": "Verify, hot key",
}
# Each plot sets like against like.
_PLOTS = {
    "One verification in the libraries' code": ("library", "stock"),
    "One verification in pq5": ("cold", "hot"),
}


def run(session: Session) -> Iterator[Item]:
    session.step("every scheme and VRF")
    names = session.schemes([*SCHEMES, *(f"vrf-{name}" for name in VRFS)], P256)
    measured = speed.measure(session.rounds(3, 9), session.size(4, 10), *names)
    results = {result["name"]: result for result in measured["results"]}
    yield (
        f"CPU time of one operation, on OpenSSL {measured['openssl']} and liboqs"
        f" {measured['liboqs']}. A prepared key has been parsed before. A hot key has been used"
        " often enough to earn precomputed tables."
    )
    if measured["unavailable"]:
        yield f"This build lacks {', '.join(measured['unavailable'])}."
    yield from _against_p256(results)
    yield Table(
        "Cost of one operation, µs",
        ["Scheme or VRF", "Key, bytes", "Signature or proof, bytes", *_COSTS.values()],
        [
            [name, one["key_size"], one["signature_size"], *(_cost(one, c) for c in _COSTS)]
            for name, one in results.items()
        ],
    )
    yield _key_tables(results)
    for title, operations in _PLOTS.items():
        plotted = {_COSTS[c]: [_cost(one, c) for one in results.values()] for c in operations}
        yield Bars(title, "µs of CPU, logarithmic", list(results), plotted, log=True)


def _cost(result: speed.Result, operation: str) -> Spread | None:
    samples = speed.samples(result, operation)
    return spread(samples) if samples else None


def _against_p256(results: dict[str, speed.Result]) -> Iterator[str]:
    ways = {"library": "in the libraries' code", "hot": "in pq5, with hot keys"}
    for operation, way in ways.items() if "mldsa44" in results else ():
        p256, mldsa = (_cost(results[name], operation) for name in (P256, "mldsa44"))
        if p256 and mldsa:
            share = ratio(mldsa.samples, p256.samples).median
            yield f"An ML-DSA-44 verification costs {share:.2f} times P-256's {way}."


def _key_tables(results: dict[str, speed.Result]) -> Table:
    rows: list[list[Cell]] = [
        [name, result["table_bytes"], cost]
        for name, result in results.items()
        if (cost := _cost(result, "table"))
    ]
    return Table("A hot key's table", ["Scheme or VRF", "Bytes", "Building it, µs"], rows)

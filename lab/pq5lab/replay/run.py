"""One scheme's run: sign, serve, ask, and sum up."""

import ipaddress
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from pq5lab.lab import Lab, free_port
from pq5lab.logs.records import CHECK_MEASURE, Collector
from pq5lab.logs.summary import Distribution
from pq5lab.programs.authorities import Pq5Serve
from pq5lab.programs.process import Process
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, PQ5_OPTIONS, Unbound
from pq5lab.replay import client, names
from pq5lab.replay.schemes import Scheme
from pq5lab.replay.signing import SignedTree
from pq5lab.replay.zones import Role, Zones
from pq5lab.server.hierarchy import World

TRANSPORTS = {"auto": "", "udp": "tcp-first: no", "tcp": "tcp-upstream: yes", "arrf": "arrf: yes"}
VERDICTS = ("secure", "insecure", "bogus", "failed")
SHARES = np.linspace(0, 1, 101)

_LOG = "timing.jsonl"
_LAB = ipaddress.IPv4Network("127.53.0.0/16")
# Glue in the user's data must lead nowhere, and one busy client is no attack.
_OPTIONS = "".join(
    f"do-not-query-address: {network}\n"
    for network in ipaddress.IPv4Network("0.0.0.0/0").address_exclude(_LAB)
) + (
    f"{PQ5_OPTIONS}{PATIENT_OPTIONS}val-budget-auto: no\nwait-limit: 0\nunblock-lan-zones: yes\n"
    f'max-udp-size: {client.PAYLOAD}\nval-timing-log: "{_LOG}"\n'
)
_CACHES = ("mem.cache.rrset", "mem.cache.message", "mem.mod.validator")


@dataclass(frozen=True)
class Settings:
    """A scheme of None is that of the run."""

    parent: Scheme | None
    root: Scheme | None
    rtt_ms: float
    transport: str
    concurrency: int
    options: Sequence[str]


@dataclass(frozen=True)
class Run:
    """The two curves hold the values at SHARES, or nothing."""

    scheme: str
    verdicts: dict[str, int]
    failures: dict[str, int]
    validations: int
    validate_curve_ns: list[float]
    validate_total_ns: int
    check_ns: dict[str, int]
    responses: dict[str, int]  # by transport
    upstream_bytes: int
    latency_curve_ns: list[float]
    cache_bytes: int
    timing_log: Path | None


def replay(
    scheme: Scheme, zones: Zones, questions: Sequence[bytes], settings: Settings, keep: Path | None
) -> Run:
    plan: dict[Role, Scheme] = {
        "zone": scheme,
        "parent": settings.parent or scheme,
        "root": settings.root or scheme,
    }
    with Lab(free_port()) as lab:
        tree = SignedTree(lab, zones, plan)
        world, relay = _serve(lab, tree, settings)
        resolver = Unbound(lab, world, _resolver_options(tree, settings))
        with tqdm(questions, scheme.given, leave=False, unit=" questions", disable=None) as bar:
            replies = client.ask_all(resolver.endpoint, bar, settings.concurrency, lab.check)
        stats = resolver.stats()
        lab.check()
        resolver.stop()
        relay.stop()
        log = resolver.directory / _LOG
        times = _groups(log, [], "validate_ns")
        checks = _groups(log, ["role"], CHECK_MEASURE)
        latencies = np.frombuffer(replies.latencies_ns, np.uint64)
        return Run(
            scheme.given,
            {verdict: replies.verdicts[verdict] for verdict in VERDICTS},
            _failures(log) if replies.verdicts.keys() & {"bogus", "failed"} else {},
            sum(one.count for one in times),
            times[0].quantiles(SHARES).tolist() if times else [],
            sum(one.total for one in times),
            {str(one.group[0]): one.total for one in checks},
            {name: int(stats[f"num.transport.{name}"]) for name in ("udp", "tcp", "arrf")},
            int(re.findall(r"bytes=(\d+)", relay.log())[0]),
            np.quantile(latencies, SHARES).tolist() if len(latencies) else [],
            int(sum(stats[name] for name in _CACHES)),
            Path(shutil.move(log, keep)) if keep else None,
        )


def _serve(lab: Lab, tree: SignedTree, settings: Settings) -> tuple[World, Process]:
    """The zones of each level share a server. Stubs lead to it, so NS records stay as they are."""
    stubs, pairs = {}, []
    for level in tree.levels:
        arguments = [word for origin in level for word in tree.arguments[origin]]
        front, server = lab.endpoint(), Pq5Serve(lab, ["--arrf", *arguments])
        pairs.append(f"{front.host}={server.endpoint.host}")
        stubs.update({names.text(origin): front for origin in level})
    program = [sys.executable, "-I", str(Path(__file__).with_name("relay.py"))]
    relay = lab.spawn([*program, str(settings.rtt_ms / 1000), str(lab.port), *pairs])
    relay.wait_for_log("ready")
    return World(stubs.pop("."), [tree.ds[names.ROOT].strip()], stubs), relay


def _resolver_options(tree: SignedTree, settings: Settings) -> str:
    # Unbound answers for some names by itself, such as those under home.arpa.
    origins = (names.text(origin) for level in tree.levels[1:] for origin in level)
    lines = [f'local-zone: "{origin}" transparent' for origin in origins]
    lines += [TRANSPORTS[settings.transport], *settings.options]
    return _OPTIONS + tree.resolver_options + "\n".join(lines)


def _groups(log: Path, by: Sequence[str], measure: str) -> list[Distribution]:
    collector = Collector(by, [measure], lambda warning: None)
    size = log.stat().st_size
    with tqdm(None, "reading the log", size, False, unit="B", unit_scale=True, disable=None) as bar:
        collector.read(str(log), bar.update)
    return list(collector.finish()[0].largest())


def _failures(log: Path) -> dict[str, int]:
    groups = _groups(log, ["verdict", "reason"], "validate_ns")
    failures = [one for one in groups if one.group[0] in ("bogus", "failed")]
    return {": ".join(map(str, one.group)): one.count for one in failures[:5]}

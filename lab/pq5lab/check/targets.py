"""The resolver under test: one that pq5-check starts, or one that the user does."""

import contextlib
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import dns.exception

from pq5lab.check.model import ADDRESS
from pq5lab.check.suite import Suite
from pq5lab.endpoint import Endpoint
from pq5lab.lab import Lab
from pq5lab.programs import process
from pq5lab.programs.client import Client, is_answering
from pq5lab.programs.daemon import Daemon
from pq5lab.programs.resolvers.bind import Bind
from pq5lab.programs.resolvers.knot import Knot
from pq5lab.programs.resolvers.powerdns import PowerDnsRecursor
from pq5lab.programs.resolvers.unbound import PQ5_OPTIONS, SLOW_SERVERS, Unbound
from pq5lab.server.hierarchy import World
from pq5lab.signer.schemes import find_scheme

_ISLANDS, _MANAGED = "islands.ds", "managed"


@dataclass(frozen=True)
class Product:
    title: str
    program: str
    version_option: str
    launch: Callable[[Lab, World, str, Path], Daemon]
    logging: str  # options that make it say what it did with a question
    patience: str = ""  # options without which it gives up on the servers of a busy machine


PRODUCTS = {
    "unbound": Product("Unbound", "unbound", "-V", Unbound, "log-replies: yes\n", SLOW_SERVERS),
    "bind": Product("BIND", "named", "-v", Bind, "querylog yes;\n"),
    "knot": Product("Knot Resolver", "kresd", "-V", Knot, "modules.load('bogus_log')\n"),
    "powerdns": Product(
        "PowerDNS Recursor",
        "pdns_recursor",
        "--version",
        PowerDnsRecursor,
        "dnssec-log-bogus=yes\nquiet=no\n",
        "network-timeout=10000\nmax-total-msec=0\n",
    ),
}


@dataclass(frozen=True)
class Target:
    description: str
    endpoint: Endpoint
    log: Callable[[], str] = str


def launch(
    suite: Suite, product: Product, binary: Path, options: str, numbers: Mapping[str, int]
) -> Target:
    """pq5 gets every experimental feature turned on. The user's options come last, and win."""
    done = process.run([binary, product.version_option], check=False)
    banner = done.stdout + done.stderr
    name, options = product.title, product.logging + product.patience + options
    if product.launch is Unbound and "DNSSEC algorithms" in banner:
        moved = [(n, scheme) for scheme, n in numbers.items() if n != find_scheme(scheme).number]
        rows = "".join(f"val-algorithm: {number} {scheme}\n" for number, scheme in moved)
        name, options = f"{name} with pq5", PQ5_OPTIONS + rows + options
    version = re.search(r"\d+\.\d+\.\d+", banner)
    daemon = product.launch(suite.tree.lab, suite.world(), options, binary)
    description = f"{name}, {version[0] if version else 'unknown version'}"
    return Target(description, daemon.endpoint, daemon.log)


def start(suite: Suite, words: Sequence[str], endpoint: Endpoint) -> Target:
    """The command runs inside the lab's network, and learns the rest from its environment."""
    lab, world = suite.tree.lab, suite.tree.world()
    folder = lab.folder("resolver")
    hints, anchor = _export(suite, folder)
    environment = {
        "PQ5_ROOT_HINTS": str(hints),
        "PQ5_TRUST_ANCHOR": str(anchor),
        "PQ5_ISLAND_ANCHORS": str(folder / _ISLANDS),
        "PQ5_MANAGED_ANCHORS": str(folder / _MANAGED),
        "PQ5_ROOT_SERVER": str(world.root),
        "PQ5_WORK": str(folder),
    }
    child = lab.adopt(process.Process(words, folder / "output.log", environment, Path.cwd()))
    child.wait_until(lambda: is_answering(endpoint), f"answer at {endpoint}")
    return Target(f"{words[0]} at {endpoint}", endpoint, child.log)


def await_user(suite: Suite, endpoint: Endpoint, folder: Path | None, seconds: float) -> Target:
    world = suite.tree.world()
    hints, anchor = _export(suite, folder or suite.tree.lab.folder("resolver"))
    lines = [f"Root hints ({hints}):", world.hints, f"Trust anchor ({anchor}):", *world.anchors, ""]
    if world.root.port != 53:
        lines.append(f"Hints cannot name a port: have it forward everything to {world.root}.")
    if suite.site.islands or suite.site.managed:
        lines.append(f"For anchor/ and rfc5011/, add those in {_ISLANDS} and {_MANAGED}/ there.")
    lines.append(f"Start the resolver at {endpoint} with these. Waiting up to {seconds:g} s.")
    print("\n".join(lines), file=sys.stderr, flush=True)

    def resolves() -> bool:
        with contextlib.suppress(OSError, dns.exception.DNSException):
            reply = Client(endpoint, timeout=2).ask(suite.unsigned.question.name)
            return reply.answers() == [ADDRESS]
        return False

    process.wait_until(resolves, f"{endpoint} to resolve {suite.unsigned.question}", seconds)
    return Target(str(endpoint), endpoint)


def _export(suite: Suite, folder: Path) -> tuple[Path, Path]:
    """The anchor comes last and all at once, so that a script can wait for it."""
    hints, anchor, partial = folder / "root.hints", folder / "root.ds", folder / ".root.ds"
    world = suite.tree.world()
    (folder / _MANAGED).mkdir(parents=True, exist_ok=True)
    (folder / _ISLANDS).write_text("".join(f"{record}\n" for record in suite.site.islands))
    for zone, keys in suite.site.managed.items():
        (folder / _MANAGED / f"{zone}keys").write_text("".join(f"{key}\n" for key in keys))
    hints.write_text(world.hints)
    partial.write_text("".join(f"{record}\n" for record in world.anchors))
    return hints, partial.replace(anchor)

"""SK-DNSSEC beside signatures: what answers and referrals cost each side, and their sizes."""

import functools
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import dns.dnssec
import dns.rdata

from pq5lab.bench.probes.cpu import CpuClock
from pq5lab.bench.session import Session
from pq5lab.bench.setups import contenders
from pq5lab.bench.traffic.load import WINDOW, Expected, ask_all, questions
from pq5lab.endpoint import Endpoint
from pq5lab.errors import LabError
from pq5lab.figures.results import Bars, Cell, Item, Table
from pq5lab.figures.rounds import spread
from pq5lab.programs import sk, zonetools
from pq5lab.programs.authorities import Pq5Serve
from pq5lab.programs.client import Client
from pq5lab.programs.resolvers.unbound import Unbound
from pq5lab.server.hierarchy import Hierarchy

TITLE = "SK-DNSSEC beside public-key signatures"
ORDER = 80
SECONDS = (6, 30)

_SK = "SK-DNSSEC"
_SCHEMES = {
    "Unsigned": None,
    _SK: None,
    "RSA-2048": "rsasha256",
    "ECDSA P-256": "ecdsap256sha256",
    "ML-DSA-44": "mldsa44",
}
_SIDES = ("Server", "Resolver")
_KINDS = ("answer", "referral")


@dataclass
class _Family:
    """A zone and its children, on one server for each generation."""

    title: str
    origin: str
    names: dict[str, list[str]] = field(default_factory=dict)  # by kind
    servers: list[Pq5Serve] = field(default_factory=list)  # the parent's first
    key: Path | None = None
    ticket: Path | None = None


def run(session: Session) -> Iterator[Item]:
    if not sk.is_built():
        session.missing.append("SK-DNSSEC (scripts/build --enable-sk-dnssec)")
        return
    if not session.lab.isolated:
        session.missing.append("a network namespace, without which referrals lead nowhere")
        return
    session.plan(len(_SCHEMES) + 1)
    tree = Hierarchy(session.lab)
    trials, sizes = {}, {}
    for number, title in enumerate(_SCHEMES):
        session.step(f"{title}: making zones")
        family = _set_up(session, tree, _Family(title, f"example{number}."))
        for kind in _KINDS:
            trials[title, kind] = _trial(session, tree, family, kind)
        asked = [family.names[kind][0] for kind in _KINDS] + [f"missing.{family.origin}"]
        sizes[title] = [_reply_size(family, name) for name in asked]
    samples = session.interleave("resolving", trials, session.rounds(3, 11))
    costs = {
        f"{side}, {kind}": [spread(one[at] for one in samples[title, kind]) for title in _SCHEMES]
        for at, side in enumerate(_SIDES)
        for kind in _KINDS
    }
    yield (
        f"One thread of pq5 resolves names from one thread of pq5-serve, {WINDOW} at a time. An"
        " answer is one uncached address from a known zone. A referral is the first lookup in a"
        " child zone: the referral, the child's answer and, with signatures, its DNSKEY set. The"
        " server's figure for a referral is the parent's alone. Signatures are made in advance, and"
        " all zones of a scheme share one key, which the resolver has prepared. ML-DSA's replies"
        " come by TCP."
    )
    rows: list[list[Cell]] = [list(row) for row in zip(_SCHEMES, *costs.values(), strict=True)]
    yield Table("CPU per lookup, µs", ["Scheme", *costs], rows)
    yield Bars("CPU per lookup", "µs of CPU; shorter is better", list(_SCHEMES), costs)
    rows = [[title, *found] for title, found in sizes.items()]
    yield Table("Size of the reply, bytes", ["Scheme", "Answer", "Referral", "NXDOMAIN"], rows)


def _set_up(session: Session, tree: Hierarchy, family: _Family) -> _Family:
    lab, origin = session.lab, family.origin
    folder, parent_at, children_at = lab.folder("family"), lab.endpoint(), lab.endpoint()
    if scheme := _SCHEMES[family.title]:
        family.key = zonetools.keygen(folder, "-a", scheme, "-k", origin)
    children = [f"z{index}.referral.{origin}" for index in range(session.size(8, 32))]
    family.names["answer"] = [f"h{i}.answer.{origin}" for i in range(session.size(100, 200))]
    family.names["referral"] = [f"www.{child}" for child in children]
    body, files = [f"{name} A 192.0.2.1" for name in family.names["answer"]], []
    for child in children:
        file, ds = _write_zone(family, folder, child, children_at, "www A 192.0.2.1")
        files.append(file)
        body += [f"{child} NS ns.{child}", f"ns.{child} A {children_at.host}", ds]
    parent, ds = _write_zone(family, folder, origin, parent_at, "\n".join(body))
    options: list[str | Path] = ["--threads", "1"]
    if family.title == _SK:
        master, *_ = [sk.master_key(folder, zone) for zone in (origin, *children)]
        family.ticket = sk.ticket(master)
        options += ["--sk-key-dir", folder]
    family.servers.append(Pq5Serve(lab, [*options, parent], parent_at))
    family.servers.append(Pq5Serve(lab, [*options, *files], children_at))
    tree.delegate(origin, parent_at, ds)
    return family


def _write_zone(
    family: _Family, folder: Path, origin: str, server: Endpoint, body: str
) -> tuple[Path, str]:
    """The zone's file and its DS record."""
    text = zonetools.zone_text(origin, server, body)
    zonefile = folder / f"{origin}zone"
    zonefile.write_text(text)
    if not family.key:
        return zonefile, ""
    # One key serves the whole family, since RSA keys are slow to make.
    dnskey = Path(f"{family.key}.key").read_text().partition("DNSKEY")[2].strip()
    Path(f"{zonefile}.key").write_text(f"{origin} IN DNSKEY {dnskey}\n")
    shutil.copy(f"{family.key}.private", f"{zonefile}.private")
    ds = dns.dnssec.make_ds(origin, dns.rdata.from_text("IN", "DNSKEY", dnskey), "SHA256")
    return zonetools.signzone(zonefile, [zonefile]), f"{origin} DS {ds}"


def _trial(
    session: Session, tree: Hierarchy, family: _Family, kind: str
) -> Callable[[], list[float]]:
    options = "extended-statistics: yes\nqname-minimisation: no\ntarget-fetch-policy: '0 0 0 0 0'\n"
    options += sk.resolver_option(family.origin, family.ticket) if family.ticket else ""
    resolver = contenders.pq5(session, tree.world(), options).resolver
    assert isinstance(resolver, Unbound)
    trial = functools.partial(_measure, family, kind, resolver)
    trial()
    return trial


def _measure(family: _Family, kind: str, resolver: Unbound) -> list[float]:
    """Microseconds per lookup for each side."""
    batch = questions(family.names[kind])
    resolver.control("flush_zone", f"{kind}.{family.origin}")
    resolver.control("flush_stats")
    clocks = [CpuClock(daemon.process.pid) for daemon in (family.servers[0], resolver)]
    before = [clock.microseconds() for clock in clocks]
    ask_all(resolver.endpoint, batch, Expected(ad=bool(family.key)))
    spent = [clock.microseconds() - start for clock, start in zip(clocks, before, strict=True)]
    # AD shows that signatures were checked. For MACs only the counters do.
    counter = "num.sk.authenticated" if kind == "answer" else "num.sk.tickets"
    if family.ticket and resolver.stats().get(counter, 0) < len(batch):
        raise LabError(f"{counter} is below the {len(batch)} lookups")
    return [total / len(batch) for total in spent]


def _reply_size(family: _Family, name: str) -> int:
    server = Client(family.servers[0].endpoint, rd=False)
    if family.ticket:
        return server.send(sk.query(family.ticket, name).to_wire()).size
    return server.ask(name).size

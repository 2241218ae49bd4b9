"""The unsigned zones of a replay, with the parents and children that the user did not give."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import dns.exception
import dns.name
import dns.tokenizer

from pq5lab.errors import LabError
from pq5lab.replay import names, schemes

Role = Literal["zone", "parent", "root", "unsigned"]
Note = Callable[[str], None]

SOA = "3600 IN SOA ns.invalid. hostmaster.invalid. 1 3600 600 86400 3600"
NS = "86400 IN NS ns.invalid."

_MADE_BY_SIGNING = {"RRSIG", "NSEC", "NSEC3", "NSEC3PARAM", "NSEC5", "NSEC5KEY"}
_KEYS = {"DNSKEY", "CDS", "CDNSKEY"}


@dataclass
class Zone:
    """`role` says which scheme signs it."""

    origin: bytes
    role: Role = "zone"
    records: list[str] = field(default_factory=list)  # whole lines, without the DS records
    delegations: dict[bytes, list[str]] = field(default_factory=dict)  # and the DS records of each


Zones = dict[bytes, Zone]


def empty(origin: bytes, role: Role) -> Zone:
    return Zone(origin, role, [f"{names.text(origin)} {data}" for data in (SOA, NS)])


def read(path: Path, origin: str | None) -> Zone:
    """The signer reads the file, so that it means here what it means there."""
    try:
        zone = Zone(names.parse(origin) if origin else _origin(path))
    except dns.exception.DNSException as error:
        raise LabError(f"{path}: cannot tell the zone's name: {error}") from None
    with tempfile.TemporaryDirectory(prefix="pq5-") as folder:
        key = schemes.keygen(Path(folder), names.text(zone.origin), "-a", "ed25519", "-k")
        signed = Path(folder, "signed")
        schemes.run_tool("pq5-signzone", "-q", "-f", signed, "--", path, key)
        with signed.open(encoding="ascii") as lines:
            for line in lines:
                if not line.startswith((";", "$", "\n")):
                    _take(zone, line.rstrip("\n"))
    return zone


def _take(zone: Zone, line: str) -> None:
    owner, _, _, rdtype, *_ = line.split(None, 4)
    if rdtype in ("NS", "DS") and (child := names.parse(owner)) != zone.origin:
        zone.delegations.setdefault(child, []).extend([line] * (rdtype == "DS"))
    if rdtype != "DS" and rdtype not in _MADE_BY_SIGNING and rdtype not in _KEYS:
        zone.records.append(line)


def _origin(path: Path) -> bytes:
    """The owner of the first SOA, or the first $ORIGIN where the SOA is in another file."""
    origin = None
    for words in _entries(path):
        if words[0].upper() == "$ORIGIN" and len(words) > 1:
            origin = dns.name.from_text(words[1], origin or dns.name.root)
        elif "SOA" in map(str.upper, words[1:4]):
            owner = dns.name.from_text(words[0] or "@", origin)
            origin = owner if owner.is_absolute() else None
            break
    if origin is None:
        raise LabError(f"{path}: no $ORIGIN or SOA record gives the zone's name; use --origin")
    return origin.to_digestable()


def _entries(path: Path) -> Iterator[list[str]]:
    """The words of each. The first is empty if the owner is left out."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        tokens = dns.tokenizer.Tokenizer(file)
        while not (token := tokens.get(want_leading=True)).is_eof():
            words = []
            while not token.is_eol_or_eof():
                words.append(token.value.strip())
                token = tokens.get()
            if words:
                yield words


def add_children(zones: Zones, questions: Iterable[bytes], note: Note) -> None:
    """Serves an empty zone for each delegation that a question leads into."""
    cuts = {child: ds for zone in zones.values() for child, ds in zone.delegations.items()}
    known, outside = {*zones, *cuts}, 0
    # A zone that was given may lie below one that was not.
    reached = {
        names.closest(names.parent(one), known) for one in zones
    } & cuts.keys() - zones.keys()
    for question in questions:
        cut = names.closest(question[:-2], known)
        if cut in cuts and cut not in zones:
            reached.add(cut)
        outside += cut not in known
    zones.update({cut: empty(cut, "zone" if cuts[cut] else "unsigned") for cut in sorted(reached)})
    if reached:
        note(f"{some(reached, 'delegated zone(s)')} were asked about but not given, and are empty")
    if outside:
        note(f"{outside:,} question(s) are outside the zones; the made-up parent or root answers")


def add_ancestors(zones: Zones) -> None:
    """Gives each of the topmost zones a parent, and all of them a root."""
    tops = [one for one in zones if names.closest(names.parent(one), zones) == names.ROOT]
    for parent in map(names.parent, tops):
        if parent not in (b"", names.ROOT):
            zones.setdefault(parent, empty(parent, "parent"))
    zones.setdefault(names.ROOT, empty(names.ROOT, "root"))


def some(found: set[bytes], noun: str) -> str:
    """Their number and an example."""
    return f"{len(found):,} {noun}, such as {names.text(min(found))},"

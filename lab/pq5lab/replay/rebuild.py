"""Makes zones that give the answers of a capture."""

from collections.abc import Iterator

from dns.rdatatype import RdataType

from pq5lab.replay import names
from pq5lab.replay.capture import Capture
from pq5lab.replay.zones import NS, SOA, Note, Role, Zone, Zones, some

_PLACEHOLDER = "3600 IN TYPE65400 \\# 1 00"  # of a private type, which nobody asks for
_GUESSED_DEPTH = 2


def rebuild(capture: Capture, note: Note) -> Zones:
    for what, count in capture.skipped.items():
        if count:
            note(f"skipped {count:,} {what}")
    if capture.changed:
        note(f"{some(capture.changed, 'name(s)')} changed their data; the first version is served")
    # A name of its own would hide the wildcard, also where only some replies had signatures.
    for owner, rdtype in [key for key in capture.rrsets if key[0] in capture.wildcards]:
        data = capture.rrsets.pop((owner, rdtype))
        capture.rrsets.setdefault((capture.wildcards[owner], rdtype), data)
    capture.without_data -= capture.wildcards.keys()
    _drop_conflicts(capture, note)
    owners = {owner for owner, _ in capture.rrsets}
    bare = capture.without_data - owners - capture.cuts
    cuts = capture.cuts | _guess_cuts(capture, owners | bare, note)
    zones = {cut: Zone(cut, role) for cut, role in _roles(cuts)}

    for (owner, _), text in capture.rrsets.items():
        ttl, *lines = text.split("\n")
        start = f"{names.text(owner)} {ttl}"
        zones[names.closest(owner, cuts)].records += [f"{start} {line}" for line in lines]
    for owner in bare:
        zones[names.closest(owner, cuts)].records.append(f"{names.text(owner)} {_PLACEHOLDER}")
    made_up = set()
    for cut, zone in zones.items():
        for rdtype, data in ((RdataType.SOA, SOA), (RdataType.NS, NS)):
            if (cut, rdtype) not in capture.rrsets:
                zone.records.append(f"{names.text(cut)} {data}")
                made_up.add(cut)

    if bare:
        note(f"{some(bare, 'name(s)')} were seen only without data, and got a placeholder")
    if made_up := made_up - {names.ROOT}:
        note(f"{some(made_up, 'zone(s)')} got a made-up SOA or NS record")
    if unanswered := sum(question not in capture.answered for question in capture.questions):
        note(f"{unanswered:,} question(s) had no answer in the capture; most will get a denial")
    note(f"rebuilt {len(zones):,} zone(s) with {len(capture.rrsets):,} RRset(s), all to be signed")
    return zones


def _drop_conflicts(capture: Capture, note: Note) -> None:
    """What no zone may hold: an alias beside other data, and anything below a DNAME."""
    dnames = {owner for owner, rdtype in capture.rrsets if rdtype == RdataType.DNAME}

    def is_hidden(name: bytes) -> bool:
        return any(one in dnames for one in names.lineage(names.parent(name)))

    capture.cuts = {cut for cut in capture.cuts if not is_hidden(cut)}
    capture.without_data = {name for name in capture.without_data if not is_hidden(name)}
    taken = capture.cuts | {owner for owner, rdtype in capture.rrsets if rdtype != RdataType.CNAME}
    conflicts = set()
    for owner, rdtype in list(capture.rrsets):
        is_alias = rdtype == RdataType.CNAME
        if is_hidden(owner) or (is_alias and (owner in taken or owner == names.ROOT)):
            del capture.rrsets[owner, rdtype]
            if not (is_alias and is_hidden(owner)):  # the DNAME makes that one again
                conflicts.add(owner)
    if conflicts:
        note(f"{some(conflicts, 'name(s)')} lost a CNAME beside other data, or data below a DNAME")


def _guess_cuts(capture: Capture, owners: set[bytes], note: Note) -> set[bytes]:
    """The root holds no hosts, and a top-level zone few."""
    guessed = set()
    for owner in owners:
        known, depth = names.depth(names.closest(owner, capture.cuts)), names.depth(owner)
        if known < _GUESSED_DEPTH <= depth - known:
            cut = list(names.lineage(owner))[-1 - _GUESSED_DEPTH]
            can_be_apex = (cut, RdataType.CNAME) not in capture.rrsets and cut[:2] != b"\1*"
            guessed.add(cut if can_be_apex else names.parent(cut))
    if guessed := guessed - capture.cuts:
        note(f"{some(guessed, 'zone(s)')} were guessed from the last labels of their names")
    return guessed | {names.ROOT}


def _roles(cuts: set[bytes]) -> Iterator[tuple[bytes, Role]]:
    parents = {names.closest(names.parent(cut), cuts) for cut in cuts}
    for cut in sorted(cuts):
        if cut == names.ROOT:
            yield cut, "root" if len(cuts) > 1 else "zone"
        else:
            yield cut, "parent" if cut in parents and names.depth(cut) == 1 else "zone"

"""Makes the pieces of lies, from every genuine record and the stolen keys.

The NSEC5 key is always among them: the forger has the proof for any name.
"""

import dns.name
import dns.rrset
from dns.rdatatype import NSEC, RRSIG
from world import CLASSICAL, key_of

from pq5lab import records
from pq5lab.signer import Nsec, Nsec3, Zone

OWN_KEY = key_of("attacker", CLASSICAL)
LABELS = (b"!", b"*", b"a", b"x", b"zzz")
BITMAPS = ("TXT", "TXT", "NS", "NS", "NS SOA", "DNAME")
FALSE_DATA = {"A": "203.0.113.66", "TXT": "forged", "MX": "0 .", "DS": f"1 13 2 {'00' * 32}"}


def pieces_of(rrsets):
    """Each RRset with the RRSIGs that follow it."""
    pieces = []
    for rrset in rrsets:
        if rrset.rdtype == RRSIG and pieces:
            pieces[-1].append(rrset)
        else:
            pieces.append([rrset])
    return pieces


def relabelled(piece, owner):
    return [records.renamed(rrset, owner) for rrset in piece]


def is_expansion(piece):
    owner = piece[0].name
    return piece[1][-1].labels < len(owner) - 1 - owner.is_wild()


def ancestors(name, shortest=2):
    return [records.ancestor(name, length) for length in range(shortest, len(name) + 1)]


def with_rrsigs(rrset, rrsigs):
    return [rrset, dns.rrset.from_rdata(rrset.name, rrset.ttl, *rrsigs)] if rrsigs else [rrset]


class Forger:
    def __init__(self, world, rng):
        self.world, self.rng = world, rng

    def chance(self, probability):
        return self.rng.random() < probability

    def zones_over(self, name):
        """The signed ones, with the name's own several times over."""
        zones = [self.world.zones.get(ancestor) for ancestor in ancestors(name)]
        zones += [self.world.zone_for(name)] * 2
        return [zone for zone in zones if zone and zone.keys] or [self.world.focus]

    def near(self, name):
        """The name, an ancestor, or a new name just below one of them."""
        base = self.rng.choice(ancestors(name))
        for _ in range(self.rng.choice([0, 1, 1, 2])):
            base = records.child(self.rng.choice(LABELS), base)
        return base

    def false_data(self, name, rdtype):
        kind = rdtype.name if rdtype.name in FALSE_DATA else "A"
        return records.parse(f"@ {kind} {FALSE_DATA[kind]}", name)[0]

    def stolen_signatures(self, rrset):
        stolen = self.world.stolen.items()
        return with_rrsigs(rrset, [key.sign(rrset, zone) for zone, keys in stolen for key in keys])

    def with_decoy(self, piece, victim):
        """One more RRSIG, which does not verify, and names another signer or label count."""
        if len(piece) < 2:
            return piece
        rrsigs = list(piece[1])
        change = {"signer": self.rng.choice(self.zones_over(victim)).origin}
        if self.chance(0.2):
            change = {"labels": max(0, rrsigs[0].labels + self.rng.choice([-1, 1]))}
        decoy = rrsigs[0].replace(key_tag=rrsigs[0].key_tag ^ self.chance(0.7), **change)
        return with_rrsigs(piece[0], [decoy, *rrsigs] if self.chance(0.75) else [*rrsigs, decoy])

    def dressed(self, rrset, victim):
        """With no signature, a stolen key's, or one that belongs to other data."""
        if self.world.stolen and self.chance(0.7):
            piece = self.stolen_signatures(rrset)
        elif self.chance(0.7):
            return [rrset]
        else:
            genuine = self.rng.choice(self.zones_over(rrset.name)).get("@", "SOA")[1]
            labels = len(rrset.name) - 1
            piece = with_rrsigs(
                rrset, [sig.replace(type_covered=rrset.rdtype, labels=labels) for sig in genuine]
            )
        return self.with_decoy(piece, victim) if self.chance(0.5) else piece

    def wildcards_over(self, name):
        found = [
            (zone, records.child(b"*", above))
            for zone in self.zones_over(name)
            for above in ancestors(name)[:-1]
        ]
        return [(zone, wildcard) for zone, wildcard in found if zone.types(wildcard)]

    def expansion(self, name):
        """Data of any wildcard above the name, whether or not it applies."""
        if not (wildcards := self.wildcards_over(name)):
            return None
        zone, wildcard = self.rng.choice(wildcards)
        return relabelled(zone.get(wildcard, min(zone.types(wildcard))), name)

    def evidence(self, name):
        """Pieces that might pass for a denial of the name, or for an unsigned cut at it."""
        makers = [self._replayed] * 2
        if any(isinstance(zone.denial, Nsec) for zone, _ in self.wildcards_over(name)):
            makers += [self._expanded_nsec] * (4 if self.world.stolen else 2)
        if self.world.stolen:
            makers += [self._of_another_zone] * 3 + [self._invented] * 5
        pieces = self.rng.choice(makers)(name)
        if self.chance(0.15):
            pieces += self.rng.choice(makers)(name)
        if self.chance(0.4 if self.world.stolen else 0.1):
            pieces = [self.with_decoy(piece, name) for piece in pieces]
        self.rng.shuffle(pieces)
        return pieces

    def _replayed(self, name):
        zone = self.rng.choice(self.zones_over(name))
        names = [name, *(self.near(name) for _ in range(self.rng.randrange(4)))]
        names += self.rng.sample(sorted(zone.names), 2) if self.chance(0.5) else []
        return pieces_of(zone.chain().evidence(*(n for n in names if n.is_subdomain(zone.origin))))

    def _expanded_nsec(self, name):
        options = [pair for pair in self.wildcards_over(name) if isinstance(pair[0].denial, Nsec)]
        zone, wildcard = self.rng.choice(options)
        owner = self.rng.choice([name, *[records.child(b"!", wildcard.parent())] * 2])
        return [relabelled(zone.chain().evidence(wildcard), owner)]

    def _of_another_zone(self, name):
        """A consistent chain, of a zone where the name is absent, empty or a cut."""
        ((origin, keys),) = self.world.stolen.items()
        denial = self.rng.choice([self.world.zones[origin].denial, Nsec(), Nsec3(self.chance(0.5))])
        line = self.rng.choice(["", "{} TXT other", "{} NS ns", "{} NS ns", "x.{} TXT other"])
        if not name.is_subdomain(origin) or name == origin:
            name, line = origin, ""
        chain = Zone(origin, line.format(name), keys, denial).chain()
        proofs = [p for n in ancestors(name, len(origin)) for p in chain.proofs(n)]
        return pieces_of(chain.records() + proofs)

    def _invented(self, name):
        """NSECs that need not form a chain."""
        ((origin, _),) = self.world.stolen.items()
        owners = {}
        for _ in range(self.rng.randint(1, 7)):
            owner = self.near(name if self.chance(0.4) else origin)
            if self.chance(0.4):
                owner = records.child(b"*", owner)
            if owner.is_subdomain(origin):
                owners[owner] = self.rng.choice(
                    [records.child(b"x", name), records.child(b"zzz", origin), self.near(name)]
                )
        return [
            self.stolen_signatures(
                dns.rrset.from_text(owner, 300, "IN", NSEC, f"{to} {self.rng.choice(BITMAPS)}")
            )
            for owner, to in owners.items()
            if to.is_subdomain(origin)
        ]

"""A random hierarchy, its trust anchors, the resolver's options, and the keys that were stolen."""

import functools

import dns.name
import dns.rdatatype

from pq5lab import records
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, PQ5_OPTIONS, Unbound
from pq5lab.server.hierarchy import Hierarchy
from pq5lab.signer import Key, Nsec, Nsec3, Nsec5, Zone

CLASSICAL, POST_QUANTUM = "ecdsap256sha256", "mldsa44"
SIGNED = ([CLASSICAL], [POST_QUANTUM], [CLASSICAL, POST_QUANTUM])

# Each line is in a zone with this chance.
CONTENT = {
    "www A 192.0.2.1": 1,
    "www TXT text": 0.5,
    "b TXT text": 0.5,
    "mail MX 0 www": 0.5,
    "leaf.empty A 192.0.2.2": 0.6,
    "*.wild A 192.0.2.3": 0.9,
    "real.wild A 192.0.2.4": 0.6,
    "*.deep.wild TXT text": 0.3,
    "sub.*.went A 192.0.2.5": 0.3,
    "*.v CNAME www": 0.4,
    "real.v CNAME b": 0.3,
    "* A 192.0.2.6": 0.15,
    "moved DNAME wild": 0.4,
    "real.same CNAME real.wild": 0.3,
}
ASKED = "@ www www www b nx empty x.wild x.wild real.wild x.deep.wild q.went x.v real.v real.moved"
ASKED += " real.same x.wild b.wild b.wild"

# Defaults first, and more often.
SETTINGS = {
    "harden-pq-downgrade": ["yes", "yes", "no"],
    "harden-algo-downgrade": ["no"] * 5 + ["yes"],
    "qname-minimisation": ["yes", "no"],
    "aggressive-nsec": ["yes", "yes", "no"],
    "val-max-restart": ["5", "1", "1", "0", "0", "0"],
    "val-clean-additional": ["yes", "no"],
    "minimal-responses": ["yes", "no"],
    "serve-expired": ["no"] * 4 + ["yes"],
}
FEWER_EXCHANGES = "outbound-msg-retry: 2\nedns-buffer-size: 32000\nmax-udp-size: 32000\n"


# Worlds share keys, which remember their signatures and proofs.
@functools.cache
def key_of(owner, scheme):
    return Key(scheme)


@functools.cache
def nsec5_of(origin, opt_out):
    return Nsec5(opt_out=opt_out)


class World:
    """`focus` is the zone under attack. It is secure, and has a parent and perhaps a child."""

    def __init__(self, lab, rng):
        self.settings = {name: rng.choice(values) for name, values in SETTINGS.items()}
        self.route = rng.choice(["forwarder", "forwarder", "one server", "referrals"])
        root = Zone(".", keys=[key_of(".", CLASSICAL)], denial=Nsec3())
        self.tree = Hierarchy(lab, root, flat=self.route != "referrals")
        self.zones = self.tree.zones
        self.anchors = {dns.name.root} if rng.random() < 0.85 else set()
        theft = rng.choice(["none", "none", "parent", "parent", "parent", "child", "classical"])

        parent = self._add(rng, "example.", signed=theft == "parent" or rng.random() < 0.8)
        origin = parent.name(rng.choice(["corp", "corp", "corp.mid"]))
        self.focus = self._add(rng, origin, signed=True, dual=theft == "classical")
        if theft == "parent" and not self.is_secure(parent):
            self.anchors.add(parent.origin)
        if not self.is_secure(self.focus) or (theft == "parent" and rng.random() < 0.95):
            self.anchors.add(origin)
        child = self._add(rng, self.focus.name("lab"), theft == "child" or rng.random() < 0.5)
        self._add(rng, "other.example.", signed=rng.random() < 0.4)

        self.stolen = {
            "none": {},
            "parent": {parent.origin: parent.keys},
            "child": {child.origin: child.keys},
            "classical": {origin: self.focus.keys[:1]},
        }[theft]
        self.names = [self.focus.name(name) for name in ASKED.split()]
        self.names += [child.origin, child.name("www"), parent.name("www")]
        self.aliases = dict(self._alias(rng, serial) for serial in range(10))

    def _add(self, rng, origin, signed, dual=False):
        origin = records.to_name(origin)
        schemes = (SIGNED[2] if dual else rng.choice(SIGNED)) if signed else []
        opt_out = rng.random() < 0.25
        denial = rng.choice([Nsec(), Nsec(), Nsec3(opt_out), nsec5_of(origin, opt_out)])
        text = "\n".join(line for line, chance in CONTENT.items() if rng.random() < chance)
        zone = Zone(origin, text, [key_of(origin, scheme) for scheme in schemes], denial)
        if signed and rng.random() < 0.25:
            self.anchors.add(origin)
        return self.tree.add(zone, ds=None if rng.random() < 0.7 else [])

    def _alias(self, rng, serial):
        homes = [zone for zone in self.zones.values() if zone.origin != dns.name.root]
        zone, target = rng.choice([self.focus, self.focus, *homes]), rng.choice(self.names)
        if rng.random() < 0.8:
            zone.add(f"to{serial} CNAME {target}")
            return zone.name(f"to{serial}"), target
        zone.add(f"to{serial} DNAME {target.parent()}")
        return records.child(target.labels[0], zone.name(f"to{serial}")), target

    def zone_for(self, name, rdtype=None):
        at_parent = rdtype == dns.rdatatype.DS and name != dns.name.root
        return self.tree.zone_of(name.parent() if at_parent else name)

    def above(self, zone):
        return None if zone.origin == dns.name.root else self.tree.parent(zone.origin)

    def is_secure(self, zone):
        parent = self.above(zone)
        return zone.origin in self.anchors or bool(
            parent and parent.find(zone.origin, "DS") and self.is_secure(parent)
        )

    def start_resolver(self):
        told = self.tree.world()
        told.anchors = [
            line
            for origin in sorted(self.anchors)
            for line in self.zones[origin].ds()[0].to_text().splitlines()
        ]
        options = PATIENT_OPTIONS + PQ5_OPTIONS + FEWER_EXCHANGES
        options += "".join(f"{name}: {value}\n" for name, value in self.settings.items())
        if self.route == "forwarder" and self.tree.lab.isolated:
            options += f'forward-zone:\nname: "."\nforward-addr: {told.root}\n'
        for zone in self.zones.values():
            self.tree.server(zone).max_udp_size = 32000
        return Unbound(self.tree.lab, told, options)

    def __str__(self):
        lines = [", ".join([self.route, *(f"{k}: {v}" for k, v in self.settings.items())])]
        for origin, zone in self.zones.items():
            parent = self.above(zone)
            facts = [key.scheme.name for key in zone.keys] or ["unsigned"]
            facts += [type(zone.denial).__name__] * bool(zone.keys)
            facts += ["opt-out"] * zone.denial.opt_out + ["anchor"] * (origin in self.anchors)
            facts += ["DS"] * bool(parent and parent.find(origin, "DS"))
            facts += [f"stolen {key.scheme.name}" for key in self.stolen.get(origin, [])]
            lines.append(f"  {origin} {', '.join(facts)}")
        return "\n".join(lines)

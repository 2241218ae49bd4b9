"""A resolver with NSEC5 on for each class, and a fresh NSEC5 zone for each test."""

from pq5lab import records
from pq5lab.programs.resolvers.unbound import PQ5_OPTIONS
from pq5lab.server.hierarchy import Hierarchy
from pq5lab.signer import Key, Nsec3, Nsec5, Zone
from support import LabTestCase, fresh_origin

VRFS = ("p256", "ed25519", "rsa")
P256_ALIAS = 181
BOGUS, RRSIGS_MISSING, NSEC_MISSING = 6, 10, 12

DATA = """
www A 192.0.2.1
leaf.empty A 192.0.2.2
*.wild A 192.0.2.3
real.wild A 192.0.2.4
*.alias CNAME www
dangling CNAME nothing
"""

# Name, type and rcode.
SHAPES = [
    ("nx", "A", "NXDOMAIN"),
    ("a.b.nx.empty", "A", "NXDOMAIN"),
    ("www", "MX", "NOERROR"),
    ("empty", "A", "NOERROR"),
    ("x.wild", "A", "NOERROR"),
    ("y.x.wild", "MX", "NOERROR"),
    ("x.alias", "A", "NOERROR"),
    ("y.alias", "MX", "NOERROR"),
    ("dangling", "A", "NXDOMAIN"),
]

_used_tags = set()


def next_key(zone, vrf="p256"):
    """An NSEC5 key whose tag the zone has not had. Keys that share a tag make denials bogus."""
    _used_tags.add(zone.denial.tag)
    while (key := Nsec5(vrf)).tag in _used_tags:
        pass
    _used_tags.add(key.tag)
    return key


def proofs_of(reply):
    return {
        (str(rrset.name), record.data)
        for rrset in reply.authority("NSEC5PROOF")
        for record in rrset
    }


def append_authority(exchange, rrsets):
    exchange.response.authority = [*exchange.response.authority, *rrsets]


def junk_proof(zone, name, *serials):
    """For each serial number a proof with the zone's key tag and length, which does not verify."""
    genuine = zone.denial.tag.to_bytes(2) + zone.denial.prove(zone.origin)
    tail = int.from_bytes(genuine[-2:])
    data = [genuine[:-2] + (tail ^ (serial + 1)).to_bytes(2) for serial in serials or [0]]
    return records.generic(zone.name(name), zone.ttl, "NSEC5PROOF", *data)


def count(resolver, prefix):
    return sum(value for name, value in resolver.stats().items() if name.startswith(prefix))


class Nsec5TestCase(LabTestCase):
    options = ""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # Cached NSEC records would deny the zones of later tests.
        cls.tree = Hierarchy(cls.lab, Zone(".", denial=Nsec3()))
        cls.resolver = cls.start_unbound(PQ5_OPTIONS + cls.options)

    def another_resolver(self, options=""):
        resolver = self.start_unbound(PQ5_OPTIONS + options)
        self.addCleanup(resolver.stop)
        return resolver

    def forwarder_to(self, upstream, options=""):
        forward = f'\nforward-zone:\nname: "."\nforward-addr: {upstream.endpoint}\n'
        return self.another_resolver(options + forward)

    def zone(self, text=DATA, origin=None, denial=None, ttl=records.TTL, **delegation):
        key = Key("ecdsap256sha256", P256_ALIAS)
        zone = Zone(origin or fresh_origin(), text, [key], denial or Nsec5(), ttl)
        return self.tree.add(zone, **delegation)

    def unsigned_child(self, parent, label="unsigned"):
        return self.tree.add(Zone(parent.name(label), "* A 192.0.2.9", []))

    def ask(self, zone, name, rdtype="A", resolver=None, **settings):
        return (resolver or self.resolver).ask(zone.name(name), rdtype, **settings)

    def served(self, zone, name=None, rdtype=None):
        """The queries that the zone's server answered from it."""
        log = self.tree.server(zone).log
        return [x for x in log if x.zone is zone and x.asks(name, rdtype)]

    def assertEveryShapeSecure(self, zone, resolver=None):
        for name, rdtype, rcode in SHAPES:
            with self.subTest(name=name, type=rdtype):
                self.assertSecure(self.ask(zone, name, rdtype, resolver), rcode)

    def verifications(self, resolver=None):
        """Gives a function that tells how many proofs have been verified since."""
        resolver = resolver or self.resolver
        before = count(resolver, "num.vrf.verify.")
        return lambda: count(resolver, "num.vrf.verify.") - before

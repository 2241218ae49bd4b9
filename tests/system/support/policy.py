"""What the tests of the algorithm policy share."""

import dns.rrset

from pq5lab.programs import locations, process
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS
from pq5lab.server import tamper
from pq5lab.server.hierarchy import World
from pq5lab.signer import Key, Zone
from support import LabTestCase, fresh_origin

DOWNGRADE = "post-quantum downgrade refused"
PRESET = "val-algorithm-preset: pq5\n"
HARDEN_OFF = "harden-pq-downgrade: no\n"
CHECK_ADDITIONAL = "minimal-responses: no\nval-clean-additional: yes\n"
RECORDS = """
    www A 192.0.2.1
    stripped A 192.0.2.2
    *.wild A 192.0.2.3
    alias CNAME stripped
"""
CLASSICAL, MLDSA, FALCON = Key(), Key("mldsa44"), Key("falcon512")
DUAL = [CLASSICAL, MLDSA]


def ds_set(origin, *keys_and_digests):
    return [dns.rrset.from_rdata(origin, 300, *(k.ds(origin, d) for k, d in keys_and_digests))]


def strip(zone, name=None, rdtype=None, algorithm=18):
    """Take one algorithm's signatures out of the responses to a question."""
    zone.hook = lambda x: x.asks(name, rdtype) and tamper.strip_signatures(x, algorithm)
    return zone


class PolicyTestCase(LabTestCase):
    """Each test makes its own zones, and then its own resolvers."""

    def zone(self, keys, denial=None, ds=None, under="", text=RECORDS):
        """`ds` lists pairs of a key and a digest type."""
        zone = Zone(fresh_origin(under), text, keys, denial)
        return self.tree.add(zone, ds=ds and ds_set(zone.origin, *ds))

    def resolver(self, options="", anchors=None, stock=False):
        """It does not retry what is bogus, so counts are exact. `anchors` replace the root's."""
        world = self.tree.world()
        if anchors is not None:
            world = World(world.root, anchors, world.stubs)
        unbound = self.start_unbound(f"val-max-restart: 0\n{options}\n", stock, world)
        self.addCleanup(unbound.stop)
        return unbound

    def loaded(self, dump, options="", stock=False):
        """A new resolver that has loaded the cache dump."""
        unbound = self.resolver(options, stock=stock)
        self.assertEqual(unbound.control("load_cache", stdin=dump), "ok\n")
        return unbound

    def reconfigure(self, unbound, options):
        unbound.configure(f"{PATIENT_OPTIONS}val-max-restart: 0\n{options}\n")

    def file(self, text):
        path = self.lab.folder("file") / "file"
        path.write_bytes(text.encode())
        return path

    def config(self, options):
        return self.file(f'server:\nchroot: ""\nusername: ""\ndirectory: ""\n{options}\n')

    def checkconf(self, options, *arguments):
        command = [locations.staged("unbound-checkconf"), *arguments, self.config(options)]
        return process.run(command, check=False)

    def assertUnsupported(self, reply, text="", rcode="NOERROR"):
        self.assertInsecure(reply, rcode)
        self.assertEqual([code for code, _ in reply.extended_errors], [1], reply)
        self.assertIn(text, reply.reason)

    def assertUnsigned(self, reply, rcode="NOERROR"):
        self.assertInsecure(reply, rcode)
        self.assertEqual(reply.extended_errors, [], reply)

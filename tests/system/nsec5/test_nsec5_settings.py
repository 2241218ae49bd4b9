"""NSEC5 at the root, around trust anchors, behind other modules, and for unusual questions."""

from pq5lab.programs.resolvers.unbound import PQ5_OPTIONS
from pq5lab.server.hierarchy import Hierarchy
from pq5lab.signer import Nsec5, Zone
from support import anchor_for
from support.nsec5 import DATA, Nsec5TestCase


class Anchors(Nsec5TestCase):
    def test_the_root_may_use_nsec5(self):
        tree = Hierarchy(self.lab, Zone(".", DATA, denial=Nsec5()))
        unsigned = tree.add(Zone("unsigned.", DATA, []))
        resolver = self.start_unbound(PQ5_OPTIONS, world=tree.world())
        self.addCleanup(resolver.stop)
        self.assertInsecure(self.ask(unsigned, "www", resolver=resolver))
        self.assertEveryShapeSecure(tree.root, resolver)
        self.assertSecure(resolver.ask(".", "DS"))

    def test_a_parent_cannot_deny_data_below_its_childs_anchor(self):
        for opt_out in (False, True):
            parent = self.zone(denial=Nsec5(opt_out=opt_out))
            child = self.zone(origin=parent.name("child"), server=self.tree.server(parent), ds=[])
            resolver = self.another_resolver(anchor_for(child) + "qname-minimisation: no")

            def deny(x, parent=parent):
                if x.asks("www"):
                    rcode = "NXDOMAIN" if x.asks(rdtype="A") else "NOERROR"
                    x.deny(rcode, parent.chain().evidence("@", "child", "www.child"))
                    x.remove("SOA")

            child.hook = deny
            for rdtype in ("A", "TXT"):
                self.assertBogus(self.ask(child, "www", rdtype, resolver))
            self.assertSecure(self.ask(child, "nx", resolver=resolver), "NXDOMAIN")


class Questions(Nsec5TestCase):
    def test_rrsig_any_and_ds_are_denied_only_where_they_are_absent(self):
        zone = self.zone()
        for rdtype in ("RRSIG", "ANY", "DS", "NSEC5", "NSEC5PROOF"):
            self.assertSecure(self.ask(zone, "empty", rdtype))
            self.assertSecure(self.ask(zone, "nx", rdtype), "NXDOMAIN")
        for name in ("www", "x.wild", "x.alias"):
            self.assertSecure(self.ask(zone, name, "DS"))

        zone.hook = lambda x: (
            x.asks("leaf.empty") and x.deny("NOERROR", zone.chain().evidence("leaf.empty"))
        )
        for rdtype in ("RRSIG", "ANY"):
            self.assertBogus(self.ask(zone, "leaf.empty", rdtype), "lists the type")

    def test_a_forgery_fetched_with_cd_stays_bogus(self):
        zone = self.zone()
        zone.hook = lambda x: (
            x.asks("www") and x.deny("NXDOMAIN", zone.chain().evidence("@", "www"))
        )
        unchecked = self.ask(zone, "www", cd=True)
        self.assertEqual((unchecked.rcode, unchecked.ad), ("NXDOMAIN", False))
        self.assertBogus(self.ask(zone, "www"), "next closer name exists")

    def test_the_subnet_module_passes_every_shape(self):
        resolver = self.another_resolver(
            'module-config: "subnetcache validator iterator"\nsend-client-subnet: 127.0.0.0/8'
        )
        zone = self.zone()
        self.unsigned_child(zone)
        for _ in ("fresh", "cached"):
            self.assertEveryShapeSecure(zone, resolver)
            self.assertInsecure(self.ask(zone, "a.unsigned", resolver=resolver))
        self.assertEqual(len(self.served(zone, "@", "NSEC5KEY")), 1)

    def test_records_with_a_ttl_of_zero_validate(self):
        zone = self.zone(ttl=0)
        self.unsigned_child(zone)
        self.assertEveryShapeSecure(zone)
        self.assertInsecure(self.ask(zone, "a.unsigned"))

    def test_an_unsigned_child_far_below_the_apex(self):
        """Each label on the way down costs a proof, as under ip6.arpa."""
        zone = self.zone()
        child = self.unsigned_child(zone, "0." * 23 + "1")
        self.assertInsecure(self.ask(child, "a"))

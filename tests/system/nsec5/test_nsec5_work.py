"""How many verifications a denial costs, and how few a hostile zone can cause."""

from pq5lab import records
from pq5lab.signer import Nsec5
from support.nsec5 import SHAPES, VRFS, Nsec5TestCase, count, junk_proof

MAX_FAILED_PROOFS = 8


class Honest(Nsec5TestCase):
    def test_a_cache_hit_verifies_nothing(self):
        zone, resolver = self.zone(), self.another_resolver("qname-minimisation: no")
        self.assertEveryShapeSecure(zone, resolver)
        before, asked = resolver.stats(), len(self.served(zone))
        self.assertEveryShapeSecure(zone, resolver)
        after = resolver.stats()
        self.assertEqual(after["total.num.cachehits"] - before["total.num.cachehits"], len(SHAPES))
        for name in ("num.vrf.verify.p256", "num.nsec5.proof_cachehits", "num.valops"):
            self.assertEqual(after[name], before[name])
        self.assertEqual(len(self.served(zone)), asked)

    def test_a_warm_nxdomain_verifies_one_proof(self):
        for vrf in VRFS:
            zone, verified = self.zone(denial=Nsec5(vrf)), self.verifications()
            for number in range(5):
                self.assertSecure(self.ask(zone, f"nx{number}"), "NXDOMAIN")
                self.assertEqual(verified(), 2 + number)

    def test_1000_names_below_one_nxdomain_cost_two_proofs(self):
        zone, verified = self.zone(), self.verifications()
        for number in range(1000):
            self.assertSecure(self.ask(zone, f"n{number}.nx"), "NXDOMAIN")
        self.assertEqual(verified(), 2)

    def test_the_caches_show_in_the_memory_statistics(self):
        before = self.resolver.stats()["mem.cache.nsec5_proofs"]
        self.assertSecure(self.ask(self.zone(), "nx"), "NXDOMAIN")
        after = self.resolver.stats()
        self.assertEqual(after["mem.cache.nsec5_proofs"] - before, 2 * 64)
        self.assertGreater(after["mem.cache.nsec5_holddown"], 0)


class Hostile(Nsec5TestCase):
    options = "qname-minimisation: no\n"

    def test_hundreds_of_bad_proofs_that_change_on_every_retry(self):
        zone, verified = self.zone(""), self.verifications()
        name = zone.name("a." * 30 + "nx")

        def flood(x):
            first = 20 * len(self.served(zone))
            ancestors = [records.ancestor(name, length) for length in range(2, len(name) + 1)]
            junk = [junk_proof(zone, owner, *range(first, first + 15)) for owner in ancestors]
            x.deny("NXDOMAIN", zone.chain().records() + junk)

        zone.hook = lambda x: x.asks(name) and flood(x)
        self.assertBogus(self.ask(zone, name), "too many NSEC5PROOF verifications")
        self.assertEqual(verified(), MAX_FAILED_PROOFS)

    def test_good_proofs_for_every_ancestor(self):
        zone, verified = self.zone("", denial=Nsec5(malleable=True)), self.verifications()
        name = zone.name("a." * 30 + "nx")
        ancestors = [records.ancestor(name, length) for length in range(3, len(name) + 1)]

        def flood(x):
            proofs = [proof for owner in ancestors for proof in zone.chain().proofs(owner)]
            x.deny("NXDOMAIN", zone.chain().records() + proofs)

        zone.hook = lambda x: x.asks(name) and flood(x)
        self.assertBogus(self.ask(zone, name), "too many NSEC5PROOF verifications")
        self.assertEqual(verified(), 24)

    def test_colliding_nsec5key_tags_cost_no_verification(self):
        zone, verified = self.zone(), self.verifications()
        twins = [zone.denial.key_rdata + bytes(padding) for padding in range(1, 100)]
        zone.add([records.generic(zone.origin, 300, "NSEC5KEY", *twins)])
        self.assertBogus(self.ask(zone, "nx"), "two NSEC5KEYs share the key tag")
        self.assertEqual(verified(), 0)

    def test_an_oversized_rsa_key_is_refused(self):
        for exponent, modulus in [
            (b"\3\1\0\1", b"\xff" * 1024),
            (b"\xff" + b"\xff" * 255, b"\xff" * 256),
        ]:
            denial = Nsec5("rsa")
            denial.key_rdata = b"\3" + exponent + modulus
            zone, verified = self.zone(denial=denial), self.verifications()
            self.assertBogus(self.ask(zone, "nx"), "outside the allowed sizes")
            self.assertLessEqual(verified(), MAX_FAILED_PROOFS)

    def test_the_signatures_of_many_nsec5_records_are_limited_like_nsec3s(self):
        zone = self.zone("".join(f"h{n} A 192.0.2.1\n" for n in range(60)))
        self.unsigned_child(zone)
        self.assertSecure(self.ask(zone, "h0"))

        def pad(x):
            if x.asks("nx") or x.asks("unsigned", "DS"):
                x.response.authority = records.unique(x.response.authority + zone.chain().records())

        zone.hook = pad
        for name in ("nx", "a.unsigned"):
            before = count(self.resolver, "num.valops")
            self.assertBogus(self.ask(zone, name), "too many NSEC")
            self.assertLessEqual(count(self.resolver, "num.valops") - before, 12)

"""Extended DNS errors (RFC 8914), fresh and from the cache."""

import dns.rrset

from pq5lab import records
from pq5lab.server import tamper
from pq5lab.signer import Key, Nsec5
from support.policy import CLASSICAL, FALCON, MLDSA, PolicyTestCase


class UnsupportedAlgorithm(PolicyTestCase):
    def test_fresh_and_from_each_cache(self):
        zone = self.zone([FALCON])
        text = f"algorithm 171, key tag {FALCON.tag}"
        for level in (0, 2):
            unbound = self.resolver(f"val-log-level: {level}")
            for name, rcode in (("www", "NOERROR"), ("x.wild", "NOERROR"), ("none", "NXDOMAIN")):
                for do in (True, True, False):
                    reply = unbound.ask(zone.name(name), do=do, tcp=True)
                    self.assertUnsupported(reply, text, rcode)
            stats = unbound.stats()
            self.assertEqual(stats["total.num.cachehits"], 6)
            self.assertEqual(stats["num.algorithm.unsupported"], 3)

    def test_other_insecure_answers_carry_none(self):
        unsigned, no_ds, exempt = self.zone([]), self.zone([FALCON], ds=[]), self.zone([FALCON])
        odd_digest, half_known = self.zone([MLDSA]), self.zone([CLASSICAL, FALCON])
        ds = MLDSA.ds(odd_digest.origin).replace(digest_type=200)
        self.tree.add(odd_digest, ds=[dns.rrset.from_rdata(odd_digest.origin, 300, ds)])
        unbound = self.resolver(f'domain-insecure: "{exempt.origin}"')
        for _ in range(2):
            for zone in (unsigned, no_ds, exempt, odd_digest):
                self.assertUnsigned(unbound.ask(zone.name("www")))
            reply = unbound.ask(half_known.name("www"))
            self.assertSecure(reply)
            self.assertEqual(reply.extended_errors, [])
        self.assertEqual(unbound.stats()["num.algorithm.unsupported"], 0)

    def test_alias_chains(self):
        unsigned = self.zone([])
        falcon = self.zone([FALCON], text=f"www A 192.0.2.1\nout CNAME {unsigned.name('www')}")
        into = f"in CNAME {falcon.name('www')}"
        signed, plain = self.zone([CLASSICAL], text=into), self.zone([], text=into)
        unbound = self.resolver()
        self.assertUnsupported(unbound.ask(falcon.name("www")))
        for _ in range(2):
            self.assertUnsupported(unbound.ask(signed.name("in")), "algorithm 171")
            self.assertUnsigned(unbound.ask(plain.name("in")))
            self.assertUnsigned(unbound.ask(falcon.name("out")))

    def test_it_needs_the_ede_option(self):
        zone = self.zone([FALCON])
        unbound = self.resolver("ede: no")
        for _ in range(2):
            self.assertUnsigned(unbound.ask(zone.name("www")))


class Nsec5Failures(PolicyTestCase):
    def test_each_has_its_code(self):
        def unsigned(exchange):
            tamper.edit_rrsigs(exchange, lambda s: None if s.type_covered == records.NSEC5 else s)

        def false_proofs(exchange):
            authority = exchange.response.authority
            for index, rrset in enumerate(authority):
                if rrset.rdtype == records.NSEC5PROOF:
                    data = tamper.flipped(rrset[0].data)
                    authority[index] = records.generic(rrset.name, rrset.ttl, rrset.rdtype, data)

        cases = [
            (12, lambda x: x.remove("NSEC5")),
            (12, lambda x: x.remove("NSEC5PROOF")),
            (10, unsigned),
            (6, false_proofs),
            (6, lambda x: x.asks("@", "NSEC5KEY") and tamper.flip_signatures(x)),
        ]
        for index, (code, hook) in enumerate(cases):
            with self.subTest(index=index, code=code):
                zone = self.zone([Key(number=181)], Nsec5())
                zone.hook = hook
                unbound = self.resolver("val-nsec5: yes")
                fresh, cached = (unbound.ask(zone.name("none")) for _ in range(2))
                self.assertBogus(fresh, ede=code)
                self.assertEqual(cached.extended_errors, fresh.extended_errors)
                self.assertEqual(unbound.stats()["total.num.cachehits"], 1)

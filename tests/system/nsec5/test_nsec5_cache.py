"""Denials in Unbound's caches, and what clients and downstream resolvers get from them."""

import time

from pq5lab import records
from pq5lab.programs import process
from support import anchor_for
from support.nsec5 import SHAPES, Nsec5TestCase, count, junk_proof, next_key, proofs_of

STALE_AT_ONCE = "serve-expired: yes\nserve-expired-client-timeout: 0\n"


def replace_proofs(exchange, name, proofs):
    exchange.remove("NSEC5PROOF", name)
    exchange.response.authority += [proofs]


class Replies(Nsec5TestCase):
    def test_a_client_without_do_sees_no_nsec5_records(self):
        zone = self.zone()
        for name, rdtype, rcode in SHAPES * 2:
            reply = self.ask(zone, name, rdtype, do=False)
            self.assertEqual(reply.rcode, rcode)
            sections = reply.message.sections[1:]
            self.assertLessEqual({int(r.rdtype) for part in sections for r in part}, {1, 5, 6})
        self.assertEveryShapeSecure(zone)
        self.assertEqual(len(self.ask(zone, "@", "NSEC5KEY", do=False).answers("NSEC5KEY")), 1)
        self.assertSecure(self.ask(zone, "@", "NSEC5KEY"))

    def test_a_good_and_a_junk_proof_under_one_owner_in_both_orders(self):
        zone = self.zone()
        for name, order in [("first", 1), ("second", -1)]:
            (good,), junk = zone.chain().proofs(name), junk_proof(zone, name)
            both = records.generic(
                good.name, 300, "NSEC5PROOF", *[good[0].data, junk[0].data][::order]
            )
            zone.hook = lambda x, both=both: (
                x.response.rcode() and replace_proofs(x, both.name, both)
            )
            for _ in ("fresh", "cached"):
                reply = self.ask(zone, name)
                self.assertSecure(reply, "NXDOMAIN")
                self.assertIn((str(good.name), good[0].data), proofs_of(reply))
                self.assertEqual(len(proofs_of(reply)), 2)
            self.assertEqual(len(self.served(zone, name)), 1)

    def test_a_proofs_ttl_is_capped_and_need_not_be_equal(self):
        resolver = self.another_resolver("aggressive-nsec: no")
        zone = self.zone()
        for ttl in (604800, 100):

            def set_ttl(x, ttl=ttl):
                for rrset in x.response.authority:
                    rrset.ttl = ttl if rrset.rdtype == records.NSEC5PROOF else rrset.ttl

            zone.hook = set_ttl
            for name in (f"nx{ttl}", f"x{ttl}.wild") * 2:
                reply = self.ask(zone, name, resolver=resolver)
                self.assertEqual(reply.verdict, "secure")
                self.assertLessEqual(max(r.ttl for r in reply.authority("NSEC5PROOF")), zone.ttl)

    def test_a_second_denial_may_use_an_aged_nsec5(self):
        zone = self.zone("")
        self.assertSecure(self.ask(zone, "first"), "NXDOMAIN")
        time.sleep(1.1)
        self.assertSecure(self.ask(zone, "second"), "NXDOMAIN")


class Downstream(Nsec5TestCase):
    def test_a_forwarder_validates_every_shape_from_the_cache(self):
        zone = self.zone()
        self.unsigned_child(zone)
        self.assertEveryShapeSecure(zone)
        self.assertInsecure(self.ask(zone, "a.unsigned"))
        asked = len(self.served(zone))
        downstream = self.forwarder_to(self.resolver)
        self.assertEveryShapeSecure(zone, downstream)
        self.assertInsecure(self.ask(zone, "a.unsigned", resolver=downstream))
        self.assertGreater(count(downstream, "num.vrf.verify."), 0)
        self.assertEqual(len(self.served(zone)), asked)

    def test_parent_and_child_each_keep_their_proof_for_the_childs_apex(self):
        parent = self.zone()
        child = self.zone(origin=parent.name("child"), ds=[])
        anchor = anchor_for(child)
        upstream = self.another_resolver(anchor)
        for resolver in (upstream, upstream, self.forwarder_to(upstream, anchor)):
            self.assertSecure(self.ask(parent, "child", "DS", resolver))
            self.assertSecure(self.ask(child, "nx", resolver=resolver), "NXDOMAIN")
        self.assertEqual(len(self.served(parent, "child", "DS")), 1)
        self.assertEqual(len(self.served(child, "nx")), 1)

    def test_a_changed_nsec5_drops_the_denials_that_rest_on_it(self):
        zone = self.zone("")
        self.assertSecure(self.ask(zone, "new"), "NXDOMAIN")
        zone.add("new A 192.0.2.1")
        predecessor = next(
            name
            for name in zone.names
            if zone.chain().link(name).following == zone.chain().link("new").position
        )
        self.assertSecure(self.ask(zone, predecessor, "MX"))
        downstream = self.forwarder_to(self.resolver)
        reply = self.ask(zone, "new", resolver=downstream)
        self.assertSecure(reply)
        self.assertEqual(reply.answers(), ["192.0.2.1"])

    def test_cached_denials_stay_whole_over_a_rollover(self):
        zone = self.zone()
        zone.publish(new := next_key(zone))
        self.assertEveryShapeSecure(zone)
        zone.denial = new
        for name, rdtype, rcode in SHAPES:
            self.assertSecure(self.ask(zone, name, "TXT" if rdtype == "A" else "SRV"), rcode)
        self.assertEveryShapeSecure(zone, self.forwarder_to(self.resolver))

    def test_a_junk_proof_with_a_cached_proofs_checksum_does_not_take_its_place(self):
        zone = self.zone()
        self.assertSecure(self.ask(zone, "nx"), "NXDOMAIN")
        data = zone.chain().proofs("@")[0][0].data
        same_words = data[:40] + data[42:-1] + data[40:42] + data[-1:]
        self.assertEqual(records.key_tag(same_words), records.key_tag(data))
        swapped = records.generic(zone.origin, 300, "NSEC5PROOF", same_words)
        zone.hook = lambda x: x.asks("other") and replace_proofs(x, zone.origin, swapped)
        self.assertBogus(self.ask(zone, "other"), "NSEC5PROOF does not verify")
        downstream = self.forwarder_to(self.resolver)
        self.assertSecure(self.ask(zone, "nx", resolver=downstream), "NXDOMAIN")
        zone.hook = None
        self.assertSecure(self.ask(zone, "third"), "NXDOMAIN")

    def test_behind_stock_unbound_a_lost_proof_fails_closed(self):
        zone = self.zone()
        stock = self.start_unbound(stock=True)
        self.addCleanup(stock.stop)
        self.assertBogus(
            self.ask(zone, "x.alias", resolver=self.forwarder_to(stock)), "proof failed"
        )


class Ageing(Nsec5TestCase):
    def test_an_expired_denial_is_served_whole(self):
        """A minimised query's answer is never validated, and could replace an expired record."""
        zone = self.zone(ttl=2)
        resolver = self.another_resolver(STALE_AT_ONCE + "qname-minimisation: no")
        questions = [("nx", "A"), ("www", "MX"), ("x.wild", "A")]
        fresh = [self.ask(zone, *question, resolver) for question in questions]
        zone.hook = lambda x: setattr(x, "drop", True)
        time.sleep(3.1)
        for question, before in zip(questions, fresh, strict=True):
            reply = self.ask(zone, *question, resolver)
            self.assertSecure(reply, before.rcode)
            self.assertEqual(proofs_of(reply), proofs_of(before))
            self.assertEqual(reply.authority("NSEC5"), before.authority("NSEC5"))
        self.assertEqual(count(resolver, "total.num.expired"), len(questions))

    def test_a_prefetch_crosses_a_rollover(self):
        """Only the last second is early enough for a prefetch. A stale answer starts one too."""
        zone = self.zone(ttl=10)
        new, resolver = next_key(zone), self.another_resolver(STALE_AT_ONCE + "prefetch: yes")
        first = self.ask(zone, "nx", resolver=resolver)
        zone.remove("@", "NSEC5KEY")
        zone.publish(new)
        zone.denial = new

        def rolled():
            reply = self.ask(zone, "nx", resolver=resolver)
            self.assertSecure(reply, "NXDOMAIN")
            return proofs_of(reply).isdisjoint(proofs_of(first))

        process.wait_until(rolled, "the new key's proofs")
        self.assertGreater(count(resolver, "total.num.prefetch"), 0)

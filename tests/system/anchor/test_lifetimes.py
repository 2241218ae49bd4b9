"""TTLs are not signed. A forged one must not make a record outlive its signature."""

from support.clock import Clock
from support.forging import with_ttl
from support.policy import CLASSICAL, PolicyTestCase

DAY = 86400
SIGNED_TTL = 50  # a refresh replaces only RRsets that have less than a minute left


class Lifetimes(PolicyTestCase):
    def test_clients_get_no_more_than_the_signed_ttl(self):
        zone = self.zone([CLASSICAL])
        zone.hook = lambda x: x.asks("www", "A") and x.answer(with_ttl(x.response.answer, DAY))
        unbound = self.resolver()
        for _ in range(2):
            reply = unbound.ask(zone.name("www"))
            self.assertSecure(reply)
            self.assertLessEqual(max(rrset.ttl for rrset in reply.message.answer), zone.ttl)

    def test_a_copy_that_takes_over_a_verdict_takes_over_its_lifetime(self):
        """The resolver refreshes a stale answer ahead of time, with a set that is still cached."""
        zone = self.zone([CLASSICAL])
        soa = with_ttl(zone.signed(*with_ttl([zone.find("@", "SOA")], SIGNED_TTL)), DAY)
        nsec = zone.chain().evidence("www")
        clock = Clock(self.lab)
        options = "serve-expired: yes\nserve-expired-client-timeout: 0"
        unbound = clock.unbound(self.tree.world(), options)
        self.addCleanup(unbound.stop)
        for evidence in (soa + with_ttl(nsec, 1), soa + nsec):
            zone.hook = lambda x, evidence=evidence: x.asks("www", "MX") and x.answer([], evidence)
            self.assertSecure(unbound.ask(zone.name("www"), "MX"))
            clock.advance(2)
        self.assertEqual(len(self.tree.server(zone).queries(zone.name("www"), "MX")), 2)
        reply = unbound.ask(zone.name("www"), "MX")
        self.assertSecure(reply)
        self.assertLessEqual(reply.authority("SOA")[0].ttl, SIGNED_TTL)

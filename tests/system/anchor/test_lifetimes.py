"""TTLs are not signed. A forged one must not make a record outlive its signature."""

import time

from pq5lab.signer.keys import Validity
from support.forging import with_ttl
from support.policy import CLASSICAL, PolicyTestCase

DAY = 86400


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
        soon = Validity(expiration=int(time.time()) + 50)
        soa = with_ttl(zone.signed(zone.find("@", "SOA"), validity=soon), DAY)
        nsec = zone.chain().evidence("www")
        zone.hook = lambda x: x.asks("www", "MX") and x.answer([], soa + with_ttl(nsec, 1))
        unbound = self.resolver("serve-expired: yes\nserve-expired-client-timeout: 0")
        self.assertSecure(unbound.ask(zone.name("www"), "MX"))
        time.sleep(2.1)
        zone.hook = lambda x: x.asks("www", "MX") and x.answer([], soa + nsec)

        def refreshed():
            return unbound.ask(zone.name("www"), "MX").authority("NSEC")[0].ttl > 30

        unbound.process.wait_until(refreshed, "refresh the answer")
        reply = unbound.ask(zone.name("www"), "MX")
        self.assertSecure(reply)
        self.assertLessEqual(reply.authority("SOA")[0].ttl, 50)

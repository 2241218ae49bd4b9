"""Fetching, checking and rolling NSEC5KEY."""

from concurrent.futures import ThreadPoolExecutor

import dns.rcode

from pq5lab import records
from pq5lab.server import tamper
from pq5lab.signer import Nsec5
from pq5lab.signer.keys import EXPIRED
from support.nsec5 import BOGUS, Nsec5TestCase, next_key


class Keys(Nsec5TestCase):
    def fetches(self, zone):
        return len(self.served(zone, "@", "NSEC5KEY"))

    def test_only_denials_fetch_the_key_and_they_share_one_fetch(self):
        zone = self.zone()
        self.assertSecure(self.ask(zone, "www"))
        self.assertEqual(self.fetches(zone), 0)
        zone.hook = lambda x: x.asks("@", "NSEC5KEY") and setattr(x, "delay", 0.3)
        with ThreadPoolExecutor(8) as pool:
            for reply in pool.map(lambda n: self.ask(zone, f"nx{n}"), range(8)):
                self.assertSecure(reply, "NXDOMAIN")
        self.assertSecure(self.ask(zone, "later"), "NXDOMAIN")
        self.assertEqual(self.fetches(zone), 1)

    def test_a_key_that_is_not_secure_at_the_apex_is_not_used(self):
        parent = self.zone()

        def key_of(zone):
            return zone.find("@", "NSEC5KEY")

        def behind_a_cname(zone):
            (cname,) = records.parse("@ CNAME www", zone.origin)
            return zone.signed(cname) + zone.signed(records.renamed(key_of(zone), zone.name("www")))

        answers = {
            "unsigned": (lambda zone: [key_of(zone)], "does not verify .no signatures"),
            "expired": (lambda zone: zone.signed(key_of(zone), validity=EXPIRED), "expired"),
            "by-parent": (lambda zone: parent.signed(key_of(zone)), "does not verify"),
            "cname": (behind_a_cname, "no NSEC5KEY at the apex"),
        }
        for label, (answer, reason) in answers.items():
            with self.subTest(label):
                zone = self.zone(origin=parent.name(label))
                zone.hook = lambda x, answer=answer: (
                    x.asks("@", "NSEC5KEY") and x.answer(answer(x.zone))
                )
                self.assertBogus(
                    self.ask(zone, "nx"), f"in zone {zone.origin} failed: .*{reason}", BOGUS
                )

    def test_a_key_that_a_client_fetched_unchecked_is_not_trusted(self):
        zone, forged = self.zone(), Nsec5()
        zone.hook = lambda x: (
            x.asks("@", "NSEC5KEY") and x.answer(forged.apex_records(zone.origin, 300))
        )
        self.assertEqual(len(self.ask(zone, "@", "NSEC5KEY", cd=True).answers("NSEC5KEY")), 1)
        self.assertBogus(self.ask(zone, "nx"), "NSEC5KEY does not verify")

    def test_a_key_that_the_parent_signed_does_not_become_secure_for_a_client(self):
        """Once secure in the cache, it would be taken for the child's."""
        parent = self.zone()
        zone = self.zone(origin=parent.name("child"))
        forged = parent.signed(*Nsec5().apex_records(zone.origin, 300))
        zone.hook = lambda x: x.asks("@", "NSEC5KEY") and x.answer(forged)
        self.assertBogus(self.ask(zone, "@", "NSEC5KEY"), "not the apex of its signer")

    def test_a_zone_without_its_key_fails_without_a_cycle(self):
        zone = self.zone()
        zone.remove("@", "NSEC5KEY")
        self.unsigned_child(zone)
        questions = [("nx", "A"), ("@", "NSEC5KEY"), ("ns", "AAAA"), ("a.unsigned", "A")]
        with ThreadPoolExecutor(4) as pool:
            for reply in pool.map(lambda question: self.ask(zone, *question), questions):
                self.assertBogus(reply, "NSEC5KEY")
        self.assertSecure(self.ask(zone, "www"))

    def test_a_failing_key_lookup_is_held_down_and_spares_positive_answers(self):
        zone = self.zone()

        def fail(x):
            x.answer([])
            x.response.set_rcode(dns.rcode.SERVFAIL)

        zone.hook = lambda x: x.asks("@", "NSEC5KEY") and fail(x)
        started = self.resolver.stats()
        for number in range(20):
            self.assertBogus(self.ask(zone, f"nx{number}"), "NSEC5KEY")
        ended = self.resolver.stats()
        periods = 2 + (ended["time.now"] - started["time.now"]) // 4
        self.assertLessEqual(
            ended["num.nsec5.keyfetch"] - started["num.nsec5.keyfetch"], 3 * periods
        )
        self.assertSecure(self.ask(zone, "www"))

    def test_one_spoiled_key_answer_is_asked_again(self):
        zone = self.zone()
        zone.hook = lambda x: (
            x.asks("@", "NSEC5KEY") and not self.fetches(zone) and tamper.flip_signatures(x)
        )
        self.assertSecure(self.ask(zone, "nx"), "NXDOMAIN")
        self.assertEqual(self.fetches(zone), 2)

    def test_a_prepublished_rollover_needs_no_refetch(self):
        zone = self.zone()
        zone.publish(new := next_key(zone, "ed25519"))
        self.assertSecure(self.ask(zone, "before"), "NXDOMAIN")
        zone.denial = new
        self.assertEveryShapeSecure(zone)
        self.assertEqual(self.fetches(zone), 1)

    def test_an_abrupt_rollover_takes_one_refetch(self):
        zone = self.zone()
        self.assertSecure(self.ask(zone, "before"), "NXDOMAIN")
        for number, name in enumerate(["after", "a.unsigned"]):
            zone.remove("@", "NSEC5KEY")
            zone.denial = next_key(zone)
            zone.publish(zone.denial)
            self.unsigned_child(zone)
            self.assertEqual(self.ask(zone, name).verdict, ["secure", "insecure"][number])
            self.assertEqual(self.fetches(zone), 2 + number)
        self.assertEveryShapeSecure(zone)
        self.assertEqual(self.fetches(zone), 3)

    def test_unknown_tags_earn_few_refetches(self):
        zone = self.zone("")
        self.assertSecure(self.ask(zone, "before"), "NXDOMAIN")
        started = self.resolver.stats()["time.now"]
        for number in range(15):
            zone.denial = next_key(zone)
            self.assertBogus(self.ask(zone, f"nx{number}"), "no NSEC5KEY has the key tag", BOGUS)
        periods = 2 + (self.resolver.stats()["time.now"] - started) // 4
        self.assertLessEqual(self.fetches(zone), 1 + 3 * periods)

    def test_an_unknown_vrf_is_bogus(self):
        denial = Nsec5()
        denial.key_rdata = bytes([99]) + denial.key_rdata[1:]
        zone = self.zone(denial=denial)
        self.unsigned_child(zone)
        self.assertBogus(self.ask(zone, "nx"), "unknown algorithm", BOGUS)
        self.assertBogus(self.ask(zone, "a.unsigned"), "unknown algorithm", BOGUS)
        self.assertSecure(self.ask(zone, "www"))

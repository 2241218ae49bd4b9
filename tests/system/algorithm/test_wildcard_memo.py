"""A wildcard's signature is verified once, and all else about an expansion every time."""

from pq5lab.server import tamper
from pq5lab.signer import Key, Nsec3, Nsec5
from support.policy import CLASSICAL, MLDSA, PRESET, PolicyTestCase


def verified(unbound):
    return sum(n for name, n in unbound.stats().items() if name.startswith("num.sig.verify."))


class WildcardMemo(PolicyTestCase):
    def primed(self, keys, denial=None, options=""):
        zone = self.zone(keys, denial, text="* A 192.0.2.1")
        unbound = self.resolver(f"{PRESET}aggressive-nsec: no\n{options}")
        self.assertSecure(unbound.ask(zone.name("first")))
        return zone, unbound

    def test_a_new_name_costs_no_signature(self):
        for keys, denial in [
            ([CLASSICAL], None),
            ([MLDSA], Nsec3()),
            ([Key("falcon512")], None),
            ([Key(number=181)], Nsec5()),
        ]:
            with self.subTest(keys[0].scheme):
                zone, unbound = self.primed(keys, denial, "val-nsec5: yes")
                # A hashed chain has two records, and a late name may be the first to need one.
                for i in range(20):
                    self.assertSecure(unbound.ask(zone.name(f"warm{i}")))
                before = verified(unbound)
                for i in range(5):
                    self.assertSecure(unbound.ask(zone.name(f"new{i}")))
                self.assertLessEqual(verified(unbound) - before, 1 if denial else 0)

    def test_the_proof_is_still_needed(self):
        zone, unbound = self.primed([MLDSA])
        zone.hook = lambda x: x.remove("NSEC")
        self.assertBogus(unbound.ask(zone.name("second")), "wildcard")

    def test_a_bad_signature_fails_every_time(self):
        zone, unbound = self.primed([MLDSA])
        zone.hook = tamper.flip_signatures
        for name in ("second", "third"):
            self.assertBogus(unbound.ask(zone.name(name)), "signature crypto failed")

    def test_the_dates_are_still_checked(self):
        zone, unbound = self.primed([MLDSA])
        unbound.control("set_option", "val-override-date:", "20600101000000")
        self.assertBogus(unbound.ask(zone.name("second")), "signature expired")

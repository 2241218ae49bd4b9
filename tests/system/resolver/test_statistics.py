"""What unbound-control stats counts of algorithms and NSEC5."""

import re

from pq5lab.programs import locations
from pq5lab.server import tamper
from pq5lab.signer import Key, Nsec5
from support.policy import DOWNGRADE, DUAL, MLDSA, PolicyTestCase, strip


class Counters(PolicyTestCase):
    def test_they_add_up_over_threads_and_reset(self):
        zone = self.zone([MLDSA], text="\n".join(f"n{i} A 192.0.2.1" for i in range(21)))
        zone.hook = lambda x: x.asks("n20") and tamper.flip_signatures(x)
        unbound = self.resolver("num-threads: 3")
        self.assertSecure(unbound.ask(zone.name("n0")))
        self.assertIn("num.sig.verify.ecdsap256sha256=2\n", unbound.control("stats"))
        self.assertNotIn("num.sig.verify.mldsa44", unbound.stats())
        for i in [*range(20), *range(20)]:
            self.assertSecure(unbound.ask(zone.name(f"n{i}")))
        self.assertBogus(unbound.ask(zone.name("n20")), f"mldsa44, key tag {MLDSA.tag}", ede=6)
        stats = unbound.stats()
        self.assertEqual(stats["num.sig.verify.mldsa44"], 20)
        self.assertEqual(stats["num.valops"], 20)
        self.assertEqual(stats["num.sig.fail.mldsa44"], 1)
        self.assertGreater(stats["time.sig.mldsa44"], 0)
        unbound.control("flush_stats")
        self.assertNotIn("num.sig.verify.mldsa44", unbound.stats())

    def test_cumulative_counters_are_not_reset_and_zeros_can_be_shown(self):
        zone = strip(self.zone(DUAL), "stripped")
        unbound = self.resolver("statistics-cumulative: yes\nstatistics-inhibit-zero: no")
        self.assertBogus(unbound.ask(zone.name("stripped")), DOWNGRADE)
        for _ in range(2):
            lines = unbound.control("stats").splitlines()
            self.assertIn("num.downgrade.refused=1", lines)
            self.assertIn("num.sig.verify.falcon512=0", lines)

    def test_nsec5_verdicts_and_proofs(self):
        keys = [Key(number=181)]
        zones = {vrf: self.zone(keys, Nsec5(vrf)) for vrf in ("p256", "ed25519", "rsa")}
        opt_out, broken = self.zone(keys, Nsec5(opt_out=True)), self.zone(keys, Nsec5())
        broken.hook = lambda x: x.remove("NSEC5PROOF")
        unbound = self.resolver("val-nsec5: yes")
        for zone in zones.values():
            self.assertSecure(unbound.ask(zone.name("none")), "NXDOMAIN")
        stats = unbound.stats()
        for vrf in zones:
            self.assertEqual(stats[f"num.vrf.verify.{vrf}"], 2)
            self.assertGreater(stats[f"time.vrf.{vrf}"], 0)
        self.assertInsecure(unbound.ask(opt_out.name("none")), "NXDOMAIN")
        self.assertBogus(unbound.ask(broken.name("none")), "NSEC5PROOF is missing")
        stats = unbound.stats()
        verdicts = [stats[f"num.nsec5.{name}"] for name in ("secure", "insecure", "bogus")]
        self.assertEqual(verdicts, [3, 1, 1])

    def test_the_manual_has_every_counter(self):
        manual = (locations.stage() / "share/man/man8/unbound-control.8").read_text()
        options = "statistics-inhibit-zero: no"
        ours, stock = (self.resolver(options, stock=stock).stats() for stock in (False, True))
        documented = set(re.findall(r"[\w.]+", manual))
        missing = [
            name
            for name in ours.keys() - stock.keys()
            if not {name, name.rpartition(".")[0] + "."} & documented
        ]
        self.assertEqual(sorted(missing), [])

"""What the first three patches give by themselves: see scripts/build --signatures-only."""

from pq5lab.programs import locations
from pq5lab.server import tamper
from pq5lab.signer import Key
from support.libunbound import exports
from support.policy import MLDSA, PolicyTestCase


class Algorithm18(PolicyTestCase):
    def test_it_validates_with_no_option_set(self):
        zone = self.zone([MLDSA])
        zone.hook = lambda x: x.asks("stripped") and tamper.flip_signatures(x)
        unbound = self.resolver()
        self.assertSecure(unbound.ask(zone.name("www")))
        self.assertSecure(unbound.ask(zone.name("none")), "NXDOMAIN")
        self.assertBogus(unbound.ask(zone.name("stripped")), "signature crypto failed")
        self.assertInsecure(self.resolver(stock=True).ask(zone.name("www")))

    def test_an_anchor_may_give_the_mnemonic(self):
        zone = self.zone([MLDSA], ds=[])
        anchor = f"{zone.origin} DS {MLDSA.tag} MLDSA44 2 {MLDSA.ds(zone.origin).digest.hex()}"
        self.assertSecure(self.resolver(anchors=[anchor]).ask(zone.name("www")))

    def test_experimental_numbers_stay_insecure(self):
        zone = self.zone([Key("falcon512")])
        self.assertInsecure(self.resolver().ask(zone.name("www")))

    def test_the_library_exports_what_stock_does(self):
        ours = exports(locations.stage())
        self.assertIn(("ub_resolve", "T"), ours)
        self.assertEqual(ours, exports(locations.stock("unbound").parents[1]))

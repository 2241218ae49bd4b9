"""The cachedb module looks into the caches by itself, ahead of the iterator."""

from pq5lab.signer import Nsec, Nsec3, Nsec5
from support import redis
from support.nsec5 import Nsec5TestCase


class Cachedb(Nsec5TestCase):
    def test_an_nxdomain_behind_a_dname_does_not_pass_to_the_names_below(self):
        resolver = self.another_resolver(redis.shared_cache(self.lab))
        for denial in (Nsec, Nsec3, Nsec5):
            with self.subTest(denial.__name__):
                target = self.zone(denial=denial())
                zone = self.zone(f"moved DNAME {target.origin}", denial=denial())
                for name in ("nx.moved", "below.nx.moved"):
                    self.assertSecure(self.ask(zone, name, resolver=resolver), "NXDOMAIN")

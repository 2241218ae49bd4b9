"""Several threads under mixed load, while keys roll and the resolver is reloaded.

CI also runs this module under ThreadSanitizer.
"""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

from pq5lab.signer import Key, Nsec5, Zone
from support import fresh_origin
from support.nsec5 import DATA, VRFS, Nsec5TestCase, count, next_key

CLIENTS, ROUNDS = 6, 12


class Threads(Nsec5TestCase):
    options = """
        num-threads: 4
        so-reuseport: yes
        val-timing-log: "timing.jsonl"
        val-budget-client: 1
        val-budget-zone: 1
        val-budget-dry-run: yes
    """

    def load(self, zones, between_rounds):
        serial = itertools.count()
        barrier = threading.Barrier(CLIENTS)

        def client(number):
            try:
                for turn in range(ROUNDS):
                    barrier.wait()
                    if number == 0:
                        between_rounds(turn)
                    for zone in zones:
                        self.assertSecure(self.ask(zone, f"nx{next(serial)}"), "NXDOMAIN")
                        self.assertSecure(self.ask(zone, f"x{turn}.wild"))
            except threading.BrokenBarrierError:
                return
            except BaseException:
                barrier.abort()
                raise

        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(client, range(CLIENTS)))

    def test_every_vrf_and_several_schemes_beside_fast_reloads(self):
        schemes = ("ecdsap256sha256", "ed25519", "rsasha256", "mldsa44", "falcon512")
        zones = [
            self.tree.add(Zone(fresh_origin(), DATA, [Key(scheme)], Nsec5(vrf)))
            for scheme, vrf in zip(schemes, itertools.cycle(VRFS))
        ]
        self.load(
            zones,
            lambda turn: self.resolver.control("stats_noreset" if turn % 4 else "fast_reload"),
        )
        stats = self.resolver.stats()
        self.assertGreater(sum(stats[f"thread{n}.num.queries"] > 0 for n in range(4)), 1)
        self.assertGreaterEqual(
            count(self.resolver, "num.vrf.verify."), CLIENTS * ROUNDS * len(zones)
        )

    def test_no_query_fails_while_the_nsec5key_rolls(self):
        zone = self.zone()
        keys = [next_key(zone, vrf) for vrf in VRFS]
        # Or the first lookup might already find the first new key.
        self.assertSecure(self.ask(zone, "before"), "NXDOMAIN")

        def roll(turn):
            """Each key is published, then used; the old one goes after the next round."""
            new = keys[turn // 4]
            with zone.lock:
                if turn % 4 == 0:
                    zone.publish(new)
                elif turn % 4 == 1:
                    zone.denial = new
                elif turn % 4 == 3:
                    zone.remove("@", "NSEC5KEY")
                    zone.publish(new)

        self.load([zone], roll)
        self.assertGreater(len(self.served(zone, "@", "NSEC5KEY")), len(keys))

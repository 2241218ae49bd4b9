"""val-budget-auto, on the real resolver with a small request list.

A burst is put into the socket while the resolver is stopped, and the zones are auth-zones, which
answer at once. So the backlog grows by a query for each one read, however fast the machine is.
"""

import itertools
import os
import signal
import socket
import threading

from pq5lab.bench.setups.decoy import with_decoy_signature
from pq5lab.bench.traffic.flood import question
from pq5lab.bench.traffic.load import Expected, ask_all
from pq5lab.programs import process, zonetools
from pq5lab.programs.client import Reply
from pq5lab.programs.zonetools import Signing
from pq5lab.server.server import Server
from pq5lab.signer import Nsec3, Zone
from support import LabTestCase

LIST = 48
FLOODER, BYSTANDER = "127.1.0.1", "127.2.0.1"
CLIENT, ZONE = (f"validation budget of this {payer} is spent" for payer in ("client", "zone"))
WILDCARD = "* A 192.0.2.1"

serial = itertools.count()


def fresh(zone):
    return f"n{next(serial)}.{zone}"


def many(count, zone="costly.", source=FLOODER):
    return [(source, fresh(zone)) for _ in range(count)]


def spread(count, zone="costly."):
    return [(f"127.3.{network}.1", fresh(zone)) for network in range(count)]


def outcome(reply):
    return reply.reason if reply.rcode == "SERVFAIL" else reply.verdict


class Overload(LabTestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.zones = ""
        for origin, scheme, body in [
            ("costly.", "sphincs-sha2-128f", WILDCARD),
            ("cheap.", "ecdsap256sha256", f"{WILDCARD}\nto DNAME costly."),
        ]:
            endpoint = cls.lab.endpoint()
            text = zonetools.zone_text(origin, endpoint, body)
            zone = Signing(scheme, "nsec3").sign(cls.lab.folder("zone"), origin, text)
            zone.file.write_text(with_decoy_signature(zone.file.read_text()))
            cls.tree.delegate(origin, endpoint, zone.ds)
            cls.zones += f'auth-zone:\nname: {origin}\nzonefile: "{zone.file}"\n'
            cls.zones += "for-downstream: no\n"

    def start(self, options=""):
        base = f"val-algorithm-preset: pq5\nqname-minimisation: no\nnum-queries-per-thread: {LIST}"
        self.unbound = self.start_unbound(f"{base}\n{options}\n{self.zones}")
        self.addCleanup(self.unbound.stop)
        self.assertEqual(self.unbound.remote("get_option val-budget-auto"), "yes\n")
        self.unbound.remote("set_option val-budget-auto: no")  # so that the keys are no demand
        for zone in ("costly.", "cheap."):
            self.assertSecure(self.unbound.ask(fresh(zone)))
        self.unbound.remote("set_option val-budget-auto: yes")

    def send(self, queries):
        """A socket for each (source, name). The resolver finds them all waiting."""
        links = []
        os.kill(self.unbound.process.pid, signal.SIGSTOP)
        try:
            os.waitid(os.P_PID, self.unbound.process.pid, os.WSTOPPED)
            for source, name in queries:
                link = self.enterContext(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
                link.bind((source, 0))
                link.sendto(b"\0\0" + question(name), self.unbound.endpoint)
                links.append(link)
        finally:
            os.kill(self.unbound.process.pid, signal.SIGCONT)
        return links

    def burst(self, queries):
        """The outcomes in the order of the queries. Each query must get a reply."""
        links = self.send(queries)
        for link in links:
            link.settimeout(process.PATIENCE)
        return [outcome(Reply(link.recv(4096), "udp")) for link in links]

    def count(self, name):
        return self.unbound.stats()[name]

    def test_one_flooder_is_refused_and_nobody_else(self):
        self.start()
        others = many(5, "cheap.", BYSTANDER) + many(2, "costly.", "127.4.0.1")
        others += many(2, "costly.", "127.1.0.2") + many(2, "cheap.")
        outcomes = self.burst(many(120) + others)
        self.assertEqual(outcomes[120:], ["secure"] * len(others))
        self.assertEqual(set(outcomes[:120]), {"secure", CLIENT})

        stats = self.unbound.stats()
        for name in ("num.budget.refused.client", "num.budget.overload"):
            self.assertEqual(stats[name], outcomes.count(CLIENT))
        self.assertEqual((stats["total.requestlist.exceeded"], stats["num.answer.bogus"]), (0, 0))
        self.assertIn(f"client {FLOODER}/32 udp ", self.unbound.remote("list_budgets"))
        self.assertIn(f"keep up, and client {FLOODER}/32 udp causes", self.unbound.log())
        self.assertEqual(self.burst(many(LIST)), ["secure"] * LIST)

    def test_many_sources_in_one_zone_are_refused_before_a_busier_bystander(self):
        self.tree.add(Zone("elsewhere.", WILDCARD, denial=Nsec3()))
        for zone in ("costly.", "to.cheap."):
            with self.subTest(zone):
                self.start()
                outcomes = self.burst(spread(150, zone) + many(5, "elsewhere.", BYSTANDER))
                self.assertEqual(outcomes[150:], ["secure"] * 5)
                self.assertIn(ZONE, outcomes)

    def test_a_query_that_a_light_client_shares_is_kept(self):
        self.start()
        flood = many(LIST + 20)
        shared = [(BYSTANDER, name) for _, name in flood[30:32]]
        outcomes = self.burst(flood + shared + many(30, "cheap.", "127.4.0.1"))
        self.assertIn(CLIENT, outcomes)
        self.assertEqual(outcomes[len(flood) :], ["secure"] * 32)

    def test_light_queries_overtake_a_backlog(self):
        log = self.lab.folder("log") / "timing"
        self.start(f'num-queries-per-thread: 512\nval-timing-log: "{log}"')
        light = many(1, "cheap.", BYSTANDER)
        self.assertEqual(self.burst(many(90) + light), ["secure"] * 91)
        self.unbound.stop()
        self.assertIn(light[0][1], "".join(log.read_text().splitlines()[:45]))

    def test_clients_at_full_speed_are_never_refused(self):
        self.start()
        queries = [question(fresh("costly.")) for _ in range(4 * LIST)]
        ask_all(self.unbound.endpoint, queries, Expected(), window=LIST)
        self.assertEqual(self.burst(spread(LIST)), ["secure"] * LIST)
        self.assertGreater(self.count("num.budget.waited"), 0)
        self.assertEqual(self.count("num.budget.overload"), 0)

    def test_waiting_for_servers_is_no_overload(self):
        release, server = threading.Event(), Server(self.lab)
        self.addCleanup(release.set)
        self.tree.add(Zone("held.", WILDCARD, denial=Nsec3()), server)
        self.start()
        self.assertSecure(self.unbound.ask(fresh("held.")))
        server.hook = lambda exchange: release.wait(process.PATIENCE)
        misses = self.count("total.num.cachemiss") + 2 * LIST
        self.send(many(2 * LIST, "held."))
        process.wait_until(lambda: self.count("total.num.cachemiss") >= misses, "the queries")
        self.assertEqual(self.count("total.requestlist.current.user"), LIST)
        self.assertEqual(self.count("num.budget.overload"), 0)

    def test_a_flood_whose_server_lags_is_jostled_for_a_bystander(self):
        release, server = threading.Event(), Server(self.lab)
        self.addCleanup(release.set)
        self.tree.add(Zone("lagging.", WILDCARD, denial=Nsec3()), server)
        self.start("jostle-timeout: 1000000")
        self.assertSecure(self.unbound.ask(fresh("lagging.")))
        self.burst(many(LIST))
        server.hook = lambda exchange: release.wait(process.PATIENCE)
        self.send(many(LIST, "lagging."))
        self.assertEqual(self.burst(many(1, "cheap.", BYSTANDER)), ["secure"])
        self.assertEqual(self.count("total.requestlist.overwritten"), 1)

    def test_queries_that_would_be_discarded_are_refused_at_once(self):
        self.start("num-queries-per-thread: 512")
        self.unbound.control("set_option", "discard-timeout:", "2")
        self.send(many(100))
        process.wait_until(lambda: self.count("num.budget.refused.client"), "a refusal")

    def test_exempt_client_and_zone_are_never_refused(self):
        self.start(f"val-budget-client-exempt: {BYSTANDER}\nval-budget-zone-exempt: costly")
        outcomes = self.burst(many(100) + many(60, source=BYSTANDER))
        self.assertIn(CLIENT, outcomes)
        self.assertEqual(outcomes[100:], ["secure"] * 60)

    def test_dry_run_only_counts(self):
        self.start("val-budget-dry-run: yes")
        self.send(many(100))
        process.wait_until(lambda: self.count("num.budget.dryrun.client"), "the count")
        self.assertEqual(self.count("num.budget.refused.client"), 0)

    def test_switched_off(self):
        self.start()
        self.unbound.control("set_option", "val-budget-auto:", "no")
        waited = self.count("num.budget.waited")
        self.assertEqual(self.burst(many(100)), ["secure"] * 100)
        self.assertEqual(self.count("num.budget.waited"), waited)

    def test_reload_with_a_backlog(self):
        self.start("num-queries-per-thread: 512")
        for command in ("flush_requestlist", "fast_reload", "reload"):
            self.send(many(100))
            if command == "flush_requestlist":
                self.unbound.remote(command)
            else:
                self.unbound.reload(command)
            self.assertSecure(self.unbound.ask(fresh("costly.")))

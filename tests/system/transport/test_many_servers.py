"""Upstream TCP with many distant servers. These count; `pq5-bench internet` does the timing."""

import unittest

from pq5lab.bench.internet.servers import Servers
from pq5lab.bench.internet.zones import Model, Tcp, in_turn, zipf_mix
from pq5lab.bench.traffic.clients import ask_at_rate
from pq5lab.lab import Lab
from pq5lab.programs.process import PATIENCE
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, SLOW_SERVERS, Unbound
from support import libunbound

AT_ONCE = 2000


class ModelTestCase(unittest.TestCase):
    def setUp(self):
        self.lab = self.enterContext(Lab())
        self.model = Model(self.lab, "mldsa44")

    def zones(self, count, round_trip=0.05, **settings):
        return [self.model.add(round_trip, **settings) for _ in range(count)]

    def start(self, options=""):
        self.servers = Servers(self.model)
        self.resolver = Unbound(self.lab, self.model.world(), PATIENT_OPTIONS + options)

    def resolve(self, questions, rate=AT_ONCE):
        """Asserts secure answers and orderly connections. Gives the servers' counts."""
        outcome = ask_at_rate(self.resolver.endpoint, questions, rate, PATIENCE)
        self.assertEqual(outcome.share, 1, self.resolver.log())
        self.assertEqual(self.resolver.stats()["num.transport.tcp_failed"], 0)
        counts = self.servers.take_counts()
        self.assertEqual((counts["malformed"], counts["abandoned"]), (0, 0))
        return counts


class Defaults(ModelTestCase):
    def test_cold_zones_take_one_connection_each_and_no_datagram(self):
        zones = self.zones(150, 0.1)
        questions = in_turn(zones, 150) + zipf_mix(zones, 450)
        self.start()
        counts = self.resolve(questions, 500)
        self.assertEqual((counts["connections"], counts["datagrams"]), (152, 0))

    def test_the_round_trip_is_learned_over_tcp(self):
        (zone,) = self.zones(1, 0.2)
        questions = in_turn([zone], 1)
        self.start()
        self.resolve(questions)
        (line,) = (x for x in self.resolver.remote("dump_infra").splitlines() if zone.origin in x)
        self.assertGreater(int(line.split("ping ")[1].split()[0]), 0)


class FewConnections(ModelTestCase):
    def test_queries_wait_and_close_no_busy_connection(self):
        questions = in_turn(self.zones(120), 240)
        self.start("outgoing-num-tcp: 10")
        self.assertLessEqual(self.resolve(questions)["connections"], 3 * 120)

    def test_a_wait_longer_than_the_timeout_is_not_the_servers_fault(self):
        questions = in_turn(self.zones(16, 0.15), 16)
        self.start("outgoing-num-tcp: 1\ntcp-auth-query-timeout: 4000")
        self.resolve(questions)

    def test_the_library_resolves_many_zones_with_its_two_connections(self):
        questions = in_turn(self.zones(40, 0.02), 80)
        servers, world = Servers(self.model), self.model.world()
        names = [question.name for question in questions]
        world.stubs = {zone.origin: zone.hosts[0] for zone in self.model.zones}
        calls = [("c", "add_ta", world.anchors[0]), ("c", "resolve_together", *names)]
        self.assertEqual(libunbound.run(world, *calls)[0], ["ok", ["secure"] * 80])
        self.assertEqual(servers.take_counts()["abandoned"], 0)

    def test_a_silent_zone_gets_no_more_than_half(self):
        silent = in_turn(self.zones(1, addresses=20, tcp=Tcp.ANSWERS_NONE), 100)
        healthy = in_turn(self.zones(30), 60)
        self.start("outgoing-num-tcp: 10")
        self.resolve(healthy[:1])
        outcome = ask_at_rate(self.resolver.endpoint, silent + healthy, 200, 20, len(healthy))
        self.assertNotIn(None, outcome.delays[len(silent) :])
        self.assertIn(self.servers.take_counts()["most_silent"], range(1, 6))

    def test_a_connection_that_is_never_idle_gives_way(self):
        busy, other = (in_turn(self.zones(1, 0.1), count) for count in (700, 1))
        self.start("outgoing-num-tcp: 1")
        questions = [*busy[:100], *other, *busy[100:]]
        outcome = ask_at_rate(self.resolver.endpoint, questions, 100, PATIENCE)
        self.assertEqual(outcome.share, 1)
        self.assertLess(outcome.delays[100], 5500)  # the other questions go on for six seconds

    def test_lasting_overload_still_gives_answers_that_are_not_discarded(self):
        questions = in_turn(self.zones(400, 0.02), 400)
        self.servers = Servers(self.model)
        resolver = Unbound(self.lab, self.model.world(), SLOW_SERVERS + "outgoing-num-tcp: 1")
        outcome = ask_at_rate(resolver.endpoint, questions, 80, patience=0.5)
        self.assertGreater(outcome.steady_rate, 0)
        self.assertEqual(resolver.stats()["num.transport.tcp_failed"], 0)


class LimitedServers(ModelTestCase):
    def test_silence_after_the_first_answer_is_learned_once(self):
        questions = in_turn(self.zones(1, tcp=Tcp.ANSWERS_FIRST), 21)
        self.start("infra-cache-min-rtt: 1000")
        self.resolve(questions[:1])
        counts = self.resolve(questions[1:], 50)
        self.assertEqual((counts["connections"], counts["tcp_queries"]), (20, 20))

    def test_pipelined_queries_outlive_a_close_after_the_first(self):
        questions = in_turn(self.zones(1, tcp=Tcp.CLOSES_AFTER_FIRST), 60)
        self.start()
        self.resolve(questions[:40])
        counts = self.resolve(questions[40:])
        self.assertEqual((counts["connections"], counts["tcp_queries"]), (20, 20))

    def test_a_server_that_takes_ten_queries_keeps_its_pipelining(self):
        questions = in_turn(self.zones(1, tcp=Tcp.CLOSES_AFTER_TENTH), 30)
        self.start()
        self.assertLess(self.resolve(questions)["connections"], 10)

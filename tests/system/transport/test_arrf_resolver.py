"""ARRF in the resolver, on a network that behaves: modes, sizes, and servers without it."""

import json
import threading

import dns.message
import dns.rcode

from pq5lab.programs.process import PATIENCE
from support import arrf
from support.large_answers import IMPATIENT, LargeAnswerTestCase

ARRF = "arrf: yes\n"
ANSWER_DATAGRAMS, DENIAL_DATAGRAMS = 3, 7


class Modes(LargeAnswerTestCase):
    front = True

    def start(self, options="", **zone):
        super().start(ARRF + options, **zone)
        self.box.refuse_tcp()

    def hold_replies(self, label, count, first=0):
        """No reply from index `first` on is sent until `count` such requests have come."""
        barrier = threading.Barrier(count, timeout=PATIENCE)

        def rule(trip):
            # Surplus requests for an earlier answer may still be arriving.
            if trip.name == self.name(label) and first <= trip.index < first + count:
                barrier.wait()
            trip.relay()

        self.box.rule = rule

    def record_most_outstanding(self):
        self.most, outstanding = 0, set()

        def rule(trip):
            outstanding.add(trip)
            reply = trip.fetch()
            self.most = max(self.most, len(outstanding))
            outstanding.remove(trip)
            trip.send(reply)

        self.box.rule = rule

    def test_an_answer_takes_one_round_trip_once_the_server_is_known(self):
        self.start()
        self.resolve("h0")
        before = self.count("num.arrf.one_trip")
        self.hold_replies("h1", ANSWER_DATAGRAMS)
        self.assertEqual(self.resolve("h1"), ["udp"] * ANSWER_DATAGRAMS)
        self.assertEqual(self.count("num.arrf.one_trip"), before + 1)

    def test_so_does_a_denial_between_answers(self):
        self.start()
        self.resolve("h0-a", rcode="NXDOMAIN")
        self.resolve("h1")
        self.hold_replies("h1-a", DENIAL_DATAGRAMS)
        self.assertEqual(self.resolve("h1-a", rcode="NXDOMAIN"), ["udp"] * DENIAL_DATAGRAMS)

    def test_parallel_mode_waits_for_the_map(self):
        self.start("arrf-one-trip: no")
        self.resolve("h0")
        self.hold_replies("h1-a", DENIAL_DATAGRAMS - 1, first=1)
        self.resolve("h1-a", rcode="NXDOMAIN")
        self.assertEqual(self.count("num.arrf.one_trip"), 0)

    def test_the_window_bounds_what_is_outstanding(self):
        self.start("arrf-window: 1")
        self.record_most_outstanding()
        self.resolve("h0-a", rcode="NXDOMAIN")
        self.assertEqual(self.most, 1)
        indexes = [trip.index for trip in self.box.seen(self.name("h0-a"))]
        self.assertEqual(indexes, list(range(DENIAL_DATAGRAMS)))
        self.resolver.control("set_option", "arrf-window:", "3")
        self.hold_replies("h1-a", 3)
        self.resolve("h1-a", rcode="NXDOMAIN")

    def test_each_request_has_its_own_id_and_port(self):
        self.start()
        self.resolve("h0-a", rcode="NXDOMAIN")
        trips = self.box.seen(self.name("h0-a"))
        # Random choices can coincide.
        self.assertGreaterEqual(len({trip.query.id for trip in trips}), DENIAL_DATAGRAMS - 2)
        self.assertGreaterEqual(len({trip.peer[1] for trip in trips}), DENIAL_DATAGRAMS - 2)

    def test_no_datagram_exceeds_the_advertised_size(self):
        longest = ".".join(["h" * 63] * 3 + ["h" * 55])
        for size in (512, 700, 1232):
            with self.subTest(size=size):
                self.start(f"edns-buffer-size: {size}\nqname-minimisation: no")
                self.resolve("h0")
                self.resolve(longest, rcode="NXDOMAIN")
                sizes = [len(reply) for trip in self.box.trips for reply in trip.replies]
                self.assertEqual(max(sizes), size)

    def test_small_answers_come_whole(self):
        self.start(scheme="ecdsap256sha256")
        self.assertEqual([self.resolve(f"h{i}") for i in range(3)], [["udp"]] * 3)
        self.assertEqual(self.count("num.transport.arrf"), 0)

    def test_mixed_case_queries_and_several_threads(self):
        self.start("use-caps-for-id: yes\nnum-threads: 3")
        for i in range(8):
            self.resolve(f"h{i}")
        self.assertGreaterEqual(self.count("num.transport.arrf"), 9)

    def test_few_ports_are_enough(self):
        self.start("outgoing-range: 2")
        self.resolve("h0-a", rcode="NXDOMAIN")
        self.resolve("h1-a", rcode="NXDOMAIN")

    def test_a_server_that_has_forgotten_its_cookies(self):
        self.start()
        self.resolve("h0")
        self.pq5_serve.stop()
        self.pq5_serve.start()
        self.resolve("h1")
        self.assertGreaterEqual(self.count("num.arrf.retries"), ANSWER_DATAGRAMS - 1)
        self.assertEqual(self.count("num.arrf.fallbacks"), 0)

    def test_clients_see_no_fragments(self):
        self.start()
        reply = self.ask("h7")
        self.assertSecure(reply)
        self.assertEqual(reply.answers(), ["192.0.2.7"])
        self.assertIsNone(arrf.option_of(reply.message))
        self.assertNotIn(f"TYPE{arrf.RRFRAG}", self.resolver.control("dump_cache"))


class Reporting(LargeAnswerTestCase):
    front = True

    def test_the_timing_record_and_the_counters_name_the_transport(self):
        self.start(ARRF + 'val-timing-log: "timing.jsonl"')
        self.resolve("h0")
        self.assertEqual(self.count("num.transport.arrf"), 2)  # with the DNSKEY set
        self.resolver.control("set_option", "arrf:", "no")
        self.resolve("h1")
        self.assertEqual(self.count("num.transport.tcp"), 1)
        self.assertSecure(self.resolver.ask(".", "SOA"))
        self.resolver.stop()
        lines = (self.resolver.directory / "timing.jsonl").read_text().splitlines()
        records = {record["qname"]: record for record in map(json.loads, lines)}
        fragmented, streamed = records[self.name("h0")], records[self.name("h1")]
        transports = [record["transport"] for record in (fragmented, streamed, records["."])]
        self.assertEqual(transports, ["arrf", "tcp", "udp"])
        self.assertEqual(fragmented["bytes"], streamed["bytes"])


class OtherServers(LargeAnswerTestCase):
    def test_nothing_is_offered_by_default(self):
        self.start()
        self.resolve("h0")
        self.assertEqual({trip.index for trip in self.box.trips}, {None})

    def test_a_server_that_ignores_the_offer_gets_tcp_first(self):
        self.start(ARRF)
        self.assertEqual([self.resolve("h0"), self.resolve("h1")], [["udp", "tcp"], ["tcp"]])

    def test_a_server_that_rejects_the_offer_keeps_dnssec(self):
        self.start(ARRF, scheme="ecdsap256sha256")

        def rule(trip):
            refusal = dns.message.make_response(trip.query)
            refusal.set_rcode(dns.rcode.FORMERR)
            trip.send(trip.fetch() if trip.index is None else refusal.to_wire())

        self.box.rule = rule
        self.assertEqual([self.resolve("h0"), self.resolve("h1")], [["udp", "udp"], ["udp"]])

    def test_a_server_that_drops_the_offer(self):
        self.start(ARRF + IMPATIENT, scheme="ecdsap256sha256")
        self.box.rule = lambda trip: trip.index is None and trip.relay()
        self.resolve("h0")

    def test_a_server_written_from_the_manual(self):
        self.start(ARRF)
        self.box.refuse_tcp()
        self.box.rule = lambda trip: trip.send(
            arrf.Fragment.cut(self.whole_answer(trip), trip.index).reply_to(trip.query)
        )
        self.resolve("h0-a", rcode="NXDOMAIN")
        self.resolve("h0")

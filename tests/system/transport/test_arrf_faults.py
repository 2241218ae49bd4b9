"""ARRF in the resolver, when the network or the server misbehaves."""

import collections
import contextlib
import random
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import dns.flags
import dns.message
import dns.rcode

from pq5lab.programs.process import PATIENCE, wait_until
from pq5lab.server import tamper
from support import arrf
from support.large_answers import IMPATIENT, LargeAnswerTestCase
from support.middlebox import Trip


class FaultTestCase(LargeAnswerTestCase):
    front = True

    def start(self, options="", **zone):
        super().start("arrf: yes\n" + options, **zone)
        self.resolve("h0")

    def edit_fragments(self, edit):
        """`edit` takes the index and the fragment, and may give another to send in its place."""

        def rule(trip):
            reply = trip.fetch()
            fragment = arrf.Fragment.parse(reply)
            edited = fragment and fragment.status == arrf.FRAGMENT and edit(trip.index, fragment)
            trip.send(edited.reply_to(trip.query) if edited else reply)

        self.box.rule = rule

    def assertEndsInTcp(self, label="h1"):
        transports = self.resolve(label)
        self.assertEqual(transports.count("tcp"), 1, transports)
        self.assertTrue(all(trip.query.ednsflags & dns.flags.DO for trip in self.box.trips))
        self.assertEqual(self.count("mem.arrf"), 0)
        return transports

    def each_case(self, cases):
        """Each case meets a resolver that knows the server and holds nothing against it."""
        self.start()
        for number, (case, value) in enumerate(cases.items()):
            self.box.rule = Trip.relay
            self.resolver.control("flush_infra", "all")
            self.resolve(f"h{2 * number + 1}")
            yield case, value, f"h{2 * number + 2}"


class BadNetwork(FaultTestCase):
    def test_every_answer_arrives_at_five_percent_loss_each_way_without_tcp(self):
        self.start(IMPATIENT, hosts=60)
        self.box.refuse_tcp()
        tries = collections.Counter()

        # The same requests are lost in whatever order they come.
        def rule(trip):
            request = trip.query.question[0].name[0], trip.index
            tries[request] += 1
            chance = random.Random(f"{request} {tries[request]}")
            if min(chance.random(), chance.random()) > 0.05:
                trip.relay()

        self.box.rule = rule
        questions = [(f"h{i}", "A", "NOERROR") for i in range(1, 60)]
        questions += [(f"h{i}-a", "A", "NXDOMAIN") for i in range(20)]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda question: self.resolve(*question), questions))
        self.assertGreater(self.count("num.arrf.retries"), 0)

    def test_a_fragment_that_never_comes(self):
        self.start(IMPATIENT)
        self.box.rule = lambda trip: trip.index != 2 and trip.relay()
        self.assertEndsInTcp()

    def test_replies_in_reverse_order(self):
        self.start()
        sent = [threading.Event() for _ in range(4)]
        sent[3].set()

        def rule(trip):
            if trip.index < 3:
                sent[trip.index + 1].wait(PATIENCE)
            trip.relay()
            sent[trip.index].set()

        self.box.rule = rule
        self.assertEqual(self.resolve("h1"), ["udp"] * 3)

    def test_every_reply_twice(self):
        self.start()
        self.box.rule = lambda trip: [trip.send(reply) for reply in [trip.fetch()] * 2]
        self.assertEqual(self.resolve("h1"), ["udp"] * 3)


class ChangingZone(FaultTestCase):
    def change_after_the_map(self, *more_changes):
        changed = []

        def rule(trip):
            reply = trip.fetch()
            if not changed:
                changed.append(trip)
                self.zone.remove("h1")
                self.zone.add("h1 A 198.51.100.1")
                for change in more_changes:
                    change()
            trip.send(reply)

        self.box.rule = rule
        self.box.refuse_tcp()
        reply = self.ask("h1")
        self.assertSecure(reply)
        return reply.answers()

    def test_a_transfer_finishes_on_the_zone_that_it_began_with(self):
        self.start("arrf-window: 1")
        self.assertEqual(self.change_after_the_map(), ["192.0.2.1"])
        self.assertEqual(self.count("num.arrf.restarts"), 0)

    def test_it_starts_again_if_the_server_has_lost_that(self):
        # No clock of the resolver may run out while the server restarts.
        self.start("arrf-window: 1\narrf-one-trip: no\ninfra-cache-min-rtt: 50000")
        answers = self.change_after_the_map(self.pq5_serve.stop, self.pq5_serve.start)
        self.assertEqual(answers, ["198.51.100.1"])
        self.assertEqual(self.count("num.arrf.restarts"), 1)

    def test_an_answer_that_never_holds_still(self):
        self.start()
        self.edit_fragments(lambda index, f: replace(f, digest=bytes([index]) * 16))
        self.assertEndsInTcp()
        self.assertEqual(self.count("num.arrf.restarts"), 2)


class Forgery(FaultTestCase):
    def test_bad_fragments_end_in_tcp(self):
        edits = {
            "altered": lambda f: replace(f, data=f.data[::-1]),
            "overlapping": lambda f: replace(f, offset=f.offset - 100),
            "too long": lambda f: replace(f, data=f.data + b"more"),
            "too short": lambda f: replace(f, data=f.data[:-1]),
            "another than was asked for": lambda f: replace(f, offset=0),
            "past the end": lambda f: replace(f, offset=50 * f.stride),
            "of another size": lambda f: replace(f, size=f.size + 1),
            "denied": lambda f: replace(f, status=arrf.PAST_END),
            "cookie never good": lambda f: replace(f, status=arrf.BAD_COOKIE),
        }
        for case, edit, label in self.each_case(edits):
            with self.subTest(case):
                self.edit_fragments(lambda index, f, edit=edit: index == 1 and edit(f))
                self.assertEndsInTcp(label)

    def test_bad_maps_end_in_tcp(self):
        edits = {
            "countless fragments": lambda f: replace(f, size=65535, stride=1, data=b"x"),
            "no stride": lambda f: replace(f, stride=0, data=b""),
            "no size": lambda f: replace(f, size=0),
            "not the first fragment": lambda f: replace(f, offset=f.stride),
            "huge": lambda f: replace(f, size=65535),
        }
        for case, edit, label in self.each_case(edits):
            with self.subTest(case):
                self.edit_fragments(lambda index, f, edit=edit: index == 0 and edit(f))
                self.assertLess(len(self.assertEndsInTcp(label)), 200)

    def test_a_reassembled_message_must_be_a_whole_answer_to_the_question(self):
        edits = {
            "another name": lambda wire: wire[:13] + b"x" + wire[14:],
            "truncated": lambda wire: wire[:2] + bytes([wire[2] | 2]) + wire[3:],
            "countless records": lambda wire: wire[:6] + b"\xff" * 6 + wire[12:],
        }
        for case, edit, label in self.each_case(edits):
            with self.subTest(case):
                self.box.rule = lambda trip, edit=edit: trip.send(
                    arrf.Fragment.cut(edit(self.whole_answer(trip)), trip.index).reply_to(
                        trip.query
                    )
                )
                self.assertEndsInTcp(label)

    def test_an_answer_larger_than_the_resolvers_buffer_is_not_fetched(self):
        self.start("msg-buffer-size: 5000\narrf-one-trip: no")
        self.assertEqual(self.ask("h1-a").rcode, "SERVFAIL")
        self.assertEqual({trip.index for trip in self.box.seen(self.name("h1-a"), "udp")}, {0})
        self.assertGreater(self.count("num.arrf.fallbacks"), 0)

    def test_formerr_on_a_fragment_leads_to_tcp_with_dnssec(self):
        self.start()

        def rule(trip):
            refusal = dns.message.make_response(trip.query)
            refusal.set_rcode(dns.rcode.FORMERR)
            trip.send(refusal.to_wire() if trip.index else trip.fetch())

        self.box.rule = rule
        self.assertEndsInTcp()

    def test_unrequested_fragments_are_ignored(self):
        self.start()

        def rule(trip):
            reply = trip.fetch()
            genuine = arrf.Fragment.parse(reply)
            forged = replace(genuine, data=bytes(len(genuine.data))).reply_to(trip.query)
            trip.send(bytes([forged[0] ^ 1]) + forged[1:])
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as stranger:
                stranger.sendto(forged, trip.peer)
            trip.send(reply)

        self.box.rule = rule
        self.assertEqual(self.resolve("h1"), ["udp"] * 3)

    def test_a_map_without_tc_is_no_answer(self):
        self.start()

        def rule(trip):
            reply = bytearray(trip.fetch())
            reply[2] &= ~2
            trip.send(reply)

        self.box.rule = rule
        self.assertEqual(self.resolve("h1"), ["udp"] * 3)

    def test_a_reassembled_answer_is_still_validated(self):
        self.start()
        self.box.refuse_tcp()
        self.zone.hook = lambda x: x.asks("h1") and tamper.flip_signatures(x)
        self.assertBogus(self.ask("h1"))


class UnfinishedTransfers(FaultTestCase):
    def stall(self, labels):
        """Starts lookups whose last fragment is held back until `self.release` is set."""
        release = self.release = threading.Event()
        self.addCleanup(release.set)
        names = [self.name(label) for label in labels]

        def rule(trip):
            if trip.name in names and trip.index == 2:
                release.wait(PATIENCE)
            trip.relay()

        self.box.rule = rule
        for name in names:
            with contextlib.suppress(TimeoutError):
                self.resolver.ask(name, timeout=0.001)
            wait_until(lambda n=name: any(t.replies for t in self.box.seen(n)), "a first reply")
        wait_until(lambda: self.count("mem.arrf") > 0, "reassembly")

    def assertCarriesOn(self):
        self.release.set()
        wait_until(lambda: self.count("mem.arrf") == 0, "the memory to be returned")
        self.assertEqual(set(self.resolve("h19")), {"udp"})

    def test_reload(self):
        self.start("num-threads: 2")
        for number, command in enumerate(["reload", "reload_keep_cache", "fast_reload +d"]):
            with self.subTest(command):
                self.stall([f"h{3 * number + i}" for i in (1, 2, 3)])
                self.resolver.reload(command)
                self.assertEqual(self.count("mem.arrf"), 0)
                self.release.set()
        self.assertCarriesOn()

    def test_a_reload_that_keeps_the_queries_and_turns_arrf_off(self):
        self.start()
        self.stall(["h1"])
        config = self.resolver.config
        config.write_text(config.read_text().replace("arrf: yes", "arrf: no"))
        self.resolver.reload("fast_reload")
        self.release.set()
        self.assertSecure(self.ask("h1"))
        self.assertEqual(self.resolve("h2"), ["tcp"])

    def test_flush_requestlist(self):
        self.start()
        self.stall(["h1", "h2"])
        self.resolver.control("flush_requestlist")
        self.assertEqual(self.count("mem.arrf"), 0)
        self.assertCarriesOn()

    def test_eviction_by_newer_queries(self):
        self.start("num-queries-per-thread: 2\njostle-timeout: 0")
        self.stall([f"h{i}" for i in range(1, 9)])
        self.assertGreater(self.count("total.requestlist.overwritten"), 0)
        self.assertCarriesOn()

    def test_stop(self):
        self.start()
        self.stall(["h1", "h2"])
        self.resolver.stop()
        self.assertIn("service stopped", self.resolver.log())

    def test_memory_is_capped_and_the_excess_goes_to_tcp(self):
        self.start("arrf-memory: 40k")
        self.stall([f"h{i}" for i in range(1, 9)])
        wait_until(lambda: self.count("num.transport.tcp") > 0, "TCP")
        self.assertLessEqual(self.count("mem.arrf"), 20 * 1024)  # one server gets half
        self.assertCarriesOn()

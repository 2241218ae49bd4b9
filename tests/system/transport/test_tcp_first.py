"""Skipping UDP for answers that are known not to fit, and what happens when TCP is broken."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor

import dns.edns
import dns.rcode
import dns.rrset

from pq5lab.programs.authorities import Nsd
from pq5lab.programs.process import wait_until
from pq5lab.signer import Key, Zone
from support.large_answers import IMPATIENT, LargeAnswerTestCase

UDP, TCP, BOTH = ["udp"], ["tcp"], ["udp", "tcp"]
LONG_TEXT = " ".join(['"' + "x" * 250 + '"'] * 6)
TEXTS = "".join(f"big{i} TXT {LONG_TEXT}\nsmall{i} TXT x\n" for i in range(12))


class Forecast(LargeAnswerTestCase):
    def transports_of_keys(self):
        return [t.transport for t in self.box.trips if t.asks(self.name("@"), "DNSKEY")]

    def test_answers_take_one_query_on_one_connection(self):
        self.start()
        for i in range(10):
            self.assertEqual(self.resolve(f"h{i}"), TCP)
        self.assertEqual(self.resolve("gone", rcode="NXDOMAIN"), TCP)
        self.assertEqual(self.resolve("h1", "AAAA"), TCP)
        self.assertEqual((len(self.box.connections), len(self.box.seen(transport="udp"))), (1, 0))
        self.assertEqual(self.count("num.transport.truncated"), 0)
        self.assertEqual(self.count("num.tcp_first.queries"), 13)  # with the DNSKEY set
        self.assertEqual(self.count("num.transport.tcp"), 13)

    def test_only_the_keys_where_signatures_fit(self):
        self.start(scheme="falcon512")
        self.assertEqual((self.resolve("h0"), self.transports_of_keys()), (UDP, TCP))

    def test_classical_zones_stay_on_udp(self):
        self.start(scheme="ecdsap256sha256")
        self.assertEqual((self.resolve("h0"), self.transports_of_keys()), (UDP, UDP))

    def test_a_larger_datagram_is_used(self):
        self.start("edns-buffer-size: 4096")
        self.server.max_udp_size = 4096
        self.assertEqual(self.resolve("h0"), UDP)

    def test_a_ds_set_that_misleads_does_so_once(self):
        self.start(scheme="ecdsap256sha256", options="harden-pq-downgrade: no")
        idle = dns.rrset.from_rdata(self.zone.origin, 3600, Key("mldsa44").ds(self.zone.origin))
        self.tree.root.add([idle])
        self.assertEqual([self.resolve(f"h{i}") for i in range(3)], [TCP, UDP, UDP])

    def test_an_address_that_drops_the_handshake_costs_one_udp_timeout(self):
        self.start("infra-cache-min-rtt: 4000")  # the whole guess may take four of these
        self.box.refuse_tcp()
        self.enterContext(socket.create_server(self.box.endpoint, backlog=0))
        self.enterContext(socket.create_connection(self.box.endpoint))  # fills the queue
        with self.assertRaises(TimeoutError):
            self.resolver.ask(self.name("h0"), timeout=0.1)
        wait_until(lambda: self.box.seen(self.name("h0"), "udp"), "the datagram", timeout=14)

    def test_behind_a_forwarder(self):
        self.start()
        self.server.add(self.tree.root)
        forward = f'forward-zone:\nname: "."\nforward-addr: {self.box.endpoint}'
        self.resolver = self.start_unbound(forward)
        self.resolve("h0")  # its DS set is not known yet
        self.assertEqual((self.transports_of_keys(), self.resolve("@", "SOA")), (TCP, TCP))

    def test_nsd_needs_no_change(self):
        at = self.lab.endpoint()
        zone = Zone("nsd.", f"ns A {at.host}\n* A 192.0.2.1", [Key("mldsa44")])
        Nsd(self.lab, {"nsd.": zone.to_text()}, at)
        self.tree.delegate("nsd.", at, zone.ds())
        self.resolver = self.start_unbound("aggressive-nsec: no")
        for i in range(20):
            self.assertSecure(self.resolver.ask(f"h{i}.nsd."))
        self.assertEqual(self.count("num.transport.truncated"), 0)

    def test_it_can_be_turned_off_and_on_while_running(self):
        self.start("tcp-first: no")
        self.assertEqual([self.resolve(f"h{i}") for i in range(4)], [BOTH] * 4)
        self.resolver.control("set_option", "tcp-first:", "yes")
        self.assertEqual(self.resolve("h4"), TCP)


class Learning(LargeAnswerTestCase):
    def learn(self, options=""):
        self.start(options, scheme="ecdsap256sha256", records=TEXTS)
        self.assertEqual([self.resolve(f"big{i}", "TXT") for i in range(2)], [BOTH, BOTH])

    def test_a_zone_without_a_ds_set(self):
        self.start()
        self.tree.delegate(self.zone.origin, self.box.endpoint)
        for i in range(3):
            self.assertInsecure(self.ask(f"h{i}"))
        self.assertEqual(self.count("num.transport.truncated"), 1)

    def test_small_answers_stay_on_udp(self):
        self.start(scheme="ecdsap256sha256", records=TEXTS)
        large = [self.resolve(f"big{i}", "TXT") for i in range(4)]
        self.assertEqual(large, [BOTH, BOTH, TCP, TCP])
        self.assertEqual(self.resolve("h0"), UDP)
        small = [self.resolve(f"small{i}", "TXT") for i in range(3)]
        self.assertEqual(small, [TCP, UDP, UDP])

    def test_a_run_of_large_denials_among_small_answers(self):
        self.start(scheme="falcon512")
        self.assertEqual(self.resolve("h0"), UDP)
        denials = [self.resolve(f"h0-{i}", rcode="NXDOMAIN") for i in range(6)]
        self.assertEqual(denials, [BOTH] * 2 + [TCP] * 4)

    def test_other_zones_of_the_server_are_not_affected(self):
        self.start()
        other = Zone("other.", f"ns A {self.box.endpoint.host}\nwww A 192.0.2.1")
        self.server.add(other)
        self.tree.delegate("other.", self.box.endpoint, other.ds())
        self.resolve("h0")
        self.assertEqual(self.resolve("www.other."), UDP)

    def test_truncation_of_what_fits_teaches_nothing(self):
        self.start(scheme="ecdsap256sha256")

        def limit_rate(trip):
            reply = bytearray(trip.fetch())
            reply[2] |= 2
            trip.send(reply)

        self.box.rule = limit_rate
        self.assertEqual([self.resolve(f"h{i}") for i in range(4)], [BOTH] * 4)

    def test_flush_infra_forgets(self):
        self.learn()
        self.resolver.control("flush_infra", "all")
        self.assertEqual(self.resolve("big2", "TXT"), BOTH)

    def test_the_memory_expires(self):
        self.learn("infra-host-ttl: 1")
        time.sleep(1.1)
        self.assertEqual(self.resolve("big2", "TXT"), BOTH)

    def test_a_guess_does_not_wait_for_a_connection(self):
        self.learn("outgoing-num-tcp: 1")
        busy = self.tree.add(Zone("busy.", f"big TXT {LONG_TEXT}", keys=[]))
        busy.hook = lambda x: setattr(x, "drop", x.transport == "tcp")
        with self.assertRaises(TimeoutError):
            self.resolver.ask("big.busy.", "TXT", timeout=0.1)
        wait_until(lambda: any(x.drop for x in self.tree.server(busy).log), "the TCP query")
        self.assertEqual(self.resolve("small0", "TXT"), UDP)

    def test_a_query_that_never_gets_a_connection_says_so(self):
        self.start("outgoing-num-tcp: 1\ndiscard-timeout: 60000\nmax-sent-count: 1")
        busy = self.tree.add(Zone("stuck.", f"big TXT {LONG_TEXT}", keys=[]))
        busy.hook = lambda x: setattr(x, "drop", x.transport == "tcp")
        with self.assertRaises(TimeoutError):
            self.resolver.ask("big.stuck.", "TXT", timeout=0.1)
        wait_until(
            lambda: any(x.drop and x.zone is busy for x in self.tree.server(busy).log), "TCP"
        )
        reply = self.resolver.ask(self.name("h0"))
        self.assertEqual(reply.rcode, "SERVFAIL")
        self.assertIn("was not tried, as all of outgoing-num-tcp stayed busy", reply.reason)
        self.assertEqual((self.count("num.transport.tcp_failed"), self.box.trips), (0, []))


class BrokenTcp(LargeAnswerTestCase):
    def learn(self, options=""):
        self.start(options, scheme="ecdsap256sha256", records=TEXTS)
        for i in range(3):
            self.resolve(f"big{i}", "TXT")

    def hang_tcp(self):
        """The timeout is short only from now on, when no answer has to beat it."""
        with self.resolver.config.open("a") as config:
            config.write("tcp-auth-query-timeout: 300\n")
        self.resolver.reload("fast_reload")
        self.box.tcp = "hang"

    def assertFailsForTcp(self, reply, how):
        self.assertEqual(reply.rcode, "SERVFAIL", reply)
        self.assertIn(f"TCP to {self.box.endpoint.host} {how}", reply.reason, reply)
        self.assertIn(f"TCP to {self.box.endpoint.host} {how}", self.resolver.log())

    def assertOnlyLargeAnswersFail(self, how):
        self.assertIn("udp", self.resolve("small0", "TXT"))
        self.assertEqual(set(self.resolve("small1", "TXT")), {"udp"})
        reply = self.ask("big5", "TXT")
        self.assertFailsForTcp(reply, how)
        self.assertIn(dns.edns.EDECode.NETWORK_ERROR, dict(reply.extended_errors))
        self.assertEqual(set(self.resolve("small2", "TXT")), {"udp"})

    def test_refused(self):
        self.learn("val-log-level: 0")
        self.box.refuse_tcp()
        self.assertOnlyLargeAnswersFail("failed")

    def test_closed_without_an_answer_and_then_mended(self):
        self.learn()
        self.box.tcp = "close"
        self.assertOnlyLargeAnswersFail("failed")
        self.box.tcp = "relay"
        mended = [self.resolve(f"big{i}", "TXT") for i in range(6, 12)]
        self.assertEqual((mended[0], mended[-1]), (BOTH, TCP))

    def test_silent(self):
        self.learn()
        self.hang_tcp()
        self.assertOnlyLargeAnswersFail("timed out")
        self.assertLessEqual(len(self.box.seen(self.name("big5"), "tcp")), 3)  # stock makes 5

    def test_a_wrong_guess_never_spends_the_only_attempt(self):
        self.learn("outbound-msg-retry: 1")
        self.hang_tcp()
        self.assertIn("udp", self.resolve("small0", "TXT"))
        self.assertEqual(self.count("num.tcp_first.fallbacks"), 1)

    def test_an_error_over_tcp_is_not_the_last_word(self):
        self.learn()
        self.zone.hook = lambda x: x.transport == "tcp" and x.response.set_rcode(dns.rcode.REFUSED)
        self.assertEqual(self.resolve("small0", "TXT"), ["tcp", "udp"])

    def test_slow_tcp_gets_its_full_time(self):
        self.learn(IMPATIENT)
        self.box.tcp = "hang"
        self.resolve("small0", "TXT")  # a guess, which is given up early
        self.box.tcp, self.box.tcp_delay = "relay", 1.5
        self.assertEqual(self.resolve("big6", "TXT").count("tcp"), 1)

    def test_many_guesses_on_a_connection_that_dies(self):
        self.learn()
        self.box.tcp = "hang"
        with ThreadPoolExecutor(10) as pool:
            names = [self.name(f"small{i}") for i in range(10)]
            replies = pool.map(lambda name: self.resolver.ask(name, "TXT"), names)
            wait_until(lambda: self.count("num.tcp_first.queries") >= 11, "the guesses")
            self.box.refuse_tcp()
            for reply in replies:
                self.assertSecure(reply)

    def test_the_cause_outlasts_a_second_visit_to_the_parent(self):
        self.learn("qname-minimisation: no")
        self.box.refuse_tcp()
        self.assertFailsForTcp(self.ask("big5", "TXT"), "failed")

    def test_keys_that_need_tcp(self):
        self.start(scheme="falcon512")
        self.box.refuse_tcp()
        self.assertFailsForTcp(self.ask("h0"), "failed")

    def test_tcp_turned_off_in_the_resolver(self):
        self.start("outgoing-num-tcp: 0")
        self.assertFailsForTcp(self.ask("h0"), "is turned off")

"""The queue for upstream TCP, step by step. The test plays the servers, and moves the clock."""

import contextlib
import select
import socket
from dataclasses import dataclass

import dns.message
import dns.query

from pq5lab.programs.client import Reply
from pq5lab.programs.process import PATIENCE
from pq5lab.server import responder
from pq5lab.signer import Zone
from support import LabTestCase, anchor_for
from support.clock import Clock

OPTIONS = """
    qname-minimisation: no
    discard-timeout: 600000
    tcp-reuse-timeout: 600000
"""
ONE_CONNECTION = "outgoing-num-tcp: 1\n"
NO_PIPELINING = "max-reuse-tcp-queries: 1\n"
NO_RETRY = "outbound-msg-retry: 1\n"
HASTY = "infra-cache-min-rtt: 50\ntcp-auth-query-timeout: 400\n"
INFRA_HOST_TTL = 900


@dataclass
class Query:
    link: socket.socket
    message: dns.message.Message
    zone: Zone

    def reply(self):
        response = dns.message.make_response(self.message)
        responder.respond(self.zone, response, True)
        return response.to_wire(prepend_length=True)

    def answer(self):
        self.link.sendall(self.reply())


class QueueTestCase(LabTestCase):
    """Zones have one letter for a name. Only s. is signed."""

    def start(self, options, servers=("a", "b", "c", "d"), kind="stub"):
        """Each of `servers` lists the zones at one address."""
        self.zones, self.listeners, self.links = {}, [], []
        clauses = ""
        for letters in servers:
            at = self.lab.endpoint()
            self.listeners.append(self.enterContext(socket.create_server(at)))
            for letter in letters:
                keys = None if letter == "s" else []
                zone = self.zones[letter] = Zone(f"{letter}.", "www A 192.0.2.1", keys)
                if not zone.keys:
                    zone.add("* A 192.0.2.2")
                options += anchor_for(zone) if zone.keys else f"domain-insecure: {letter}\n"
                clauses += f"{kind}-zone:\nname: {letter}\n{kind}-addr: {at}\n"
                clauses += f"{kind}-tcp-upstream: yes\n"
        self.clock = Clock(self.lab)
        self.resolver = self.clock.unbound(self.tree.world(), OPTIONS + options + clauses)
        self.addCleanup(self.resolver.stop)

    def settle(self):
        """A command takes a turn of the event loop, and a query is queued in the turn after."""
        for _ in range(3):
            self.resolver.remote("status")

    def start_asking(self, name, tcp=False):
        client = socket.socket(type=socket.SOCK_STREAM if tcp else socket.SOCK_DGRAM)
        self.enterContext(client).settimeout(PATIENCE)
        client.connect(self.resolver.endpoint)
        client.send(dns.message.make_query(name, "A", want_dnssec=True).to_wire(prepend_length=tcp))
        return client

    def ask(self, name, tcp=False):
        """Gives the client's socket once the resolver has sent or queued its own query."""
        client = self.start_asking(name, tcp)
        self.resolver.process.wait_until(
            lambda: f" {name} " in self.resolver.remote("dump_requestlist"), f"look up {name}"
        )
        self.settle()
        return client

    def reply(self, client):
        return Reply(client.recv(65535), "udp")

    def receive(self):
        """The next query to any of the servers."""
        while ready := select.select(self.listeners + self.links, [], [], PATIENCE)[0]:
            if (link := ready[0]) in self.listeners:
                self.links.append(self.enterContext(link.accept()[0]))
                continue
            with contextlib.suppress(EOFError, ConnectionError):
                message = dns.query.receive_tcp(link)[0]
                return Query(link, message, self.zones[message.question[0].name[-2].decode()])
            self.links.remove(link)
        self.fail("no query has come")

    def expect(self, name, rdtype="A"):
        query = self.receive()
        self.assertEqual(query.message.question[0].to_text(), f"{name} IN {rdtype}")
        return query

    def send(self, name):
        """Gives the query to which a client's question leads."""
        self.ask(name)
        return self.expect(name)

    def hang_up(self, link):
        self.links.remove(link)
        link.close()
        self.settle()


class Waiting(QueueTestCase):
    def test_half_a_reply_that_times_out_does_not_spoil_the_next_connection(self):
        self.start(ONE_CONNECTION + NO_RETRY + HASTY)
        client, broken = self.start_asking("www.a."), self.expect("www.a.")
        broken.link.sendall(broken.reply()[:-8])
        self.assertEqual(self.reply(client).rcode, "SERVFAIL")
        self.resolver.config.write_text(self.resolver.config.read_text().replace(HASTY, ""))
        self.assertEqual(self.resolver.remote("fast_reload"), "ok\n")
        client, query = self.ask("www.b."), self.expect("www.b.")
        query.answer()
        self.hang_up(query.link)
        self.assertInsecure(self.reply(client))

    def test_an_idle_connection_makes_room_and_not_an_older_busy_one(self):
        self.start("outgoing-num-tcp: 2\n" + NO_RETRY)
        client, slow = self.ask("www.a."), self.expect("www.a.")
        self.send("www.b.").answer()
        self.send("www.c.")
        self.assertIn(slow.link, self.links)
        slow.answer()
        self.hang_up(slow.link)
        self.assertInsecure(self.reply(client))

    def test_the_wait_is_no_part_of_the_round_trip(self):
        self.start(ONE_CONNECTION)
        first, client = self.send("www.a."), self.ask("www.b.")
        self.clock.jump(40)
        first.answer()
        self.expect("www.b.").answer()
        self.assertInsecure(self.reply(client))
        (line,) = (x for x in self.resolver.remote("dump_infra").splitlines() if " b. " in x)
        self.assertLess(int(line.split("ping ")[1].split()[0]), 40_000 / 8)  # a sample's weight


class Shares(QueueTestCase):
    def assertOverdueGoInOrder(self, names, tcp):
        self.start(ONE_CONNECTION)
        query = self.send("www.a.")
        for name in sorted(names):
            self.ask(name, tcp)
        self.clock.jump(1)
        for name in names:
            query.answer()
            query = self.expect(name)

    def test_overdue_queries_of_udp_clients_go_newest_first(self):
        self.assertOverdueGoInOrder(["www.d.", "www.c.", "www.b."], tcp=False)

    def test_those_of_tcp_clients_keep_their_order(self):
        self.assertOverdueGoInOrder(["www.b.", "www.c.", "www.d."], tcp=True)

    def test_the_validators_queries_go_first(self):
        self.start(ONE_CONNECTION + NO_PIPELINING, servers=("s", "a", "b"))
        client, signed = self.ask("www.s."), self.expect("www.s.")
        for name in ("www.a.", "www.b."):
            self.ask(name, tcp=True)
        signed.answer()
        next_in_line = self.expect("www.a.")
        self.settle()
        next_in_line.answer()
        self.expect("s.", "DNSKEY").answer()
        self.assertSecure(self.reply(client))

    def test_a_silent_server_of_many_zones_gets_no_more_than_half(self):
        self.start("outgoing-num-tcp: 4\n" + NO_PIPELINING, servers=("abcd", "e"))
        for name in ("www.a.", "www.b."):
            self.send(name)
        for name in ("www.c.", "www.d."):
            self.ask(name)
        self.send("www.e.")


class Strikes(QueueTestCase):
    """Against a forwarder, which takes two before each query gets its own connection."""

    def setUp(self):
        self.start(NO_RETRY, servers=("a",), kind="forward")
        self.names = (f"h{number}.a." for number in range(100))

    def two_queries(self):
        return [self.send(next(self.names)) for _ in range(2)]

    def answer_and_hang_up(self, *queries):
        for query in queries:
            query.answer()
        self.settle()
        for link in {query.link for query in queries}:
            self.hang_up(link)

    def strike(self):
        first, second = self.two_queries()
        self.assertIs(first.link, second.link)
        self.answer_and_hang_up(first)
        self.answer_and_hang_up(self.expect(second.message.question[0].name))

    def is_pipelined(self):
        first, second = self.two_queries()
        self.answer_and_hang_up(first, second)
        return first.link is second.link

    def test_a_second_reply_on_a_connection_clears_them(self):
        for _ in range(2):
            self.strike()
            self.assertTrue(self.is_pipelined())

    def test_they_expire(self):
        for _ in range(2):
            self.strike()
        self.assertFalse(self.is_pipelined())
        self.clock.advance(INFRA_HOST_TTL + 1)
        self.assertTrue(self.is_pipelined())

    def test_a_query_that_is_always_passed_over_is_not_sent_for_ever(self):
        client = self.ask("www.a.")
        for _ in range(5):
            self.expect("www.a.")
            self.assertTrue(self.is_pipelined())
        self.send("other.a.")
        self.assertEqual(self.reply(client).rcode, "SERVFAIL")

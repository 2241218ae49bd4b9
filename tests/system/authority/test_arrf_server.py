"""pq5-serve --arrf, for its own zones and in front of NSD, as its clients see it."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import dns.flags
import dns.message
import dns.rcode

from pq5lab.endpoint import Endpoint
from pq5lab.programs import locations, process, zonetools
from pq5lab.programs.authorities import Nsd, Pq5Serve
from pq5lab.programs.client import Client
from pq5lab.programs.resolvers.unbound import PQ5_OPTIONS
from pq5lab.server.server import Server
from pq5lab.signer import Zone
from support import LabTestCase, arrf

RECORDS = "www A 192.0.2.1\n*.wild A 192.0.2.2"


def send(server, query, **settings):
    return Client(server.endpoint, tcp_fallback=False, **settings).send(query.to_wire()).wire


def fragment(server, name, source=None, **fields):
    return arrf.Fragment.parse(send(server, arrf.request(name, **fields), source=source))


class AnyArrfServer:
    """Tests for `self.server`, which serves `self.origin`, signed with ML-DSA-44."""

    def fetch(self, label, **fields):
        name = f"{label}.{self.origin}"
        first = fragment(self.server, name, **fields)
        rest = [
            fragment(self.server, name, index=index, cookie=first.cookie, **fields)
            for index in range(1, first.count)
        ]
        answer = b"".join(part.data for part in [first, *rest])
        self.assertEqual((len(answer), arrf.digest(answer)), (first.size, first.digest))
        return answer

    def test_the_fragments_make_up_the_answer_that_tcp_gives(self):
        for label in ("www", "x.wild", "gone"):
            plain = self.server.ask(f"{label}.{self.origin}", tcp=True, rd=False)
            self.assertEqual(self.fetch(label), bytes(2) + plain.wire[2:])

    def test_no_datagram_exceeds_the_advertised_size(self):
        for payload, limit in {0: 512, 512: 512, 900: 900, 1232: 1232, 65535: 1232}.items():
            query = arrf.request(f"gone.{self.origin}", payload=payload)
            self.assertEqual(len(send(self.server, query)), limit)

    def test_the_resolver_needs_no_tcp(self):
        resolver = self.start_unbound(PQ5_OPTIONS + "arrf: yes\noutgoing-num-tcp: 0")
        self.assertSecure(resolver.ask(f"www.{self.origin}"))
        self.assertSecure(resolver.ask(f"x.wild.{self.origin}"))
        self.assertSecure(resolver.ask(f"gone.{self.origin}"), "NXDOMAIN")
        self.assertGreaterEqual(resolver.stats()["num.transport.arrf"], 4)

    def test_without_the_offer_it_truncates_as_usual(self):
        reply = self.server.ask(f"www.{self.origin}", tcp_fallback=False).message
        self.assertTrue(reply.flags & dns.flags.TC)
        self.assertEqual((reply.answer, list(reply.options)), ([], []))

    def test_dig_sees_ordinary_dns(self):
        host, port = self.server.endpoint
        dig = [locations.system("dig"), f"@{host}", "-p", str(port), "+dnssec", "+time=60"]
        output = process.run([*dig, f"www.{self.origin}"]).stdout
        self.assertRegex(output, r"(?s)Truncated, retrying in TCP.*192\.0\.2\.1.*RRSIG")
        self.assertNotRegex(output, f"malformed|{arrf.OPTION}|TYPE{arrf.RRFRAG}")

    def test_the_offer_means_nothing_over_tcp_or_in_another_version(self):
        query = arrf.request(f"www.{self.origin}")
        self.assertIsNone(arrf.Fragment.parse(send(self.server, query, tcp=True)))
        wire = bytearray(query.to_wire())
        wire[-19] = 2
        self.assertIsNone(arrf.Fragment.parse(Client(self.server.endpoint).send(wire).wire))

    def test_a_request_too_many_gets_a_tiny_reply(self):
        cookie = fragment(self.server, f"www.{self.origin}").cookie
        for index in (50, 65535):
            query = arrf.request(f"www.{self.origin}", index=index, cookie=cookie)
            reply = send(self.server, query)
            self.assertEqual(arrf.Fragment.parse(reply).status, arrf.PAST_END)
            self.assertLess(len(reply), len(query.to_wire()))

    def test_an_unproven_address_gets_one_datagram_and_no_more(self):
        name = f"gone.{self.origin}"
        anothers = fragment(self.server, name, source="127.0.0.2").cookie
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as victim:
            victim.bind(("127.0.0.3", 0))
            victim.connect(self.server.endpoint)
            victim.settimeout(process.PATIENCE)
            victim.send(arrf.request(name).to_wire())
            self.assertLessEqual(len(victim.recv(65535)), 1232)
            for cookie in (arrf.NO_COOKIE, anothers):
                sent = victim.send(arrf.request(name, index=1, cookie=cookie).to_wire())
                reply = victim.recv(65535)
                self.assertEqual(arrf.Fragment.parse(reply).status, arrf.BAD_COOKIE)
                self.assertLess(len(reply), sent)
            victim.settimeout(0.2)
            self.assertRaises(TimeoutError, victim.recv, 65535)


class OwnZones(AnyArrfServer, LabTestCase):
    origin = "own."

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        at = cls.lab.endpoint()
        text = zonetools.zone_text(cls.origin, at, RECORDS)
        cls.zone = zonetools.Signing("mldsa44", "p256").sign(cls.lab.folder("z"), cls.origin, text)
        cls.arguments = ["--arrf", *zonetools.serve_arguments([cls.zone])]
        cls.server = Pq5Serve(cls.lab, ["-j", "2", *cls.arguments], at)
        cls.tree.delegate(cls.origin, at, cls.zone.ds)

    def test_an_answer_that_fits_comes_whole(self):
        query = arrf.request("www.own.")
        query.want_dnssec(False)
        reply = dns.message.from_wire(send(self.server, query))
        self.assertTrue(query.is_response(reply))
        self.assertEqual((reply.answer[0][0].address, list(reply.options)), ("192.0.2.1", []))

    def test_arrf_and_tcp_first_over_ipv6(self):
        at = Endpoint("::1", self.lab.port)
        Pq5Serve(self.lab, self.arguments, at)
        world = self.tree.world()
        world.stubs[self.origin] = at
        for options, counter, idle in [
            ("arrf: yes", "num.arrf.one_trip", "num.transport.tcp"),
            ("arrf: no", "num.tcp_first.queries", "num.transport.arrf"),
        ]:
            with self.subTest(options):
                resolver = self.start_unbound(f"{PQ5_OPTIONS}do-ip6: yes\n{options}", world=world)
                for i in range(3):
                    self.assertSecure(resolver.ask(f"h{i}.wild.own."))
                stats = resolver.stats()
                self.assertGreaterEqual(stats[counter], 2)
                self.assertEqual(stats[idle], 0)
                self.assertRegex(resolver.control("dump_infra"), r"(?m)^::1\S* own\. ")
                resolver.stop()

    def test_all_fragments_of_a_denial_share_one_proof(self):
        self.server = Pq5Serve(self.lab, self.arguments)
        self.fetch("gone")
        self.server.process.signal(signal.SIGUSR1)
        self.server.process.wait_for_log("online-proofs=")
        self.assertRegex(self.server.log(), r"online-proofs=1\b")

    def test_a_transfer_survives_being_pushed_out_of_memory(self):
        self.server = Pq5Serve(self.lab, ["--arrf-memory", "1", *self.arguments])
        first = fragment(self.server, "www.own.")
        for transfer in range(2, 500):
            send(self.server, arrf.request("www.own.", transfer=transfer))
        second = fragment(self.server, "www.own.", index=1, cookie=first.cookie)
        self.assertEqual((second.status, second.digest), (arrf.FRAGMENT, first.digest))


class InFrontOfNsd(AnyArrfServer, LabTestCase):
    origin = "front."

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        at = cls.lab.endpoint()
        text = zonetools.zone_text(cls.origin, at, RECORDS)
        zone = zonetools.Signing("mldsa44").sign(cls.lab.folder("z"), cls.origin, text)
        cls.nsd = Nsd(cls.lab, {cls.origin: zone.file.read_text()})
        cls.server = cls.front_for(cls.nsd.endpoint, at)
        cls.tree.delegate(cls.origin, at, zone.ds)

    @classmethod
    def front_for(cls, upstream, endpoint=None):
        return Pq5Serve(cls.lab, ["--arrf", "--upstream", str(upstream)], endpoint)

    def test_other_clients_get_exactly_what_nsd_says(self):
        for name in ("www.front.", "GONE.front.", "elsewhere."):
            for edns in ({}, {"use_edns": 0}, {"want_dnssec": True}):
                for tcp in (False, True):
                    query = dns.message.make_query(name, "A", **edns)
                    direct = send(self.nsd, query, tcp=tcp)
                    self.assertEqual(send(self.server, query, tcp=tcp), direct)

    def test_zone_transfers_do_not_borrow_the_fronts_address(self):
        self.assertEqual(self.server.ask("front.", "AXFR", tcp=True).rcode, "REFUSED")

    def test_a_dead_upstream_gives_servfail(self):
        front = self.front_for(self.lab.endpoint())
        reply = dns.message.from_wire(send(front, arrf.request("www.front.")))
        self.assertEqual(reply.rcode(), dns.rcode.SERVFAIL)

    def test_requests_that_come_together_share_one_upstream_query(self):
        upstream = Server(self.lab, Zone("slow.", "www TXT " + f'"{"x" * 250}" ' * 12))
        front = Pq5Serve(self.lab, ["-j", "1", "--arrf", "--upstream", str(upstream.endpoint)])
        cookie = fragment(front, "www.slow.", index=1).cookie
        upstream.delay = 0.1
        with ThreadPoolExecutor(3) as pool:
            parts = pool.map(
                lambda i: fragment(front, "www.slow.", rdtype="TXT", index=i, cookie=cookie),
                range(3),
            )
            self.assertEqual(len({part.digest for part in parts}), 1)
        self.assertEqual([x.transport for x in upstream.queries("www")], ["udp", "tcp"])

"""pq5-serve as a process: starting, reloading, its sockets, and clients that misbehave."""

import os
import random
import re
import resource
import signal
import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import dns.flags
import dns.message
import dns.query

from pq5lab.endpoint import Endpoint
from pq5lab.programs import locations, process
from pq5lab.programs.authorities import Pq5Serve
from pq5lab.programs.client import Client
from support.tools import HEAD, ORIGIN, SHAPES, ToolTestCase, tag_of

WWW = f"www.{ORIGIN}"


def query(name=WWW, rdtype="A", **settings):
    return dns.message.make_query(name, rdtype, **settings).to_wire()


def framed(wire):
    return len(wire).to_bytes(2) + wire


def version(serial):
    return HEAD.replace("hostmaster 1", f"hostmaster {serial}") + f"www A 192.0.2.{serial}\n"


def reload(server):
    count = server.log().count("reloaded ")
    server.process.signal(signal.SIGHUP)
    server.process.wait_for_log("reloaded ", count + 1)


def online_proofs(server):
    count = server.log().count("online-proofs=")
    server.process.signal(signal.SIGUSR1)
    server.process.wait_for_log("online-proofs=", count + 1)
    return int(re.findall(r"online-proofs=(\d+)", server.log())[-1])


class Starting(ToolTestCase):
    def test_refusals(self):
        nsec5 = self.sign(HEAD, "--nsec5", self.nsec5_key, name="nsec5")
        self.write(HEAD)
        self.write(HEAD + "www A oops\n", "bad")
        listen = ["--listen", str(self.lab.endpoint())]
        taken = Pq5Serve(self.lab, [self.folder / "zone"]).endpoint
        for arguments, message, status in [
            ([*listen, nsec5], f"needs its NSEC5 key with tag {tag_of(self.nsec5_key)}", 1),
            ([*listen, "--nsec5-key", self.key, nsec5], "a signing key, not an NSEC5 key", 1),
            ([*listen, "bad"], "bad:5: error: ", 1),
            ([*listen, "zone", "zone"], "both hold the zone", 1),
            (["--listen", str(taken), "zone"], "Address already in use", 1),
            (["--listen", "127.0.0.1:53", "zone"], "takes ADDR@PORT", 2),
            (["zone"], "--listen", 2),
            (listen, "either zone files or --upstream", 2),
        ]:
            self.assertFails(self.run_tool("pq5-serve", *arguments), message, status)

    def test_free_ports_ipv6_and_the_source_address_of_replies(self):
        listen = ["--listen", "::1@0", "--listen", "0.0.0.0@0"]
        server = self.lab.spawn([locations.staged("pq5-serve"), *listen, self.write(version(1))])
        server.wait_for_log("listening on", 2)
        ports = map(int, re.findall(r"listening on \S+@(\d+)", server.log()))
        for host, port in zip(["::1", self.lab.endpoint().host], ports, strict=True):
            for tcp in False, True:
                reply = Client(Endpoint(host, port), tcp=tcp).ask(WWW)
                self.assertEqual(reply.answers(), ["192.0.2.1"])


class Proofs(ToolTestCase):
    def test_only_absent_names_cost_an_online_proof(self):
        zone = self.sign(SHAPES, "--nsec5", self.nsec5_key, "--opt-out")
        server = Pq5Serve(self.lab, ["--nsec5-key", self.nsec5_key, zone])
        for name in "www", "empty", "a.unsigned":
            self.assertTrue(server.ask(f"{name}.{ORIGIN}", "MX").authority("NSEC5PROOF"))
        self.assertEqual(server.ask(f"nx.{ORIGIN}", do=False).rcode, "NXDOMAIN")
        self.assertEqual(online_proofs(server), 0)
        first, second = (server.ask(f"a.b.c.{WWW}").wire[2:] for _ in range(2))
        self.assertEqual(first, second)
        self.assertEqual(online_proofs(server), 2)

    def test_a_truncated_answer_costs_none(self):
        zone = self.sign(HEAD, "--nsec5", self.nsec5_key, keys=[self.keygen("-a", "183")])
        server = Pq5Serve(self.lab, ["--nsec5-key", self.nsec5_key, zone])
        self.assertEqual(server.ask(WWW, payload=4096).transport, "tcp")
        self.assertEqual(online_proofs(server), 1)


class Bursts(ToolTestCase):
    """The server is stopped while queries queue up, so that their answers leave in batches."""

    def assertAllAnswered(self, send_in_between):
        server = Pq5Serve(self.lab, ["-j", "1", self.write(version(1))])
        clients = [self.enterContext(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(45)]
        server.process.signal(signal.SIGSTOP)
        try:
            for number, client in enumerate(clients):
                client.sendto(query(f"n{number}.{ORIGIN}"), server.endpoint)
                if number % 4 == 0:
                    send_in_between(server.endpoint)
        finally:
            server.process.signal(signal.SIGCONT)
        for number, client in enumerate(clients):
            client.settimeout(process.PATIENCE)
            reply = dns.message.from_wire(client.recv(4096))
            self.assertEqual(str(reply.question[0].name), f"n{number}.{ORIGIN}")
            self.assertEqual(reply.rcode().name, "NXDOMAIN")

    def test_each_client_gets_its_own_answer(self):
        with socket.socket(type=socket.SOCK_DGRAM) as stranger:
            self.assertAllAnswered(lambda server: stranger.sendto(b"no query", server))

    def test_an_answer_that_cannot_be_sent_holds_back_no_other(self):
        if not self.lab.isolated:
            self.skipTest("a raw socket needs a private network namespace")
        wire = query()
        with socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_UDP) as raw:

            def ask_from_port_zero(server):
                header = struct.pack("!4H", 0, server.port, 8 + len(wire), 0)
                raw.sendto(header + wire, (server.host, 0))

            self.assertAllAnswered(ask_from_port_zero)


class Reloading(ToolTestCase):
    def test_no_query_is_lost(self):
        zone = self.sign(version(1), "--nsec5", self.nsec5_key)
        server = Pq5Serve(self.lab, ["-j", "3", "--nsec5-key", self.nsec5_key, zone])
        done = Event()

        def keep_asking(tcp):
            count = 0
            while not done.is_set() or not count:
                reply = server.ask(f"n{count}.{WWW}", tcp=tcp)
                self.assertEqual((reply.rcode, len(reply.authority("NSEC5PROOF"))), ("NXDOMAIN", 2))
                count += 1

        with ThreadPoolExecutor() as pool:
            clients = [pool.submit(keep_asking, tcp) for tcp in (False, False, True)]
            try:
                for serial in range(2, 8):
                    self.sign(version(serial), "--nsec5", self.nsec5_key)
                    reload(server)
                    self.assertEqual(server.ask(WWW).answers(), [f"192.0.2.{serial}"])
            finally:
                done.set()
        for client in clients:
            client.result()

    def test_a_bad_file_keeps_the_old_zone_and_spares_the_others(self):
        zone = self.sign(version(1), "--nsec3")
        other = self.write("other. 300 SOA a. b. 1 1 1 1 1\n", "other")
        server = Pq5Serve(self.lab, [zone, other])
        good = self.sign(version(2), "--nsec3", name="next").read_text()
        unknown_key = self.sign(version(2), "--nsec5", self.nsec5_key, name="next").read_text()
        for text, message in [
            (good + "www A oops\n", "not an IPv4 address"),
            ("".join(good.splitlines(True)[:-2]), "the denial chain is broken"),
            (unknown_key, "needs its NSEC5 key"),
            (good.replace(ORIGIN, "moved.test."), "the SOA's owner is moved.test."),
            ("", "no SOA"),
        ]:
            zone.write_text(text)
            reload(server)
            self.assertRegex(server.log(), f"{message}.*\n.*keeping serial 1 .*\n.*reloaded 1 of 2")
            self.assertEqual(server.ask(WWW).answers(), ["192.0.2.1"])
        zone.write_text(good)
        reload(server)
        self.assertEqual(server.ask(WWW).answers(), ["192.0.2.2"])

    def test_a_file_cut_anywhere_keeps_the_old_zone(self):
        keys = [self.key, self.keygen("-a", "15"), self.keygen("-a", "15")]
        caa, glue = 'z CAA 0 issue ""\n', "z NS ns.z\nns.z A 192.0.2.53\n"
        for ending, options in [
            (caa, []),
            (glue, []),
            (glue, ["--zonemd", "--nsec5", self.nsec5_key]),
        ]:
            zone = self.sign(version(1) + ending, *options, keys=keys)
            server = Pq5Serve(self.lab, ["--nsec5-key", self.nsec5_key, zone])
            whole = self.sign(version(2) + ending, *options, keys=keys).read_text()
            ends = [match.end() for match in re.finditer("\n", whole)][:-1]
            for end in *ends, whole.rindex("==") - 6:
                zone.write_text(whole[:end])
                reload(server)
                self.assertEqual(server.ask(WWW).answers(), ["192.0.2.1"], whole[:end])
            for serial, text in (2, whole), (3, version(3)):
                zone.write_text(text)
                reload(server)
                self.assertEqual(server.ask(WWW).answers(), [f"192.0.2.{serial}"])
            self.assertIn("is no longer signed", server.log())

    def test_a_reload_without_memory_keeps_the_old_zone(self):
        server = Pq5Serve(self.lab, ["-j", "1", self.write(version(1))])
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        size = int(re.search(r"VmData:\s*(\d+)", status)[1]) << 10
        if size > 1 << 36:
            self.skipTest("this build has a sanitizer, which maps its own memory")
        self.write(version(2) + "$GENERATE 1-200000 a.b$ A 192.0.2.1\n")
        for spare in 0, 3, 6, 12, 24:
            resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (size + (spare << 20), -1))
            reload(server)
            self.assertRegex(server.log(), "out of memory\n.*keeping serial 1 .*\n.*\n$")
            self.assertEqual(server.ask(WWW).answers(), ["192.0.2.1"])
        self.write(version(3))
        reload(server)
        self.assertEqual(server.ask(WWW).answers(), ["192.0.2.3"])

    def test_proofs_follow_new_names_and_new_keys(self):
        zone = self.sign(version(1), "--nsec5", self.nsec5_key)
        server = Pq5Serve(self.lab, ["--nsec5-key-dir", self.key_folder, zone])
        for key in self.nsec5_key, self.keygen("--nsec5", "p256"):
            self.sign(SHAPES, "--nsec5", key)
            reload(server)
            fresh = Pq5Serve(self.lab, ["--nsec5-key", key, zone])
            for name in WWW, f"mail.{ORIGIN}", f"nx.{ORIGIN}":
                self.assertEqual(server.ask(name, "MX").wire[2:], fresh.ask(name, "MX").wire[2:])


class Clients(ToolTestCase):
    def serve(self, *options):
        text = version(1) + "".join(f'big TXT "{n:0250}"\n' for n in range(200))
        self.server = Pq5Serve(
            self.lab, [*options, self.write(text + f"mid TXT {'x' * 255} {'y' * 255}\n")]
        )

    def connect(self):
        return self.enterContext(socket.create_connection(self.server.endpoint, process.PATIENCE))

    def assertAnswers(self, link):
        link.sendall(framed(query()))
        self.assertEqual(len(dns.query.receive_tcp(link)[0].answer), 1)

    def test_udp_sizes(self):
        self.serve()
        client = Client(self.server.endpoint, tcp_fallback=False)
        for wire, truncated in [
            (query(f"mid.{ORIGIN}", "TXT"), True),
            (query(f"mid.{ORIGIN}", "TXT", payload=600), False),
            (query(f"big.{ORIGIN}", "TXT", payload=65535), True),
            (query(payload=1), False),
        ]:
            message = client.send(wire).message
            self.assertEqual(bool(message.flags & dns.flags.TC), truncated)
            self.assertEqual(bool(message.answer), not truncated)

    def test_malformed_queries(self):
        self.serve()
        client, good = Client(self.server.endpoint), query(use_edns=0)
        for wire, rcode in [
            (good[:12], "FORMERR"),
            (good[:-1], "FORMERR"),
            (good[:12] + b"\xc0\x0c\0\1\0\1", "FORMERR"),
            (good[:10] + b"\0\2" + good[12:] + good[-11:], "FORMERR"),
            (good[:2] + b"\x10\0" + good[4:], "NOTIMP"),
            (query(use_edns=1), "BADVERS"),
            (query(rdclass="CH"), "REFUSED"),
        ]:
            self.assertEqual(client.send(wire).rcode, rcode, wire)
        chance = random.Random(1)
        with socket.socket(type=socket.SOCK_DGRAM) as link:
            for _ in range(2000):
                wire = bytes(chance.randrange(256) if chance.random() < 0.1 else b for b in good)
                link.sendto(wire[: chance.randrange(2 * len(wire))], self.server.endpoint)
        self.server.process.wait_until(self.server._is_ready, "drain its queue")
        self.assertEqual(self.server.ask(WWW).answers(), ["192.0.2.1"])

    def test_formerr_keeps_the_opt_record(self):
        self.serve()
        good = query(use_edns=0)
        question, opt = good[12:-11], good[-11:]
        for counts, body in [
            ((0, 0, 0, 1), opt),
            ((2, 0, 0, 1), question + b"\xc0\x0c\0\1\0\1" + opt),
            ((1, 1, 0, 1), question + opt + opt),
            ((1, 0, 0, 1), question + opt + b"more"),
            ((1, 0, 0, 1), question + opt[:-2] + b"\0\1x"),
        ]:
            reply = Client(self.server.endpoint).send(good[:4] + struct.pack("!4H", *counts) + body)
            self.assertEqual((reply.rcode, reply.message.edns), ("FORMERR", 0), counts)

    def test_meta_types_are_not_denied(self):
        self.serve()
        for rcode, numbers in ("FORMERR", (0, 41, 128, 200, 250)), ("NOTIMP", (249, 253, 254)):
            for number in numbers:
                self.assertEqual(self.server.ask(WWW, f"TYPE{number}").rcode, rcode, number)

    def test_responses_and_scraps_get_no_reply(self):
        self.serve()
        response = b"\0\0\x80\0" + query()[4:]
        for wire in response, b"", b"short":
            link = self.connect()
            link.sendall(framed(wire))
            self.assertEqual(link.recv(1), b"")

    def test_pipelined_and_split_queries_before_a_half_close(self):
        self.serve()
        link = self.connect()
        stream = b"".join(framed(query(f"big.{ORIGIN}", "TXT", id=n)) for n in range(200))
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for part in stream[:1], stream[1:9], stream[9:]:
            link.sendall(part)
        link.shutdown(socket.SHUT_WR)
        self.assertAnswers(self.connect())
        with link.makefile("rb") as answers:
            for n in range(200):
                answer = answers.read(int.from_bytes(answers.read(2)))
                self.assertEqual(struct.unpack("!H4xH", answer[:8]), (n, 200))
            self.assertEqual(answers.read(), b"")

    def test_connections_over_the_limit_close_the_longest_idle(self):
        self.serve("--tcp-connections", "3", "--tcp-timeout", "3600")
        descriptors = f"/proc/{self.server.process.pid}/fd"
        links = [self.connect() for _ in range(3)]
        for link in *links, links[0]:
            self.assertAnswers(link)
        count = len(os.listdir(descriptors))
        self.assertAnswers(self.connect())
        self.assertEqual(links[1].recv(1), b"")
        self.assertAnswers(links[0])
        idle = [self.connect() for _ in range(50)]
        self.assertEqual(idle[0].recv(1), b"")
        process.wait_until(lambda: len(os.listdir(descriptors)) == count, "connections to close")
        self.assertEqual(self.server.ask(WWW).answers(), ["192.0.2.1"])

    def test_an_unfinished_query_times_out(self):
        self.serve("--tcp-timeout", "1")
        link = self.connect()
        link.sendall(framed(query())[:-1])
        self.assertEqual(link.recv(1), b"")

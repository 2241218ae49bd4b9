"""pq5-serve --secondary, behind NSD and behind a primary that misbehaves."""

import base64
import os
import signal
import socket
import socketserver
import threading

import dns.flags
import dns.message
import dns.opcode
import dns.query
import dns.rcode
import dns.rdatatype
import dns.rrset
import dns.tsig

from pq5lab.programs import process
from pq5lab.programs.authorities import Nsd, Pq5Serve
from pq5lab.programs.zonetools import zone_text
from support import CHECKOUT
from support.tools import HEAD, ORIGIN, SHAPES, ToolTestCase

WWW = f"www.{ORIGIN}"
SECRET = base64.b64encode(b"\xff\xff" + bytes(range(30))).decode()
KEY = dns.tsig.Key("transfer.", SECRET, "hmac-sha256")
KEY_FILE = f'key "Transfer" {{\n\talgorithm hmac-sha256; // a comment\n\tsecret "{SECRET}";\n}};\n'


def version(serial, timers="3600 600 86400"):
    return HEAD.replace("1 3600 600 86400", f"{serial} {timers}") + f"www A 192.0.2.{serial}\n"


def await_version(server, serial):
    server.process.wait_until(lambda: server.ask(WWW).answers() == [f"192.0.2.{serial}"], "follow")


class SecondaryTestCase(ToolTestCase):
    def secondary(self, primary, *options, endpoint=None, origin=ORIGIN):
        arguments = ["--secondary", origin, "--primary", str(primary), *options]
        return Pq5Serve(self.lab, [*arguments, "--nsec5-key-dir", self.key_folder], endpoint)


class BehindNsd(SecondaryTestCase):
    def nsd(self, text, endpoint=None, key="NOKEY", notify=None, origin=ORIGIN):
        endpoint = endpoint or self.lab.endpoint()
        (self.folder / "primary").write_text(text)
        options = f"""
            key:\nname: transfer\nalgorithm: hmac-sha256\nsecret: "{SECRET}"
            zone:\nname: {origin}\nzonefile: "{self.folder / "primary"}"
            provide-xfr: 127.0.0.0/8 {key}\noutgoing-interface: {endpoint.host}
        """ + (f"notify: {notify} {key}\n" if notify else "")
        return Nsd(self.lab, {}, endpoint, options)

    def update(self, nsd, text):
        path = self.folder / "primary"
        later = path.stat().st_mtime + 2
        path.write_text(text)
        os.utime(path, (later, later))
        nsd.process.signal(signal.SIGHUP)

    def signed(self, text):
        return self.sign(text, "--generic", "--zonemd", "--nsec5", self.nsec5_key).read_text()

    def test_a_resolver_validates_its_denials(self):
        at, origin = self.lab.endpoint(), "kept."
        key, nsec5 = (
            self.keygen("-a", "181", "-k", origin=origin),
            self.keygen("--nsec5", "p256", origin=origin),
        )
        text = zone_text(origin, at, "www A 192.0.2.1")
        signed = self.sign(text, "--generic", "--nsec5", nsec5, keys=[key])
        nsd = self.nsd(signed.read_text(), origin=origin)
        self.secondary(nsd.endpoint, endpoint=at, origin=origin).process.wait_for_log(
            "loaded kept."
        )
        self.tree.delegate(origin, at, key.with_name(f"{key.name}.ds").read_text())
        unbound = self.start_unbound("val-nsec5: yes\n")
        self.assertSecure(unbound.ask("www.kept."))
        self.assertSecure(unbound.ask("absent.kept."), "NXDOMAIN")

    def test_every_record_arrives_as_it_was_signed(self):
        spellings = (CHECKOUT / "testdata/zones/spellings.txt").read_text().splitlines()
        lines = [line for line in spellings if not line.startswith((";", "TYPE6528", "NSEC3"))]
        # NSD lowers even the names that are signed in their own case.
        lowered = "Target", "Quoted", "Subnet", "Gateway", "c.Example"
        lines = [line for line in lines if not any(name in line for name in lowered)]
        text = SHAPES + '$GENERATE 1-1500 h$ MX "1 mail"\n'
        text += "".join(f"n{n}.{ORIGIN} {line}\n" for n, line in enumerate(lines))
        nsd = self.nsd(self.signed(text), key="transfer")
        copy = self.folder / "copy"
        server = self.secondary(
            nsd.endpoint, "--copy", copy, "--tsig-key", self.write(KEY_FILE, "k")
        )
        server.process.wait_until(copy.exists, "write its copy")
        done = self.run_tool("pq5-verify-zone", "--nsec5-key", self.nsec5_key, copy)
        self.assertIn("ZONEMD digest matches", done.stdout, done.stderr)

    def test_it_waits_for_the_primary_and_follows_notify(self):
        primary = self.lab.endpoint()
        server = self.secondary(primary, "--tsig-key", self.write(KEY_FILE, "key"))
        self.assertEqual(
            (server.ask(WWW).rcode, server.ask("other.").rcode), ("SERVFAIL", "REFUSED")
        )
        nsd = self.nsd(self.signed(version(1)), primary, "transfer", server.endpoint)
        await_version(server, 1)
        self.update(nsd, self.signed(version(2)))
        await_version(server, 2)
        self.assertEqual(len(server.ask(f"absent.{ORIGIN}").authority("NSEC5PROOF")), 2)

    def test_it_follows_the_timers_to_expiry_and_back(self):
        nsd = self.nsd(version(1, "1 1 86400"))
        server = self.secondary(nsd.endpoint)
        await_version(server, 1)
        self.update(nsd, version(2, "1 1 2"))
        await_version(server, 2)
        nsd.stop()
        server.process.wait_for_log("has expired")
        self.assertEqual(server.ask(WWW).rcode, "SERVFAIL")
        self.nsd(version(1), nsd.endpoint)
        await_version(server, 1)

    def test_a_copy_serves_after_a_restart_until_it_expires(self):
        nsd, copy = self.nsd(self.signed(version(1))), self.folder / "copy"
        self.secondary(nsd.endpoint, "--copy", copy).process.wait_until(copy.exists, "copy")
        nsd.stop()
        self.assertEqual(
            self.secondary(nsd.endpoint, "--copy", copy).ask(WWW).answers(), ["192.0.2.1"]
        )
        cut = self.write("".join(copy.read_text().splitlines(True)[:-1]), "cut")
        os.utime(copy, (1, 1))
        for path in copy, cut:
            self.assertEqual(
                self.secondary(nsd.endpoint, "--copy", path).ask(WWW).rcode, "SERVFAIL"
            )

    def test_the_key_must_be_right_in_any_of_its_forms(self):
        nsd = self.nsd(version(1), key="transfer")
        for text, outcome in [
            (f"hmac-sha256:transfer.:{SECRET}\r\n", "loaded"),
            (
                f'# ours\nkey:\n name: transfer\n algorithm: HMAC-SHA256\n secret: "{SECRET}"',
                "loaded",
            ),
            (f"hmac-sha256:transfer:AAAA{SECRET}", "NOTAUTH"),
        ]:
            server = self.secondary(nsd.endpoint, "--tsig-key", self.write(text, "key"))
            server.process.wait_for_log(f"{outcome} {ORIGIN}" if outcome == "loaded" else outcome)
        self.secondary(nsd.endpoint).process.wait_for_log("REFUSED")


class Primary(socketserver.BaseRequestHandler):
    """Sends each of the server's `messages`, a list of records and whether to sign them."""

    def handle(self):
        query = dns.query.receive_tcp(self.request, keyring={KEY.name: KEY})[0]
        is_transfer, context = query.question[0].rdtype != dns.rdatatype.SOA, None
        for records, signed in self.server.messages if is_transfer else [([soa(99)], True)]:
            reply = dns.message.make_response(query)
            reply.flags |= dns.flags.AA
            reply.answer = records
            if not signed:
                reply.tsig = None
            wire = reply.to_wire(multi=True, tsig_ctx=context, max_size=65535)
            if signed:
                context = reply.tsig_ctx
            elif context:
                context.update(wire)
            self.request.sendall(len(wire).to_bytes(2) + self.server.tamper(wire))


def record(text):
    name, rdtype, data = text.split(maxsplit=2)
    return dns.rrset.from_text(name, 300, "IN", rdtype, data)


def soa(serial):
    return record(f"{ORIGIN} SOA a. b. {serial} 3600 600 86400 300")


def body(serial):
    return [record(f"{ORIGIN} NS ns.other."), record(f"{WWW} A 192.0.2.{serial}")]


class BehindAFaultyPrimary(SecondaryTestCase):
    def setUp(self):
        super().setUp()
        self.at = self.lab.endpoint()
        self.primary = self.enterContext(socketserver.TCPServer(self.at, Primary))
        self.primary.tamper = bytes
        self.primary.messages = [([soa(1)], True), (body(1), False), ([soa(1)], True)]
        threading.Thread(target=self.primary.serve_forever, args=[0.02]).start()
        self.addCleanup(self.primary.shutdown)
        options = ["--tsig-key", self.write(KEY_FILE, "key"), "--transfer-memory", "1"]
        self.server = self.secondary(self.at, *options)
        await_version(self.server, 1)

    def notify(self, source, key=None, zone=ORIGIN):
        query = dns.message.make_query(zone, "SOA", flags=0)
        query.set_opcode(dns.opcode.NOTIFY)
        if key:
            query.use_tsig(key)
        host, port = self.server.endpoint
        reply = dns.query.udp(query, host, process.PATIENCE, port, source)
        return dns.rcode.to_text(reply.rcode()), reply.had_tsig

    def test_a_bad_transfer_keeps_the_old_version(self):
        start = ([soa(2), *body(2)], True)
        large = ([record(f"big.{ORIGIN} TYPE4711 \\# 60000 {'00' * 60000}")], True)
        for messages, cause in [
            ([start], "ended early"),
            ([start, ([soa(3)], True)], "does not end with the SOA"),
            ([start, ([soa(2), *body(3)], True)], "does not end with the SOA"),
            ([([*body(2), soa(2)], True)], "does not start with"),
            ([start, ([record("other. A 192.0.2.2"), soa(2)], True)], "outside the zone"),
            ([([soa(2), soa(2)], True)], "nothing but an SOA"),
            ([([soa(0), *body(2), soa(0)], True)], "not newer than ours"),
            ([([soa(2), *body(2), soa(2)], False)], "a message lacks its TSIG"),
            ([start, ([soa(2)], False)], "last message lacks its TSIG"),
            ([start, *[large] * 18], "larger than --transfer-memory"),
        ]:
            self.assertKept(messages, cause)
        self.primary.tamper = lambda wire: wire.replace(b"\xc0\0\2\2", b"\xc0\0\2\3")
        self.assertKept([([soa(2)], True), (body(2), False), ([soa(2)], True)], "does not verify")

    def assertKept(self, messages, cause):
        self.primary.messages = messages
        count = self.server.log().count("keeping serial 1")
        self.server.process.signal(signal.SIGHUP)
        self.server.process.wait_for_log("keeping serial 1", count + 1)
        errors = [line for line in self.server.log().splitlines() if "error: " in line]
        self.assertIn(cause, errors[-1])
        self.assertEqual(self.server.ask(WWW).answers(), ["192.0.2.1"])

    def test_only_the_primary_may_notify(self):
        self.primary.messages = [([soa(2), *body(2), soa(2)], True)]
        wrong = dns.tsig.Key(KEY.name, b"wrong", KEY.algorithm)
        self.assertEqual(self.notify(self.server.endpoint.host), ("REFUSED", False))
        self.assertEqual(self.notify(self.at.host, zone="other."), ("REFUSED", False))
        self.assertRaises(dns.tsig.PeerBadSignature, self.notify, self.at.host, wrong)
        self.assertEqual(self.server.ask(WWW).answers(), ["192.0.2.1"])
        self.assertEqual(self.notify(self.at.host, KEY), ("NOERROR", True))
        await_version(self.server, 2)


class Starting(SecondaryTestCase):
    def test_a_silent_primary_holds_up_neither_queries_nor_the_end(self):
        at = self.lab.endpoint()
        listener = self.enterContext(socket.create_server(at))
        server = self.secondary(at, self.write(HEAD.replace(ORIGIN, "file.")))
        self.enterContext(listener.accept()[0])
        self.assertEqual(server.ask("file.", "NS").answers("NS"), ["ns.other."])
        server.stop()
        self.assertNotIn("timed out", server.log())

    def test_refusals(self):
        self.write(HEAD)
        self.write(HEAD.replace(ORIGIN, "other."), "other")
        self.write(KEY_FILE * 2, "two")
        self.write(KEY_FILE.replace("sha256", "md4"), "md4")
        primary = ["--primary", str(self.lab.endpoint())]
        secondary = ["--secondary", ORIGIN, *primary]
        for arguments, message, status in [
            (secondary[:2], "give --primary once", 2),
            ([*primary, "zone"], "need --secondary", 2),
            ([*secondary, "--secondary", "b", "--copy", "c"], "--copy once for each", 2),
            ([*secondary, "zone"], "both hold the zone", 1),
            ([*secondary, "--copy", "other"], "the SOA's owner is other.", 1),
            ([*secondary, "--tsig-key", "two"], "two: error: expected one TSIG key", 1),
            ([*secondary, "--tsig-key", "md4"], "md4: error: the algorithm is not", 1),
        ]:
            done = self.run_tool("pq5-serve", "--listen", str(self.lab.endpoint()), *arguments)
            self.assertFails(done, message, status)
            self.assertNotIn(SECRET, done.stderr)

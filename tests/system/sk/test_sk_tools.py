"""SK-DNSSEC in pq5-keygen, pq5-serve and unbound-checkconf, and its absence from default builds."""

import time
import unittest

from pq5lab.bench.experiments import sk as experiment
from pq5lab.bench.session import Session
from pq5lab.programs import locations, process, sk, zonetools
from pq5lab.programs.authorities import Nsd, Pq5Serve
from pq5lab.programs.client import Client
from support.sk import Credential, Level, SkTestCase, fields, option_of


@unittest.skipIf(sk.is_built(), "this build has --enable-sk-dnssec")
class DefaultBuild(unittest.TestCase):
    def test_no_program_or_library_has_any_of_it(self):
        stage = locations.stage()
        files = [*stage.glob("*bin/*"), *stage.glob("lib/libunbound.so")]
        self.assertLessEqual({"unbound", "pq5-serve", "libunbound.so"}, {f.name for f in files})
        traces = [b"pq5_sk_feature", b"pq5_sk_mac", b"pq5-sk-1", b"SK-DNSSEC", b"sk-ticket"]
        for file in files:
            content = file.read_bytes()
            self.assertEqual([trace for trace in traces if trace in content], [], file)

    def test_the_benchmark_says_why_it_is_left_out(self):
        session = Session(lab=None)
        self.assertEqual(list(experiment.run(session)), [])
        self.assertIn("--enable-sk-dnssec", session.missing[0])


class Benchmark(SkTestCase):
    def test_it_runs_and_finds_every_reply_small(self):
        *_, sizes = experiment.run(Session(self.lab, quick=True, rounds=1))
        rows = {title: found for title, *found in sizes.rows}
        for plain, sealed in zip(rows["Unsigned"], rows["SK-DNSSEC"], strict=True):
            self.assertTrue(plain + 32 < sealed < 512, rows)
        self.assertGreater(min(rows["ML-DSA-44"]), 2420)


class Server(SkTestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.child = Level(cls.lab, "child.top.", options=["--sk-require"])
        cls.sibling, plain = (
            Level(cls.lab, "sibling.top."),
            Level(cls.lab, "plain.top.", keyed=False),
        )
        cls.top = Level(cls.lab, "top.", children=[cls.child, cls.sibling, plain])

    def authenticated(self, server, credential, name, rdtype="A"):
        query = credential.query(name, rdtype, payload=512)
        reply = Client(server.endpoint).send(query.to_wire())
        self.assertTrue(credential.authenticates(query, reply), reply)
        self.assertEqual(reply.transport, "udp")
        return reply

    def test_answers_denials_and_referrals_are_authenticated_within_512_bytes(self):
        held = Credential.issue(self.top.master, 9000)
        for name, rdtype, rcode in [
            ("WWW.top.", "A", "NOERROR"),
            ("www.top.", "MX", "NOERROR"),
            ("none.top.", "A", "NXDOMAIN"),
            ("www.plain.top.", "A", "NOERROR"),
        ]:
            reply = self.authenticated(self.top.server, held, name, rdtype)
            self.assertEqual((reply.rcode, held.grant_in(reply)), (rcode, None))
        granted = held.grant_in(self.authenticated(self.top.server, held, "www.CHILD.top."))
        self.assertEqual(granted, Credential.under(self.child.master, granted.ticket))
        self.assertAlmostEqual(granted.expiry, time.time() + 3600, delta=120)
        reply = self.authenticated(self.child.server, granted, "www.child.top.")
        self.assertEqual(reply.answers(), ["192.0.2.1"])

    def test_a_childs_ticket_expires_no_later_than_its_parents(self):
        held = Credential.issue(self.top.master, 300)
        granted = held.grant_in(self.authenticated(self.top.server, held, "www.child.top."))
        self.assertEqual(granted.expiry, held.expiry)

    def test_a_required_ticket_must_be_valid(self):
        name = "www.child.top."
        moved = Credential.issue(self.child.master).query("other.child.top.")
        moved.question = Credential.issue(self.child.master).query(name).question
        for title, query in {
            "expired": Credential.issue(self.child.master, 0).query(name),
            "the sibling's": Credential.issue(self.sibling.master).query(name),
            "the sibling's, renamed": Credential.issue(
                self.sibling.master, zone="child.top."
            ).query(name),
            "for another question": moved,
        }.items():
            reply = Client(self.child.server.endpoint).send(query.to_wire())
            self.assertEqual((reply.rcode, option_of(reply.message)), ("REFUSED", None), title)
        self.assertEqual(self.child.server.ask(name, tcp=True).rcode, "REFUSED")

    def test_others_get_plain_dns_and_a_child_gets_nothing_of_its_sibling(self):
        self.assertEqual(self.top.server.ask("www.top.").answers(), ["192.0.2.1"])
        query = Credential.issue(self.sibling.master).query("www.child.top.")
        reply = Client(self.top.server.endpoint).send(query.to_wire())
        self.assertTrue(reply.authority("NS"))
        self.assertIsNone(option_of(reply.message))

    def test_a_bad_key_at_reload_leaves_all_as_they_were(self):
        copy = self.top.keys / self.child.master.name
        copy.write_text("damaged")
        self.addCleanup(self.top.share, self.child.master)
        self.top.reload()
        self.assertIn(f"{copy}:1:", self.top.server.log())
        held = Credential.issue(self.top.master)
        self.assertTrue(held.grant_in(self.authenticated(self.top.server, held, "child.top.")))

    def test_it_can_front_another_server(self):
        at = self.lab.endpoint()
        Nsd(self.lab, {"top.": zonetools.zone_text("top.", at, "child NS ns.elsewhere.")}, at)
        keys = ["--sk-key", self.top.master, "--sk-key", self.child.master]
        front = Pq5Serve(self.lab, [*keys, "--upstream", str(at)])
        held = Credential.issue(self.top.master)
        self.assertEqual(self.authenticated(front, held, "none.top.").rcode, "NXDOMAIN")
        self.assertTrue(held.grant_in(self.authenticated(front, held, "www.child.top.")))


class Files(SkTestCase):
    def setUp(self):
        self.folder = self.lab.folder("keys")
        self.master = sk.master_key(self.folder, "Example")

    def checkconf(self, options):
        config = self.folder / "unbound.conf"
        config.write_text(
            f'server:\nchroot: ""\nusername: ""\ndirectory: "{self.folder}"\n{options}'
        )
        return process.run([locations.staged("unbound-checkconf"), config], check=False)

    def test_keygen_writes_secret_files_that_match_the_description(self):
        ticket = sk.ticket(self.master, "--sk-lifetime", "2h")
        self.assertEqual({f.stat().st_mode & 0o777 for f in (self.master, ticket)}, {0o600})
        found = fields(ticket)
        self.assertAlmostEqual(int(found["Expires"]), time.time() + 7200, delta=120)
        wire = int(found["Key-id"]).to_bytes(4) + int(found["Expires"]).to_bytes(4)
        expected = Credential.under(self.master, wire + bytes.fromhex(found["Random"]), "example.")
        self.assertEqual(bytes.fromhex(found["Secret"]), expected.key)

    def test_a_ticket_as_an_editor_saves_it_is_read(self):
        ticket = sk.ticket(self.master)
        text = ticket.read_text().lower().replace("\n", "  ; note\r\n\r\n")
        ticket.write_bytes(f"\ufeff# ours\r\n{text}".encode())
        done = self.checkconf(sk.resolver_option("EXAMPLE", ticket.name))
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_checkconf_names_what_is_wrong(self):
        ticket = sk.ticket(self.master)
        short, partial = self.folder / "short", self.folder / "partial"
        short.write_text(ticket.read_text()[:-3])
        partial.write_text("".join(ticket.read_text().splitlines(keepends=True)[:4]))
        for options, message in [
            (sk.resolver_option("other.", ticket), "a ticket for example., not for other."),
            (sk.resolver_option("example.", self.master), ":1: the format is not pq5-ticket-1"),
            (sk.resolver_option("example.", short), "short:6: expected 32 hexadecimal digits"),
            (sk.resolver_option("example.", partial), "partial: Secret: is missing"),
            (sk.resolver_option("example.", "absent"), "absent: No such file"),
            (sk.resolver_option("example.", "/dev/zero"), "not plain text"),
            (sk.resolver_option("a..b", ticket), "bad zone name"),
            (sk.resolver_option("example.", ticket) * 2, "name the same zone"),
        ]:
            done = self.checkconf(options)
            self.assertNotEqual(done.returncode, 0, options)
            self.assertIn(message, done.stdout + done.stderr)

    def test_usage_errors(self):
        serve = ["pq5-serve", "--listen", "127.0.0.1@0", "zone"]
        for (program, *arguments), message in [
            (["pq5-keygen", "--sk-master"], "give one zone name"),
            (["pq5-keygen", "--sk-ticket", self.master, "--sk-lifetime", "0"], "takes a time"),
            ([*serve, "--sk-require"], "need --sk-key"),
        ]:
            done = process.run([locations.staged(program), *arguments], check=False)
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)

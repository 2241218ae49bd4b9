"""The zone tools under slips of the hand, in zone files and on the command line."""

import os
import signal
from pathlib import Path

from pq5lab.programs import locations, process
from pq5lab.programs.authorities import Pq5Serve
from support.tools import HEAD, ORIGIN, ToolTestCase, read_zone, tag_of

SHA256 = "ab" * 32


class ZoneFiles(ToolTestCase):
    def signzone(self, lines):
        return self.run_tool("pq5-signzone", "-q", self.write(f"{HEAD}{lines}\n"), self.key)

    def test_a_default_ttl_outlives_its_include_as_in_bind(self):
        self.write("$TTL 77\n$ORIGIN elsewhere\n", "part")
        signed = self.sign(HEAD + "$INCLUDE part\nwww A 192.0.2.1\n")
        self.assertEqual(read_zone(signed).find_rdataset(f"www.{ORIGIN}", "A").ttl, 77)
        command = [locations.system("named-checkzone"), "-o", "-", ORIGIN, "zone"]
        self.assertRegex(process.run(command, cwd=self.folder).stdout, rf"www.{ORIGIN}\s+77 ")

    def test_what_would_be_read_as_something_else_is_refused(self):
        for line, cause in [
            ('www CNAME "host.example."', "takes no quotes"),
            ("# NS records", "a comment starts with ';'"),
            ("// TXT records", "a comment starts with ';'"),
            ("www IPSECKEY 300 1 2 192.0.2.1 AAAA", "numbers from 0 to 255"),
            ("www SVCB 1 . mandatory=alpn", "mandatory must list"),
            ("www LOC 52 60 N 4 E 0m", "out of range"),
            (r"www RESINFO \# 1 05", "does not have this type's form"),
        ]:
            with self.subTest(line):
                self.assertFails(self.signzone(line), f"zone:5: error: .*{cause}")

    def test_likely_slips_are_signed_with_a_warning(self):
        for line, warning in [
            ("www.shapes.test A 192.0.2.1", "final dot missing"),
            ("www MX 10 Mail.Shapes.Test", "final dot missing"),
            (f"child DS 1 13 2 {SHA256[2:]}\nchild NS ns.other.", "digest has the wrong length"),
            ("www CNAME host.example.\u00a0", "not ASCII"),
            (f"@ CDS 1 13 2 {SHA256}", "CDS has algorithm 13, which no DNSKEY"),
            ("@ CDNSKEY 257 3 8 AAAA", "CDNSKEY has algorithm 8, which no DNSKEY"),
            (f"www SSHFP 4 1 {SHA256}", "digest has the wrong length"),
            (f"www TLSA 3 1 2 {SHA256}", "digest has the wrong length"),
        ]:
            with self.subTest(line):
                done = self.signzone(line)
                self.assertSucceeds(done)
                self.assertRegex(done.stderr, f"zone:5: warning: .*{warning}")

    def test_nsec3_iterations_earn_a_warning(self):
        for count in "01":
            arguments = ["--nsec3", "--iterations", count, self.write(HEAD), self.key]
            done = self.run_tool("pq5-signzone", *arguments)
            self.assertEqual("warning: NSEC3 iterations" in done.stderr, count == "1")

    def test_generate_is_capped_over_all_lines_and_files(self):
        self.write("$GENERATE 1-999999 p$ A 192.0.2.1\n", "part")
        for lines, place in [
            ("$GENERATE 1-2 h$ A 192.0.2.1\n$INCLUDE part", "part:1"),
            ('$GENERATE 1-9000 h$ WKS "192.0.2.1 6 65535"', "zone:5"),
        ]:
            self.assertFails(self.signzone(lines), f"{place}: error: .GENERATE may make at most")

    def test_many_slips_are_counted(self):
        done = self.signzone("$GENERATE 1-50 h$.shapes.test A 192.0.2.1")
        self.assertEqual(done.stderr.count("final dot"), 10)
        self.assertIn("40 more records", done.stderr)

    def test_their_sound_neighbours_pass_in_silence(self):
        lines = [
            r"\"www\" A 192.0.2.1",
            r"\# A 192.0.2.1",
            "www IPSECKEY 10 3 2 gateway.example. AAAA",
            "www IPSECKEY 255 0 2 . AAAA",
            f"child NS ns.other.\nchild DS 1 13 2 {SHA256}\nchild DS 1 13 200 00",
            f"www SSHFP 4 2 {SHA256}\nwww TLSA 3 1 1 {SHA256}\nwww TLSA 3 1 0 00",
            "@ CDS 0 0 0 00",
        ]
        done = self.signzone("\n".join(lines))
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertSucceeds(self.run_tool("pq5-verify-zone", "zone.signed"))

    def test_a_reload_reads_an_origin_without_its_dot_as_the_start_does(self):
        text = HEAD.replace(ORIGIN, ORIGIN.rstrip("."))
        server = Pq5Serve(self.lab, [self.write(text)])
        self.write(text + "www A 192.0.2.1\n")
        server.process.signal(signal.SIGHUP)
        server.process.wait_for_log("reloaded ")
        self.assertEqual(server.ask(f"www.{ORIGIN}").answers(), ["192.0.2.1"])


class Keys(ToolTestCase):
    def test_a_key_may_be_named_as_a_shell_completes_or_expands_it(self):
        for endings in ["."], [".ds", ".key", ".private"]:
            signed = self.sign(HEAD, keys=[f"{self.key}{ending}" for ending in endings])
            rrsigs = read_zone(signed).find_rdataset(ORIGIN, "RRSIG", "SOA")
            self.assertEqual([rrsig.key_tag for rrsig in rrsigs], [tag_of(self.key)])

    def test_the_output_never_replaces_a_key_in_use(self):
        (self.folder / "link").symlink_to(f"{self.nsec5_key}.private")
        for output in Path(f"{self.key}.private"), Path(f"{self.key}.key"), self.folder / "link":
            before = output.read_text()
            arguments = ["-f", output, "--nsec5", self.nsec5_key, self.write(HEAD), self.key]
            self.assertFails(self.run_tool("pq5-signzone", *arguments), "would replace a file of")
            self.assertEqual(output.read_text(), before)

    def test_a_revoked_keys_signature_does_not_stand_in_for_a_live_ones(self):
        self.write(Path(f"{self.key}.key").read_text().replace("\t257 ", "\t385 "), "revoked.key")
        self.write(Path(f"{self.key}.private").read_text(), "revoked.private")
        signed = self.sign(HEAD, keys=[self.key, self.folder / "revoked"])
        self.assertSucceeds(self.run_tool("pq5-verify-zone", signed))
        kept = [
            line
            for line in signed.read_text().splitlines(keepends=True)
            if not ("\tRRSIG\tDNSKEY " in line and f" {tag_of(self.key)} {ORIGIN} " in line)
        ]
        done = self.run_tool("pq5-verify-zone", self.write("".join(kept)))
        self.assertFails(done, "DNSKEY: the signature of algorithm 15 is missing")

    def test_the_resolver_holds_no_code_for_secret_keys(self):
        for binary in locations.staged("unbound"), locations.stage() / "lib/libunbound.so":
            symbols = process.run(["nm", binary]).stdout
            self.assertIn("pq5_scheme_verify", symbols)
            self.assertNotRegex(symbols, "pq5_(signer|prover|key_pair)_")


class Options(ToolTestCase):
    def test_options_that_would_be_misread_or_lost(self):
        serve = ["pq5-serve", "--listen", str(self.lab.endpoint())]
        upstream = ["--upstream", str(self.lab.endpoint())]
        for command, message in [
            (["pq5-keygen", "-d", "", "--list"], "--directory takes a path"),
            (["pq5-verify-zone", "-k", "a", "-k", "b", "zone"], "--anchor once"),
            ([*serve, "--nsec5-key-dir", "a", "--nsec5-key-dir", "b", "zone"], "key-dir once"),
            ([*serve, *upstream, *upstream], "--upstream once"),
            (["pq5-serve", "--listen", "5353", "zone"], "takes ADDR@PORT"),
            (["pq5-serve", "--listen", "127.0.0.010@5353", "zone"], "takes ADDR@PORT"),
        ]:
            with self.subTest(command):
                self.assertFails(self.run_tool(*command), message, status=2)
        self.assertEqual(os.listdir(self.folder), [])

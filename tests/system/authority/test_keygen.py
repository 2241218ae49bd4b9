"""pq5-keygen, and the key files that the other tools read."""

import stat
from pathlib import Path

import dns.dnssec

from pq5lab import records
from pq5lab.programs import locations, process
from support.tools import HEAD, ORIGIN, ToolTestCase, read_zone, tag_of


def record_in(base, extension):
    return records.parse(Path(f"{base}{extension}").read_text())[0][0]


class Keygen(ToolTestCase):
    def test_private_files_are_private_and_versioned(self):
        for base, version in [
            (self.key, "v1.3"),
            (self.keygen("-a", "mldsa44"), "v1.3"),
            (self.nsec5_key, "pq5-1"),
            (self.keygen("-a", "182"), "pq5-1"),
        ]:
            private = Path(f"{base}.private")
            self.assertEqual(stat.S_IMODE(private.stat().st_mode), 0o600)
            self.assertTrue(private.read_text().startswith(f"Private-key-format: {version}\n"))

    def test_name_tag_and_ds_agree_with_dnspython(self):
        key = record_in(self.key, ".key")
        self.assertEqual(self.key.name, f"K{ORIGIN}+015+{dns.dnssec.key_id(key):05}")
        self.assertEqual(key.flags, 257)
        self.assertEqual(record_in(self.key, ".ds"), dns.dnssec.make_ds(ORIGIN, key, "SHA256"))

    def test_zone_signing_key_has_no_ds(self):
        base = self.keygen("-a", "ECDSAP256SHA256", origin="Shapes.TEST")
        self.assertEqual(record_in(base, ".key").flags, 256)
        self.assertTrue(base.name.startswith(f"K{ORIGIN}+013+"))
        self.assertFalse(Path(f"{base}.ds").exists())

    def test_algorithm_numbers(self):
        for options, number, size in [
            (["-a", "mldsa44"], 18, 1312),
            (["-a", "falcon512"], 171, 897),
            (["-a", "mldsa65"], 176, 1952),
            (["-a", "160"], 160, 897),
            (["-a", "183"], 183, 1312),
            (["-a", "falcon512", "--number", "251"], 251, 897),
            (["-a", "8", "-b", "1024"], 8, 132),
        ]:
            key = record_in(self.keygen(*options), ".key")
            self.assertEqual((key.algorithm, len(key.key)), (number, size), options)

    def test_usage_errors_write_nothing(self):
        for arguments, message in [
            (["-a", "rot13", "a."], "unknown algorithm 'rot13'"),
            (["--nsec5", "p384", "a."], "p256, ed25519 or rsa"),
            (["--nsec5", "rsa", "-b", "1024", "a."], "at least 2048 bits"),
            (["--nsec5", "p256", ".".join(["x" * 50] * 4)], "at most 202 octets"),
            (["-a", "13", "a..b"], "empty label"),
            (["a."], "either -a or --nsec5"),
        ]:
            self.assertFails(self.run_tool("pq5-keygen", *arguments), message, status=2)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_slash_in_a_zone_name_stays_out_of_the_path(self):
        base = self.keygen("-a", "15", origin="0/25.2.0.192.in-addr.arpa")
        self.assertEqual(base.parent, self.key_folder)


class KeyFiles(ToolTestCase):
    def copy_key(self, edit):
        self.write(Path(f"{self.key}.key").read_text(), "copy.key")
        self.write(edit(Path(f"{self.key}.private").read_text()), "copy.private")
        return self.run_tool("pq5-signzone", self.write(HEAD), "copy")

    def test_keys_of_bind_and_ldns_sign(self):
        makers = [("dnssec-keygen", name) for name in ("RSASHA256", "ECDSAP256SHA256", "ED25519")]
        makers += [("ldns-keygen", name) for name in ("ECDSAP384SHA384", "ED448")]
        for program, algorithm in makers:
            with self.subTest(program=program, algorithm=algorithm):
                command = [locations.system(program), "-a", algorithm, ORIGIN]
                base = self.folder / process.run(command, cwd=self.folder).stdout.strip()
                signed = self.sign(HEAD, keys=[base])
                process.run([locations.system("ldns-verify-zone"), signed])
                rrsig = read_zone(signed).find_rdataset(ORIGIN, "RRSIG", "SOA")[0]
                self.assertEqual(rrsig.key_tag, tag_of(base))

    def test_crlf_and_comments(self):
        self.assertSucceeds(self.copy_key(lambda text: f"; mine\n\n{text}".replace("\n", "\r\n")))

    def test_damaged_private_files(self):
        other = Path(f"{self.keygen('-a', '15')}.private").read_text()
        for edit, message in [
            (lambda text: other, "does not match the public key"),
            (lambda text: text.replace("v1.3", "pq5-2"), "Private-key-format is 'pq5-2'"),
            (lambda text: text.partition("=")[0][:-3], "incomplete or damaged"),
            (lambda text: "", "Private-key-format"),
        ]:
            self.assertFails(self.copy_key(edit), f"copy.private: .*{message}")

    def test_keys_of_the_wrong_kind_or_zone(self):
        foreign = self.keygen("-a", "15", origin="other.")
        for arguments, message in [
            ([self.nsec5_key], "an NSEC5 key, not a signing key"),
            (["--nsec5", self.key, self.key], "a signing key, not an NSEC5 key"),
            ([self.key, foreign], "is for the zone other."),
            (["absent"], "cannot read absent.key"),
        ]:
            self.assertFails(self.run_tool("pq5-signzone", self.write(HEAD), *arguments), message)

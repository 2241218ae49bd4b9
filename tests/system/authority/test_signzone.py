"""pq5-signzone, judged by dnspython, ldns, BIND and the lab's own signer."""

import base64
import contextlib
import os
import subprocess
from pathlib import Path

from dns.rdatatype import DNSKEY, RRSIG, SOA

from pq5lab import records
from pq5lab.programs import locations, process
from pq5lab.signer import Zone
from support.tools import (
    APEX,
    DATES,
    HEAD,
    ORIGIN,
    SHAPES,
    ToolTestCase,
    independent_nsec5,
    read_zone,
    tag_of,
)


def signers(zone, name, rdtype):
    return {rrsig.key_tag for rrsig in zone.find_rdataset(name, RRSIG, rdtype)}


class Signing(ToolTestCase):
    def test_others_accept_each_kind_of_chain(self):
        keys = [self.keygen("-a", "13", "-k"), self.keygen("-a", "13")]
        for options in ["", "--nsec3", "--nsec3 --opt-out", "--nsec3 --salt aB01 --iterations 3"]:
            with self.subTest(options):
                self.assertOthersAccept(self.sign(SHAPES, *options.split(), keys=keys))

    def test_others_accept_all_classical_schemes_at_once(self):
        keys = [
            self.keygen("-a", str(n), "-k", "-b", "1024") for n in (5, 7, 8, 10, 13, 14, 15, 16)
        ]
        signed = self.sign(HEAD, keys=keys)
        self.assertOthersAccept(signed)
        self.assertDnspythonValidates(signed)
        self.assertEqual(signers(read_zone(signed), APEX, SOA), set(map(tag_of, keys)))

    def test_dnspython_validates_mldsa(self):
        self.assertDnspythonValidates(self.sign(SHAPES, keys=[self.keygen("-a", "18"), self.key]))

    def test_roles_are_settled_for_each_algorithm(self):
        zsk, lone = self.keygen("-a", "15"), self.keygen("-a", "13")
        zone = read_zone(self.sign(SHAPES, keys=[self.key, zsk, lone, zsk]))
        self.assertEqual(signers(zone, APEX, DNSKEY), {tag_of(self.key), tag_of(lone)})
        self.assertEqual(signers(zone, APEX, SOA), {tag_of(zsk), tag_of(lone)})
        self.assertIsNone(zone.get_rdataset(f"signed.{ORIGIN}", RRSIG, "NS"))
        self.assertIsNone(zone.get_rdataset(f"ns.signed.{ORIGIN}", RRSIG, "A"))

    def test_nsec5_chain_equals_that_of_the_labs_signer(self):
        # Ours keeps an empty non-terminal above opted-out delegations, where the lab's need not.
        text = SHAPES + "other.under A 192.0.2.9\n"
        for vrf, opt_out in ("p256", False), ("ed25519", False), ("p256", True):
            with self.subTest(vrf=vrf, opt_out=opt_out):
                key = self.keygen("--nsec5", vrf)
                options = ["--generic", "--nsec5", key, *["--opt-out"][:opt_out]]
                signed = self.sign(text, *options)
                self.assertDnspythonValidates(signed)
                model = Zone(ORIGIN, denial=independent_nsec5(key, opt_out))
                source = read_zone(self.folder / "zone")
                model.add(source.find_rrset(n, s.rdtype) for n, s in source.iterate_rdatasets())
                chain = [r for r in model.chain().records() if r.rdtype == records.NSEC5]
                self.assertEqual(
                    set(read_zone(signed).iterate_rdatas(records.NSEC5)),
                    {(rrset.name, 300, rrset[0]) for rrset in chain},
                )

    def test_opt_out_keeps_what_denials_need(self):
        text = HEAD + "* NS ns.other.\nplain NS ns.other.\ndeep.empty NS ns.other.\n"
        signed = self.sign(text, "--generic", "--opt-out", "--nsec5", self.nsec5_key)
        model = independent_nsec5(self.nsec5_key)
        self.assertCountEqual(
            [(r.data[4:36],) for _, _, r in read_zone(signed).iterate_rdatas(records.NSEC5)],
            [model.position(records.to_name(name, APEX)) for name in ("@", "*", "empty")],
        )

    def test_nsec5_records_have_names_unless_generic(self):
        text = self.sign(HEAD, "--nsec5", self.nsec5_key).read_text()
        tag = tag_of(self.nsec5_key)
        types = "NS SOA RRSIG DNSKEY NSEC5KEY"
        self.assertRegex(
            text, rf"\n(\w{{52}})\.shapes\.test\.\t300\tIN\tNSEC5\t{tag} 0 \1 {types}\n"
        )
        self.assertRegex(text, r"\tNSEC5KEY\t1 [\w+/]{86}==\n")

    def test_validity_dates(self):
        for inception, expiration in (
            ("20200101", "20500101120000"),
            ("1577836800", "2050-01-01T12:00:00Z"),
        ):
            signed = self.sign(HEAD, "-i", inception, "-e", expiration)
            self.assertIn(" 20500101120000 20200101000000 ", signed.read_text())
        signed = self.sign(HEAD, "-i", "-1d", "-e", "now+2w")
        rrsig = read_zone(signed).find_rdataset(APEX, RRSIG, SOA)[0]
        self.assertEqual(rrsig.expiration - rrsig.inception, 15 * 86400)
        for options, message in (
            (["-e", "20300230"], "not '20300230'"),
            (["-i", "+2d", "-e", "+1d"], "must follow"),
        ):
            self.assertFails(self.run_tool("pq5-signzone", *options, "zone", self.key), message, 2)

    def test_published_keys_do_not_sign_and_need_no_secret(self):
        coming = [self.keygen("-a", "15"), self.keygen("--nsec5", "ed25519")]
        for key in coming:
            Path(f"{key}.private").unlink()
        options = [word for key in coming for word in ("--publish", key)]
        zone = read_zone(self.sign(HEAD, "--generic", "--nsec5", self.nsec5_key, *options))
        self.assertEqual(len(zone.find_rdataset(APEX, DNSKEY)), 2)
        self.assertEqual(len(zone.find_rdataset(APEX, records.NSEC5KEY)), 2)
        self.assertEqual(signers(zone, APEX, SOA), {tag_of(self.key)})
        tags = [int.from_bytes(r.data[:2]) for _, _, r in zone.iterate_rdatas(records.NSEC5)]
        self.assertEqual(tags, [tag_of(self.nsec5_key)])

    def test_nsec5_keys_may_not_share_a_tag(self):
        key = independent_nsec5(self.nsec5_key).vrf.public
        twin = base64.b64encode(key[32:] + key[:32]).decode()
        self.write(f"{ORIGIN} NSEC5KEY 1 {twin}\n", "twin.key")
        options = ["--nsec5", self.nsec5_key, "--publish", "twin"]
        done = self.run_tool("pq5-signzone", *options, self.write(HEAD), self.key)
        self.assertFails(done, "share a key tag")

    def test_warns_of_answers_that_cannot_fit(self):
        text = HEAD + "".join(f'big TXT "{n:0250}"\n' for n in range(260))
        done = self.run_tool("pq5-signzone", self.write(text), self.key)
        self.assertSucceeds(done)
        self.assertRegex(done.stderr, r"warning: big.shapes.test. TXT .* will not fit")
        keys = [self.keygen("-a", "mldsa87") for _ in range(4)]
        done = self.run_tool("pq5-signzone", "--nsec3", self.write(HEAD), *keys)
        self.assertRegex(done.stderr, r"warning: denials .* will not fit")

    def test_threads_do_not_change_the_result(self):
        text = HEAD + "".join(f"n{n} A 192.0.2.1\n" for n in range(1100))
        one, four = (self.sign(text, *DATES, "--nsec3", "-j", n).read_text() for n in "14")
        self.assertEqual(one, four)
        self.assertEqual(one.count("\tNSEC3\t"), 1101)


class Output(ToolTestCase):
    def test_a_failed_write_keeps_the_old_file(self):
        zone, old = self.write(SHAPES), self.write("old", "zone.signed")
        command = ["prlimit", "--fsize=4000", locations.staged("pq5-signzone"), zone, self.key]
        self.assertFails(process.run(command, check=False), "cannot write .*too large")
        self.assertEqual(old.read_text(), "old")
        self.assertEqual(sorted(os.listdir(self.folder)), ["zone", "zone.signed"])

    def test_a_long_run_shows_progress_and_leaves_nothing_if_stopped(self):
        zone = self.write(HEAD + "".join(f"n{n} A 192.0.2.1\n" for n in range(100_000)))
        key = self.keygen("-a", "mldsa87")
        signer = self.lab.spawn([locations.staged("pq5-signzone"), "-j", "1", zone, key])
        signer.wait_for_log("signing: ")
        signer.stop()
        self.assertEqual(os.listdir(self.folder), ["zone"])

    def test_sigkill_leaves_nothing_either(self):
        zone = self.write(HEAD + "$GENERATE 1-100000 n$ A 192.0.2.1\n")
        try:
            os.close(os.open(self.folder, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            self.skipTest("the file system has no files without names")
        key = self.keygen("-a", "mldsa87")
        signer = self.lab.spawn([locations.staged("pq5-signzone"), "-j", "1", zone, key])
        signer.wait_for_log("signing: ")
        signer.kill()
        self.assertEqual(os.listdir(self.folder), ["zone"])

    def test_on_a_terminal_progress_takes_one_line(self):
        zone = self.write(HEAD + "$GENERATE 1-100000 n$ A 192.0.2.1\n")
        command = [locations.staged("pq5-signzone"), "-j", "1", zone, self.keygen("-a", "mldsa87")]
        ours, theirs = os.openpty()
        with subprocess.Popen(command, stderr=theirs) as signer:
            os.close(theirs)
            shown = os.read(ours, 200)
            signer.terminate()
        os.close(ours)
        self.assertRegex(shown, rb"^\rpq5-signzone: signing: \d+% [^\n]* s left\x1b\[K")

    def test_the_output_keeps_its_owner_and_mode(self):
        old = self.write("old", "zone.signed")
        old.chmod(0o640)
        # Where the tests' namespace maps just one user, there is no other to give it to.
        with contextlib.suppress(OSError):
            os.chown(old, 12, 34)
        before, after = old.stat(), self.sign(HEAD).stat()
        for field in "st_uid", "st_gid", "st_mode":
            self.assertEqual(getattr(after, field), getattr(before, field))

    def test_standard_output(self):
        done = self.run_tool("pq5-signzone", "-q", "-f", "-", *DATES, self.write(HEAD), self.key)
        self.assertEqual((done.stdout, done.stderr), (self.sign(HEAD, *DATES).read_text(), ""))

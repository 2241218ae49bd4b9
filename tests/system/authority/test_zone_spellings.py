"""Every type and spelling is signed as BIND reads it, and written so that BIND reads it back."""

import io
import struct

import dns.name
from dns.rdatatype import DNSKEY, NSEC, NSEC3, NSEC3PARAM, RRSIG

from pq5lab.programs import locations, process
from pq5lab.programs.authorities import Pq5Serve
from support import CHECKOUT
from support.tools import APEX, DATES, HEAD, ORIGIN, ToolTestCase

DATA = CHECKOUT / "testdata/zones"
SPELLINGS = [s for s in (DATA / "spellings.txt").read_text().splitlines() if s[0] != ";"]
DELEGATION = f"child NS ns.other.\nchild DS 1 13 SHA-256 {'ab' * 32}\n"
EVERYTHING = HEAD + DELEGATION + "".join(f"n{n} {text}\n" for n, text in enumerate(SPELLINGS))


def raw_records(data):
    """Owner, type, TTL and RDATA, from BIND's raw format."""
    stream = io.BytesIO(data[24:])
    while header := stream.read(20):
        rdtype, ttl, count, size = struct.unpack("!6xH2xIIH", header)
        owner = dns.name.from_wire(stream.read(size), 0)[0]
        for _ in range(count):
            yield owner, rdtype, ttl, stream.read(int.from_bytes(stream.read(2)))


def is_from_signing(owner, rdtype):
    return rdtype in (RRSIG, NSEC, NSEC3) or (owner == APEX and rdtype in (DNSKEY, NSEC3PARAM))


class AgainstBind(ToolTestCase):
    def read_by_bind(self, path):
        checks = ["-i", "none", "-k", "ignore", "-n", "ignore", "-r", "ignore"]
        command = [locations.system("named-compilezone"), *checks, "-F", "raw", "-o", "raw"]
        process.run([*command, ORIGIN, path], cwd=self.folder)
        records = raw_records((self.folder / "raw").read_bytes())
        return {record for record in records if not is_from_signing(*record[:2])}

    def assertSignedAsBindReads(self, text, *options):
        signed = self.sign(text, *options)
        self.assertEqual(self.read_by_bind(signed), self.read_by_bind("zone"))
        self.assertVerifies(signed)
        return signed

    def assertVerifies(self, signed):
        process.run([locations.system("dnssec-verify"), "-z", "-o", ORIGIN, signed])
        self.assertSucceeds(self.run_tool("pq5-verify-zone", signed))

    def test_the_spellings_have_every_type_that_bind_knows(self):
        known = process.run([locations.system("named-rrchecker"), "-T"]).stdout.split()
        covered = {text.split()[0] for text in SPELLINGS} | {"SOA", "NS", "DS", "SIG"}
        made_by_signing, refused_by_bind = {"DNSKEY", "RRSIG", "NSEC", "NSEC3"}, {"MD", "MF"}
        self.assertLessEqual(set(known) - covered, made_by_signing | refused_by_bind)

    def test_every_spelling(self):
        self.assertSignedAsBindReads(EVERYTHING, "--nsec3")
        signed = self.assertSignedAsBindReads(EVERYTHING, *DATES).read_text()
        self.assertEqual(self.sign(signed, *DATES).read_text(), signed)

    def test_every_spelling_in_generic_form(self):
        expected = self.sign(EVERYTHING, *DATES).read_text()
        text = "".join(
            f"{owner} {ttl} TYPE{rdtype} \\# {len(rdata)} {rdata.hex()}\n"
            for owner, rdtype, ttl, rdata in self.read_by_bind("zone")
        )
        self.assertEqual(self.sign(text, *DATES).read_text(), expected)

    def test_nsd_reads_the_output(self):
        process.run([locations.system("nsd-checkzone"), ORIGIN, self.sign(EVERYTHING)])

    def test_sig_which_bind_reads_but_cannot_verify(self):
        signed = self.sign(HEAD + "a SIG 1 ED25519 2 60 20300101000000 20200101000000 1 @ AA AA\n")
        self.assertEqual(self.read_by_bind(signed), self.read_by_bind("zone"))

    def test_names_in_upper_case_verify(self):
        lines = ["NSAP-PTR Foo", "A6 64 ::1 Foo", "NXT Foo A", "PX 1 Foo Bar", "MINFO Foo Bar"]
        self.assertVerifies(self.sign(HEAD + "".join(f"Www {line}\n" for line in lines)))

    def test_directives_and_ttls(self):
        soa = f"$ORIGIN {ORIGIN}\n@ {{}} SOA ns hostmaster 1 1h 1W1d 3 77\n@ NS ns.other.\n"
        ttls = "a 5 TXT a\nb TXT b\n$GENERATE 1-2 g$ 9 TXT $\nd TXT d\n"
        for text in [
            soa.format("") + ttls,
            soa.format("60") + ttls,
            HEAD + "b TXT b\n$GENERATE 1-2 g$ 9 TXT $\n TXT c\n",
            HEAD + "a 2147483648 TXT a\nb CLASS01 1 TXT b\n",
            HEAD + '"quoted owner" TXT "two\\\nlines"\nbüro._ipp._tcp PTR büro\n',
            HEAD + r'$GENERATE 1-2 t$ TXT "\"one $ string\" two"' + "\n",
            HEAD + "$GENERATE 0-300/25 ${0,7,n}.x PTR ${-100}.${+1,3,n}.${0,0,n}.${-7,4}.\n",
            HEAD + '$GENERATE 1-2 s$ IN 5 SVCB "$ . alpn=\\"h$\\""\n',
        ]:
            with self.subTest(text):
                self.assertSignedAsBindReads(text)


class PrivateTypes(ToolTestCase):
    def test_they_are_served_as_data_outside_nsec5(self):
        types = [f"TYPE{number}" for number in (65280, 65281, 65282)]
        signed = self.sign(HEAD + "".join(f"p {name} \\# 3 010203\n" for name in types))
        self.assertNotIn("NSEC5", signed.read_text())
        server = Pq5Serve(self.lab, [signed])
        for name in types:
            self.assertEqual(server.ask(f"p.{ORIGIN}", name).answers(name), [r"\# 3 010203"])

    def test_nsec5_refuses_other_data_under_its_numbers(self):
        for name in "TYPE65280", "TYPE65282":
            zone = self.write(f"{HEAD}p {name} \\# 3 010203\n")
            done = self.run_tool("pq5-signzone", "--nsec5", self.nsec5_key, zone, self.key)
            self.assertFails(done, f"zone:5: error: {name} means NSEC5")


class FirstRelease(ToolTestCase):
    """The file was signed by release 0.1, from spellings that it read in its own way, too."""

    SIGNED = DATA / "release-0.1.signed"

    def test_its_signatures_hold(self):
        done = self.run_tool("pq5-verify-zone", self.SIGNED)
        self.assertSucceeds(done)
        count = self.SIGNED.read_text().count("\tRRSIG\t")
        self.assertIn(f" {count} signatures", done.stdout)

    def test_it_can_be_signed_again(self):
        self.assertSucceeds(self.run_tool("pq5-verify-zone", self.sign(self.SIGNED.read_text())))

"""How the zone tools read a zone file, shown through pq5-signzone."""

import os

from support import CHECKOUT
from support.tools import DATES, HEAD, ORIGIN, ToolTestCase, read_zone

TYPES = (CHECKOUT / "testdata/zones/types.zone").read_text()


class ZoneFiles(ToolTestCase):
    """Ed25519 and fixed dates make the output a function of the zone's content."""

    CLEAN = HEAD + 'www 5400 IN A 192.0.2.1\nwww.sub 300 IN MX 1 www\ntxt 300 IN TXT "a;b"\n'

    def test_every_type_reads_as_in_dnspython(self):
        signed = self.sign(TYPES)
        self.assertDnspythonValidates(signed)
        self.assertOthersAccept(signed)
        zone = read_zone(signed)
        for name, rdataset in read_zone(self.folder / "zone").iterate_rdatasets():
            self.assertEqual(zone.find_rdataset(name, rdataset.rdtype), rdataset)

    def test_spellings_of_one_zone(self):
        clean = self.CLEAN
        self.write("www MX 1 www.shapes.test.", "part one")
        expected = self.sign(clean, *DATES).read_text()
        nsec5 = self.sign(clean, "--nsec5", self.nsec5_key).read_text()
        for name, text in {
            "CRLF": clean.replace("\n", "\r\n"),
            "byte order mark": "\ufeff" + clean,
            "no last line end": clean.rstrip(),
            "comments": clean.replace("\n", ' ; it\'s "(" Grüße\n\n \t\n'),
            "letter case": clean.swapcase().replace("A;B", "a;b"),
            "units and order": clean.replace("5400 IN", "in 1H30m").replace("$TTL 300", "$TTL 5m"),
            "parentheses": clean.replace("1 3600 600", "(1 ; serial\n3600\n600)"),
            "indented": clean.replace("@ NS", "\tNS"),
            "duplicates": clean + clean.replace("www", "WWW"),
            "relative origin": clean.replace("www.sub 300 IN MX 1 www\n", "")
            + f"$ORIGIN sub\nwww MX 1 www.{ORIGIN}\n",
            "no origin": clean.replace(f"$ORIGIN {ORIGIN}\n", ""),
            "include": clean.replace("www.sub 300 IN MX 1 www", '$INCLUDE "part one" sub'),
            "generic": clean.replace("IN A 192.0.2.1", r"CLASS1 TYPE1 \# 4 C000 0201"),
            "signed": expected,
            "signed with NSEC3": self.sign(clean, "--nsec3").read_text(),
            "signed with NSEC5": nsec5,
        }.items():
            with self.subTest(name):
                self.assertEqual(self.sign(text, *DATES).read_text(), expected)

    def test_generate(self):
        text = (
            HEAD
            + '$GENERATE 8-12/2 h${-8,3,x} 60 CNAME $.\\$.example.\n$GENERATE 1-1 m$ MX "0 $"\n'
        )
        written = "".join(f"h{n - 8:03x} 60 CNAME {n}.\\$.example.\n" for n in (8, 10, 12))
        self.assertEqual(
            self.sign(text, *DATES).read_text(),
            self.sign(HEAD + written + "m1 MX 0 1\n", *DATES).read_text(),
        )

    def test_errors_name_file_line_and_cause(self):
        for line, cause in [
            ("www A 192.0.2.256", "'192.0.2.256' is not an IPv4 address"),
            ("www MX 65536 mail", "not a number from 0 to 65535"),
            ("www HTTPS 1 . port=99999", "port is not a number"),
            ("www HTTPS 1 . alpn=h2 alpn=h3", "key is given twice"),
            ("www LOC 95 N 4 E 0m", "out of range"),
            ("www LOC 52 N 4 E 0 oops", "not a latitude"),
            ("www APL 1:192.0.2.0/33", "prefix length"),
            ("www CERT 70000 0 0 AAAA", "not a number from 0 to 65535"),
            ("www WKS 192.0.2.1 6 nosuch", "service is unknown"),
            ("www MX 10", "1 of 2 fields"),
            ("www A 192.0.2.1 oops", "'oops' is left over"),
            ("www AAA ::1", "'AAA' is not a record type"),
            ("www 5x A 192.0.2.1", "'5x' is not a TTL"),
            ("www CH A 192.0.2.1", "only IN"),
            ('www TXT "open', "quote is not closed"),
            ("www TXT ( a\nb", "parenthesis is never closed"),
            (f"www TXT {'x' * 256}", "longer than 255"),
            (f"{'x' * 64} A 192.0.2.1", "longer than 63"),
            ("\x1b[1mwww A 192.0.2.1", "control character"),
            ("bücher A 192.0.2.1", "not ASCII"),
            ("www.other. A 192.0.2.1", "outside the zone"),
            ("@ SOA a b 2 1 1 1 1", "second SOA"),
            ("www A 192.0.2.1\nwww CNAME a", "CNAME can have no other data"),
            ("www DS 1 13 2 00", "needs a delegation"),
            (r"www TYPE99 \# 2 00", "announces 2 octets"),
            ("$INCLUDE absent", "cannot read absent"),
            ("$INCLUDE zone", "include itself"),
            ("$GENERATE 1-99999999 h$ A 192.0.2.1", "at most"),
            ("$GENERATE 250-260 h$ A 192.0.2.$", "'192.0.2.256' is not"),
            ("$UNKNOWN 1", "unsupported"),
        ]:
            with self.subTest(line):
                done = self.run_tool("pq5-signzone", self.write(f"{HEAD}{line}\n"), self.key)
                self.assertFails(done, f"zone:5: error: .*{cause}")
                self.assertEqual(os.listdir(self.folder), ["zone"])

    def test_errors_of_whole_files(self):
        self.write("\n\nwww A nowhere\n", "part")
        for content, message in [
            (HEAD + "$INCLUDE part\n", "part:3: error: "),
            (HEAD.encode("utf-16"), "zone:1: error: .*UTF-16"),
            ("", "zone: error: the zone has no SOA"),
            (HEAD.replace(ORIGIN, "other."), "keys are for the zone shapes.test."),
        ]:
            self.assertFails(self.run_tool("pq5-signzone", self.write(content), self.key), message)

"""pq5-replay, from a zone file and from captures."""

import collections
import json
import socket
import tempfile
import unittest
from pathlib import Path

import dns.flags
import dns.message
import dns.rcode
import dns.rrset
import dpkt

from pq5lab.errors import LabError
from pq5lab.programs import locations, process
from pq5lab.replay import capture, names, packets, questions, rebuild, zones

ZONE = """\
$ORIGIN example.com.
$TTL 300
@ SOA ns hostmaster 1 3600 600 86400 300
@ NS ns
@ DNSKEY 256 3 15 l02Woi0iS8Aa25FQkUd9RMzZHJpBoRQwAQEX1SxZJA4=
ns A 192.0.2.53
$GENERATE 1-20 h$ A 192.0.2.$
plain NS ns.plain
ns.plain A 192.0.2.54
lost CNAME www.far
far NS ns.plain
"""
QUERIES = "".join(f"h{n}.example.com A\n" for n in range(1, 21))
QUERIES += "h1.example.com A\nh1.example.com MX\nno.example.com A\nwww.plain.example.com A\n"
SOA = "example.com. 60 IN SOA ns.example.com. h.example.com. 1 2 3 4 60"


class ReplayTestCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def run_tool(self, *arguments, **settings):
        return process.run(
            [locations.staged("pq5-replay"), *arguments], cwd=self.folder, **settings
        )

    def replay(self, *arguments):
        self.done = self.run_tool(*arguments, "--json", "out.json")
        return json.loads((self.folder / "out.json").read_text())["runs"]

    def from_zone(self, *arguments, queries=QUERIES):
        files = ("--zone", self.write("zone", ZONE), "--queries", self.write("queries", queries))
        return self.replay(*files, *arguments)

    def assertVerdicts(self, run, *counts):
        fields = ("queries", "secure", "insecure", "bogus", "failed")
        self.assertEqual(tuple(run[name] for name in fields), counts, run)


def records(run):
    return [json.loads(line) for line in Path(run["timing_log"]).read_text().splitlines()]


class FromZone(ReplayTestCase):
    def test_schemes_side_by_side(self):
        schemes = ["ecdsap256sha256", "MLDSA44/nsec3", "falcon512/nsec5-p256", "oqs:MAYO-2"]
        runs = self.from_zone(*(f"--scheme={one}" for one in schemes), "--html", "out.html")
        self.assertEqual([run["scheme"] for run in runs], schemes)
        self.assertEqual([line.split()[0] for line in self.done.stdout.splitlines()[2:]], schemes)
        for run, denial in zip(runs, ["nsec", "nsec3", "nsec5", "nsec"], strict=True):
            self.assertVerdicts(run, 24, 23, 1, 0, 0)
            log = records(run)
            self.assertEqual(run["validate_ns"]["total"], sum(r["validate_ns"] for r in log))
            self.assertLessEqual(run["validate_ns"]["median"], run["validate_ns"]["p99"])
            self.assertGreater(run["upstream_bytes"], sum(r["lookup_bytes"] for r in log))
            self.assertEqual(run["tcp_responses"], sum(r["lookup_tcp_responses"] for r in log))
            name = run["scheme"].partition("/")[0].replace("MLDSA", "mldsa")
            self.assertIn((name, denial), {(r["algorithm"], r["denial"]) for r in log})
        self.assertEqual(runs[0]["tcp_responses"], 0)
        self.assertGreater(runs[1]["tcp_responses"], 20)
        self.assertGreater(runs[1]["cache_bytes"], runs[0]["cache_bytes"] + 20 * 2000)
        self.assertEqual((self.folder / "out.html").read_text().count("<img "), 6)

    def test_ancestors_round_trip_and_transport(self):
        options = "--root-scheme ed25519 --parent-scheme same --rtt 30 --transport arrf"
        (run,) = self.from_zone("--scheme=mldsa44", *options.split(), queries="h1.example.com A")
        self.assertVerdicts(run, 1, 1, 0, 0, 0)
        schemes = [check["scheme"] for check in records(run)[0]["checks"]]
        self.assertEqual(schemes, ["ed25519"] * 2 + ["mldsa44"] * 4)
        self.assertEqual((run["tcp_responses"], run["arrf_responses"]), (0, 4))
        self.assertGreater(run["latency_ns"]["median"], 6 * 30e6)

    def test_failures_are_told_apart_and_explained(self):
        queries = "h1.example.com A\nlost.example.com A\n"
        (run,) = self.from_zone(
            "--scheme=ed25519", "--option=val-override-date: 20000101000000", queries=queries
        )
        self.assertVerdicts(run, 2, 0, 0, 1, 1)
        self.assertEqual({reason.split(":")[0] for reason in run["failures"]}, {"bogus", "failed"})

    def test_mistakes(self):
        zone, queries = self.write("zone", ZONE), self.write("queries", QUERIES)
        broken = self.write("broken", ZONE + "x A 1.2.3\n")
        for arguments, status, message in [
            (["--scheme=nosuch"], 2, "nosuch"),
            (["--scheme=ed25519/nsec4"], 2, "not one of nsec, nsec3"),
            (["--scheme=ed25519", "--json", zone], 2, "would be overwritten"),
            (["--scheme=ed25519", "--zone", broken], 1, "broken:12"),
        ]:
            done = self.run_tool("--zone", zone, "--queries", queries, *arguments, check=False)
            self.assertEqual((done.returncode, done.stdout), (status, ""))
            self.assertIn(message, done.stderr)

    def test_files_as_people_save_them(self):
        saved = (
            "\ufeff; top\r\n\r\nWWW.Example.com.\ta ; why\r\n# more\r\nw\\119w.example.com TYPE1"
        )
        read = questions.read(str(self.write("queries", saved)))
        self.assertEqual(read, [b"\3www\7example\3com\0\0\1"] * 2)
        for text, message in [
            ("a. A\nb.\n", ":2: expected"),
            ("a..b A", ":1: "),
            ("a. AA", ":1: "),
            ("", "no questions"),
        ]:
            with self.assertRaisesRegex(LabError, message):
                questions.read(str(self.write("queries", text)))
        relative = self.write("zone", ZONE.partition("\n")[2].replace("\n", "\r\n"))
        with self.assertRaisesRegex(LabError, "use --origin"):
            zones.read(relative, None)
        self.assertEqual(
            zones.read(relative, "Example.COM"), zones.read(self.write("a", ZONE), None)
        )


def exchange(question, *answer, authority=(), rcode=dns.rcode.NOERROR):
    query = dns.message.make_query(*question.split())
    response = dns.message.make_response(query)
    response.set_rcode(rcode)
    for section, lines in ((response.answer, answer), (response.authority, authority)):
        section += [dns.rrset.from_text(*line.split(None, 4)) for line in lines]
    return [query.to_wire(), response.to_wire()]


def frame(segment):
    address = socket.inet_aton("192.0.2.1")
    protocol = 17 if isinstance(segment, dpkt.udp.UDP) else 6
    return bytes(
        dpkt.ethernet.Ethernet(data=dpkt.ip.IP(src=address, dst=address, p=protocol, data=segment))
    )


def datagrams(messages):
    return [frame(dpkt.udp.UDP(ulen=8 + len(wire), data=wire)) for wire in messages]


class FromCapture(ReplayTestCase):
    def save(self, frames, writer=dpkt.pcap.Writer):
        with (self.folder / "capture").open("wb") as file:
            output = writer(file, snaplen=65535)
            for one in frames:
                output.writepkt(one, 0)
        return self.folder / "capture"

    def test_the_rebuilt_zones_give_the_answers_that_were_seen(self):
        messages = [
            *exchange(
                "www.example.com A",
                "www.example.com. 9 IN CNAME a.cdn.net.",
                "a.cdn.net. 9 IN A 192.0.2.1",
            ),
            *exchange("no.example.com A", authority=[SOA], rcode=dns.rcode.NXDOMAIN),
            *exchange("bare.example.com AAAA", authority=[SOA]),
            *exchange('<b>\\".example.com TXT', '<b>\\".example.com. 9 IN TXT "x"'),
            *exchange("example.com A", "example.com. 9 IN CNAME a.cdn.net."),
            *exchange("dead.example.com A", rcode=dns.rcode.SERVFAIL),
            b"not DNS at all",
        ]
        path = self.save(datagrams(messages), dpkt.pcapng.Writer)
        (run,) = self.replay(
            "--capture",
            path,
            "--scheme=mldsa44",
            "--root-scheme=ed25519",
            "--option=aggressive-nsec: no",
        )
        self.assertVerdicts(run, 6, 6, 0, 0, 0)
        seen = {r["qname"]: (r["rcode"], r["zone"], r["denial"]) for r in records(run)}
        self.assertEqual(seen["www.example.com."], ("NOERROR", "cdn.net.", None))
        self.assertEqual(seen["no.example.com."], ("NXDOMAIN", "example.com.", "nsec"))
        self.assertEqual(seen["bare.example.com."], ("NOERROR", "example.com.", "nsec"))
        for note in [
            "skipped 1 message(s)",
            "skipped 1 error response(s)",
            "such as cdn.net., were guessed",
            "such as bare.example.com., were seen only without data",
            "such as example.com., lost a CNAME",
            "1 question(s) had no answer",
        ]:
            self.assertIn(note, self.done.stderr)

    def test_signatures_tell_the_zone_and_the_wildcard(self):
        signature = (
            "x.deep.a.org. 9 IN RRSIG A 13 3 9 20300101000000 20200101000000 1 deep.a.org. AAAA"
        )
        messages = exchange("x.deep.a.org A", "x.deep.a.org. 9 IN A 192.0.2.1", signature)
        unsigned = exchange("x.deep.a.org A", "x.deep.a.org. 9 IN A 192.0.2.1")
        no_data = exchange("x.deep.a.org MX")
        seen = capture.read(self.save(datagrams([unsigned[1], messages[1], no_data[1]])))
        self.assertEqual(len(seen.questions), 3)
        zone = rebuild.rebuild(seen, lambda note: None)[names.parse("deep.a.org")]
        self.assertEqual(zone.records[:-2], ["*.deep.a.org. 9 IN TYPE1 \\# 4 c0000201"])

    def test_tcp_out_of_order_repeated_and_cut_off(self):
        messages = exchange("a.org A", "a.org. 9 IN A 192.0.2.1")
        stream, first = b"".join(len(wire).to_bytes(2) + wire for wire in messages), 2**32 - 5
        frames = [frame(dpkt.tcp.TCP(seq=first - 1, flags=dpkt.tcp.TH_SYN))]
        for start, end in [(30, 99), (0, 10), (0, 10), (5, 30)]:
            segment = dpkt.tcp.TCP(seq=(first + start) % 2**32, flags=0, data=stream[start:end])
            frames.append(frame(segment))
        path, skipped = self.save(frames), collections.Counter()
        path.write_bytes(path.read_bytes() + b"\0\0\0")
        self.assertEqual(list(packets.payloads(path, skipped)), messages)
        self.assertEqual(+skipped, {"cut-off or damaged end of the file": 1})

    def test_useless_captures(self):
        with self.assertRaisesRegex(LabError, "not a pcap or pcapng file"):
            capture.read(self.write("text", QUERIES))
        with self.assertRaisesRegex(LabError, "no DNS answers"):
            capture.read(self.save(datagrams(exchange("a.org A")[:1])))

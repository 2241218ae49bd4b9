"""What pq5-serve answers: as NSD does, and so that the resolver finds it secure."""

import re

import dns.flags
import dns.rdatatype

from pq5lab import records
from pq5lab.programs import zonetools
from pq5lab.programs.authorities import Nsd, Pq5Serve
from pq5lab.programs.resolvers.unbound import PQ5_OPTIONS
from support.tools import ORIGIN, SHAPES, ToolTestCase, independent_nsec5

# The question, its RCODE, and whether it rests on a covering record, which opt-out makes insecure.
SHAPE_CASES = [
    ("www", "A", "NOERROR", False),
    ("WwW", "MX", "NOERROR", False),
    ("empty", "A", "NOERROR", False),
    ("under", "A", "NOERROR", False),
    ("nx", "A", "NXDOMAIN", True),
    ("a.b.www", "A", "NXDOMAIN", True),
    ("nx.empty", "A", "NXDOMAIN", True),
    ("a.b.wild", "A", "NOERROR", True),
    ("a.wild", "MX", "NOERROR", True),
    ("*.wild", "A", "NOERROR", False),
    ("real.wild", "A", "NOERROR", False),
    ("a.real.wild", "A", "NXDOMAIN", True),
    ("a.hollow", "A", "NOERROR", True),
    ("a.pointer", "A", "NOERROR", True),
    ("a.pointer", "MX", "NOERROR", True),
    ("alias", "A", "NOERROR", False),
    ("alias", "MX", "NOERROR", False),
    ("alias", "CNAME", "NOERROR", False),
    ("dangling", "A", "NXDOMAIN", True),
    ("a.moved", "A", "NOERROR", True),
    ("moved", "A", "NOERROR", False),
    ("leaf.renamed", "A", "NOERROR", False),
    ("nx.renamed", "A", "NXDOMAIN", True),
    ("signed", "DS", "NOERROR", False),
    ("unsigned", "DS", "NOERROR", True),
    ("deep.under", "DS", "NOERROR", True),
]
OTHER_QUESTIONS = [
    *[(name, "A") for name in ("signed", "a.signed", "ns.unsigned", "deep.under", "away", "loop")],
    *[("@", rdtype) for rdtype in ("SOA", "NS", "DNSKEY", "DS", "TXT")],
    ("a.signed", "DS"),
    ("www", "RRSIG"),
]


def absolute(name, origin=ORIGIN):
    return records.to_name(name, records.to_name(origin))


def essence(reply):
    message = reply.message
    sections = message.answer, message.authority, message.additional
    lines = [
        sorted(line.lower() for s in part for line in s.to_text().split("\n")) for part in sections
    ]
    return reply.rcode, dns.flags.to_text(message.flags), *lines


class Answers(ToolTestCase):
    maxDiff = None

    def test_same_as_nsd(self):
        # For an absent name behind a DNAME, NSD 4.6 sends an NSEC that does not cover it.
        questions = [case[:2] for case in SHAPE_CASES if case[0] not in ("a.moved", "nx.renamed")]
        questions += OTHER_QUESTIONS
        for options in [], ["--nsec3", "--salt", "ab"], ["--nsec3", "--opt-out"]:
            zone = self.sign(SHAPES, *options)
            ours = Pq5Serve(self.lab, [zone])
            nsd = Nsd(self.lab, {ORIGIN: zone.read_text()}, options="minimal-responses: yes\n")
            for name, rdtype in questions:
                for do in True, False:
                    with self.subTest(options=options, name=name, rdtype=rdtype, do=do):
                        replies = [s.ask(absolute(name), rdtype, do=do) for s in (ours, nsd)]
                        self.assertEqual(*map(essence, replies))
            ours.stop()
            nsd.stop()

    def test_nsec5_proofs_are_those_of_the_labs_prover(self):
        for vrf in "p256", "ed25519":
            key = self.keygen("--nsec5", vrf)
            zone = self.sign(SHAPES, "--nsec5", key, "--opt-out")
            server, model = Pq5Serve(self.lab, ["--nsec5-key", key, zone]), independent_nsec5(key)
            for name, rdtype, proven in [
                ("A.B.WWW", "A", ["www", "b.www"]),
                ("www", "MX", ["www"]),
                ("a.b.wild", "A", ["b.wild"]),
                ("a.wild", "MX", ["*.wild", "a.wild"]),
                ("a.unsigned", "A", ["@", "unsigned"]),
                ("a.signed", "A", []),
            ]:
                proofs = server.ask(absolute(name), rdtype).authority("NSEC5PROOF")
                self.assertCountEqual(proofs, [model.proofs(absolute(n), 300)[0] for n in proven])
            plain = server.ask(absolute("nx"), do=False).message
            self.assertEqual([rrset.rdtype for rrset in plain.authority], [dns.rdatatype.SOA])

    def test_hashed_owners_do_not_exist(self):
        zone = self.sign(SHAPES, "--nsec5", self.nsec5_key)
        server = Pq5Serve(self.lab, ["--nsec5-key", self.nsec5_key, zone])
        owner = server.ask(absolute("www"), "MX").authority("NSEC5")[0].name
        self.assertEqual(server.ask(owner, "NSEC5").rcode, "NXDOMAIN")

    def test_corners(self):
        long = ".".join(["x" * 60] * 3)
        text = SHAPES + f"grow DNAME {long}\nspiral DNAME a.spiral\n"
        text += "".join(f'huge TXT "{n:0250}"\n' for n in range(270))
        text += "".join(f"many NS n{n}.many\nn{n}.many AAAA ::{n}\n" for n in range(12))
        server = Pq5Serve(self.lab, [self.write(text)])
        self.assertEqual(server.ask(absolute(f"{'y' * 63}.grow")).rcode, "YXDOMAIN")
        self.assertEqual(len(server.ask(absolute("a.spiral")).answers("CNAME")), 8)
        self.assertEqual(len(server.ask(absolute("www"), "ANY").message.answer), 1)
        self.assertEqual(server.ask(absolute("huge"), "TXT").rcode, "SERVFAIL")
        self.assertEqual(server.ask("other.test.").rcode, "REFUSED")
        self.assertEqual(server.ask(ORIGIN, "AXFR", tcp=True).rcode, "REFUSED")
        referral = server.ask(absolute("many"), payload=512)
        self.assertEqual((referral.transport, len(referral.message.additional)), ("tcp", 12))

    def test_parent_and_child_on_one_server(self):
        child = "signed.shapes.test. 300 SOA a. b. 1 1 1 1 1\nwww 300 A 192.0.2.77\n"
        server = Pq5Serve(self.lab, [self.write(child, "child"), self.write(SHAPES)])
        self.assertEqual(server.ask(absolute("www.signed")).answers(), ["192.0.2.77"])
        self.assertEqual(len(server.ask(absolute("signed"), "DS").answers("DS")), 1)


class ThroughTheResolver(ToolTestCase):
    def serve(self, signings, text_of):
        at = self.lab.endpoint()
        zones = [s.sign(self.folder, origin, text_of(origin, at)) for origin, s in signings.items()]
        Pq5Serve(self.lab, zonetools.serve_arguments(zones), at)
        for origin, zone in zip(signings, zones, strict=True):
            self.tree.delegate(origin, at, zone.ds)
        return self.start_unbound(PQ5_OPTIONS + "\naggressive-nsec: no")

    def test_every_shape_under_every_chain(self):
        def text_of(origin, at):
            text = SHAPES.replace(ORIGIN, origin).replace("192.0.2.53", at.host)
            return text.replace("AAAA    2001:db8::53", "TXT none")

        signings = {
            f"{denial}-{opt_out}.".lower(): zonetools.Signing(scheme, denial, opt_out)
            for scheme, denial in [
                ("13", "nsec3"),
                ("181", "p256"),
                ("183", "ed25519"),
                ("184", "rsa"),
            ]
            for opt_out in (False, True)
        }
        signings["nsec."] = zonetools.Signing("mldsa44")
        resolver = self.serve(signings, text_of)
        for origin, signing in signings.items():
            for name, rdtype, rcode, covered in SHAPE_CASES:
                with self.subTest(origin=origin, name=name, rdtype=rdtype):
                    check = (
                        self.assertInsecure if covered and signing.opt_out else self.assertSecure
                    )
                    check(resolver.ask(absolute(name, origin), rdtype), rcode)

    def test_every_scheme(self):
        listing = self.run_tool("pq5-keygen", "--list").stdout
        names = re.findall(r"^ *\d+ (\S+) .*(?:classical|post-quantum)$", listing, re.M)
        signings = {f"{name}.": zonetools.Signing(name) for name in names}
        self.assertGreaterEqual(len(signings), 19)
        resolver = self.serve(signings, zonetools.zone_text)
        for origin in signings:
            with self.subTest(origin):
                self.assertSecure(resolver.ask(origin, "SOA"))
                self.assertSecure(resolver.ask(absolute("nx", origin)), "NXDOMAIN")

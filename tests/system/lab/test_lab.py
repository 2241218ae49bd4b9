"""The lab's own signer and server, against published vectors, dnspython and NSD."""

import json
import re
import signal
import socket
import subprocess
import sys
import unittest
from unittest import mock

import dns.dnssec

from pq5lab.errors import LabError
from pq5lab.lab import free_port
from pq5lab.programs import locations, process, speed
from pq5lab.programs.authorities import Nsd
from pq5lab.programs.client import Client
from pq5lab.signer import Key, Nsec, Nsec3, Zone, vrf
from pq5lab.signer.schemes import FORMER_NUMBERS, NSEC5_ALIASES, SCHEMES
from support import CHECKOUT, LabTestCase, vector_file

RECORDS = """
    www A 192.0.2.1
    a.empty A 192.0.2.2
    *.wild A 192.0.2.3
    alias CNAME gone
    moved DNAME empty
    unsigned NS ns
"""
QUESTIONS = [
    ("www", "A"),
    ("www", "TXT"),
    ("x.y.gone", "A"),
    ("empty", "A"),
    ("x.wild", "A"),
    ("x.wild", "TXT"),
    ("alias", "A"),
    ("a.moved", "A"),
    ("unsigned", "DS"),
    ("x.unsigned", "A"),
]
HANGS_UP = """
import signal
from pq5lab.command_line import run_program

def main():
    try:
        signal.raise_signal(signal.SIGHUP)
    finally:
        print("cleaned up", flush=True)
    return 0

run_program("test", main)
"""


def prover_for(vector):
    if vector["suite"] == "RSA-FDH-VRF-SHA256":
        return vrf.Rsa(primes=(int(vector["p"], 16), int(vector["q"], 16)))
    kinds = {"ECVRF-P256-SHA256-TAI": vrf.P256, "ECVRF-EDWARDS25519-SHA512-TAI": vrf.Ed25519}
    kind = kinds.get(vector["suite"])
    return kind and kind(bytes.fromhex(vector["SK"]))


class VrfVectors(unittest.TestCase):
    def test_proofs_and_hashes_equal_the_published_ones(self):
        seen = set()
        for name in ("rfc9381_ecvrf", "rfc9381_rsa_fdh_vrf", "rfc9381_dns_names"):
            for vector in json.loads(vector_file(f"{name}.json").read_text())["vectors"]:
                if prover := prover_for(vector):
                    alpha = bytes.fromhex(vector["alpha"])
                    self.assertEqual(prover.prove(alpha).hex(), vector["pi"])
                    self.assertEqual(prover.hash(alpha).hex(), vector["beta"][:64])
                    seen.add(prover.algorithm)
        self.assertEqual(seen, {1, 2, 3})

    def test_randomized_proofs_differ_but_share_the_hash(self):
        for prover in (vrf.P256(), vrf.Ed25519()):
            first, second = prover.prove(b"\0", True), prover.prove(b"\0", True)
            self.assertNotEqual(first, second)
            self.assertEqual(prover.proof_to_hash(second), prover.hash(b"\0"))


class Schemes(unittest.TestCase):
    """The lab keeps its own list, so that it shares no mistake with the C code."""

    def test_names_and_numbers_are_the_resolvers(self):
        banner = process.run([locations.staged("unbound"), "-V"]).stdout
        ours = [
            *((name, scheme.number) for name, scheme in SCHEMES.items()),
            *NSEC5_ALIASES.items(),
            *FORMER_NUMBERS.items(),
        ]
        theirs = [(name, int(number)) for number, name in re.findall(r"(?m)^(\d+) +(\S+)", banner)]
        self.assertCountEqual(ours, theirs)

    def test_vrfs_and_post_quantum_key_sizes_are_those_of_pq5_speed(self):
        measured = speed.measure(rounds=1, milliseconds=1)
        schemes = [one for one in measured["results"] if one["kind"] == "signature"]
        vrfs = [one["name"] for one in measured["results"] if one not in schemes]
        self.assertCountEqual(vrfs, [f"vrf-{name}" for name in vrf.VRFS])
        usable = [
            scheme for scheme in SCHEMES.values() if scheme.name not in measured["unavailable"]
        ]
        self.assertEqual(
            {one["name"]: one["key_size"] for one in schemes if one["post_quantum"]},
            {scheme.name: scheme.key_size for scheme in usable if scheme.post_quantum},
        )


class SignerAndServer(LabTestCase):
    def test_dnspython_verifies_signatures_and_ds(self):
        for scheme in ("rsasha256", "ecdsap384sha384", "ed448", "mldsa44"):
            zone = Zone("Example.", RECORDS, [Key(scheme)])
            keys = zone.find("@", "DNSKEY")
            dns.dnssec.validate(*zone.get("alias", "CNAME"), {zone.origin: keys})
            self.assertEqual(zone.ds()[0][0], dns.dnssec.make_ds(zone.origin, keys[0], "SHA256"))

    def test_responses_equal_those_of_nsd(self):
        denials = {"nsec.": Nsec(), "nsec3.": Nsec3(), "optout.": Nsec3(opt_out=True)}
        zones = [self.tree.add(Zone(name, RECORDS, denial=d)) for name, d in denials.items()]
        files = {str(zone.origin): zone.to_text() for zone in zones}
        nsd = Nsd(self.lab, files, options="minimal-responses: yes")
        for zone in zones:
            for name, rdtype in QUESTIONS:
                with self.subTest(zone=zone.origin, name=name, rdtype=rdtype):
                    ours = Client(self.tree.server(zone).endpoint).ask(zone.name(name), rdtype)
                    theirs = nsd.ask(zone.name(name), rdtype)
                    self.assertEqual(ours.rcode, theirs.rcode)
                    self.assertCountEqual(ours.message.answer, theirs.message.answer)
                    self.assertCountEqual(ours.message.authority, theirs.message.authority)

    def test_a_faulty_hook_is_reported(self):
        zone = self.tree.add(Zone("faulty."))
        zone.hook = lambda exchange: exchange.no_such_field
        client = Client(self.tree.server(zone).endpoint, timeout=0.05)
        self.assertRaises(TimeoutError, client.ask, "faulty.")
        Client(client.server).ask("elsewhere.")  # the server has now dealt with the first query
        self.assertRaisesRegex(LabError, "no_such_field", self.lab.check)


class ProcessesAndPorts(LabTestCase):
    def test_the_last_words_of_a_process_count(self):
        child = self.lab.spawn(["sh", "-c", "echo done; exit 3"])
        self.assertEqual(child.wait(), 3)
        child.wait_for_log("done")
        self.assertRaisesRegex(LabError, "status 3", child.wait_for_log, "more")

    def test_a_free_port_is_free_for_udp_on_every_address(self):
        taken = self.enterContext(socket.socket(type=socket.SOCK_DGRAM))
        port, bind = free_port(), socket.socket.bind
        taken.bind((self.lab.endpoint().host, port))
        offers = [port]

        def offer_it_first(link, address):
            bind(link, (address[0], offers.pop()) if offers else address)

        with mock.patch.object(socket.socket, "bind", offer_it_first):
            self.assertNotEqual(free_port(), port)

    def test_a_crash_or_a_sanitizer_report_is_reported(self):
        for script, message in [
            ("kill -SEGV $$", "status -11"),
            ("echo '==1==ERROR: AddressSanitizer: overflow'", "sanitizer report"),
        ]:
            child = self.lab.spawn(["sh", "-c", script])
            self.assertRaisesRegex(LabError, message, child.wait_until, lambda: False)


class Programs(unittest.TestCase):
    def test_a_hang_up_unwinds_a_program_unless_it_runs_under_nohup(self):
        for prefix, status in ((["env", "--default-signal=HUP"], -signal.SIGHUP), (["nohup"], 0)):
            command = [*prefix, sys.executable, "-c", HANGS_UP]
            done = subprocess.run(command, input="", capture_output=True, text=True, check=False)
            self.assertEqual((done.returncode, done.stdout), (status, "cleaned up\n"), done.stderr)

    def test_only_a_program_itself_imports_its_modules(self):
        package = CHECKOUT / "lab/pq5lab"
        names = {main.parent.name for main in package.glob("*/__main__.py")}
        self.assertLessEqual({"bench", "check", "report"}, names)
        for path in package.rglob("*.py"):
            used = re.findall(r"(?m)^ *(?:from|import) pq5lab\.(\w+)", path.read_text())
            self.assertLessEqual(
                names.intersection(used), {path.relative_to(package).parts[0]}, path
            )
